package trainer

// This file holds the portable form of the inner loops. The vector forms do the
// same operations in the same order, and so give the same bits. Products are
// converted explicitly, which forbids the compiler to fuse them into a sum.

import "math"

// width is how many hidden neurons one call of a kernel handles.
const width = 32

// A row holds one value for each neuron of a strip.
type row [width]float32

// A view is one side's view of one position, in one strip. Offsets into it are
// used by the assembly, through go_asm.h.
type view struct {
	table   []row // the strip's weights going forward, and its gradients going back
	active  []uint16
	bias    *row // in table
	sums    *row // the neurons before activation: forward writes them, backward reads
	outputs *row // the output weights
	squared bool // squared clipped ReLU rather than ReLU
}

func activate(sum float32, squared bool) float32 {
	if sum <= 0 {
		return 0
	}
	if !squared {
		return sum
	}
	sum = min(sum, 1)
	return float32(sum * sum)
}

// forwardGo returns the view's share of the output.
func forwardGo(v *view) float32 {
	*v.sums = *v.bias
	for _, f := range v.active {
		addRow(v.sums, &v.table[f])
	}
	var terms row
	for i, sum := range v.sums {
		terms[i] = float32(activate(sum, v.squared) * v.outputs[i])
	}
	for half := width / 2; half > 0; half /= 2 {
		for i := range half {
			terms[i] += terms[i+half]
		}
	}
	return terms[0]
}

// backwardGo adds the view's gradients, given the loss's slope at the output.
func backwardGo(v *view, outputGradients *row, slope float32) {
	var back row
	for i, sum := range v.sums {
		outputGradients[i] += float32(slope * activate(sum, v.squared))
		switch {
		case sum <= 0:
		case !v.squared:
			back[i] = float32(slope * v.outputs[i])
		case sum < 1:
			back[i] = float32(float32(slope*v.outputs[i]) * (sum + sum))
		}
	}
	addRow(v.bias, &back)
	for _, f := range v.active {
		addRow(&v.table[f], &back)
	}
}

func addRow(to, from *row) {
	for i := 0; i < width; i += 4 {
		to[i] += from[i]
		to[i+1] += from[i+1]
		to[i+2] += from[i+2]
		to[i+3] += from[i+3]
	}
}

// drainGo adds from to to, and clears it.
func drainGo(to, from []row) {
	for i := range to {
		addRow(&to[i], &from[i])
	}
	clear(from)
}

// collectGo sets to to the sum of some rows of a table.
func collectGo(to *row, table []row, members []uint16) {
	*to = row{}
	for _, f := range members {
		addRow(to, &table[f])
	}
}

// spreadGo adds from to some rows of a table.
func spreadGo(from *row, table []row, members []uint16) {
	for _, f := range members {
		addRow(&table[f], from)
	}
}

// adamStep holds the constants of one AdamW update.
type adamStep struct {
	beta1, rest1, beta2, rest2 float32 // rest is 1 - beta
	rate, epsilon              float32 // both corrected for the moments' start at zero
	keep                       float32 // what weight decay leaves
	low, high                  float32
	// tiny keeps the moments of unseen features from decaying into subnormal
	// numbers, on which some processors are a hundred times slower.
	tiny float32
}

// adamGo updates weights and their two moments, and clears the gradients.
func adamGo(weights, means, squares, gradients []row, s *adamStep) {
	for r := range weights {
		for i, g := range &gradients[r] {
			mean := float32(float32(s.beta1*means[r][i])+float32(s.rest1*g)+s.tiny) - s.tiny
			square := float32(s.beta2*squares[r][i]) + float32(s.rest2*float32(g*g)) + s.tiny
			step := float32(s.rate*mean) / (float32(math.Sqrt(float64(square))) + s.epsilon)
			weights[r][i] = min(max(float32(s.keep*weights[r][i])-step, s.low), s.high)
			means[r][i], squares[r][i] = mean, square
		}
	}
	clear(gradients)
}

// kernels is one implementation of the inner loops.
type kernels struct {
	forward  func(v *view) float32
	backward func(v *view, outputGradients *row, slope float32)
	drain    func(to, from []row)
	collect  func(to *row, table []row, members []uint16)
	spread   func(from *row, table []row, members []uint16)
	adam     func(weights, means, squares, gradients []row, s *adamStep)
}

var portable = kernels{forwardGo, backwardGo, drainGo, collectGo, spreadGo, adamGo}
