// Logistic regression by Newton's method.

package model

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	maxSteps  = 100
	converged = 1e-6 // the largest change of a weight in the last step
	// settled is a step so small that the Hessian from before it serves for the next.
	settled = 0.1
	// dependent is the mean square that a standardised feature has left, once
	// earlier features have explained what they can, if it says nothing new.
	dependent = 1e-9
)

var (
	errSeparated = errors.New("some features separate mated kings from controls perfectly, so their coefficients grow without end: " +
		"raise king.l2, or put the column that gives the label away in king.exclude")
	errNoFeatures = errors.New("no feature varies between rows: check the engine's dump, king.include and king.exclude")
)

// A regression is one fit.
type regression struct {
	features        []int
	weights, errors []float64 // one for each of features
	intercept       float64
	// dropped holds the features that could not be fitted, each with the ones
	// that it is a combination of. A constant is a combination of none.
	dropped map[int][]int
}

// logOdds returns the model's log odds that a king is mated.
func (r *regression) logOdds(k *king) float64 {
	sum := r.intercept
	for i, feature := range r.features {
		sum += r.weights[i] * k.values[feature]
	}
	return sum
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// logLoss is the surprise of a label at the given log odds, in a form that cannot overflow.
func logLoss(logOdds float64, label int) float64 {
	return max(logOdds, 0) + math.Log1p(math.Exp(-math.Abs(logOdds))) - float64(label)*logOdds
}

// fit minimises the pairs' log loss plus l2/2 times the squared weights. The
// intercept is not penalised. Starting from a like fit, which may be nil, saves steps.
func fit(ctx context.Context, pairs []*pair, candidates []int, l2 float64, like *regression) (*regression, error) {
	d := newDesign(pairs, candidates, l2)
	var r *regression
	if like != nil && l2 > 0 { // The penalty copes with whatever overlap is new in these pairs.
		r = varying(d, candidates)
	} else {
		r = independent(d, candidates)
	}
	if len(r.features) == 0 {
		return nil, errNoFeatures
	}
	for i, feature := range slices.Backward(candidates) {
		if !slices.Contains(r.features, feature) {
			d.columns = slices.Delete(d.columns, i+1, i+2)
		}
	}
	theta := make([]float64, len(d.columns))
	if like != nil {
		theta[0] = like.intercept
		for i, feature := range r.features {
			theta[i+1], _, _ = like.term(feature)
		}
	}
	hessian, err := minimise(ctx, d, theta)
	if err != nil {
		return nil, err
	}
	r.intercept, r.weights = theta[0], theta[1:]
	return r, r.setErrors(hessian)
}

// minimise moves theta to the optimum, and returns the Hessian there. A Hessian
// costs as much as many steps, so it is kept for as long as they shrink quickly.
func minimise(ctx context.Context, d *design, theta []float64) (*mat.Cholesky, error) {
	var factors mat.Cholesky
	var step mat.VecDense
	loss, lastSize, outdated := d.loss(theta), math.Inf(1), true
	for range maxSteps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if outdated && !factors.Factorize(d.hessian()) || factors.SolveVecTo(&step, d.gradient(theta)) != nil {
			break
		}
		size := mat.Norm(&step, math.Inf(1))
		if size < converged && outdated {
			return &factors, nil
		}
		lastSize, outdated = size, size < converged || size > settled || size > lastSize/2
		// Far from the optimum a whole step can overshoot. Near it, the loss
		// changes by less than its own rounding error, hence the margin.
		ceiling, from := loss*(1+1e-12), slices.Clone(theta)
		for length := 1.0; length > 1e-6; length /= 2 {
			floats.AddScaledTo(theta, from, -length, step.RawVector().Data)
			loss = d.loss(theta)
			if loss <= ceiling {
				break
			}
		}
	}
	return nil, errSeparated
}

// setErrors takes standard errors from the Hessian at the optimum.
func (r *regression) setErrors(hessian *mat.Cholesky) error {
	var covariance mat.SymDense
	if hessian.InverseTo(&covariance) != nil {
		return errSeparated
	}
	for i := range r.features {
		// Only a weight on its way to infinity leaves the loss this flat.
		r.errors = append(r.errors, math.Sqrt(covariance.At(i+1, i+1)))
		if !(r.errors[i] < 1e5) {
			return errSeparated
		}
	}
	return nil
}

// varying returns an unfitted regression on those candidates that are not constant.
func varying(d *design, candidates []int) *regression {
	r := new(regression)
	for i, feature := range candidates {
		if column := d.columns[i+1]; slices.ContainsFunc(column, func(x float64) bool { return x != column[0] }) {
			r.features = append(r.features, feature)
		}
	}
	return r
}

// independent returns an unfitted regression on those candidates that
// are neither constant nor a combination of earlier ones.
func independent(d *design, candidates []int) *regression {
	products := d.products(d.columns[0])
	products.ScaleSym(1/float64(len(d.columns[0])), products)

	r := &regression{dropped: map[int][]int{}}
	kept := []int{0} // rows of products, the intercept's first
	var factors mat.Cholesky
	factors.Factorize(mat.NewSymDense(1, []float64{1}))
	for i, feature := range candidates {
		shared := make([]float64, len(kept))
		for j, row := range kept {
			shared[j] = products.At(row, i+1)
		}
		var mix mat.VecDense
		_ = factors.SolveVecTo(&mix, mat.NewVecDense(len(kept), shared)) // It only warns of a poor condition.
		square := products.At(i+1, i+1)
		if square-floats.Dot(shared, mix.RawVector().Data) > dependent &&
			factors.ExtendVecSym(&factors, mat.NewVecDense(len(kept)+1, append(slices.Clip(shared), square))) {
			kept, r.features = append(kept, i+1), append(r.features, feature)
			continue
		}
		r.dropped[feature] = nil
		for j, other := range r.features {
			if math.Abs(mix.AtVec(j+1)) > 1e-6 {
				r.dropped[feature] = append(r.dropped[feature], other)
			}
		}
	}
	return r
}
