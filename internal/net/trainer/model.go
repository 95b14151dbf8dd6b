package trainer

// This file lays out a network's weights for training.

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kingmaker/kingmaker/internal/net/nnue"
)

// A model is a network in floating point. Its hidden layer is cut into strips of
// 32 neurons. A strip has a row for each feature, one of biases, and one of
// output weights for each bucket and view, so all that a core needs to work on it
// lies together and fits its cache. Neurons that only fill the last strip start
// at zero, where they get no gradient.
type model struct {
	shape     nnue.Shape
	strips    int
	stripRows int
	// weights holds the strips, and then one row of output biases.
	weights []row
}

func newModel(shape nnue.Shape, random *rand.Rand) *model {
	m := &model{shape: shape, strips: ceilDiv(shape.Hidden, width)}
	m.stripRows = m.outputRow(shape.OutputBuckets, 0)
	m.weights = make([]row, m.strips*m.stripRows+1)
	uniform := func(limit float64) float32 { return float32((float64(2*float64(random.Float64())) - 1) * limit) }
	outputLimit := 1 / math.Sqrt(float64(shape.Views()*shape.Hidden))
	// Buckets start alike, so that a rare one is not left with noise of its own.
	for neuron := range shape.Hidden {
		for f := range nnue.PieceSquares {
			w := uniform(startingWeight)
			for bucket := range shape.KingBuckets {
				*m.at(bucket*nnue.PieceSquares+f, neuron) = w
			}
		}
		*m.at(m.biasRow(), neuron) = startingBias
		for view := range shape.Views() {
			w := uniform(outputLimit)
			for bucket := range shape.OutputBuckets {
				*m.at(m.outputRow(bucket, view), neuron) = w
			}
		}
	}
	return m
}

// Small weights and a positive bias start every neuron where it has a gradient.
const startingWeight, startingBias = 0.02, 0.1

func (m *model) biasRow() int { return m.shape.Features() }

func (m *model) outputRow(bucket, view int) int {
	return m.biasRow() + 1 + bucket*m.shape.Views() + view
}

// strip returns one strip of an array that is laid out like the weights.
func (m *model) strip(rows []row, s int) []row { return rows[s*m.stripRows:][:m.stripRows] }

// outputBiases returns the last row of an array that is laid out like the weights.
func outputBiases(rows []row) *row { return &rows[len(rows)-1] }

func (m *model) at(r, neuron int) *float32 {
	return &m.strip(m.weights, neuron/width)[r][neuron%width]
}

// roundOutputs moves the output weights to the values that the file will hold.
func (m *model) roundOutputs() {
	for r := m.outputRow(0, 0); r < m.stripRows; r++ {
		for neuron := range m.shape.Hidden {
			*m.at(r, neuron) = m.shape.StoredOutput(*m.at(r, neuron))
		}
	}
}

func (m *model) export() *nnue.Weights {
	rows := func(from, to int) []float32 {
		values := make([]float32, 0, (to-from)*m.shape.Hidden)
		for r := from; r < to; r++ {
			for neuron := range m.shape.Hidden {
				values = append(values, *m.at(r, neuron))
			}
		}
		return values
	}
	return &nnue.Weights{
		Shape:        m.shape,
		Features:     rows(0, m.biasRow()),
		Biases:       rows(m.biasRow(), m.biasRow()+1),
		Outputs:      rows(m.outputRow(0, 0), m.stripRows),
		OutputBiases: outputBiases(m.weights)[:m.shape.OutputBuckets],
	}
}

// set is the inverse of export, for weights that a file can hold.
func (m *model) set(w *nnue.Weights) {
	held := func(weight float32) float32 { return min(max(weight, -nnue.MaxWeight), nnue.MaxWeight) }
	for i, weight := range slices.Concat(w.Features, w.Biases, w.Outputs) {
		*m.at(i/m.shape.Hidden, i%m.shape.Hidden) = held(weight)
	}
	for bucket, weight := range w.OutputBiases {
		outputBiases(m.weights)[bucket] = held(weight)
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
