package declare

// This file holds what gate, tournament and bisect share: the openings, and equal time for the sides.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/recipes/speeds"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// playFiles are the keys of every table that plays games for the files that it reads.
type playFiles struct {
	Book   []string `key:"book" help:"PGN or EPD files, or a target, that give the openings. Without one they are random."`
	Syzygy []string `key:"syzygy" help:"Folders of Syzygy tables, at whose positions games end."`
}

func (f playFiles) addInputs(d *plan.Declaration) {
	d.Input("book", f.Book...)
	addSyzygy(d, f.Syzygy...)
}

// matchKeys are those that every table which judges engines by matches has, besides its recipe's.
type matchKeys struct {
	playFiles
	EqualTime bool `key:"equal_time" help:"Scale a given node limit by the engines' measured speeds, as is done when no limit is given."`
}

// limit returns the limit of a match, and whether the engines' speeds are to scale it.
func (k matchKeys) limit(d *plan.Declaration, given engineio.Limit) (limit engineio.Limit, scaled bool) {
	limit = given.Or(plan.UsualLimit)
	if k.EqualTime && limit.Nodes == 0 {
		d.Fail(d.KeyError("equal_time", errors.New("it scales a node limit; a clock gives equal time by itself")))
	}
	return limit, k.EqualTime || given == engineio.Limit{} && !d.Gave("equal_time")
}

// speedRatioKey names both the key that gives the speeds and the part of a stage that otherwise measures them.
const speedRatioKey = "speed_ratio"

// addSpeeds gives a stage that has its engines the input "speeds", unless the ratios are given.
func addSpeeds(d *plan.Declaration, given []float64, p speeds.Params) {
	switch {
	case len(given) == 0:
	case len(given) != len(p.Matches) || slices.Min(given) <= 0 || slices.Max(given) > 1e6 || p.Limit.Nodes == 0:
		d.Fail(d.KeyError(speedRatioKey, fmt.Errorf("it needs a node limit, and a number above 0 for each match, of which there are %d", len(p.Matches))))
		return
	default:
		return
	}
	part := d.Sub(d.Stage.Name+":"+speedRatioKey, func(part *plan.Declaration) error {
		part.Stage.Inputs = slices.DeleteFunc(slices.Clone(d.Stage.Inputs), func(in artifacts.Input) bool {
			return !slices.ContainsFunc(p.Engines, func(engine engineio.Settings) bool { return engine.Role == in.Role })
		})
		for i, in := range part.Stage.Inputs {
			if in.Probe != nil { // An engine that cannot play fails the match itself, and this part does not start.
				part.Stage.Inputs[i].Probe = new(*in.Probe)
				part.Stage.Inputs[i].Probe.Check = nil
			}
		}
		part.Stage.Secret = slices.Clone(d.Stage.Secret)
		part.StoredOutput("speeds")
		part.SetRecipe(speeds.Recipe.With(part.Section(), p))
		return nil
	})
	d.Stage.Inputs = append(d.Stage.Inputs, artifacts.Input{Role: "speeds", Stage: part})
}
