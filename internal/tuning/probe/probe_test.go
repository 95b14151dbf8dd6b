package probe_test

import (
	"errors"
	"math"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

func setOf(n int) *params.Set {
	set := &params.Set{}
	for i := range n {
		set.Parameters = append(set.Parameters, params.Parameter{Table: "T", Index: i, Min: -1e6, Max: 1e6})
	}
	return set
}

func engineOf(evaluate func(values []float64, p *chess.Position) float64) probe.Engine {
	return func(values []float64, positions []*chess.Position) (evals []int32, _ error) {
		for _, p := range positions {
			eval := evaluate(values, p)
			if math.IsNaN(eval) {
				return nil, errors.New("it crashed")
			}
			evals = append(evals, int32(eval))
		}
		return evals, nil
	}
}

// squares is a tapered table for each piece and square.
func squares(values []float64, p *chess.Position) (eval float64) {
	phase := float64(p.Occupied().Count()) / 32
	for rest := p.Occupied(); rest != 0; rest &= rest - 1 {
		square, sign := rest.First(), 1.0
		piece := p.At(square)
		if piece.Color() == chess.Black {
			square, sign = square^56, -1
		}
		entry := values[2*(64*int(piece.Kind()-chess.Pawn)+int(square)):]
		eval += sign * (phase*entry[0] + (1-phase)*entry[1])
	}
	return eval
}

func TestGroupsFindWhatSingleProbesDoInFarFewerEvaluations(t *testing.T) {
	set, engine, positions := setOf(6*64*2), engineOf(squares), probe.Sample()
	values := set.Values()
	base, _ := engine(values, positions)
	var measurements []probe.Measurement
	for i := range values {
		measurements = append(measurements, probe.Measure(engine, set, values, i, base))
	}
	var evaluations int64
	entries, wrong := 0, 0
	for _, g := range probe.Plan(set, values, measurements) {
		columns, n, err := g.Probe(engine, values, positions, base)
		evaluations += n
		if err != nil {
			t.Fatal(err)
		}
		for i, column := range columns {
			got := make([]int32, len(positions))
			for at := 0; len(column) > 0; {
				gap, change, rest := column.Next()
				at, column = at+gap, rest
				got[at] = int32(change)
			}
			alone, _ := engine(probe.Group{Parameters: g.Parameters[i:], Steps: g.Steps[i:]}.Raised(values, 1), positions)
			for position, want := range probe.Differences(base, alone) {
				if want != 0 {
					entries++
				}
				if miss := got[position] - want; miss > 1 || miss < -1 {
					wrong++
				}
			}
		}
	}
	t.Logf("%d of %d entries are wrong, after %d evaluations", wrong, entries, evaluations)
	if all := int64(len(values) * len(positions)); entries < 5000 || wrong > entries/50 || evaluations > all/5 {
		t.Errorf("that is too many, where single probes take %d", all)
	}
}

func TestStepsFitTheParameter(t *testing.T) {
	pawns := func(p *chess.Position) float64 { return float64(p.Pieces(chess.White, chess.Pawn).Count()) }
	for name, c := range map[string]struct {
		evaluate    func(x, pawns float64) float64
		least, most float64
		curved      bool
	}{
		"a bonus":                  {func(x, _ float64) float64 { return x }, 24, 64, false},
		"in 256ths of a centipawn": {func(x, pawns float64) float64 { return x * 4 * pawns / 256 }, 100, 2000, false},
		"a large multiplier":       {func(x, pawns float64) float64 { return 10 * x * pawns }, 1, 2, false},
		"feeding a square":         {func(x, pawns float64) float64 { return (x + pawns) * (x + pawns) }, 1, 1, true},
		"an index that may fall":   {func(x, _ float64) float64 { return 50 * math.Sqrt(-x) }, -1, -1, true},
		"one that must not move":   {func(x, _ float64) float64 { return math.Sqrt(-x * x) }, 0, 0, true},
	} {
		engine := engineOf(func(values []float64, p *chess.Position) float64 { return c.evaluate(values[0], pawns(p)) })
		base, _ := engine([]float64{0}, probe.Sample())
		m := probe.Measure(engine, setOf(1), []float64{0}, 0, base)
		if m.Step < c.least || m.Step > c.most || m.Curved != c.curved || (m.Fault != "") != (m.Step == 0) {
			t.Errorf("%s got the step %g, curved %v, fault %q", name, m.Step, m.Curved, m.Fault)
		}
	}
}
