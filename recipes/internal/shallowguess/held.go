// The list of the games that validation sets aside.

package shallowguess

import (
	"fmt"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// heldName names the output that lists the games, and the input role that reads it.
const heldName = "held"

const heldVersion = 1

// Held lists games shard by shard, so that a change to it leaves most tasks as they were.
type Held struct {
	Version int                  `json:"version"`
	Shards  map[int]gameset.Mask `json:"shards"`
}

// Add lists a game.
func (h *Held) Add(shard, game int) {
	if h.Shards == nil {
		h.Shards = map[int]gameset.Mask{}
	}
	mask := h.Shards[shard]
	mask.Add(game)
	h.Shards[shard] = mask
}

func (h *Held) in(shard int) gameset.Mask {
	if h == nil {
		return nil
	}
	return h.Shards[shard]
}

// Save writes the list as the stage's output.
func (h *Held) Save(job recipe.Job) error {
	h.Version = heldVersion
	return jsonfile.Write(job, heldName, h, jsonfile.Style{})
}

// LoadHeld reads the list among a stage's inputs, or returns nil if it has none.
func LoadHeld(job recipe.Files) (*Held, error) {
	files := job.Inputs(heldName)
	if len(files) == 0 {
		return nil, nil
	}
	held := new(Held)
	err := jsonfile.Read(files[0], held)
	if err == nil && held.Version != heldVersion {
		err = fmt.Errorf("the list of validation games has version %d, not %d", held.Version, heldVersion)
	}
	return held, err
}
