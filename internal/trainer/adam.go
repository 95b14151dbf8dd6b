package trainer

// This file is the optimiser: AdamW, with weights clipped to what the file can hold.

import (
	"math"

	"github.com/kingmaker/kingmaker/internal/nnue"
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
		keep: float32(1 - rate*decay),
		low:  -nnue.MaxWeight, high: nnue.MaxWeight,
		tiny: 1e-24,
	}
}

// update applies the gradients and clears them. With holdOutputs the output
// weights stay as they are.
func (p *pass) update(m moments, step *adamStep, holdOutputs bool) {
	apply := func(from, to int) {
		p.adam(p.weights[from:to], m.means[from:to], m.squares[from:to], p.gather(from, to), step)
	}
	moving, lanes := p.stripRows, len(p.gradients)
	if holdOutputs {
		moving = p.outputRow(0, 0)
	}
	inParallel(p.jobs, p.strips*lanes, func(task int) {
		start, part := task/lanes*p.stripRows, task%lanes
		apply(start+moving*part/lanes, start+moving*(part+1)/lanes)
		if part == 0 {
			clear(p.gather(start+moving, start+p.stripRows))
		}
	})
	apply(len(p.weights)-1, len(p.weights))
}
