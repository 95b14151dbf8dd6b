package record

import (
	"fmt"
	"io"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// This file reads outputs from their pieces.

// A Reader reads an output from the store.
type Reader struct {
	store  *store.Store
	pieces []Piece
	loaded digest.Digest
	object []byte
	unread []byte
}

// NewReader returns a reader of the pieces, one after another.
func NewReader(s *store.Store, pieces []Piece) *Reader { return &Reader{store: s, pieces: pieces} }

// Next returns the bytes of the next piece, which are valid until the one after.
func (r *Reader) Next() (_ []byte, err error) {
	if len(r.pieces) == 0 {
		return nil, io.EOF
	}
	p := r.pieces[0]
	r.pieces = r.pieces[1:]
	if p.Object != r.loaded {
		if r.object, err = r.store.Object(p.Object, r.object); err != nil {
			return nil, err
		}
		r.loaded = p.Object
	}
	if p.Start < 0 || p.Start > p.End || p.End > len(r.object) {
		return nil, fmt.Errorf("%w: a result names bytes that object %s lacks", store.ErrDamaged, p.Object)
	}
	return r.object[p.Start:p.End], nil
}

func (r *Reader) Read(buffer []byte) (n int, err error) {
	for len(r.unread) == 0 {
		if r.unread, err = r.Next(); err != nil {
			return 0, err
		}
	}
	n = copy(buffer, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
