package chess

import (
	"slices"
	"strings"
	"testing"
)

func TestFENStyles(t *testing.T) {
	const pushed, inner = "4k3/8/8/8/4P3/8/8/4K3 b - ", "4k3/8/8/8/8/8/8/R3K1RR w "
	for _, c := range []struct {
		in    string
		style FENStyle
		want  string
	}{
		{pushed + "e3", 0, pushed + "- 0 1"},
		{pushed + "e3 0 9", AlwaysEnPassant, pushed + "e3 0 9"},
		{pushed + "d3 0 0", AlwaysEnPassant, pushed + "- 0 1"},
		{"  " + pushed + "\te3  5\r\n", NoCounters, pushed + "-"},
		{inner + "KQkq -", Shredder, inner + "HA - 0 1"},
		{inner + "GA -", 0, inner + "GQ - 0 1"},
		{inner + "HA -", 0, inner + "KQ - 0 1"},
	} {
		p := mustFEN(t, c.in)
		if got := string(p.AppendFEN(nil, c.style)); got != c.want {
			t.Errorf("%q is written %q, want %q", c.in, got, c.want)
		}
	}
}

var badFENs = map[string]string{
	"":                                       "four to six",
	"4k3/8/8/8/8/8/8/4K3 w - - 0 1 2":        "four to six",
	"4k3/8/8/8/8/8/4K3 w - -":                "8 ranks",
	"4k3/8/8/8/8/8/8/8/4K3 w - -":            "8 ranks",
	"4k4/8/8/8/8/8/8/4K3 w - -":              "8 ranks",
	"4k3/8/8/8/8/8/8/4X3 w - -":              "not a piece",
	"4k3/8/8/8/8/8/8/4K3 x - -":              "side to move",
	"4k3/8/8/8/8/8/8/4K3 w Z -":              "castling",
	"4k3/8/8/8/8/8/8/4K3 w - e9":             "en-passant",
	"4k3/8/8/8/8/8/8/4K3 w - - x 1":          "counter",
	"8/8/8/8/8/8/8/4K3 w - -":                ErrKings.Error(),
	"4k2P/8/8/8/8/8/8/4K3 w - -":             ErrPawnOnEndRank.Error(),
	"4k3/4R3/8/8/8/8/8/4K3 w - -":            ErrOppositeCheck.Error(),
	"4k3/8/8/8/8/P7/PPPPPPPP/4K3 w - -":      ErrTooManyPieces.Error(),
	"4k3/2N3N1/8/8/8/8/4R3/4K3 b - - 10 100": ErrTooManyChecks.Error(),
}

func TestBadFENsSayWhy(t *testing.T) {
	for fen, want := range badFENs {
		if _, err := ParseFEN(fen); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", fen, err, want)
		}
	}
}

func FuzzFEN(f *testing.F) {
	f.Add(kiwipete)
	f.Add("bqnb1rkr/pp3ppp/3ppn2/2pP4/5P2/P7/NPP1P1PP/BQ1BNRKR w HFhf c6 2 9")
	for fen := range badFENs {
		f.Add(fen)
	}
	f.Fuzz(func(t *testing.T, fen string) {
		p, err := ParseFEN(fen)
		if err != nil {
			return
		}
		if again, err := ParseFEN(p.AppendFEN(nil, AlwaysEnPassant)); err != nil || again != p {
			t.Fatalf("%s reads back as %s, %v", p.FEN(), again.FEN(), err)
		}
		for _, m := range p.AppendMoves(nil) {
			next := p
			next.Play(m)
			if got, err := ParseMove(&p, p.SAN(m)); got != m || next.Attacked(next.King(p.Turn()), next.Turn()) {
				t.Fatalf("%s: %v is not legal, or reads back as %v, %v", p.FEN(), m, got, err)
			}
		}
	})
}

func TestStart960(t *testing.T) {
	for number, rank := range map[int]string{0: "BBQNNRKR", 518: "RNBQKBNR", 959: "RKRNNQBB"} {
		p := Start960(number, 0)
		if want := "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/" + rank + " w KQkq - 0 1"; p.FEN() != want {
			t.Errorf("number %d is %s, want %s", number, p.FEN(), want)
		}
	}
	distinct := map[uint64]bool{}
	for number := range 960 {
		p := Start960(number, number)
		distinct[p.Hash()] = true
	}
	usual, odd := Start(), Start960(standardNumber, 0)
	if len(distinct) != 960 || usual != mustFEN(t, StartFEN) || usual.NeedsChess960() || !odd.NeedsChess960() {
		t.Errorf("there are %d positions, and the usual one is %s", len(distinct), usual.FEN())
	}
}

func TestEndings(t *testing.T) {
	const shuffle = "Nf3 Nf6 Ng1 Ng8 "
	for _, c := range []struct {
		fen, moves string
		want       Ending
		result     Result
	}{
		{StartFEN, "f3 e5 g4 Qh4", Checkmate, BlackWins},
		{"7k/8/6K1/8/8/8/8/5Q2 w - -", "Qf7", Stalemate, Draw},
		{StartFEN, shuffle, NotEnded, NoResult},
		{StartFEN, shuffle + shuffle, Repetition, Draw},
		{StartFEN, "e4 e5 " + shuffle + shuffle, Repetition, Draw}, // nothing could take e5 en passant
		{"4k3/8/8/8/8/8/8/R3K3 w Q -", "Ra2 Kd8 Ra1 Ke8 Ra2 Kd8 Ra1 Ke8", NotEnded, NoResult},
		{"7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra2", FiftyMoves, Draw},
		{"7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra8", Checkmate, WhiteWins},
		{"7k/8/8/8/8/8/8/KN6 w - -", "", InsufficientMaterial, Draw},
		{"6bk/8/8/8/8/8/8/KB6 w - -", "", InsufficientMaterial, Draw},
		{"5b1k/8/8/8/8/8/8/KB6 w - -", "", NotEnded, NoResult},
		{"7k/8/8/8/8/8/8/KNN5 w - -", "", NotEnded, NoResult},
	} {
		g := NewGame(mustFEN(t, c.fen))
		for text := range strings.FieldsSeq(c.moves) {
			m, err := ParseMove(&g.Position, text)
			if err != nil {
				t.Fatal(text, err)
			}
			g.Play(m)
		}
		if got := g.Ending(); got != c.want || got.Result(g.Turn()) != c.result {
			t.Errorf("%s %s: %v, %v; want %v, %v", c.fen, c.moves, got, got.Result(g.Turn()), c.want, c.result)
		}
	}
}

func TestIsLegalAgreesWithTheListOfMoves(t *testing.T) {
	for _, fen := range []string{
		"r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
		"r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
		"8/8/8/KPp4r/8/8/8/4k3 w - c6 0 31",
		"1r2k1r1/8/8/2pP4/8/8/8/RK5R w HAgb c6 0 1",
	} {
		start, _ := ParseFEN(fen)
		for _, first := range append(start.AppendMoves(nil), NoMove) {
			p := start
			if first != NoMove {
				p.Play(first)
			}
			var legal []Move
			for m := range 1 << 16 {
				if p.IsLegal(Move(m)) {
					legal = append(legal, Move(m))
				}
			}
			if want := slices.Sorted(slices.Values(p.AppendMoves(nil))); !slices.Equal(legal, want) {
				t.Fatalf("in %s: got %v, want %v", p.FEN(), legal, want)
			}
		}
	}
}
