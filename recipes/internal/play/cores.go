package play

// This file gives the engines of a timed game cores of their own.

import (
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

// Affinity says whether to do that.
type Affinity struct {
	On bool `key:"affinity" default:"true" hash:"-" help:"On a clock, keep each game's engines on cores that no other timed game has."`
}

// Cores returns those on which a worker's engines play, or none. The sides share them, as one thinks at a time.
func (a Affinity) Cores(w recipe.Worker, sides ...Side) []int {
	threads, clock := 0, false
	for _, side := range sides {
		threads, clock = max(threads, side.Engine.Threads()), clock || side.Limit.Clock != ""
	}
	if !a.On || !clock {
		return nil
	}
	cores, _ := recipe.Keep(w, "cores", func() (*proc.Cores, error) { return proc.ReserveCores(threads), nil }) // This cannot fail.
	return cores.List
}
