//go:build !purego

package store

import (
	"bytes"

	"golang.org/x/sys/cpu"
)

// packSteps uses AVX2 for an alphabet with at most four high nibbles, as digits and their punctuation have.
func packSteps(dst, data, alphabet []byte) bool {
	var (
		padded  [alphabetSize]byte
		highs   [4]byte
		indexes [len(highs)][16]byte
		used    int
	)
	for i, b := range alphabet {
		group := bytes.IndexByte(highs[:used], b&0xf0)
		if !cpu.X86.HasAVX2 || group < 0 && used == len(highs) {
			return packPortable(dst, data, alphabet)
		} else if group < 0 {
			group, used = used, used+1
		}
		padded[i], highs[group], indexes[group][b&15] = b, b&0xf0, byte(i)
	}
	return packAVX2(dst[:len(data)/2], data, &padded, &highs, &indexes)
}

//go:noescape
func packAVX2(dst, data []byte, alphabet *[alphabetSize]byte, highs *[4]byte, indexes *[4][16]byte) bool
