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
	converged = 1e-8 // the largest change of a weight in the last step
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
	r := independent(pairs, candidates)
	if len(r.features) == 0 {
		return nil, errNoFeatures
	}
	size := 1 + len(r.features)
	theta := mat.NewVecDense(size, nil) // the intercept, then the weights
	if like != nil {
		for i, feature := range r.features {
			r.weights[i], _, _ = like.term(feature)
		}
		r.intercept = like.intercept
		copy(theta.RawVector().Data, append([]float64{r.intercept}, r.weights...))
	}
	for range maxSteps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		gradient, hessian := r.derivatives(pairs, l2)
		var factors mat.Cholesky
		var step mat.VecDense
		if !factors.Factorize(hessian) || factors.SolveVecTo(&step, gradient) != nil {
			break
		}
		if mat.Norm(&step, math.Inf(1)) < converged {
			return r, r.setErrors(&factors)
		}
		// Far from the optimum a whole step can overshoot. Near it, the loss
		// changes by less than its own rounding error, hence the margin.
		ceiling := r.loss(pairs, l2) * (1 + 1e-12)
		from := mat.VecDenseCopyOf(theta)
		for length := 1.0; length > 1e-6; length /= 2 {
			theta.AddScaledVec(from, -length, &step)
			r.intercept, r.weights = theta.AtVec(0), theta.RawVector().Data[1:]
			if r.loss(pairs, l2) <= ceiling {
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
		if r.errors = append(r.errors, math.Sqrt(covariance.At(i+1, i+1))); !(r.errors[i] < 1e5) {
			return errSeparated
		}
	}
	return nil
}

func (r *regression) loss(pairs []*pair, l2 float64) float64 {
	sum := l2 / 2 * floats.Dot(r.weights, r.weights)
	for _, p := range pairs {
		sum += logLoss(r.logOdds(p.kings[0]), 0) + logLoss(r.logOdds(p.kings[1]), 1)
	}
	return sum
}

// derivatives returns the gradient and Hessian of the loss, intercept first.
func (r *regression) derivatives(pairs []*pair, l2 float64) (*mat.VecDense, *mat.SymDense) {
	size := 1 + len(r.features)
	gradient, hessian := mat.NewVecDense(size, nil), mat.NewSymDense(size, nil)
	// Rows are turned into columns a block at a time, so that each sum is one long dot product.
	const block = 128 // pairs
	columns, spare := make([]float64, size*2*block), make([]float64, 3*2*block)
	for some := range slices.Chunk(pairs, block) {
		n := 2 * len(some)
		misses, variances, weighted := spare[:n], spare[n:2*n], spare[2*n:3*n]
		for row := range n {
			k := some[row/2].kings[row%2]
			columns[row] = 1
			for i, feature := range r.features {
				columns[(i+1)*n+row] = k.values[feature]
			}
			chance := sigmoid(r.logOdds(k))
			misses[row], variances[row] = chance-float64(row%2), chance*(1-chance)
		}
		for i := range size {
			column := columns[i*n:][:n]
			gradient.SetVec(i, gradient.AtVec(i)+floats.Dot(misses, column))
			floats.MulTo(weighted, variances, column)
			for j := i; j < size; j++ {
				hessian.SetSym(i, j, hessian.At(i, j)+floats.Dot(weighted, columns[j*n:][:n]))
			}
		}
	}
	for i, weight := range r.weights {
		gradient.SetVec(i+1, gradient.AtVec(i+1)+l2*weight)
		hessian.SetSym(i+1, i+1, hessian.At(i+1, i+1)+l2)
	}
	return gradient, hessian
}

// independent returns a regression with zero weights on those candidates that
// are neither constant nor a combination of earlier ones.
func independent(pairs []*pair, candidates []int) *regression {
	// At zero weights every row's variance is 1/4, so the Hessian holds the products of all columns.
	all := &regression{features: candidates, weights: make([]float64, len(candidates))}
	_, products := all.derivatives(pairs, 0)
	products.ScaleSym(4/float64(2*len(pairs)), products)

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
	r.weights = make([]float64, len(r.features))
	return r
}
