package declare

// This file holds the ways in which a generation learns from its games.

import (
	"errors"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/recipes/shuffle"
	"github.com/kingmaker/kingmaker/recipes/tune"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A seriesMethod makes a generation's result, in the part that has the method's name.
type seriesMethod interface {
	// prepare checks the settings and fills in their defaults.
	prepare() error
	declare(n int)
	// equip gives an engine the result of generation n.
	equip(use *engineconfig.Use, n int)
	// addResult gives the record of a generation its account of the part.
	addResult(record *plan.Declaration, part string)
	// bestOutputs declares the outputs that are copied from the best part.
	bestOutputs(best *plan.Declaration)
}

type netMethod struct{ *series }

var errTakesNoNet = errors.New("has no option EvalFile to load a net; name another option or EVALFILE in its table (docs/engines.md), or tune its constants with --method tune")

func (s netMethod) prepare() (err error) {
	if s.Engine, err = engineconfig.OrOwn(s.top.Plan, s.Engine); err != nil {
		return s.top.KeyError("engine", err)
	}
	if s.shape, err = s.Net.shape(); err != nil {
		return s.top.KeyError("net.shape", err)
	}
	if s.shape.Family == nnue.ShallowGuess && s.Engine == engineconfig.Squire {
		return s.top.KeyError("net.shape", errors.New("squire loads only Leorik's shapes; choose one of those, or another engine"))
	}
	return nil
}

func (s netMethod) declare(n int) {
	data := s.window(n)
	// Outside trainers read one file in order. The built-in one shuffles by itself,
	// and needs each game's positions side by side so as to hold them out together.
	if window := slices.Clone(data); len(s.Net.Outside.Command) > 0 {
		data = []string{s.part(n, "shuffle", func(d *plan.Declaration) {
			var p shuffle.Params
			settings.Defaults(&p)
			p.Seed = s.seed(n)
			d.Input("data", window...)
			d.Output("shuffle", "shuffled"+s.Positions.Params.Format.Spec().Extension())
			d.SetRecipe(shuffle.Recipe.With(d.Section(), p))
		})}
	}
	s.part(n, "net", func(d *plan.Declaration) {
		d.Input("data", data...)
		d.Output("net", "net/"+s.shape.FileName())
		d.Output("training", "net/training.json")
		s.Net.declare(d)
	})
}

func (s netMethod) equip(use *engineconfig.Use, n int) {
	use.Net, use.Variant = s.stage(n, "net"), strings.ReplaceAll(s.record(n), ":", "-")
}

func (netMethod) addResult(record *plan.Declaration, part string) {
	record.StageInput("training", part, "training")
}

func (s netMethod) bestOutputs(best *plan.Declaration) {
	best.Output("net", "generations/best/"+s.shape.FileName())
}

// tuneMethod has one probe build for the whole series. Each tune starts from the
// values of the best before it, and its patch is against the user's own sources.
type tuneMethod struct {
	*series
	what plan.Tunable
}

func (s *tuneMethod) prepare() error {
	s.what, _, _ = s.top.Plan.Tuning(s.top.Stage.Name)
	if _, err := engineconfig.FindTunable(s.top.Plan, &s.what); err != nil {
		return s.top.KeyError("engine", err)
	}
	s.Engine = s.what.Engine
	declareWeights(s.top, s.top.Stage.Name, s.what, s.folder+"/weights.json")
	if !s.top.Gave("positions.format") {
		s.Positions.Params.Format = records.Marlin // It keeps the castling rights, which an evaluation may look at.
	}
	return nil
}

func (s *tuneMethod) declare(n int) {
	s.part(n, "tune", func(d *plan.Declaration) {
		p := s.Tune.Params
		p.FromZero, p.Seed = s.Start == "material", int64(s.seed(n))
		setTune(d, s.top.Stage.Name, &s.what, &p)
		d.Input("data", s.window(n)...)
		d.SetRecipe(tune.Recipe.With(d.Section(), p))
		if n == 1 {
			return
		}
		s.onceKnown(d, n-1, func(stage *artifacts.Stage, best int) error {
			if best > 0 {
				stage.Inputs = append(stage.Inputs, artifacts.Input{Role: "start", Stage: s.stage(best, "tune"), Output: "result"})
			}
			return nil
		})
	})
	s.part(n, "check", func(d *plan.Declaration) { setTuneCheck(d, s.top.Stage.Name, s.stage(n, "tune"), s.what) })
}

func (s *tuneMethod) equip(use *engineconfig.Use, n int) {
	use.Tuned, use.Tunable = s.stage(n, "tune"), s.what
}

func (*tuneMethod) addResult(record *plan.Declaration, part string) {
	record.StageInput("tuning", part, "result")
}

func (s *tuneMethod) bestOutputs(best *plan.Declaration) {
	engineconfig.TunedOutputs(best, s.what.Choice, "generations/best/tune")
}
