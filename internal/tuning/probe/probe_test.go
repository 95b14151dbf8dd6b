package probe_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// An evaluation gives White's score under some values, or NaN for a crash.
type evaluation func(values []float64, p *chess.Position) float64

// A subject is an engine with one table.
type subject struct {
	set         *params.Set
	evaluate    evaluation
	evaluations int
}

func newSubject(values []float64, evaluate evaluation) *subject {
	s := &subject{set: &params.Set{}, evaluate: evaluate}
	for i, value := range values {
		s.set.Parameters = append(s.set.Parameters, params.Parameter{Table: "T", Index: i, Value: value, Scalar: len(values) == 1, Min: -1e6, Max: 1e6})
	}
	return s
}

func (s *subject) inPairs() *subject {
	for i := range s.set.Parameters {
		s.set.Parameters[i].Row = i / 2
	}
	return s
}

func (s *subject) engine(values []float64, positions []*chess.Position) (engineio.Scores, error) {
	got, written := engineio.Scores{Leaves: positions}, s.set.Written(values)
	s.evaluations += len(positions)
	for _, p := range positions {
		eval := s.evaluate(written, p)
		if math.IsNaN(eval) {
			return got, errors.New("it crashed")
		}
		got.Evals = append(got.Evals, int32(eval))
	}
	return got, nil
}

func (s *subject) examiner() *probe.Examiner {
	positions, _ := probe.TrialPositions(engineio.Scoring{})
	base, _ := s.engine(s.set.Values(), positions)
	return probe.NewExaminer(s.engine, s.set, engineio.Scoring{}, base)
}

func (s *subject) examine() probe.Finding { return s.examiner().Examine(s.set.Tables()[0]) }

// byPiece sums a term over the pieces, White's less Black's. own is the square from its owner's side.
func byPiece(term func(values []float64, p *chess.Position, piece chess.Piece, own int) float64) evaluation {
	return func(values []float64, p *chess.Position) (eval float64) {
		for rest := p.Occupied(); rest != 0; rest &= rest - 1 {
			if piece := p.At(rest.First()); piece.Color() == chess.White {
				eval += term(values, p, piece, int(rest.First()))
			} else {
				eval -= term(values, p, piece, int(rest.First()^56))
			}
		}
		return eval
	}
}

// tapered goes by a phase that is not the one which Kingmaker assumes.
func tapered(p *chess.Position, middle, end float64) float64 {
	pieces := p.Occupied().Count() - p.ByKind(chess.Pawn).Count() - 2 + 3*p.ByKind(chess.Queen).Count() + p.ByKind(chess.Rook).Count()/2
	phase := min(1, float64(pieces)/22)
	return phase*middle + (1-phase)*end
}

// wrongShare returns how much of what single probes find is missed by the columns, in squared centipawns.
func (s *subject) wrongShare(plan *probe.Plan, columns []probe.Column) float64 {
	positions, values := probe.Sample(), s.set.Values()
	base, _ := s.engine(values, positions)
	var wrong, all float64
	for j := 0; j < len(columns); j += 1 + len(columns)/100 {
		got := make([]int32, len(positions))
		for at, column := 0, columns[j]; len(column) > 0; {
			gap, change, rest := column.Next()
			at, column = at+gap, rest
			got[at] = int32(change)
		}
		raised := slices.Clone(values)
		raised[j] += plan.Steps[j]
		alone, _ := s.engine(raised, positions)
		for position, want := range probe.Differences(base.Evals, alone.Evals) {
			wrong, all = wrong+math.Pow(float64(got[position]-want), 2), all+math.Pow(float64(want), 2)
		}
	}
	return wrong / all
}

func TestPieceSquareTablesAreExplainedHoweverTheyAreLaidOut(t *testing.T) {
	for name, s := range map[string]*subject{
		"tapered pairs, from a8": newSubject(make([]float64, 768), byPiece(func(v []float64, p *chess.Position, piece chess.Piece, own int) float64 {
			at := 2 * (64*int(piece.Kind()) + own ^ 56)
			return tapered(p, v[at], v[at+1])
		})).inPairs(),
		"folded": newSubject(make([]float64, 192), byPiece(func(v []float64, _ *chess.Position, piece chess.Piece, own int) float64 {
			return v[32*int(piece.Kind())+own/8*4+min(own%8, 7-own%8)]
		})),
		"a knight's alone, 0x88, halved": newSubject(make([]float64, 128), byPiece(func(v []float64, _ *chess.Position, piece chess.Piece, own int) float64 {
			return map[bool]float64{true: v[own/8*16+own%8] / 2}[piece.Kind() == chess.Knight]
		})),
	} {
		f := s.examine()
		plan := (&probe.Survey{Set: s.set, Findings: []probe.Finding{f}}).Plan(s.set.Values(), 0)
		columns := make([]probe.Column, len(plan.Steps))
		plan.Explain(columns, probe.Sample())
		if wrong := s.wrongShare(plan, columns); f.Effect != probe.Linear || f.Lopsided || len(plan.Groups) > 0 || !(wrong < 0.02) {
			t.Errorf("%s: %s with %d layouts, which leave %.3f unexplained", name, f.Effect, len(f.Squares), wrong)
		}
	}
}

