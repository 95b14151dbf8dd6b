package nnue

// This file is ShallowGuess's format: one line of decimals. The feature weights
// are integers, neuron by neuron; then come the biases, the output weights, the
// output bias, and the scale of the integers.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const largestInteger = 127

type shallowGuessNet struct {
	shape             Shape
	features          []int16 // feature by feature, unlike the file
	biases, outputs   []float32
	outputBias, scale float32
}

func parseShallowGuess(s Shape, file []byte) (Net, error) {
	h := s.Hidden
	fields := strings.Split(strings.TrimSuffix(strings.TrimSpace(string(file)), ","), ",")
	if len(fields) == 1 && fields[0] == "" {
		fields = nil
	}
	if want := (PieceSquares+2)*h + 2; len(fields) != want {
		return nil, fmt.Errorf("a %s net has %d values, but this file has %d", s, want, len(fields))
	}
	features := make([]int16, PieceSquares*h)
	for i, field := range fields[:len(features)] {
		w, err := strconv.ParseInt(field, 10, 8)
		if err != nil {
			return nil, fmt.Errorf("value %d is %.20q, where an 8-bit integer belongs", i+1, field)
		}
		features[i%PieceSquares*h+i/PieceSquares] = int16(w)
	}
	floats := make([]float32, 2*h+2)
	for i, field := range fields[len(features):] {
		w, err := strconv.ParseFloat(field, 32)
		if err != nil || math.IsNaN(w) || math.IsInf(w, 0) {
			return nil, fmt.Errorf("value %d is %.20q, where a finite number belongs", len(features)+i+1, field)
		}
		floats[i] = float32(w)
	}
	return &shallowGuessNet{s, features, floats[:h], floats[h : 2*h], floats[2*h], floats[2*h+1]}, nil
}

func (n *shallowGuessNet) Eval(b *Board) int {
	var in Inputs
	n.shape.Encode(b, &in)
	sums := make([]int32, n.shape.Hidden)
	accumulate(sums, n.features, in.Active[0][:in.Count])
	output := float64(n.outputBias)
	for i, sum := range sums {
		output += max(0, float64(sum)*float64(n.scale)+float64(n.biases[i])) * float64(n.outputs[i])
	}
	// The engine takes the sigmoid of the output and then its inverse.
	return int(output * n.shape.Centipawns())
}

func (n *shallowGuessNet) Weights() *Weights {
	return &Weights{n.shape, floats(n.features, n.scale), n.biases, n.outputs, []float32{n.outputBias}}
}

func (w *Weights) shallowGuessFile() []byte {
	scale := max(slices.Max(w.Features), -slices.Min(w.Features)) / largestInteger
	if scale == 0 {
		scale = 1
	}
	var file []byte
	for neuron := range w.Shape.Hidden {
		for f := range PieceSquares {
			integer := quantise(w.Features[f*w.Shape.Hidden+neuron], 1/float64(scale))
			file = append(strconv.AppendInt(file, int64(integer), 10), ',')
		}
	}
	for _, value := range slices.Concat(w.Biases, w.Outputs, w.OutputBiases, []float32{scale}) {
		file = append(strconv.AppendFloat(file, float64(value), 'f', -1, 32), ',')
	}
	return file[:len(file)-1]
}
