package trainer

// This file is the optimiser: AdamW, with weights clipped to what the file can hold.

import (
	"math"

	"github.com/kingmaker/kingmaker/internal/net/nnue"
)

const (
	beta1   = 0.9
	beta2   = 0.999
	epsilon = 1e-8
)

// moments are AdamW's running means, laid out like the weights.
type moments struct{ means, squares []row }

// newAdamStep returns the constants for the step of that number, counted from 1.
func newAdamStep(step int64, rate, decay float64) *adamStep {
	warm1, warm2 := 1-math.Pow(beta1, float64(step)), math.Sqrt(1-math.Pow(beta2, float64(step)))
	return &adamStep{
		beta1: beta1, rest1: 1 - beta1, beta2: beta2, rest2: 1 - beta2,
		rate: float32(rate * warm2 / warm1), epsilon: float32(epsilon * warm2),
		keep: float32(1 - float64(rate*decay)),
		low:  -nnue.MaxWeight, high: nnue.MaxWeight,
		tiny: 1e-24,
	}
}

// apply updates a range of rows, and clears their gradients.
func (m moments) apply(k kernels, weights, gradients []row, from, to int, step *adamStep) {
	if from < to {
		k.adam(weights[from:to], m.means[from:to], m.squares[from:to], gradients[from:to], step)
	}
}

// steps holds the constants of one update.
type steps struct {
	// square is for what belongs to a piece on one square, and plain for all else.
	plain, square *adamStep
	// holdOutputs leaves the output weights as they are.
	holdOutputs bool
}

// update applies the gradients and clears them.
func (p *pass) update(m moments, f *factors, s *steps) {
	rows, lanes := len(p.weights), len(p.gradients)
	inParallel(p.jobs, lanes, func(part int) { p.gather(rows*part/lanes, rows*(part+1)/lanes) })
	gradients, moving := p.gradients[0], p.stripRows
	if s.holdOutputs {
		moving = p.outputRow(0, 0)
	}
	inParallel(p.jobs, p.strips, func(strip int) {
		start := strip * p.stripRows
		f.step(p.kernels, strip, p.strip(p.weights, strip), p.strip(gradients, strip), s)
		m.apply(p.kernels, p.weights, gradients, start, start+p.biasRow(), s.square)
		m.apply(p.kernels, p.weights, gradients, start+p.biasRow(), start+moving, s.plain)
		clear(gradients[start+moving : start+p.stripRows])
	})
	m.apply(p.kernels, p.weights, gradients, rows-1, rows, s.plain)
}
