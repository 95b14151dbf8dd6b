// This file finds the value at an index.
//
// A symbol stands for one value or for a pair of symbols, and so for a run of values.
// Symbols are written in a canonical Huffman code, in blocks of one size. At even
// distances, a signpost tells which block holds an index, and how far in.

package syzygy

import "encoding/binary"

const (
	signpostSize = 6
	symbolSize   = 3
	noSymbol     = 0xfff // the second half of a symbol that is one value
	longestCode  = 32
)

type values struct {
	constant bool
	only     int // the value everywhere, if it is constant

	blockBits, spanBits uint64 // the logarithms of a block's size, and of the distance between signposts
	blockCount, spare   uint64 // spare lengths follow the blocks', for the last signpost to point at
	shortest            uint64
	levels              []level // for each length of code, from the shortest
	symbols             []byte
	runs                []int32 // how many values each symbol stands for

	signposts, lengths, blocks []byte
}

// A level is the codes of one length. Longer codes have lower numbers, and stand for lower symbols.
type level struct {
	lowestCode   uint64 // at the top of the word
	lowestSymbol uint64
}

func (v *values) readCode(s *scanner) error {
	const isConstant = 0x80
	v.constant = s.number(1)&isConstant != 0
	if v.constant {
		v.only = int(s.number(1))
		return nil
	}
	v.blockBits, v.spanBits, v.spare, v.blockCount = s.number(1), s.number(1), s.number(1), s.number(4)
	longest, shortest := s.number(1), s.number(1)
	if shortest < 1 || shortest > longest || longest > longestCode || v.blockBits > 16 || v.spanBits > 40 {
		return errDamaged
	}
	v.shortest, v.levels = shortest, make([]level, longest-shortest+1)
	for i := range v.levels {
		v.levels[i].lowestSymbol = s.number(2)
	}
	for i, code := len(v.levels)-2, uint64(0); i >= 0; i-- {
		code = (code + v.levels[i].lowestSymbol - v.levels[i+1].lowestSymbol) / 2
		v.levels[i].lowestCode = code << (64 - shortest - uint64(i))
	}
	v.symbols = s.take(symbolSize * s.number(2))
	s.align(2)
	v.runs = make([]int32, len(v.symbols)/symbolSize)
	for symbol := range v.runs {
		if v.measure(symbol) < 0 {
			return errDamaged
		}
	}
	return nil
}

func (v *values) halves(symbol int) (first, second int) {
	b := v.symbols[symbolSize*symbol:][:symbolSize]
	return int(b[0]) | int(b[1]&15)<<8, int(b[1]>>4) | int(b[2])<<4
}

// measure fills in a symbol's run, which is negative if the symbol is unknown, too long or part of itself.
func (v *values) measure(symbol int) int32 {
	if symbol >= len(v.runs) {
		return -1
	}
	if v.runs[symbol] == 0 {
		v.runs[symbol] = -1
		if first, second := v.halves(symbol); second == noSymbol {
			v.runs[symbol] = 1
		} else if a, b := v.measure(first), v.measure(second); a > 0 && b > 0 && a+b <= 1<<16 {
			v.runs[symbol] = a + b
		}
	}
	return v.runs[symbol]
}

func (v *values) readSignposts(s *scanner, indices uint64) {
	if !v.constant {
		v.signposts = s.take(signpostSize * ((indices-1)>>v.spanBits + 1))
	}
}

func (v *values) readLengths(s *scanner) { v.lengths = s.take(2 * (v.blockCount + v.spare)) }
func (v *values) readBlocks(s *scanner)  { v.blocks = s.take(v.blockCount << v.blockBits) }

// at returns the value at an index, and false if the file leads astray.
func (v *values) at(index uint64) (value int, ok bool) {
	if v.constant {
		return v.only, true
	}
	block, offset, ok := v.findBlock(index)
	if !ok {
		return 0, false
	}
	symbol, offset, ok := v.findSymbol(block, offset)
	for ok {
		first, second := v.halves(symbol)
		if second == noSymbol {
			return first, true
		}
		symbol = first
		if offset >= int(v.runs[first]) {
			symbol, offset = second, offset-int(v.runs[first])
		}
	}
	return 0, false
}

// findBlock returns the block that holds an index, and how many values come before it there.
func (v *values) findBlock(index uint64) (block []byte, offset int, ok bool) {
	span := uint64(1) << v.spanBits
	signpost := v.signposts[signpostSize*(index/span):]
	// A signpost stands in the middle of its span.
	n, offset := uint64(le.Uint32(signpost)), int(le.Uint16(signpost[4:]))+int(index%span)-int(span/2)
	length := func() int { return int(le.Uint16(v.lengths[2*n:])) + 1 }
	for offset < 0 && n > 0 && n < v.blockCount+v.spare {
		n--
		offset += length()
	}
	for ; n < v.blockCount && offset >= length(); n++ {
		offset -= length()
	}
	if offset < 0 || n >= v.blockCount {
		return nil, 0, false
	}
	return v.blocks[n<<v.blockBits : (n+1)<<v.blockBits], offset, true
}

// findSymbol returns the symbol whose run covers a place in a block, and the place in that run.
func (v *values) findSymbol(block []byte, offset int) (symbol, within int, ok bool) {
	for bit := uint64(0); bit/8 < uint64(len(block)); {
		var padded [8]byte
		copy(padded[:], block[bit/8:])
		code, i := binary.BigEndian.Uint64(padded[:])<<(bit%8), uint64(0)
		for code < v.levels[i].lowestCode {
			i++
		}
		n := v.levels[i].lowestSymbol + (code-v.levels[i].lowestCode)>>(64-v.shortest-i)
		if n >= uint64(len(v.runs)) {
			break
		}
		if offset < int(v.runs[n]) {
			return int(n), offset, true
		}
		offset, bit = offset-int(v.runs[n]), bit+v.shortest+i
	}
	return 0, 0, false
}
