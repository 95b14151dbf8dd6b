package nnue

// This file holds what the two families have in common.

import "math"

// A Net is a quantised network, as an engine holds it.
type Net interface {
	// Eval returns centipawns for the mover. It is safe for concurrent use.
	Eval(b *Board) int
}

// Parse reads a network file. One that does not fit the shape is refused, with
// the expected and the actual size.
func Parse(s Shape, file []byte) (Net, error) {
	if s.Family == ShallowGuess {
		return parseShallowGuess(s, file)
	}
	return parseLeorik(s, file)
}

// MaxWeight is the largest weight that Leorik's file can hold in every place:
// an output bias of 2.01 would overflow its int16.
const MaxWeight = 1.98

// Weights is a network in floating point, with no weight beyond MaxWeight.
type Weights struct {
	Shape        Shape
	Features     []float32 // [Features()][Hidden]
	Biases       []float32 // [Hidden]
	Outputs      []float32 // [OutputBuckets][Views()][Hidden]
	OutputBiases []float32 // [OutputBuckets]
}

// File quantises the weights and returns the engine's file.
func (w *Weights) File() []byte {
	if w.Shape.Family == ShallowGuess {
		return w.shallowGuessFile()
	}
	return w.leorikFile()
}

// StoredOutput returns the value that the file would hold for an output weight.
func (s Shape) StoredOutput(weight float32) float32 {
	if s.Family == ShallowGuess {
		return weight
	}
	return float32(quantise(weight, outputUnit)) / outputUnit
}

func quantise(weight float32, unit float64) int16 { return int16(math.Round(float64(weight) * unit)) }

// accumulate adds the rows of the active features to sums.
func accumulate(sums []int32, rows []int16, active []uint16) {
	for _, f := range active {
		for i, w := range rows[int(f)*len(sums):][:len(sums)] {
			sums[i] += int32(w)
		}
	}
}
