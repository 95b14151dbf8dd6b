// This file cuts a file into pieces that can be read side by side.

package records

import (
	"cmp"
	"errors"
	"io"
	"iter"
)

// A Chunk is a run of whole rows, not yet checked, and where they came from.
type Chunk struct {
	// File and Start serve only to place errors.
	File   string `hash:"-"`
	Start  Place  `hash:"-"`
	Format Format
	Data   []byte `json:"-"`
}

// Reader reads the chunk, and places errors in the file that it was cut from.
func (c Chunk) Reader() *Reader {
	return &Reader{name: c.File, spec: c.Format.Spec(), end: c.Start, window: c.Data, err: io.EOF}
}

// usualChunk is 65,536 positions of 32 bytes.
const usualChunk = 2 << 20

// Chunks yields the rest of the file in chunks, which the caller may keep.
func (r *Reader) Chunks() iter.Seq2[Chunk, error] {
	size := cmp.Or(r.spec.codec.chunkBytes, usualChunk)
	return func(yield func(Chunk, error) bool) {
		for {
			chunk := Chunk{r.name, r.end, r.spec.Name, make([]byte, 0, size+size/64)}
			var err error
			for err == nil && len(chunk.Data) < size {
				var row []byte
				row, err = r.cut()
				chunk.Data = append(chunk.Data, row...)
			}
			if len(chunk.Data) > 0 && !yield(chunk, nil) {
				return
			}
			// A truncated row is in the chunk, whose reader will report it in its turn.
			if err == io.EOF || isMalformed(err) {
				return
			} else if err != nil {
				yield(Chunk{}, err)
				return
			}
		}
	}
}

// isMalformed reports whether err is an *Error.
func isMalformed(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}
