// The curvature of the loss, in square blocks along its diagonal.

package fit

import (
	"errors"

	"gonum.org/v1/gonum/mat"
)

// mostCells bounds the numbers in all the blocks, of which there are two copies. Up to its square root, parameters share one block.
const mostCells = 3000 * 3000

// A curvature leaves out how parameters of different blocks bear on each other, so that its memory is bounded.
type curvature struct {
	size   int // of every block but the last
	blocks []*block
}

type block struct {
	first, n int
	// sums is an upper triangle. factor is that of the sums and the prior together.
	sums   *mat.SymDense
	factor mat.Cholesky
}

func newCurvature(n int) *curvature {
	c := &curvature{size: min(n, mostCells/n)}
	for first := 0; first < n; first += c.size {
		size := min(c.size, n-first)
		c.blocks = append(c.blocks, &block{first: first, n: size, sums: mat.NewSymDense(size, nil)})
	}
	return c
}

func (c *curvature) zero() {
	for _, b := range c.blocks {
		b.sums.Zero()
	}
}

// own returns a parameter's place on the diagonal.
func (c *curvature) own(j int) float64 { return c.blocks[j/c.size].sums.At(j%c.size, j%c.size) }

// A term is how fast one position's winning chance follows one parameter.
type term struct {
	parameter int
	slope     float64
}

// add adds one position's terms, which are in order. It changes them.
func (c *curvature) add(terms []term) {
	for len(terms) > 0 {
		b, n := c.blocks[terms[0].parameter/c.size], 0
		for ; n < len(terms) && terms[n].parameter < b.first+b.n; n++ {
			terms[n].parameter -= b.first
		}
		addProducts(b.sums.RawSymmetric().Data, b.n, terms[:n])
		terms = terms[n:]
	}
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

// with returns the block's sums plus its part of the prior.
func (b *block) with(p *prior) *mat.SymDense {
	total := mat.NewSymDense(b.n, nil)
	total.CopySym(b.sums)
	p.eachCell(b.first, b.first+b.n, func(i, j int, value float64) {
		total.SetSym(i-b.first, j-b.first, total.At(i-b.first, j-b.first)+value)
	})
	return total
}

var errUnsolvable = errors.New("the equations of the fit have no solution; the engine's scores may be far out of range")

func (c *curvature) factorise(p *prior) error {
	for _, b := range c.blocks {
		if !b.factor.Factorize(b.with(p)) {
			return errUnsolvable
		}
	}
	return nil
}

// solve divides a vector by the blocks, as they were last factorised.
func (c *curvature) solve(vector []float64) []float64 {
	result := make([]float64, len(vector))
	for _, b := range c.blocks {
		// The only error is a warning of ill condition, which comes from the parameters' unlike scales and does no harm.
		_ = b.factor.SolveVecTo(mat.NewVecDense(b.n, result[b.first:][:b.n]), mat.NewVecDense(b.n, vector[b.first:][:b.n]))
	}
	return result
}

// eachInverse passes on the inverse of each block, whose parameters run from first up to end.
func (c *curvature) eachInverse(use func(first, end int, inverse func(i, j int) float64)) {
	for _, b := range c.blocks {
		var inverse mat.SymDense
		_ = b.factor.InverseTo(&inverse) // as in solve
		use(b.first, b.first+b.n, func(i, j int) float64 { return inverse.At(i-b.first, j-b.first) })
	}
}
