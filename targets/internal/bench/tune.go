package bench

// This file measures the fit of a tune. Probing is the engine's time, so the columns are made up.

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// FitCommand is the hidden command that calls Fit, in a process whose time and memory are its own.
const FitCommand = "bench-fit"

const (
	fitParameters = 300
	// fitEntries is how many parameters move a position. Squire's tables give 41.
	fitEntries = 40
)

func (b *bench) tune(ctx context.Context) error {
	for _, millions := range []int{1, 10} {
		t, err := best(b.Runs, func() (timing, error) {
			return timeIn(ctx, b.Dir, asBinary, b.Program, FitCommand, fmt.Sprint(millions*1_000_000))
		})
		if err != nil {
			return err
		}
		b.report(t.row(fmt.Sprintf("tune's fit of %d parameters to %d million positions", fitParameters, millions)))
	}
	return nil
}

// Fit does what a round of tuning does once its probes are in, with scratch files in dir. It fails unless it finds the weights behind the labels.
func Fit(ctx context.Context, dir string, positions int) error {
	const chunk, step, noise = 1 << 16, 40, 200
	random := rand.New(rand.NewPCG(1, 1))
	truth, columns := make([]float64, fitParameters), make([]probe.Column, fitParameters)
	base, best := make([]int32, chunk), make([]float64, chunk)
	ranks := make([]float32, chunk)
	for i := range base {
		ranks[i] = random.Float32()
		base[i] = int32(200 * random.NormFloat64())
		best[i] = float64(base[i])
	}
	for j := range columns {
		truth[j] = random.NormFloat64() / 2
		for i, last := 0, 0; ; last, i = i, i+1 {
			i += int(random.ExpFloat64() / -math.Log(1-float64(fitEntries)/fitParameters))
			if i >= chunk {
				break
			}
			change := int32((1 + random.IntN(step)) * (2*random.IntN(2) - 1))
			columns[j], best[i] = columns[j].Add(i-last, change), best[i]+truth[j]*float64(change)
		}
	}
	evals, labels := make([]int32, positions), make([]float32, positions)
	for i := range evals {
		evals[i], labels[i] = base[i%chunk], float32(fit.Chance(best[i%chunk]+noise*(2*random.Float64()-1), fit.LabelScale))
	}

	matrix, err := fit.NewMatrix(dir, fitParameters)
	if err != nil {
		return err
	}
	defer matrix.Close()
	heldOutEvery := max(10, positions/200_000)
	for first := 0; first < positions && err == nil; first += chunk {
		end := min(first+chunk, positions)
		rows := fit.Positions{Evals: evals[first:end], Labels: labels[first:end], Ranks: ranks}
		rows.IsHeldOut = func(i int) bool { return (first+i)/256%heldOutEvery == 0 }
		err = matrix.Add(rows, slices.Clone(columns))
	}
	if err != nil {
		return err
	}
	f, err := fit.Solve(ctx, fit.Problem{Matrix: matrix, Scale: fit.Scale(evals, labels), Start: make([]float64, fitParameters)})
	if err != nil {
		return err
	}
	errs := f.StdErrors()
	steps, err := f.Round(slices.Repeat([]fit.Grid{{Unit: 1.0 / step, Min: -100, Max: 100}}, fitParameters))
	for j := range steps {
		if math.Abs(steps[j]-truth[j]) > 0.1+0.1*math.Abs(truth[j])+5*errs[j] {
			return fmt.Errorf("the fit gave %g for a weight of %g", steps[j]*step, truth[j]*step)
		}
	}
	return err
}
