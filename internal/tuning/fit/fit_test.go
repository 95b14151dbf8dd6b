package fit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// solve fits games of several positions that share their result. change says how a step of each parameter moves a game.
func solve(t *testing.T, seed uint64, games int, truth []float64, change func(r *rand.Rand, j int) int32, label func(r *rand.Rand, chance float64) float64,
	adjust ...func(*fit.Problem),
) *fit.Fit {
	const perGame = 8
	random := rand.New(rand.NewPCG(seed, 0))
	columns, last := make([]probe.Column, len(truth)), make([]int, len(truth))
	var evals []int32
	var labels, ranks []float32
	for range games {
		base := int32(100 * random.NormFloat64())
		best := float64(base)
		for j := range truth {
			c := change(random, j)
			for i := len(evals); c != 0 && i < len(evals)+perGame; i++ {
				columns[j], last[j] = columns[j].Add(i-last[j], c), i
			}
			best += truth[j] * float64(c)
		}
		ranks = append(ranks, slices.Repeat([]float32{random.Float32()}, perGame)...)
		evals = append(evals, slices.Repeat([]int32{base}, perGame)...)
		labels = append(labels, slices.Repeat([]float32{float32(label(random, fit.Chance(best, fit.LabelScale)))}, perGame)...)
	}
	matrix, err := fit.NewMatrix(t.TempDir(), len(truth))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(matrix.Close)
	rows := fit.Positions{Evals: evals, Labels: labels, Ranks: ranks, IsHeldOut: func(i int) bool { return ranks[i] < 0.2 }}
	if err := matrix.Add(rows, columns); err != nil {
		t.Fatal(err)
	}
	problem := fit.Problem{Matrix: matrix, Scale: fit.LabelScale, Start: make([]float64, len(truth))}
	for _, change := range adjust {
		change(&problem)
	}
	f, err := fit.Solve(t.Context(), problem)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func anyChange(r *rand.Rand, _ int) int32       { return 30 * (r.Int32N(3) - 1) }
func exactly(_ *rand.Rand, c float64) float64   { return c }
func byResults(r *rand.Rand, c float64) float64 { return math.Floor(c + r.Float64()) }

func TestStandardErrorsAllowForSharedResults(t *testing.T) {
	truth := slices.Repeat([]float64{1, -2, 0.5, 1.5, -1}, 6)
	within, all := 0, 0
	for seed := range uint64(10) {
		f := solve(t, seed, 4000, truth, anyChange, byResults)
		for j, stdError := range f.StdErrors() {
			all++
			if math.Abs(f.Steps[j]-truth[j]) < 1.96*stdError {
				within++
			}
		}
	}
	// Taking each position for a sample of its own would cover about half.
	if share := float64(within) / float64(all); share < 0.8 || share > 0.995 {
		t.Errorf("the 95%% intervals cover %.3f of the true weights", share)
	}
}

func TestNoiseIsNotFitted(t *testing.T) {
	f := solve(t, 1, 2000, make([]float64, 60), anyChange, byResults)
	if most := max(slices.Max(f.Steps), -slices.Min(f.Steps)); most > 0.3 {
		t.Errorf("a weight with no effect moved %g steps, with a prior of %g", most, f.PriorStdDev)
	}
}

func TestOthersMakeUpForACoarseOrBoundedWeight(t *testing.T) {
	var shared int32
	f := solve(t, 1, 500, []float64{0.4, 0.4, 3, 0}, func(r *rand.Rand, j int) int32 {
		switch j {
		case 0:
			shared = anyChange(r, j)
		case 2:
			return anyChange(r, j)
		case 3:
			return 0
		}
		return shared
	}, exactly)
	fine := fit.Grid{Unit: 0.01, Min: -10, Max: 10}
	got, err := f.Round([]fit.Grid{{Unit: 1, Min: -10, Max: 10}, fine, {Unit: 0.01, Min: 0, Max: 2.95}, fine})
	if err != nil || got[0] != 0 || math.Abs(got[1]-0.8) > 0.015 || math.Abs(got[2]-2.95) > 1e-9 || got[3] != 0 || f.StdErrors()[3] != 0 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestScale(t *testing.T) {
	var evals []int32
	var labels []float32
	for eval := int32(-500); eval < 500; eval++ {
		evals, labels = append(evals, eval), append(labels, float32(fit.Chance(float64(eval), 173)))
	}
	if got := fit.Scale(evals, labels); got != 173 {
		t.Errorf("the scale is %g", got)
	}
	if got := fit.Scale(make([]int32, len(labels)), labels); got != fit.LabelScale {
		t.Errorf("scores that are all 0 got the scale %g", got)
	}
}

func TestAWeightWithNextToNoEffectStaysNearItsValue(t *testing.T) {
	// A step of the last is 4,000 of its units, and moves a position no more than a step of 30 does the others.
	truth := append(slices.Repeat([]float64{1, -1}, 10), 0)
	priors := make([]fit.Prior, len(truth))
	for j := range priors {
		priors[j] = fit.Prior{Table: j, Step: 30}
	}
	priors[20] = fit.Prior{Table: 20, Step: 4000, Size: 2}
	for seed := range uint64(3) {
		f := solve(t, seed, 1000, truth, anyChange, byResults, func(p *fit.Problem) { p.Priors = priors })
		if moved := math.Abs(f.Steps[20] * priors[20].Step); moved > 16 {
			t.Errorf("it moved by %.0f", moved)
		}
	}
}

func TestNeighboursInformEachOther(t *testing.T) {
	truth, priors := make([]float64, 40), make([]fit.Prior, 40)
	var neighbours []probe.Pair
	for j := range truth {
		truth[j], priors[j] = 2*math.Sin(float64(j)/6), fit.Prior{Step: 1}
		if j > 0 {
			neighbours = append(neighbours, probe.Pair{A: j - 1, B: j, Closeness: 1})
		}
	}
	seldom := func(r *rand.Rand, j int) int32 { return anyChange(r, j) * (r.Int32N(8) / 7) }
	var alone, together float64
	for seed := range uint64(3) {
		alone += floats.Distance(truth, solve(t, seed, 3000, truth, seldom, byResults, func(p *fit.Problem) { p.Priors = priors }).Steps, 2)
		together += floats.Distance(truth, solve(t, seed, 3000, truth, seldom, byResults, func(p *fit.Problem) { p.Priors, p.Neighbours = priors, neighbours }).Steps, 2)
	}
	if together > 0.85*alone {
		t.Errorf("the errors are %.1f with neighbours, and %.1f without", together, alone)
	}
}
