// Estimating a probed parameter's column on the positions that were not probed.
//
// Probing is so dear that it reaches few positions, and the values fitted to those are noisy. But most parameters
// weigh a usual term, such as a knight's mobility, and the probed positions show which one and how.

package probe

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
)

// An Estimator regresses probed columns on the usual terms. Its zero value is ready to learn.
type Estimator struct {
	positions int
	// products sums those of each two terms.
	products [2 * termCount]terms
	columns  map[int]*columnSums
}

type columnSums struct {
	moved   int
	squares float64
	// products sums those of the column with each term.
	products terms
}

// Learn takes in the probed columns of some positions. evals is NoEval for those that were not probed.
func (e *Estimator) Learn(columns []Column, leaves []*chess.Position, evals []int32) {
	const enough = 20_000
	known := map[int]*terms{}
	for i := 0; i < len(leaves) && e.positions < enough; i++ {
		if evals[i] != engineio.NoEval {
			t := termsOf(leaves[i])
			known[i], e.positions = &t, e.positions+1
			for k, count := range t {
				floats.AddScaled(e.products[k][:], count, t[:])
			}
		}
	}
	if e.columns == nil {
		e.columns = map[int]*columnSums{}
	}
	for j, column := range columns {
		for at := 0; len(column) > 0 && len(known) > 0; {
			gap, change, rest := column.Next()
			at, column = at+gap, rest
			if known[at] == nil {
				continue
			}
			if e.columns[j] == nil {
				e.columns[j] = new(columnSums)
			}
			sums := e.columns[j]
			sums.moved, sums.squares = sums.moved+1, sums.squares+float64(change)*float64(change)
			floats.AddScaled(sums.products[:], float64(change), known[at][:])
		}
	}
}

// An Estimate gives one parameter's column as a weighted sum of a few terms.
type Estimate struct {
	Parameter int
	terms     []int
	weights   []float64
	// share is how much of the probed column it explains, in squared centipawns.
	share float64
}

// Estimates returns those that explain most of their columns.
func (e *Estimator) Estimates(plan *Plan) (estimates []Estimate) {
	// A search's score also changes when another move becomes the best, so even the right term leaves some unexplained.
	const fewestMoved, leastShare = 40, 0.6
	for j, curved := range plan.Curved {
		if sums := e.columns[j]; sums != nil && sums.moved >= fewestMoved && !curved {
			if estimate := e.chooseTerms(j, sums); estimate.share >= leastShare {
				estimates = append(estimates, estimate)
			}
		}
	}
	return estimates
}

// chooseTerms adds the term that explains most, for as long as one adds much (forward selection).
func (e *Estimator) chooseTerms(parameter int, sums *columnSums) Estimate {
	const mostTerms, leastGain = 4, 0.02
	chosen := Estimate{Parameter: parameter}
	for range mostTerms {
		best := chosen
		for term := range sums.products {
			next := Estimate{Parameter: parameter, terms: append(slices.Clone(chosen.terms), term)}
			if !slices.Contains(chosen.terms, term) && e.regress(&next, sums) && next.share > best.share {
				best = next
			}
		}
		if best.share < chosen.share+leastGain {
			break
		}
		chosen = best
	}
	return chosen
}

// regress fills in the weights and the share. It reports false if the terms are not independent.
func (e *Estimator) regress(estimate *Estimate, sums *columnSums) bool {
	n := len(estimate.terms)
	products, withColumn, weights := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil), mat.NewVecDense(n, nil)
	for a, term := range estimate.terms {
		withColumn.SetVec(a, sums.products[term])
		for b, other := range estimate.terms {
			products.SetSym(a, b, e.products[term][other])
		}
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(products) || cholesky.SolveVecTo(weights, withColumn) != nil {
		return false
	}
	estimate.weights, estimate.share = weights.RawVector().Data, mat.Dot(weights, withColumn)/sums.squares
	return true
}

// AddEstimates fills in the columns of the estimated parameters.
func AddEstimates(columns []Column, estimates []Estimate, leaves []*chess.Position) {
	if len(estimates) == 0 {
		return
	}
	last := make([]int, len(estimates))
	for position, leaf := range leaves {
		t := termsOf(leaf)
		for i, estimate := range estimates {
			sum := 0.0
			for k, term := range estimate.terms {
				sum += float64(estimate.weights[k] * t[term])
			}
			if change, j := int32(math.Round(sum)), estimate.Parameter; change != 0 {
				columns[j], last[i] = columns[j].Add(position-last[i], change), position
			}
		}
	}
}
