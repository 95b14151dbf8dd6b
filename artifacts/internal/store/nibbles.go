package store

// This file halves text that has at most 16 different bytes, such as rows of
// numbers. It is several times as fast as S2, which saves little more on such text.
// The form is the 16 bytes, then an index into them for each byte, low nibble first.

import (
	"bytes"
	"encoding/binary"
)

const alphabetSize = 16

// alphabetOf returns the bytes that occur in sample, or nil if they are too many.
func alphabetOf(sample []byte) (alphabet []byte) {
	var seen [256]bool
	for _, b := range sample {
		if !seen[b] {
			seen[b], alphabet = true, append(alphabet, b)
			if len(alphabet) > alphabetSize {
				return nil
			}
		}
	}
	return alphabet
}

// packStep is how many bytes packSteps takes at a time.
const packStep = 32

// packNibbles writes into dst, which must have room. It fails if data has a byte outside the alphabet.
func packNibbles(dst, data, alphabet []byte) ([]byte, bool) {
	dst = dst[:alphabetSize+(len(data)+1)/2]
	clear(dst[copy(dst, alphabet):alphabetSize])
	out, steps := dst[alphabetSize:], len(data)/packStep*packStep
	clear(out[steps/2:])
	for i := steps; i < len(data); i++ {
		index := bytes.IndexByte(alphabet, data[i])
		if index < 0 {
			return nil, false
		}
		out[i/2] |= byte(index) << (i % 2 * 4)
	}
	return dst, packSteps(out, data[:steps], alphabet)
}

func packPortable(dst, data, alphabet []byte) bool {
	const known = 1 << 8
	pairs := new([1 << 16]uint16)
	for low, first := range alphabet {
		for high, second := range alphabet {
			pairs[int(first)|int(second)<<8] = uint16(known | low | high<<4)
		}
	}
	all := uint16(known)
	for ; len(data) >= 8 && len(dst) >= 4; data, dst = data[8:], dst[4:] {
		word := binary.LittleEndian.Uint64(data)
		a, b, c, d := pairs[uint16(word)], pairs[uint16(word>>16)], pairs[uint16(word>>32)], pairs[word>>48]
		dst[0], dst[1], dst[2], dst[3] = byte(a), byte(b), byte(c), byte(d)
		all &= a & b & c & d
	}
	return all != 0
}

// unpackNibbles fills dst, whose length must suit that of packed.
func unpackNibbles(dst, packed []byte) {
	var pairs [256]uint16
	for i := range pairs {
		pairs[i] = uint16(packed[i&15]) | uint16(packed[i>>4])<<8
	}
	packed = packed[alphabetSize:]
	for ; len(dst) >= 8 && len(packed) >= 4; dst, packed = dst[8:], packed[4:] {
		a, b, c, d := pairs[packed[0]], pairs[packed[1]], pairs[packed[2]], pairs[packed[3]]
		binary.LittleEndian.PutUint64(dst, uint64(a)|uint64(b)<<16|uint64(c)<<32|uint64(d)<<48)
	}
	for i := range dst {
		dst[i] = byte(pairs[packed[i/2]] >> (i % 2 * 8))
	}
}
