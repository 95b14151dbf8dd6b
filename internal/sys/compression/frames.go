package compression

// This file decides where an output's frames are cut. That shapes its bytes, so
// it has to be in a package that keys cover, which the build graph is not.

import "fmt"

// A Framer cuts a stream into pieces, and compresses each.
type Framer struct {
	Format Format
	// Emit takes each piece, whose bytes it must not keep.
	Emit func(piece []byte) error

	pending, packed []byte
	begun           bool
}

// Write emits a piece for every PieceSize bytes.
func (f *Framer) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := min(len(rest), PieceSize-len(f.pending))
		f.pending, rest = append(f.pending, rest[:n]...), rest[n:]
		if len(f.pending) == PieceSize {
			if err := f.cut(); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}

func (f *Framer) cut() error {
	piece := f.pending
	if f.Format != None {
		f.packed = f.Format.Append(f.packed[:0], piece)
		piece = f.packed
	}
	f.pending, f.begun = f.pending[:0], true
	return f.Emit(piece)
}

// Join adds data that has the given format. If that is the stream's own, it only
// ends the piece before, and reports that the caller is to add the data as it is.
func (f *Framer) Join(format Format, data []byte) (asIs bool, err error) {
	switch {
	case format == None && f.Format != None:
		_, err = f.Write(data)
		return false, err
	case format != f.Format:
		return false, fmt.Errorf("data packed as %q cannot join data packed as %q", format, f.Format)
	case len(f.pending) > 0:
		err = f.cut()
	}
	f.begun = true
	return err == nil, err
}

// Flush ends a compressed frame.
func (f *Framer) Flush() error {
	if f.Format == None || len(f.pending) == 0 {
		return nil
	}
	return f.cut()
}

// Close emits the last piece, and lets go of the buffers.
func (f *Framer) Close() (err error) {
	// No bytes at all are not a valid compressed file.
	if len(f.pending) > 0 || f.Format != None && !f.begun {
		err = f.cut()
	}
	f.pending, f.packed = nil, nil
	return err
}

// AppendShard appends a shard's product to dst as one piece, or as none if it is empty.
func (f Format) AppendShard(dst, product []byte) []byte {
	if len(product) == 0 {
		return dst
	}
	return f.Append(dst, product)
}
