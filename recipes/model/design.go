// The rows of one fit, held by column, so that every sum is a long run of vector instructions.

package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A design has a column of ones for the intercept, and then one for each feature.
// Each pair is two rows, so a row's label is its number's last bit.
type design struct {
	columns [][]float64
	l2      float64
	logOdds []float64 // at the weights last given to loss
	spare   []float64
}

func newDesign(pairs []*pair, features []int, l2 float64) *design {
	n := 2 * len(pairs)
	d := &design{l2: l2, logOdds: make([]float64, n), spare: make([]float64, n)}
	d.columns = slices.Collect(slices.Chunk(make([]float64, n*(1+len(features))), n))
	for row := range n {
		k := pairs[row/2].kings[row%2]
		d.columns[0][row] = 1
		for i, feature := range features {
			d.columns[i+1][row] = k.values[feature]
		}
	}
	return d
}

// loss moves to theta, the intercept and then the weights, and returns the penalised log loss there.
func (d *design) loss(theta []float64) float64 {
	clear(d.logOdds)
	for i, column := range d.columns {
		floats.AddScaled(d.logOdds, theta[i], column)
	}
	sum := d.l2 / 2 * floats.Dot(theta[1:], theta[1:])
	for row, x := range d.logOdds {
		sum += logLoss(x, row%2)
	}
	return sum
}

// gradient takes the theta that loss was last given.
func (d *design) gradient(theta []float64) *mat.VecDense {
	misses := d.spare
	for row, x := range d.logOdds {
		misses[row] = sigmoid(x) - float64(row%2)
	}
	gradient := make([]float64, len(theta))
	floats.ScaleTo(gradient[1:], d.l2, theta[1:])
	for i, column := range d.columns {
		gradient[i] += floats.Dot(misses, column)
	}
	return mat.NewVecDense(len(gradient), gradient)
}

func (d *design) hessian() *mat.SymDense {
	for row, x := range d.logOdds {
		chance := sigmoid(x)
		d.spare[row] = chance * (1 - chance)
	}
	hessian := d.products(d.spare)
	for i := 1; i < len(d.columns); i++ {
		hessian.SetSym(i, i, hessian.At(i, i)+d.l2)
	}
	return hessian
}

// products returns the weighted sum of products of every two columns.
func (d *design) products(weights []float64) *mat.SymDense {
	const block = 512 // rows, few enough to stay in the cache
	sums, room := mat.NewSymDense(len(d.columns), nil), make([]float64, block)
	for from := 0; from < len(weights); from += block {
		to := min(from+block, len(weights))
		for i, column := range d.columns {
			weighted := floats.MulTo(room[:to-from], weights[from:to], column[from:to])
			for j := i; j < len(d.columns); j++ {
				sums.SetSym(i, j, sums.At(i, j)+floats.Dot(weighted, d.columns[j][from:to]))
			}
		}
	}
	return sums
}
