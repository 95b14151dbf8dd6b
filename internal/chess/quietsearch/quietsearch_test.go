package quietsearch

import (
	"math/rand/v2"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// balance is the mover's material less the opponent's, in centipawns.
func balance(p *chess.Position) (total int) {
	for kind, value := range []int{100, 300, 300, 500, 1000} {
		total += value * (p.Pieces(p.Turn(), chess.Kind(kind)).Count() - p.Pieces(p.Turn().Other(), chess.Kind(kind)).Count())
	}
	return total
}

// reference is the search as it is defined, with no short cut.
func reference(p *chess.Position, alpha, beta, plies int) int {
	standPat := balance(p)
	if plies == 0 || standPat >= beta {
		return standPat
	}
	alpha = max(alpha, standPat)
	var buffer [64]chess.Move
	for _, m := range p.AppendTactical(buffer[:0]) {
		next := *p
		next.Play(m)
		alpha = max(alpha, -reference(&next, -beta, -alpha, plies-1))
		if alpha >= beta {
			break
		}
	}
	return alpha
}

func referenceWins(p *chess.Position, need, plies int) bool {
	goal := balance(p) + 100*need
	return reference(p, goal-1, goal, plies) >= goal
}

func parse(t testing.TB, fen string) chess.Position {
	t.Helper()
	p, err := chess.ParseFEN(fen)
	if err != nil {
		t.Fatalf("%s: %v", fen, err)
	}
	return p
}

// scattered returns a position with pieces anywhere, which has far more checks,
// pins and promotions than a game's.
func scattered(random *rand.Rand) chess.Position {
	for {
		s := chess.EmptySetup()
		s.Turn = chess.Color(random.IntN(2))
		for range 2 + random.IntN(20) {
			square, kind := random.IntN(64), chess.Kind(max(random.IntN(8)-3, 0))
			if kind == chess.Pawn {
				square = 8 + random.IntN(48)
			}
			s.Board[square] = chess.MakePiece(chess.Color(random.IntN(2)), kind)
		}
		s.Board[random.IntN(64)] = chess.MakePiece(chess.White, chess.King)
		s.Board[random.IntN(64)] = chess.MakePiece(chess.Black, chess.King)
		s.EnPassant = chess.MakeSquare(random.IntN(8), 5-3*int(s.Turn))
		if p, err := s.Position(); err == nil {
			return p
		}
	}
}

func rounds(n int) int {
	if testing.Short() {
		return n / 50
	}
	return n
}

func TestEqualsReferenceOnScatteredPieces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range rounds(150_000) {
		p := scattered(random)
		need, plies := 1, maxPlies
		if random.IntN(2) == 0 {
			need, plies = 1+random.IntN(20), random.IntN(maxPlies+1)
		}
		if got := canWin(&p, need, plies); got != referenceWins(&p, need, plies) {
			t.Fatalf("%s: winning %d in %d plies is %v, unlike the reference", p.FEN(), need, plies, got)
		}
	}
}

func TestEqualsReferenceInRandomGames(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range rounds(400) {
		p := chess.Start960(random.IntN(960), random.IntN(960))
		for range 120 {
			moves := p.AppendMoves(nil)
			if len(moves) == 0 {
				break
			}
			p.Play(moves[random.IntN(len(moves))])
			if got := Quiet(&p); got == referenceWins(&p, 1, maxPlies) {
				t.Fatalf("%s: quiet is %v, unlike the reference", p.FEN(), got)
			}
		}
	}
}

func TestLeafHasTheValueOfTheSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range rounds(5_000) {
		p := scattered(random)
		leaf := Leaf(p)
		got := balance(&leaf)
		if leaf.Turn() != p.Turn() {
			got = -got
		}
		if want := reference(&p, got-1, got+1, maxPlies); got != want {
			t.Fatalf("%s: the leaf %s has a balance of %d, but the search gives %d", p.FEN(), leaf.FEN(), got, want)
		}
		if Quiet(&p) != (leaf == p) {
			t.Fatalf("%s: quiet is %v, but the leaf is %s", p.FEN(), Quiet(&p), leaf.FEN())
		}
	}
}

func TestKnownLeaves(t *testing.T) {
	for _, c := range []struct{ name, fen, leaf string }{
		{"a defended pawn", "4k3/2p5/3p4/8/8/8/8/3RK3 w - - 0 1", ""},
		{"an even trade", "4k3/2p5/3p4/4P3/8/8/8/4K3 w - - 0 1", ""},
		{"a pinned attacker", "4r1k1/8/8/3p4/8/4N3/8/4K3 w - - 0 1", ""},
		{"a pinned defender", "4k3/4p3/3p4/8/2N5/8/8/4RK2 w - - 0 1", "4k3/4p3/3N4/8/8/8/8/4RK2 b - - 0 1"},
		{"en passant", "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 1", "4k3/8/3P4/8/8/8/8/4K3 b - - 0 1"},
		{"a rook for a knight", "4k3/2p5/3r4/8/2N5/8/8/4K3 w - - 0 1", "4k3/8/3p4/8/8/8/8/4K3 w - - 0 2"},
		{"a promotion", "8/4P3/8/8/8/k7/8/7K w - - 0 1", "4Q3/8/8/8/8/k7/8/7K b - - 0 1"},
	} {
		p := parse(t, c.fen)
		if c.leaf == "" {
			c.leaf = c.fen
		}
		if leaf := Leaf(p); leaf.FEN() != c.leaf {
			t.Errorf("%s: the leaf is %s, want %s", c.name, leaf.FEN(), c.leaf)
		}
	}
}

func TestEveryWayOfFindingAttacksAgrees(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range rounds(20_000) {
		p := scattered(random)
		var want set
		for s := range chess.NoSquare {
			if p.Attacked(s, p.Turn()) {
				want |= s.Bit()
			}
		}
		var b board
		b.load(&p)
		if got := b.attacksPortable(); got != want {
			t.Fatalf("%s: attacks are %x; want %x", p.FEN(), got, want)
		} else if hasAVX2 && attacksAVX2(&b) != want {
			t.Fatalf("%s: attacks are %x in assembly; want %x", p.FEN(), attacksAVX2(&b), want)
		}
	}
}
