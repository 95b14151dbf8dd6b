package nnue

// This file holds what the two families have in common.

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

// A Net is a quantised network, as an engine holds it.
type Net interface {
	// Eval returns centipawns for the mover. It is safe for concurrent use.
	Eval(b *Board) int
	// Weights returns what the integers stand for, to go on training from.
	Weights() *Weights
}

// Parse reads a network file. One that does not fit the shape is refused, with
// the expected and the actual size.
func Parse(s Shape, file []byte) (Net, error) {
	switch s.Family {
	case ShallowGuess:
		return parseShallowGuess(s, file)
	case Custom:
		return nil, errors.New("only its own engine can evaluate a net of a custom shape")
	}
	return parseLeorik(s, file)
}

// MaxWeight is the largest weight that Leorik's file can hold in every place with
// the usual factors: an output bias of 2.01 would overflow its int16.
const MaxWeight = 1.98

// Weights is a network in floating point. File needs that no weight be beyond MaxWeight.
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
	return float32(quantise(weight, float64(s.qb()))) / float32(s.qb())
}

// quantise saturates, which only an output bias can need, and only with factors above the usual ones.
func quantise(weight float32, unit float64) int16 {
	return int16(min(max(math.Round(float64(weight)*unit), math.MinInt16), math.MaxInt16))
}

func floats(integers []int16, step float32) []float32 {
	values := make([]float32, len(integers))
	for i, n := range integers {
		values[i] = float32(n) * step
	}
	return values
}

// accumulate adds the rows of the active features to sums.
func accumulate(sums []int32, rows []int16, active []uint16) {
	for _, f := range active {
		for i, w := range rows[int(f)*len(sums):][:len(sums)] {
			sums[i] += int32(w)
		}
	}
}

// largestFile is well above the largest shape's file, and keeps a wrong one from filling the memory.
const largestFile = 256 << 20

// Read is Parse of a file, which may be compressed. Its errors name the file.
func Read(s Shape, file unpack.Source) (Net, error) {
	content, err := unpack.Open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()
	data, err := io.ReadAll(io.LimitReader(content, largestFile))
	if err != nil {
		return nil, err
	}
	if len(data) == largestFile {
		return nil, fmt.Errorf("%s: this file is larger than any net", file.Name())
	}
	net, err := Parse(s, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return net, nil
}
