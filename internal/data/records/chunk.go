// This file cuts a file into pieces that can be read side by side.

package records

import (
	"bytes"
	"cmp"
	"io"
	"iter"
)

// A Chunk is a run of whole rows, not yet checked, and where they came from.
type Chunk struct {
	// File and Start serve only to place errors.
	File   string `hash:"-"`
	Start  Place  `hash:"-"`
	Format Format
	Flip   Flip   `json:",omitzero"`
	Data   []byte `json:"-"`
}

// Reader reads the chunk, and places errors in the file that it was cut from.
func (c Chunk) Reader() *Reader {
	return &Reader{name: c.File, spec: c.Format.Spec(), flip: c.Flip, end: c.Start, window: c.Data, err: io.EOF}
}

// usualChunk is 65,536 positions of 32 bytes.
const usualChunk = 2 << 20

// Chunks yields the rest of the file in chunks, which the caller may keep. None ends within a game.
func (r *Reader) Chunks() iter.Seq2[Chunk, error] {
	size := cmp.Or(r.spec.codec.chunkBytes, usualChunk)
	return func(yield func(Chunk, error) bool) {
		chunk, last := Chunk{File: r.name, Start: r.end, Format: r.spec.Name, Flip: r.flip}, 0
		for {
			start := r.end
			// A truncated row goes into the chunk too, whose reader will report it in its turn.
			unit, err := r.cut()
			if n := len(chunk.Data); n > 0 && (len(unit) == 0 || n >= size && !r.continues(chunk.Data[last:], unit)) {
				if !yield(chunk, nil) {
					return
				}
				chunk.Start, chunk.Data = start, nil
			}
			if len(unit) == 0 {
				if err != io.EOF {
					yield(Chunk{}, err)
				}
				return
			}
			if chunk.Data == nil {
				chunk.Data = make([]byte, 0, max(size+size/64, len(unit)))
			}
			chunk.Data, last = append(chunk.Data, unit...), len(chunk.Data)
			// Rows of one size need no cutting, up to the last, which may be part of a game.
			if each := r.spec.codec.size; each > 0 {
				if n := min(len(r.window), size-len(chunk.Data)) / each * each; n > 0 {
					chunk.Data = append(chunk.Data, r.take(n)...)
					last = len(chunk.Data) - each
				}
			} else if r.spec.codec.lines {
				room := r.window[:min(len(r.window), max(size-len(chunk.Data), 0))]
				chunk.Data = append(chunk.Data, r.take(bytes.LastIndexByte(room, '\n')+1)...)
			}
		}
	}
}

// continues reports whether two units are positions in a row of one game.
func (r *Reader) continues(first, second []byte) bool {
	if r.spec.WholeGames || !r.spec.Moves || len(second) < r.spec.codec.size {
		return false
	}
	var a, b Record
	return r.spec.codec.parse(&a, first) == nil && r.spec.codec.parse(&b, second) == nil && b.follows(&a)
}
