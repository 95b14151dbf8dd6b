// Package rle writes and reads ShallowGuess's run-length training text.
//
// A line is 768 features and a label, both from the side of the player to
// move. Each run of zeros is its length in decimal, left out when 0, and each
// one is X: "27X305X91X204X123X13,0.06999999".
package rle

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
)

// Features is the number of features in a row.
const Features = 768

// Planes holds a row's features: feature 64 × p + s is bit s of plane p. Planes
// 0 to 5 are the mover's pawns, knights, bishops, rooks, queens and king, and 6
// to 11 the opponent's. With Black to move, the ranks are mirrored.
type Planes [Features / 64]uint64

// A Row is one line of the text.
type Row struct {
	Planes Planes
	Label  float32 // the mover's expected result, from 0 to 1
}

// AppendActive appends the indexes of the features that are set, in rising order.
func (p *Planes) AppendActive(dst []uint16) []uint16 {
	for i, plane := range p {
		for ; plane != 0; plane &= plane - 1 {
			dst = append(dst, uint16(64*i+bits.TrailingZeros64(plane)))
		}
	}
	return dst
}

// AppendLabel appends what follows the features: a comma, the shortest decimal
// that reads back as label, and a line feed.
func AppendLabel(dst []byte, label float32) []byte {
	dst = strconv.AppendFloat(append(dst, ','), float64(label), 'f', -1, 32)
	return append(dst, '\n')
}

// runs holds, for each distance from a one to the next, the digits of the zeros between and
// the X in the low four bytes, and above them how many of those bytes are used.
var runs = func() (table [1024]uint64) {
	for zeros := range Features + 1 {
		var word [8]byte
		text := word[:0]
		if zeros > 0 {
			text = strconv.AppendInt(text, int64(zeros), 10)
		}
		word[len(text)], word[4] = 'X', byte(len(text)+1)
		table[zeros+1] = binary.LittleEndian.Uint64(word[:])
	}
	return table
}()

// room is more than the longest text, which has a character for each feature.
// As a power of two it lets a mask stand in for bounds checks.
const room = 1024

// Append appends the features alone.
func (p *Planes) Append(dst []byte) []byte {
	dst = slices.Grow(dst, room+4)
	text := (*[room + 4]byte)(dst[len(dst) : len(dst)+room+4])
	size, last := p.write(text)
	run := runs[-last]
	binary.LittleEndian.PutUint32(text[size:], uint32(run))
	return dst[:len(dst)+size+int(run>>32)-1] // no X follows the last run
}

// writePortable writes up to the last one, whose place it counts from the end of the planes.
func (p *Planes) writePortable(text *[room + 4]byte) (size, last int) {
	last = -1
	for _, plane := range p {
		for ; plane != 0; plane &= plane - 1 {
			square := bits.TrailingZeros64(plane)
			run := runs[(square-last)&(len(runs)-1)]
			binary.LittleEndian.PutUint32(text[size&(room-1):], uint32(run))
			size, last = size+int(run>>32), square
		}
		last -= 64
	}
	return size, last
}
