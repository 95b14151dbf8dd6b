package chess

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestParseMove(t *testing.T) {
	const (
		rooks     = "6k1/8/8/8/8/8/4K3/R6R w - -"
		pinned    = "4k3/8/8/8/1b6/2N5/8/4K1N1 w - -"
		promotion = "1n2k3/P7/8/8/8/8/8/4K3 w - -"
		passant   = "4k3/8/8/3pP3/8/8/8/4K3 w - d6"
		adjacent  = "4k3/8/8/8/8/8/8/1R3KR1 w KQ -"
	)
	for _, c := range []struct {
		fen, texts, want string
		err              error
	}{
		{StartFEN, "e4 e2e4 e2-e4 Pe4 e4+ e4!? xe4", "e2e4", nil},
		{StartFEN, "Nf3 Ngf3 N1f3 Ng1f3 Ng1-f3 Nxf3 g1f3 Nf3#", "g1f3", nil},
		{StartFEN, "b4 b2b4", "b2b4", nil},
		{StartFEN, "e5 Nd2 Bc4 O-O e1g1 Nbf3 de3 e2e5 e4e5 e7e5 e4=Q", "", ErrIllegalMove},
		{StartFEN, "e9 i4 N Zf3 Nf3Nf3 e8=K 0000 P@e4", "", ErrNotAMove},
		{kiwipete, "O-O 0-0 o-o OO e1g1 e1h1 O-O+", "e1h1", nil},
		{kiwipete, "O-O-O 0-0-0 e1c1 e1a1", "e1a1", nil},
		{kiwipete, "dxe6 de6 d5xe6 d5:e6", "d5e6", nil},
		{rooks, "Rd1 R1d1", "", ErrAmbiguousMove},
		{rooks, "Rad1", "a1d1", nil},
		{pinned, "Ne2", "g1e2", nil},
		{pinned, "Nce2 Nd5", "", ErrIllegalMove},
		{promotion, "axb8=N axb8N a7b8n ab8N", "a7b8n", nil},
		{promotion, "a8 a7a8 b8=Q", "", ErrIllegalMove},
		{passant, "exd6 e5d6", "e5d6", nil},
		{"8/8/8/K2pP2r/8/8/8/4k3 w - d6", "exd6", "", ErrIllegalMove},
		{adjacent, "O-O f1g1", "f1g1", nil},
		{adjacent, "O-O-O f1b1 f1c1", "f1b1", nil},
	} {
		p := mustFEN(t, c.fen)
		for text := range strings.FieldsSeq(c.texts) {
			m, err := ParseMove(&p, text)
			if !errors.Is(err, c.err) || err == nil && (m.String() != c.want || !p.IsLegal(m)) {
				t.Errorf("%s: %s gives %v, %v; want %s, %v", c.fen, text, m, err, c.want, c.err)
			}
		}
	}
}

func TestWriteMove(t *testing.T) {
	for _, c := range []struct {
		fen, uci, san string
		bits          Move
	}{
		{StartFEN, "e2e4", "e4", 0x070c},
		{kiwipete, "e1g1", "O-O", 0x81c4},
		{"4k3/8/8/3pP3/8/8/8/4K3 w - d6", "e5d6", "exd6", 0x4ae4},
		{"4k3/1P6/8/8/8/8/8/4K3 w - -", "b7b8q", "b8=Q+", 0xfe71},
		{"8/7k/8/8/Q7/8/8/Q2Q2K1 w - -", "a1d4", "Qa1d4", MakeMove(0, 27)},
		{"7k/8/8/8/R7/8/8/R5K1 w - -", "a1a2", "R1a2", MakeMove(0, 8)},
		{"4k3/8/8/8/1b6/2N5/8/4K1N1 w - -", "g1e2", "Ne2", MakeMove(6, 12)},
		{"6k1/5ppp/8/8/8/8/8/R3K3 w - -", "a1a8", "Ra8#", MakeMove(0, 56)},
	} {
		p := mustFEN(t, c.fen)
		if m, _ := ParseMove(&p, c.uci); m != c.bits || m.UCI(false) != c.uci || p.SAN(m) != c.san {
			t.Errorf("%s: got %#04x %s %s, want %#04x %s %s", c.fen, uint16(m), m.UCI(false), p.SAN(m), uint16(c.bits), c.uci, c.san)
		}
	}
}

// randomPositions visits the positions of seeded random games from Double Fischer Random starts.
func randomPositions(games int, visit func(p *Position, legal []Move, random *rand.Rand)) {
	random := rand.New(rand.NewPCG(1, 2))
	for range games {
		g := NewGame(Start960(random.IntN(960), random.IntN(960)))
		for g.Ending() == NotEnded {
			legal := g.AppendMoves(nil)
			visit(&g.Position, legal, random)
			g.Play(legal[random.IntN(len(legal))])
		}
	}
}

func TestTextRoundTrips(t *testing.T) {
	randomPositions(6, func(p *Position, legal []Move, _ *rand.Rand) {
		for _, style := range []FENStyle{AlwaysEnPassant, AlwaysEnPassant | Shredder} {
			if again, err := ParseFEN(p.AppendFEN(nil, style)); err != nil || again != *p {
				t.Fatalf("%s reads back as %s, %v", p.AppendFEN(nil, style), again.FEN(), err)
			}
		}
		var tactical []Move
		for _, m := range legal {
			for _, text := range []string{p.SAN(m), m.UCI(true)} {
				if got, err := ParseMove(p, text); got != m {
					t.Fatalf("%s: %s reads back as %v, %v", p.FEN(), text, got, err)
				}
			}
			if p.IsCapture(m) || m.IsPromotion() {
				tactical = append(tactical, m)
			}
		}
		if got := p.AppendTactical(nil); !slices.Equal(got, tactical) {
			t.Fatalf("%s: the tactical moves are %v, want %v", p.FEN(), got, tactical)
		}
	})
}

// Most of the words are illegal or ambiguous, which real games hardly ever test.
func TestRandomWordsResolveAsTheMoveListSays(t *testing.T) {
	randomPositions(10, func(p *Position, legal []Move, random *rand.Rand) {
		for range 60 {
			kind, to, file := Kind(random.IntN(6)), Square(random.IntN(64)), random.IntN(16)
			word := []string{"", "N", "B", "R", "Q", "K"}[kind]
			if file < 8 {
				word += string(rune('a' + file))
			} else if kind == Pawn {
				file = to.File()
			}
			word += to.String()
			fits := slices.DeleteFunc(slices.Clone(legal), func(m Move) bool {
				return m.IsCastling() || m.IsPromotion() || m.To() != to || p.At(m.From()).Kind() != kind || file < 8 && m.From().File() != file
			})
			want, after := NoMove, *p
			if len(fits) == 1 {
				want = fits[0]
				after.Play(want)
			}
			notation, _ := ParseNotation(word)
			board, played := *p, []Move{NoMove}
			board.PlayAll([]Notation{notation}, played)
			if got, _ := p.Resolve(notation); got != want || played[0] != want || board != after {
				t.Fatalf("%s: %s gives %v and %s, want %v", p.FEN(), word, got, board.FEN(), want)
			}
		}
	})
}
