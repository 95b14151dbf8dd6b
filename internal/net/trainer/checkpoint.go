package trainer

// This file saves and restores a trainer between two steps.

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/results/netresult"
)

const checkpointVersion = 2

// A checkpoint needs no gradients, which are zero between steps, and no state of
// random numbers, which follow from the place.
type checkpoint struct {
	Version int
	At      place
	Epochs  []netresult.Epoch
	Arrays  [][]row
}

// arrays lists everything that a step changes.
func (t *Trainer) arrays() [][]row {
	return [][]row{t.pass.weights, t.moments.means, t.moments.squares, t.factors.weights, t.factors.means, t.factors.squares}
}

// Checkpoint returns the trainer's whole state.
func (t *Trainer) Checkpoint() ([]byte, error) {
	var state bytes.Buffer
	err := gob.NewEncoder(&state).Encode(checkpoint{checkpointVersion, t.at, t.epochs, t.arrays()})
	return state.Bytes(), err
}

// Resume continues from the checkpoint of a trainer with the same shape,
// schedule and data. If it fails, the trainer is unchanged.
func (t *Trainer) Resume(state []byte) error {
	var c checkpoint
	if err := gob.NewDecoder(bytes.NewReader(state)).Decode(&c); err != nil {
		return fmt.Errorf("the checkpoint is damaged: %w", err)
	}
	if c.Version != checkpointVersion {
		return fmt.Errorf("the checkpoint has version %d, not %d", c.Version, checkpointVersion)
	}
	if !slices.EqualFunc(c.Arrays, t.arrays(), func(a, b []row) bool { return len(a) == len(b) }) {
		return fmt.Errorf("the checkpoint is not of a %s net", t.pass.shape)
	}
	t.at, t.epochs, t.windows, t.window = c.At, c.Epochs, nil, nil
	for i, array := range t.arrays() {
		copy(array, c.Arrays[i])
	}
	return nil
}
