package bench

// This file measures a whole tune of Squire, and then the fit alone at sizes for which the columns have to be made up.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// FitCommand is the hidden command that calls Fit, in a process whose time and memory are its own.
const FitCommand = "bench-fit"

// fitEntries is how many parameters move a position. Squire's tables give 41.
const fitEntries = 40

func (b *bench) tune(ctx context.Context) error {
	if err := b.wholeTune(ctx); err != nil {
		return err
	}
	for _, size := range []struct{ parameters, millions int }{{300, 1}, {300, 10}, {20_000, 10}} {
		t, err := best(b.Runs, func() (timing, error) {
			return timeIn(ctx, b.Dir, asBinary, b.Program, FitCommand, fmt.Sprint(size.millions*1_000_000), fmt.Sprint(size.parameters))
		})
		if err != nil {
			return err
		}
		b.report(t.row(fmt.Sprintf("tune's fit of %d parameters to %d million positions", size.parameters, size.millions)))
	}
	return nil
}

// wholeTune has Kingmaker find Squire's weights and tune them on the sample, with every build and probe that this takes.
func (b *bench) wholeTune(ctx context.Context) error {
	own := &bench{Options: b.Options, folder: "tune"}
	t, err := best(b.Runs, func() (timing, error) {
		if err := errors.Join(os.RemoveAll(own.workspace()), os.MkdirAll(own.workspace(), 0o777)); err != nil {
			return timing{}, err
		}
		return own.kingmaker(ctx, "tune")
	})
	if err != nil {
		return err
	}
	var result tuneresult.Tune
	text, err := os.ReadFile(filepath.Join(own.workspace(), "out", "tune", "tune.json"))
	if err := errors.Join(err, json.Unmarshal(text, &result)); err != nil {
		return err
	}
	positions := result.Positions + result.HeldOut
	work := fmt.Sprintf("tune of Squire's %d weights on %d positions", len(result.Parameters), positions)
	b.report(t.against(work, float64(result.Evaluations)/float64(positions), "evaluations a position"))
	return nil
}

// Fit does what a round of tuning does once its probes are in, with scratch files in dir. It fails unless it finds the weights behind the labels.
func Fit(ctx context.Context, dir string, positions, fitParameters int) error {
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
			i += int(random.ExpFloat64() / -math.Log(1-fitEntries/float64(fitParameters)))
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
	f, err := fit.Solve(ctx, fit.Problem{Matrix: matrix, Scale: fit.LabelScale, Start: make([]float64, fitParameters)})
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
