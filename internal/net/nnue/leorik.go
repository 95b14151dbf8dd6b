package nnue

// This file is Leorik's and Bullet's format: little-endian int16 with no header.

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

const (
	// Bullet fills its files to a multiple of alignment bytes by repeating padding.
	alignment = 64
	padding   = "bullet"
)

type leorikNet struct {
	shape                                   Shape
	features, biases, outputs, outputBiases []int16
	// quads has the features' rows and then the biases, with four neurons in a word. It is nil unless no sum can outgrow 16 bits.
	quads     []uint64
	useKernel bool
}

func parseLeorik(s Shape, file []byte) (Net, error) {
	size := 2 * ((s.Features()+1)*s.Hidden + s.OutputBuckets*(2*s.Hidden+1))
	padded := (size + alignment - 1) / alignment * alignment
	if len(file) != size && len(file) != padded {
		return nil, fmt.Errorf("a %s net has %d bytes (%d without padding), but this file has %d", s, padded, size, len(file))
	}
	take := func(n int) []int16 {
		values := make([]int16, n)
		for i := range values {
			values[i] = int16(binary.LittleEndian.Uint16(file[2*i:]))
		}
		file = file[2*n:]
		return values
	}
	n := &leorikNet{s, take(s.Features() * s.Hidden), take(s.Hidden), take(s.OutputBuckets * 2 * s.Hidden), take(s.OutputBuckets), nil, false}
	if all := slices.Concat(n.features, n.biases); s.Hidden%4 == 0 && largest(all)*(MaxPieces+1) <= math.MaxInt16 {
		// A negative weight borrows from the neuron above it, and a sum that is not negative pays that back.
		n.quads = make([]uint64, len(all)/4)
		for i, weight := range all {
			n.quads[i/4] += uint64(weight) << (i % 4 * 16)
		}
	}
	n.useKernel = hasKernel && n.fitsKernel()
	return n, nil
}

func largest(weights []int16) int64 {
	return max(int64(slices.Max(weights)), -int64(slices.Min(weights)))
}

// fitsKernel reports whether the neurons fill whole registers, and no sum or product can outgrow its 16 or 32 bits there.
func (n *leorikNet) fitsKernel() bool {
	const perRegister, lanes = 16, 8
	qa := n.shape.qa()
	product := qa * largest(n.outputs)
	return n.quads != nil && n.shape.Hidden%perRegister == 0 && product <= math.MaxInt16 && qa*product*int64(n.shape.Hidden/lanes) <= math.MaxInt32
}

// sum sets each neuron to its bias plus the weights of the active features.
func (n *leorikNet) sum(sums []int32, active []uint16) {
	if n.quads == nil {
		for i, bias := range n.biases {
			sums[i] = int32(bias)
		}
		accumulate(sums, n.features, active)
		return
	}
	const lift = 1 << 15 // keeps every sum from being negative
	width := len(sums) / 4
	for i, quad := range n.quads[len(n.quads)-width:] {
		quad += lift * 0x0001000100010001
		for _, f := range active {
			quad += n.quads[int(f)*width+i]
		}
		four := sums[4*i:][:4]
		four[0], four[1], four[2], four[3] = int32(uint16(quad))-lift, int32(uint16(quad>>16))-lift, int32(uint16(quad>>32))-lift, int32(quad>>48)-lift
	}
}

func (n *leorikNet) Eval(b *Board) int {
	var in Inputs
	n.shape.Encode(b, &in)
	var total int64
	for view := range 2 {
		active, outputs := in.Active[view][:in.Count], n.outputs[(2*int(in.Output)+view)*n.shape.Hidden:][:n.shape.Hidden]
		if !n.useKernel {
			total += n.viewPortable(active, outputs)
			continue
		}
		var lanes [8]int32
		viewAVX2(&lanes, n.features, n.biases, outputs, active, n.shape.qa())
		for _, lane := range lanes {
			total += int64(lane)
		}
	}
	qa, qb := n.shape.qa(), n.shape.qb()
	return int((total/qa + int64(n.outputBiases[in.Output])) * n.shape.scale() / (qa * qb))
}

// viewPortable returns what one view adds to the output.
func (n *leorikNet) viewPortable(active []uint16, outputs []int16) (total int64) {
	sums, qa := make([]int32, n.shape.Hidden), n.shape.qa()
	n.sum(sums, active)
	for i, w := range outputs {
		a := min(int64(max(sums[i], 0)), qa)
		total += a * a * int64(w)
	}
	return total
}

func (n *leorikNet) Weights() *Weights {
	qa, qb := float32(n.shape.qa()), float32(n.shape.qb())
	return &Weights{n.shape, floats(n.features, 1/qa), floats(n.biases, 1/qa), floats(n.outputs, 1/qb), floats(n.outputBiases, 1/(qa*qb))}
}

func (w *Weights) leorikFile() []byte {
	var file []byte
	put := func(weights []float32, unit float64) {
		for _, weight := range weights {
			file = binary.LittleEndian.AppendUint16(file, uint16(quantise(weight, unit)))
		}
	}
	qa, qb := float64(w.Shape.qa()), float64(w.Shape.qb())
	put(w.Features, qa)
	put(w.Biases, qa)
	put(w.Outputs, qb)
	put(w.OutputBiases, qa*qb)
	for i := 0; len(file)%alignment != 0; i++ {
		file = append(file, padding[i%len(padding)])
	}
	return file
}
