// Package fit finds the values that best predict some labels, given how each parameter moves each position.
//
// It is Texel tuning by Gauss-Newton steps on the squared error of the winning chance, with L2 regularisation
// toward the starting values. Throughout, a parameter is measured in its own probing steps from its present value.
package fit

import (
	"context"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"gonum.org/v1/gonum/floats"
)

// A Problem is one round's fit.
type Problem struct {
	Matrix *Matrix
	Scale  float64
	// Hindsight, if above 0, is the λ with which the fitted positions get their labels from the rest of their games.
	Hindsight float64
	// Start is where the regularisation leads.
	Start []float64
	// Priors, if any, has one for each parameter. Neighbours are the pairs of parameters that should change alike.
	Priors     []Prior
	Neighbours []probe.Pair
}

// A Fit is the best real values, with what is needed to round them.
type Fit struct {
	Problem
	Steps []float64
	// PriorStdDev is how many centipawns the regularisation expects a parameter to move from its start.
	PriorStdDev float64
	// Gain is by how much the loss of other games should fall.
	Gain float64

	// These are sums over the fitted positions at some values near Steps.
	loss              float64
	gradient, scatter []float64
	// deviations has, for each cluster of games, how its gradient differs from the mean.
	deviations [][]float64
	curvature  *curvature
	prior      *prior
}

// priorStdDevs are tried from the middle outward. The last is for labels with no noise.
var priorStdDevs = []float64{0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 512}

const (
	mostPasses = 24
	// A pass that gains less than settled of the loss ends the fit. One that gains more than far changes the curvature too.
	settled, far = 2e-5, 0.1
)

// Solve fits the values.
func Solve(ctx context.Context, p Problem) (*Fit, error) {
	n := len(p.Start)
	f := &Fit{Problem: p, Steps: make([]float64, n), curvature: newCurvature(n)}
	choice, gain := slices.Index(priorStdDevs, 16), 1.0
	var previous []float64
	var before float64
	for pass := 0; pass < mostPasses && gain > settled; pass++ {
		if err := f.pass(ctx, gain > far); err != nil {
			return nil, err
		}
		// The step overshot. With hindsight the labels have moved too, and the two losses cannot be compared.
		if pass > 0 && p.Hindsight == 0 && f.objective() > before*(1+settled) {
			floats.Add(f.Steps, previous)
			floats.Scale(0.5, f.Steps)
			continue
		}
		if gain > far {
			var err error
			choice, err = f.choosePrior(ctx, choice)
			if err != nil {
				return nil, err
			}
		}
		step, slope, err := f.step(ctx)
		if err != nil {
			return nil, err
		}
		previous, before = slices.Clone(f.Steps), f.objective()
		gain = floats.Dot(step, slope) / (before + math.SmallestNonzeroFloat64)
		floats.Add(f.Steps, step)
	}
	return f, nil
}

func (f *Fit) eachFitted(ctx context.Context, use func(row)) error {
	return f.Matrix.fitted.each(ctx, f.Steps, f.Scale, f.Hindsight, use)
}

// pass reads the fitted positions once.
func (f *Fit) pass(ctx context.Context, withCurvature bool) error {
	n := len(f.Steps)
	f.loss, f.gradient, f.scatter = 0, make([]float64, n), make([]float64, n)
	byCluster, terms := make([]float64, clusters*n), make([]term, 0, n)
	if withCurvature {
		f.curvature.zero()
	}
	err := f.eachFitted(ctx, func(r row) {
		miss, slope := r.label-r.chance, r.chance*(1-r.chance)/f.Scale
		gradient := byCluster[r.cluster*n:][:n]
		f.loss, terms = f.loss+miss*miss, terms[:0]
		for entries := r.entries; len(entries) >= entrySize; entries = entries[entrySize:] {
			t := term{int(le.Uint16(entries)), slope * float64(int16(le.Uint16(entries[2:])))}
			gradient[t.parameter] += miss * t.slope
			if withCurvature {
				terms = append(terms, t)
			}
		}
		f.curvature.add(terms)
	})
	for gradient := range slices.Chunk(byCluster, n) {
		floats.Add(f.gradient, gradient)
	}
	// The positions of one game err alike, so the gradient's noise is measured between clusters of whole games.
	f.deviations = slices.Collect(slices.Chunk(byCluster, n))
	for _, deviation := range f.deviations {
		floats.AddScaled(deviation, -1.0/clusters, f.gradient)
		for j, d := range deviation {
			f.scatter[j] += d * d
		}
	}
	return err
}

