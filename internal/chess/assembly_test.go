package chess

// These tests hold each short way, in assembly where that can run and portably, to the general code.

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"
)

func TestNibblesHoldTheBoard(t *testing.T) {
	randomPositions(20, func(p *Position, _ []Move, _ *rand.Rand) {
		for view := range Color(2) {
			var want Nibbles
			for i := range NoSquare {
				square := 63 - i
				if piece := p.At(square ^ 56*Square(view)); piece != NoPiece {
					want.Occupied |= square.Bit()
					want.High, want.Low = want.High<<4|want.Low>>60, want.Low<<4|uint64(MakePiece(piece.Color()^view, piece.Kind()))
				}
			}
			if p.Nibbles(view) != want || p.gatherPortable(view) != want {
				t.Fatalf("%s for %s is %x, or portably %x; want %x", p.FEN(), view, p.Nibbles(view), p.gatherPortable(view), want)
			}
		}
		n, got, want := p.Nibbles(White), Start(), *p
		want.castling = 0
		if err := got.SetNibbles(n, p.turn, p.enPassant, p.HalfmoveClock(), p.FullmoveNumber()); err != nil || got != want {
			t.Fatalf("%s comes back as %s: %v", p.FEN(), got.FEN(), err)
		}
		var bit planes
		n.scatterPortable(&bit)
		bit[1], bit[2] = bit[1]|^n.Occupied, bit[2]|^n.Occupied
		var quick, portable planes
		quick.gather(&p.board)
		portable.gatherPortable(&p.board)
		if quick != bit || portable != bit {
			t.Fatalf("%s has the planes %x, or portably %x; want %x", p.FEN(), quick, portable, bit)
		}
		bit.spreadPortable(&got.board)
		if got != want {
			t.Fatalf("%s comes back portably as %s", p.FEN(), got.FEN())
		}
	})
}

func TestHashIsXXH3(t *testing.T) {
	randomPositions(10, func(p *Position, _ []Move, _ *rand.Rand) {
		var state []byte
		for _, set := range append(p.byKind[:NoKind:NoKind], p.byColor[White], p.castling) {
			state = binary.LittleEndian.AppendUint64(state, uint64(set))
		}
		if want := xxh3.Hash(append(state, byte(p.turn), byte(p.LegalEnPassant()))); p.Hash() != want {
			t.Fatalf("%s has the hash %x, want %x", p.FEN(), p.Hash(), want)
		}
	})
}

func TestShortWaysPlayWhatResolveDoes(t *testing.T) {
	var tried, taken int
	randomPositions(30, func(p *Position, legal []Move, random *rand.Rand) {
		var words []string
		for range 12 {
			mover := []string{"", "", "N", "B", "R", "Q", "K", "Kx", "dx", "ex", "Ra", "N3", "Qx"}[random.IntN(13)]
			words = append(words, mover+Square(random.IntN(64)).String(), p.SAN(legal[random.IntN(len(legal))]))
		}
		for _, word := range words {
			written, _ := ParseNotation(word)
			want, wanted := *p, []Move{}
			if m, err := p.Resolve(written); err == nil {
				want.Play(m)
				wanted = append(wanted, m)
			}
			got, played := *p, make([]Move, 1)
			if n := got.PlayAll([]Notation{written}, played); got != want || !slices.Equal(played[:n], wanted) {
				t.Fatalf("%s in %s gives %v and %s", word, p.FEN(), played[:n], got.FEN())
			}
			got, tried = *p, tried+len(wanted)
			if got.playPortable([]Notation{written}, played) == 1 {
				taken++
				got.turn, got.fullmove, got.enPassant = want.turn, want.fullmove, want.enPassant
				if got != want || !slices.Equal(played, wanted) {
					t.Fatalf("%s in %s gives portably %v and %s", word, p.FEN(), played, got.FEN())
				}
			}
		}
	})
	if taken < tried*9/10 {
		t.Errorf("the short way took only %d of %d legal moves", taken, tried)
	}
}
