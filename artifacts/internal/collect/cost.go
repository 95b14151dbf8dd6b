// Package collect removes things: old results from the store, and outputs from the workspace.
// It knows what is cheap to make again, and lets nothing else go unless that is asked for by name.
package collect

import (
	"github.com/kingmaker/kingmaker/artifacts/internal/migrate"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Cost says what it would take to make a lost result again.
type Cost int

const (
	// Cheap results follow from their inputs by a little computing.
	Cheap Cost = iota
	// EngineTime is games and searches, and anything else that cannot be repeated.
	EngineTime
	// Training is a net, a long run of a user's program, or the checkpoints of either.
	Training
)

func costOf(m *manifest.Manifest) Cost {
	m = migrate.Manifest(m)
	switch {
	case m.Training:
		return Training
	case m.EngineSeconds > 0 || m.NotRepeatable != "":
		return EngineTime
	}
	return Cheap
}

// Work adds up results that are not cheap.
type Work struct {
	Bytes int64 `json:"bytes"`
	// EngineSeconds and TrainingSeconds are how long the finished ones took.
	EngineSeconds   float64 `json:"engine_seconds"`
	TrainingSeconds float64 `json:"training_seconds"`
	// Unfinished counts checkpoints and programs' folders, whose time is not recorded.
	Unfinished int `json:"unfinished"`
}

func (w *Work) add(e *entry) {
	switch {
	case e.unfinished:
		w.Unfinished++
	case e.cost == Training:
		w.TrainingSeconds += e.seconds
	case e.cost == EngineTime:
		w.EngineSeconds += e.seconds
	}
}
