// Package fit finds the values that best predict some labels, given how each parameter moves each position.
//
// It takes Gauss-Newton steps on the squared error of the winning chance, with a pull toward
// the starting values whose strength it chooses on the held-out positions. Throughout, a
// parameter is measured in its own probing steps from its present value.
package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Problem is one round's fit.
type Problem struct {
	Matrix *Matrix
	Scale  float64
	// Start is where the pull leads.
	Start []float64
}

// A Fit is the best real values, with what is needed to round them.
type Fit struct {
	Problem
	Steps []float64
	// Leeway is how many centipawns the pull expects a parameter to move from its start.
	Leeway float64

	// These are sums over the fitted positions at some values near Steps. curvature is an upper triangle.
	loss, pull, doubt  float64
	gradient, scatter  []float64
	curvature, working *mat.SymDense
	factor             mat.Cholesky
}

// leeways are tried from the middle outward. The last is for labels with no noise.
var leeways = []float64{0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 512}

const (
	mostPasses = 12
	// A pass that gains less than settled of the loss ends the fit. One that gains more than far changes the curvature too.
	settled, far = 2e-5, 0.1
	// neighbours is how many positions in a row may come from one game, and so share their errors.
	neighbours = 64
)

// Solve fits the values.
func Solve(ctx context.Context, p Problem) (*Fit, error) {
	n := len(p.Start)
	f := &Fit{Problem: p, Steps: make([]float64, n), curvature: mat.NewSymDense(n, nil), working: mat.NewSymDense(n, nil)}
	choice, gain := slices.Index(leeways, 16), 1.0
	var previous []float64
	var before float64
	for pass := 0; pass < mostPasses && gain > settled; pass++ {
		if err := errors.Join(ctx.Err(), f.pass(gain > far)); err != nil {
			return nil, err
		}
		if pass > 0 && f.objective() > before*(1+settled) { // The step overshot.
			floats.Add(f.Steps, previous)
			floats.Scale(0.5, f.Steps)
			continue
		}
		if gain > far {
			var err error
			if choice, err = f.chooseLeeway(choice); err != nil {
				return nil, err
			}
		}
		step, slope := f.step()
		previous, before = slices.Clone(f.Steps), f.objective()
		gain = floats.Dot(step, slope) / (before + math.SmallestNonzeroFloat64)
		floats.Add(f.Steps, step)
	}
	return f, nil
}

// pass reads the fitted positions once.
func (f *Fit) pass(withCurvature bool) error {
	n := len(f.Steps)
	f.loss, f.gradient, f.scatter = 0, make([]float64, n), make([]float64, n)
	run, seen := make([]float64, n), 0
	endRun := func() {
		for j, g := range run {
			f.gradient[j], f.scatter[j], run[j] = f.gradient[j]+g, f.scatter[j]+g*g, 0
		}
	}
	if withCurvature {
		f.curvature.Zero()
	}
	sums, terms := f.curvature.RawSymmetric().Data, make([]term, 0, n)
	err := f.Matrix.fitted.each(f.Steps, func(eval, label float64, entries []byte) {
		chance := Chance(eval, f.Scale)
		miss, slope := label-chance, chance*(1-chance)/f.Scale
		f.loss, terms = f.loss+miss*miss, terms[:0]
		for ; len(entries) >= entrySize; entries = entries[entrySize:] {
			t := term{int(le.Uint16(entries)), slope * float64(int16(le.Uint16(entries[2:])))}
			run[t.parameter] += miss * t.slope
			if withCurvature {
				terms = append(terms, t)
			}
		}
		addProducts(sums, n, terms)
		seen++
		if seen%neighbours == 0 {
			endRun()
		}
	})
	endRun()
	return err
}

// A term is how fast one position's winning chance follows one parameter.
type term struct {
	parameter int
	slope     float64
}

// addProducts adds each pair of terms to an upper triangle. It is most of the time of
// a fit, and takes two rows at once so that each term is read half as often.
func addProducts(sums []float64, n int, terms []term) {
	for ; len(terms) >= 2; terms = terms[2:] {
		a, b := terms[0], terms[1]
		rowA, rowB := sums[a.parameter*n:][:n], sums[b.parameter*n:][:n]
		rowA[a.parameter] += a.slope * a.slope
		for _, t := range terms[1:] {
			rowA[t.parameter] += a.slope * t.slope
			rowB[t.parameter] += b.slope * t.slope
		}
	}
	for _, t := range terms {
		sums[t.parameter*n+t.parameter] += t.slope * t.slope
	}
}

