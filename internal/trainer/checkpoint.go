package trainer

// This file saves and restores a trainer between two steps.

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/netresult"
)

const checkpointVersion = 1

// A checkpoint needs no gradients, which are zero between steps, and no state of
// random numbers, which follow from the place.
type checkpoint struct {
	Version                 int
	At                      place
	Epochs                  []netresult.Epoch
	Weights, Means, Squares []row
}

// Checkpoint returns the trainer's whole state.
func (t *Trainer) Checkpoint() ([]byte, error) {
	var state bytes.Buffer
	err := gob.NewEncoder(&state).Encode(checkpoint{checkpointVersion, t.at, t.epochs, t.pass.weights, t.moments.means, t.moments.squares})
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
	if n := len(t.pass.weights); len(c.Weights) != n || len(c.Means) != n || len(c.Squares) != n {
		return fmt.Errorf("the checkpoint is not of a %s net", t.pass.shape)
	}
	t.at, t.epochs, t.windows, t.window = c.At, c.Epochs, nil, nil
	t.pass.weights, t.moments = c.Weights, moments{c.Means, c.Squares}
	return nil
}
