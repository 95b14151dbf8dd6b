package plan

// This file marks the targets that find new values for an engine's numbers.

import (
	"cmp"

	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

// Tunable is the keys that say whose numbers to tune, and which. A table inlines it.
type Tunable struct {
	Engine string        `key:"engine" help:"The engine to tune. The default is the workspace's own."`
	Choice params.Choice `key:",inline"`
	// Otherwise names a target whose choice applies if this one makes none.
	Otherwise string
	// Gated means that the target plays its own matches, and has a result only if they pass.
	Gated bool
}

// A Tuner is the settings of a target that tunes. Having this method is what
// makes the target's name stand for the tuned engine, and `apply` take it.
type Tuner interface {
	// Tunes returns what the instance tunes, and the part of it that has the result: "" for its own stage.
	Tunes() (what Tunable, part string, ok bool)
}

// Tuning returns what the target of that name tunes, and the stage that has its result, if it is a Tuner.
func (p *Plan) Tuning(word string) (what Tunable, stage string, ok bool) {
	a, instance := p.Catalog.Find(word)
	if a == nil || a.Table == nil || word != Qualified(a.Name, instance) {
		return what, "", false
	}
	settings, given := a.Table.info().named(p.Config, instance)
	tuner, ok := settings.(Tuner)
	if !ok || !given && instance != "" {
		return what, "", false
	}
	what, part, ok := tuner.Tunes()
	if !what.Choice.Named() && what.Otherwise != "" {
		other, _, _ := p.Tuning(what.Otherwise)
		what.Engine = cmp.Or(what.Engine, other.Engine)
		what.Choice = other.Choice.With(what.Choice)
	}
	return what, Qualified(word, part), ok
}
