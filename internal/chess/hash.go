// The hash of a position. Thinning and sampling go by it, so its values shape outputs and must stay.

package chess

import "math/bits"

// Hash is equal for positions that repeat each other: it covers the pieces, the
// turn, castling rights and a legal en-passant capture, but not the clocks.
//
// It is XXH3 of those as 66 bytes, worked out on the words so that none has to be stored and read again.
func (p *Position) Hash() uint64 {
	kind, white, tail := &p.byKind, p.byColor[White], Bitboard(p.turn)|Bitboard(p.LegalEnPassant())<<8
	fold := func(a, b Bitboard) uint64 {
		high, low := bits.Mul64(uint64(a), uint64(b))
		return high ^ low
	}
	// Half of the words are counted from the end, and so begin two bytes into one of ours.
	across := func(a, b Bitboard) Bitboard { return a>>16 | b<<48 }
	const length, prime = 66, 0x9e3779b185ebca87
	h := length*prime&(1<<64-1) +
		fold(kind[0]^0xbe4ba423396cfeb8, kind[1]^0x1cad21f72c81017c) +
		fold(across(white, p.castling)^0xdb979083e96dd4de, across(p.castling, tail)^0x1f67b3b7a4a44072) +
		fold(kind[2]^0x78e5c0cc4ee679cb, kind[3]^0x2172ffcc7dd05a82) +
		fold(across(kind[4], kind[5])^0x8e2443f7744608b8, across(kind[5], white)^0x4c263a81e69035e0) +
		fold(kind[4]^0xcb00c391bb52283c, kind[5]^0xa32e531b8b65d088) +
		fold(across(kind[2], kind[3])^0x4ef90da297486471, across(kind[3], kind[4])^0xd8acdea946ef1938)
	h = (h ^ h>>37) * 0x165667919e3779f9
	return h ^ h>>32
}