// stretch returns how far some steps lie from the start. What no position moves is left where it is.
func (f *Fit) stretch(steps []float64) []float64 {
	stretch := make([]float64, len(steps))
	for j := range stretch {
		if f.curvature.own(j) > 0 {
			stretch[j] = steps[j] - f.Start[j]
		}
	}
	return stretch
}

func (f *Fit) objective() float64 {
	stretch := f.stretch(f.Steps)
	return f.loss + floats.Dot(stretch, f.prior.times(stretch))
}

func (f *Fit) variance() float64 { return f.loss / float64(max(1, f.Matrix.fitted.n)) }

// step returns the Gauss-Newton step, and the slope that it follows.
func (f *Fit) step(ctx context.Context) (step, slope []float64, err error) {
	slope = floats.SubTo(make([]float64, len(f.Steps)), f.gradient, f.prior.times(f.stretch(f.Steps)))
	if len(f.curvature.blocks) == 1 {
		return f.curvature.solve(slope), slope, nil
	}
	step, err = f.conjugateGradients(ctx, slope)
	return step, slope, err
}

// conjugateGradients solves for a step when the curvature is too large to hold but in blocks, which then serve as the preconditioner.
func (f *Fit) conjugateGradients(ctx context.Context, slope []float64) ([]float64, error) {
	const mostIterations, enough = 30, 1e-3
	step, residual := make([]float64, len(slope)), slices.Clone(slope)
	direction := f.curvature.solve(residual)
	size := floats.Dot(residual, direction)
	for iterations, first := 0, size; iterations < mostIterations && size > enough*first; iterations++ {
		bent, err := f.curvatureTimes(ctx, direction)
		if err != nil {
			return nil, err
		}
		length := size / floats.Dot(direction, bent)
		floats.AddScaled(step, length, direction)
		floats.AddScaled(residual, -length, bent)
		next, earlier := f.curvature.solve(residual), size
		size = floats.Dot(residual, next)
		floats.AddScaledTo(direction, next, size/earlier, direction)
	}
	return step, nil
}

// curvatureTimes multiplies a vector by the whole curvature and the prior, from the positions themselves.
func (f *Fit) curvatureTimes(ctx context.Context, vector []float64) ([]float64, error) {
	product := f.prior.times(vector)
	err := f.eachFitted(ctx, func(r row) {
		slope := r.chance * (1 - r.chance) / f.Scale
		weight := slope * slope * dot(r.entries, vector)
		for entries := r.entries; len(entries) >= entrySize; entries = entries[entrySize:] {
			product[le.Uint16(entries)] += weight * float64(int16(le.Uint16(entries[2:])))
		}
	})
	return product, err
}

// Predict returns the held-out loss that the matrix implies for some steps.
func (p Problem) Predict(ctx context.Context, steps []float64) (float64, error) {
	sum := 0.0
	err := p.Matrix.heldOut.each(ctx, steps, p.Scale, 0, func(r row) {
		miss := r.label - r.chance
		sum += miss * miss
	})
	return sum / float64(max(1, p.Matrix.heldOut.n)), err
}

// StdErrors returns each parameter's standard error, given the regularisation, and 0 for one that moves nothing.
// They allow for the positions of one game erring alike.
func (f *Fit) StdErrors() []float64 {
	errs := make([]float64, len(f.Steps))
	f.curvature.eachInverse(func(first, end int, inverse func(i, j int) float64) {
		for j := first; j < end; j++ {
			if own := f.curvature.own(j); own > 0 {
				errs[j] = math.Sqrt(max(f.variance(), f.scatter[j]/own) * inverse(j, j))
			}
		}
	})
	return errs
}
