package syzygy

// This file makes the five tables of three men in testdata, so that tests need no download.
// `go test -run OwnTables -update` writes them.

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
)

var update = flag.Bool("update", false, "write the tables in testdata")

// A solution holds the value of each position in which White has a king and one more man.
type solution map[chess.Kind]*[2][64][64][64]WDL

func (s solution) of(p *chess.Position) *WDL {
	man := (p.Occupied() &^ p.ByKind(chess.King)).First()
	if man == chess.NoSquare || s[p.At(man).Kind()] == nil {
		return new(Draw)
	}
	return &s[p.At(man).Kind()][p.Turn()][p.King(chess.White)][p.King(chess.Black)][man]
}

// solve works back from the mates. A pawn needs the queen and the rook solved first.
func (s solution) solve(kind chess.Kind) (all []chess.Position) {
	for n := range 2 << 18 {
		setup := chess.EmptySetup()
		setup.Board[n&63], setup.Board[n>>6&63] = chess.MakePiece(chess.White, chess.King), chess.MakePiece(chess.Black, chess.King)
		setup.Board[n>>12&63], setup.Turn = chess.MakePiece(chess.White, kind), chess.Color(n>>18)
		if p, err := setup.Position(); err == nil {
			all = append(all, p)
		}
	}
	s[kind] = new([2][64][64][64]WDL)
	for changed := true; changed; {
		changed = false
		for i := range all {
			p := &all[i]
			if *s.of(p) != Draw || p.Mate() == chess.Stalemate {
				continue
			}
			best := Loss
			for _, move := range p.AppendMoves(nil) {
				next := *p
				next.Play(move)
				best = max(best, -*s.of(&next))
			}
			*s.of(p), changed = best, changed || best != Draw
		}
	}
	return all
}

// A packed section has its four parts, which lie apart in the file.
type packed struct{ code, signposts, lengths, blocks []byte }

// pack has a symbol for each run of 1, 2, 4 and so on to 128 losses, draws or wins.
// The wins' codes have four bits, and the others five.
func pack(all []WDL) (p packed) {
	if slices.Min(all) == slices.Max(all) {
		return packed{code: []byte{0x80, byte(all[0] - Loss)}}
	}
	const blockBits, spanBits = 5, 9
	var starts []int // of the blocks
	for at, bit := 0, 8<<blockBits; at < len(all); {
		if bit+5 > 8<<blockBits {
			starts, bit, p.blocks = append(starts, at), 0, append(p.blocks, make([]byte, 1<<blockBits)...)
		}
		power := 7
		for at+1<<power > len(all) || slices.Min(all[at:at+1<<power]) != slices.Max(all[at:at+1<<power]) {
			power--
		}
		code, width := 4*int(all[at]-Loss)+power, 5
		if all[at] == Win {
			code, width = 8+power, 4
		}
		for ; width > 0; width, bit = width-1, bit+1 {
			p.blocks[(len(starts)-1)<<blockBits+bit/8] |= byte(code >> (width - 1) & 1 << (7 - bit%8))
		}
		at += 1 << power
	}
	for i, end := range append(starts[1:], len(all)) {
		p.lengths = le.AppendUint16(p.lengths, uint16(end-starts[i]-1))
	}
	for from := 0; from < len(all); from += 1 << spanBits {
		middle := from + 1<<spanBits/2
		after, _ := slices.BinarySearch(starts, middle+1)
		p.signposts = le.AppendUint16(le.AppendUint32(p.signposts, uint32(after-1)), uint16(middle-starts[after-1]))
	}
	p.code = append(le.AppendUint32([]byte{0, blockBits, spanBits, 0}, uint32(len(starts))), 5, 4, 16, 0, 0, 0, 24, 0)
	for symbol := range 24 {
		halves := (symbol - 1) * 0x1001
		if symbol%8 == 0 {
			halves = symbol/4 | noSymbol<<12
		}
		p.code = append(p.code, byte(halves), byte(halves>>8), byte(halves>>16))
	}
	return p
}

func (s solution) file(m material, kind chess.Kind) []byte {
	men := []byte{0, 0x11 * byte(kind+1), 0x66, 0xee}
	file := append([]byte(magic+"\x31"), men...)
	if kind == chess.Pawn {
		file = append([]byte(magic+"\x33"), slices.Repeat(men, 4)...)
	}
	var t table
	if err := t.readLayouts(&scanner{data: file[len(magic):]}, m); err != nil {
		panic(err)
	}
	known := map[*section]map[uint64]WDL{}
	for i := range t.sections {
		known[&t.sections[i]] = map[uint64]WDL{}
	}
	for _, p := range s.solve(kind) {
		section, index := t.locate(&p, false)
		known[section][index] = *s.of(&p)
	}
	var parts []packed
	for i := range t.sections {
		// An index that is no position repeats its neighbour, which packs best.
		values, last := make([]WDL, t.sections[i].layout.size), Draw
		for index := range values {
			if value, ok := known[&t.sections[i]][uint64(index)]; ok {
				last = value
			}
			values[index] = last
		}
		parts = append(parts, pack(values))
	}
	align := func(to int) { file = append(file, make([]byte, (to-len(file)%to)%to)...) }
	align(2)
	for _, part := range []func(packed) []byte{
		func(p packed) []byte { return p.code }, func(p packed) []byte { return p.signposts }, func(p packed) []byte { return p.lengths },
	} {
		for _, p := range parts {
			file = append(file, part(p)...)
		}
	}
	for _, p := range parts {
		align(alignment)
		file = append(file, p.blocks...)
	}
	align(alignment)
	return append(file, make([]byte, checksumSize)...)
}

func TestOwnTablesAreWritten(t *testing.T) {
	if !*update {
		t.Skip("this writes testdata, and runs only with -update")
	}
	s := solution{}
	for _, kind := range []chess.Kind{chess.Queen, chess.Rook, chess.Bishop, chess.Knight, chess.Pawn} {
		m := bareKings + one(chess.MakePiece(chess.White, kind))
		if err := os.WriteFile(filepath.Join("testdata", m.String()+Extension), s.file(m, kind), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