func TestAConditionalTableIsProbedInGroups(t *testing.T) {
	s := newSubject(make([]float64, 64), byPiece(func(v []float64, p *chess.Position, piece chess.Piece, own int) float64 {
		onOpenFile := p.Pieces(piece.Color().Other(), chess.Pawn)&(chess.FileA<<(own%8)) == 0
		return map[bool]float64{true: v[own]}[piece.Kind() == chess.Pawn && onOpenFile]
	}))
	f := s.examine()
	if f.Effect != probe.Linear || f.Squares != nil {
		t.Fatalf("it is %s, with %d layouts", f.Effect, len(f.Squares))
	}
	plan := (&probe.Survey{Set: s.set, Findings: []probe.Finding{f}}).Plan(s.set.Values(), 0)
	base, _ := s.engine(s.set.Values(), probe.Sample())
	columns := make([]probe.Column, 64)
	s.evaluations = 0
	for _, g := range plan.Groups {
		some, err := g.Probe(s.engine, s.set.Values(), probe.Sample(), base.Evals)
		if err != nil {
			t.Fatal(err)
		}
		for i, j := range g.Parameters {
			columns[j] = some[i]
		}
	}
	each := float64(s.evaluations) / float64(len(probe.Sample()))
	if wrong := s.wrongShare(plan, columns); wrong > 0.02 || each > 16 || math.Abs(plan.Evaluations-each) > each/2 {
		t.Errorf("%.3f is wrong after %.1f evaluations a position, of which %.1f were foreseen", wrong, each, plan.Evaluations)
	}
}

func TestOnlyWeightsAreTakenForWeights(t *testing.T) {
	lead := byPiece(func(_ []float64, _ *chess.Position, piece chess.Piece, own int) float64 {
		return float64(own / 8 * int(piece.Kind()) % 3)
	})
	random := rand.New(rand.NewPCG(1, 1))
	noise := make([]float64, 1000)
	for i := range noise {
		noise[i] = 40 * random.NormFloat64()
	}
	for name, c := range map[string]struct {
		value       float64
		evaluate    func(x, lead float64) float64
		want        probe.Effect
		least, most float64
	}{
		"a bonus":                  {10, func(x, lead float64) float64 { return x * min(lead, 1) }, probe.Linear, 24, 24},
		"in 256ths of a centipawn": {10, func(x, lead float64) float64 { return x * 20 * lead / 256 }, probe.Linear, 100, 6000},
		"a large multiplier":       {3, func(x, lead float64) float64 { return 12 * x * lead }, probe.Linear, 2, 6},
		"feeding a square":         {2, func(x, lead float64) float64 { return x * x * lead / 2 }, probe.Curved, 1, 3},
		"a colour's sign":          {1, func(x, lead float64) float64 { return x * 80 * lead }, probe.Erratic, 0, 24},
		"an index":                 {100, func(x, lead float64) float64 { return noise[int(200+x+3*lead)] }, probe.Erratic, 0, 24},
		"the score of a draw":      {0, func(x, lead float64) float64 { return map[bool]float64{true: x, false: 9}[lead == 5] }, probe.Erratic, 0, 24},
		"a search's margin":        {50, func(_, lead float64) float64 { return lead }, probe.Inert, 24, 24},
		"a size":                   {8, func(x, _ float64) float64 { return math.Sqrt(-math.Abs(x - 8)) }, probe.Fatal, 0, 0},
	} {
		f := newSubject([]float64{c.value}, func(v []float64, p *chess.Position) float64 { return c.evaluate(v[0], lead(nil, p)) }).examine()
		if f.Effect != c.want || f.Step < c.least || f.Step > c.most {
			t.Errorf("%s is %s with the step %g, want %s", name, f.Effect, f.Step, c.want)
		}
	}
}

func TestTheColoursEntriesAreTied(t *testing.T) {
	mirrored := make([]float64, 128)
	for square := range 64 {
		mirrored[square] = float64(square / 8 * min(square%8, 7-square%8))
		mirrored[64+square^56] = mirrored[square]
	}
	for name, c := range map[string]struct {
		*subject
		leader, follower int
		sign             float64
	}{
		"negated after an empty square": {newSubject([]float64{0, 100, 300, 300, 500, 900, 0, -100, -300, -300, -500, -900, 0},
			func(v []float64, p *chess.Position) (eval float64) {
				for rest := p.Occupied(); rest != 0; rest &= rest - 1 {
					eval += v[1+6*int(p.At(rest.First()).Color())+int(p.At(rest.First()).Kind())]
				}
				return eval
			}), 5, 11, -1},
		// The values would also fit a table that is turned round, so only the engine can tell.
		"a board for each": {newSubject(mirrored, byPiece(func(v []float64, _ *chess.Position, piece chess.Piece, own int) float64 {
			return map[bool]float64{true: v[(64+56)*int(piece.Color())^own]}[piece.Kind() == chess.Pawn]
		})), 9, 64 + 49, 1},
	} {
		f := c.examine()
		pairing := c.examiner().FindPairing(c.set.Tables()[0], f.Step, nil)
		if want := (params.Tie{Leader: c.leader, Sign: c.sign}); !f.Lopsided || pairing[c.follower] != want {
			t.Errorf("%s: lopsided %v, and entry %d has the tie %v", name, f.Lopsided, c.follower, pairing[c.follower])
		}
		for follower, tie := range pairing {
			c.set.Join(follower, tie)
		}
		if c.examine().Lopsided {
			t.Errorf("%s is still lopsided", name)
		}
	}
}