// stiffness is the pull on one parameter. It is in proportion to the parameter's effect on a position that it
// moves, so that a weight which is multiplied by ten is held ten times as tightly.
func (f *Fit) stiffness(j int) float64 {
	if f.curvature.At(j, j) == 0 {
		return 1
	}
	return f.pull*f.Matrix.squares[j]/float64(f.Matrix.Moved[j]) + f.doubt*f.curvature.At(j, j)
}

// stretch is how far the pull has been resisted. What no position moves is left where it is.
func (f *Fit) stretch(j int) float64 {
	if f.curvature.At(j, j) == 0 {
		return 0
	}
	return f.Steps[j] - f.Start[j]
}

func (f *Fit) objective() float64 {
	sum := f.loss
	for j := range f.Steps {
		sum += f.stiffness(j) * f.stretch(j) * f.stretch(j)
	}
	return sum
}

func (f *Fit) variance() float64 { return f.loss / float64(max(1, f.Matrix.fitted.n)) }

var errUnsolvable = errors.New("the equations of the fit have no solution; the engine's scores may be far out of range")

func (f *Fit) setLeeway(leeway float64) error {
	f.Leeway, f.pull = leeway, f.variance()/(leeway*leeway)
	// Columns are off by a few parts in a hundred, and not at random. Where tables overlap, as piece values and
	// squares do, enough positions would let the fit play those errors against each other with huge opposite changes.
	f.doubt = min(1e-9+f.variance()/10, 1e-3)
	f.working.CopySym(f.curvature)
	for j := range f.Steps {
		f.working.SetSym(j, j, f.curvature.At(j, j)+f.stiffness(j))
	}
	if !f.factor.Factorize(f.working) {
		return errUnsolvable
	}
	return nil
}

// step returns the Gauss-Newton step, and the slope that it follows.
func (f *Fit) step() (step, slope []float64) {
	step, slope = make([]float64, len(f.Steps)), make([]float64, len(f.Steps))
	for j := range slope {
		slope[j] = f.gradient[j] - f.stiffness(j)*f.stretch(j)
	}
	// The only error is a warning of ill condition, which comes from the parameters' unlike scales and does no harm.
	_ = f.factor.SolveVecTo(mat.NewVecDense(len(step), step), mat.NewVecDense(len(slope), slope))
	return step, slope
}

// chooseLeeway walks from a choice for as long as the held-out loss falls. Each doubling must
// earn a hundredth of the gain, since the loss is nearly level there and wild values are no gift.
func (f *Fit) chooseLeeway(choice int) (int, error) {
	atStart, err := f.Predict(f.Start)
	if err != nil {
		return 0, err
	}
	judge := func(choice int) (float64, error) {
		if err := f.setLeeway(leeways[choice]); err != nil {
			return 0, err
		}
		step, _ := f.step()
		floats.Add(step, f.Steps)
		return f.Predict(step)
	}
	least, err := judge(choice)
	toll := max(0, min(atStart-least, least)) / 100
	for _, direction := range []int{-1, 1} {
		first := choice
		for next := choice + direction; err == nil && next >= 0 && next < len(leeways); next += direction {
			var loss float64
			loss, err = judge(next)
			if loss+float64(direction)*toll >= least {
				break
			}
			choice, least = next, loss
		}
		if choice != first {
			break
		}
	}
	return choice, errors.Join(err, f.setLeeway(leeways[choice]))
}

// Predict returns the held-out loss that the matrix implies for some steps.
func (p Problem) Predict(steps []float64) (float64, error) {
	sum := 0.0
	err := p.Matrix.heldOut.each(steps, func(eval, label float64, _ []byte) {
		miss := label - Chance(eval, p.Scale)
		sum += miss * miss
	})
	return sum / float64(max(1, p.Matrix.heldOut.n)), err
}

// StdErrors returns each parameter's standard error, given the pull, and 0 for one that moves nothing.
// They allow for the positions of one game erring alike.
func (f *Fit) StdErrors() []float64 {
	_ = f.factor.InverseTo(f.working) // as in step
	errs := make([]float64, len(f.Steps))
	for j := range errs {
		if own := f.curvature.At(j, j); own > 0 {
			errs[j] = math.Sqrt(max(f.variance(), f.scatter[j]/own) * f.working.At(j, j))
		}
	}
	return errs
}
