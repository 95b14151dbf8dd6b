package declare

// This file declares improve: a series of tunes whose sizes follow from measurements, and a last match against the engine as it is.

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/results/improveresult"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/internal/tuning/budget"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/gate"
	"github.com/kingmaker/kingmaker/recipes/generations"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type improveSettings struct {
	Minutes float64 `key:"minutes" default:"20" min:"0.01" max:"1000000" help:"How long to take. A larger value goes on from the last run."`
	Engine  string  `key:"engine" help:"The engine to improve. The default is as in [tune]."`
	Pairs   int     `key:"pairs" min:"0" help:"How many openings the last match plays with both colours. By default as many as a fifth of the time allows, and time for more than 500 goes to a deeper search."`

	// A size, a limit or an adjudication that is not given here follows from the measurements.
	Selfplay  generationsSelfplay `key:"selfplay" default:"{max_moves = 150, max_forfeits = 0.02}"`
	Positions positionsRecipe     `key:"positions" default:"{keep = 0.4, unscored = \"zero\"}"`
	Tune      generationsTune     `key:"tune" default:"{rounds = 1, hindsight = 0.93, hold_out = 0.05}"`
	Gate      generationsGate     `key:"gate" default:"{max_moves = 150, bench = false}"`
}

// Tunes makes the target's name stand for the engine with the proven values, which are its own if there are none.
func (s improveSettings) Tunes() (plan.Tunable, string, bool) {
	return plan.Tunable{Engine: s.Engine, Choice: s.Tune.Choice, Otherwise: "tune", Gated: true}, "", true
}

var improveTable = plan.NewTable[improveSettings]("improve")

// Improve is the target improve.
var Improve = call.Target{
	Name: "improve", Aliases: []string{"improve.json"}, Table: improveTable, Args: "[ENGINE_DIR]",
	Summary: "Make an engine stronger: find its weights, tune them on its own games, and prove the gain",
	Example: "kingmaker improve ../myengine --minutes 20",
	Flags: []call.Flag{
		{Name: "minutes", Key: "improve.minutes", Help: "take about so many `MINUTES` (20)"},
		{Name: "dir", Help: "improve the engine whose sources are in this `FOLDER`, as the argument does"},
		{Name: "engine", Key: "improve.engine", Help: "improve this `ENGINE`"},
	},
	Prepare: prepareImprove, Instead: announceImprove, Declare: declareImprove, InAll: plan.Configured,
	Show: show.Improve, Verdict: show.ImproveVerdict, Headline: show.ImproveHeadline,
}

const improveResult = "improve/improve.json"

// An improvement is the series being declared.
type improvement struct {
	*series
	minutes float64
	// finalPairs is 0 unless the user gave it.
	finalPairs int
}

func newImprovement(d *plan.Declaration) *improvement {
	given := improveTable.Of(d)
	s := &improvement{minutes: improveMinutes(d, given), finalPairs: given.Pairs}
	s.series = &series{top: d, folder: "improve", size: s.size, generationsSettings: generationsSettings{
		Count: len(budget.Lengths(s.minutes)), Method: "tune", Engine: given.Engine, Start: "engine", Window: budget.Window,
		Selfplay: given.Selfplay, Positions: given.Positions, Tune: given.Tune, Gate: given.Gate,
	}}
	return s
}

func declareImprove(d *plan.Declaration) error {
	s := newImprovement(d)
	method := &tuneMethod{series: s.series}
	s.method = method
	if err := cmp.Or(s.check(), d.Err); err != nil {
		return err
	}
	s.declareCosts(method.what)
	for n := 1; n <= s.Count && d.Err == nil; n++ {
		s.declareGeneration(n)
	}
	if d.Err != nil {
		return d.Err
	}
	s.declareLastMatch()
	s.declareVerdict(method.what)
	return nil
}

// improveMinutes goes by the last run unless it is told, so that apply, status and the gate mean the run that was made.
func improveMinutes(d *plan.Declaration, s improveSettings) float64 {
	var last improveresult.Result
	text, err := os.ReadFile(d.Plan.Workspace.Abs(d.OutPath(improveResult)))
	if d.Gave("minutes") || err != nil || json.Unmarshal(text, &last) != nil || last.Minutes <= 0 {
		return s.Minutes
	}
	return last.Minutes
}

func (s *improvement) lastMatch() string { return s.top.Stage.Name + ":match" }

// finalist returns the round whose values play the last match. If none was kept it is the last, which had the most games.
func (s *improvement) finalist(best int) int { return cmp.Or(best, s.Count) }

func (s *improvement) declareLastMatch() {
	s.top.Sub(s.lastMatch(), func(d *plan.Declaration) error {
		d.OutDir, d.Instance = s.top.OutPath(s.folder), strings.TrimPrefix(s.top.Instance+".gate", ".")
		s.addMatchFiles(d, "match")
		d.StageInput("earlier", s.record(s.Count), "")
		p := s.Gate.Params
		// No round has this seed, so no round has seen these openings.
		p.Seed, p.Baseline = s.seed(1000-s.Count), s.players[0].join(d.Stage, "baseline")
		d.SetRecipe(gate.Recipe.With(d.Section(), p))
		s.onceKnown(d, s.Count, func(stage *artifacts.Stage, best int) error {
			match := p
			match.Candidate = s.players[s.finalist(best)].join(stage, "candidate")
			stage.Recipe = gate.Recipe.With(d.Section(), match)
			return nil
		})
		s.size(d, 0)
		return nil
	})
}

// declareVerdict gives the target's own stage the patch, which it has only after a pass.
func (s *improvement) declareVerdict(what plan.Tunable) {
	d := s.top
	d.StageInput("earlier", s.record(s.Count), "")
	d.StageInput("match", s.lastMatch(), "result")
	d.StageInput("survey", d.Stage.Name+":weights", "survey")
	d.Output("result", improveResult)
	engineconfig.TunedOutputs(d, what.Choice, "improve/improve")
	d.Stage.After = append(d.Stage.After, s.record(s.Count), s.lastMatch())
	p := generations.VerdictParams{Engine: what.Engine, Minutes: s.minutes}
	d.SetRecipe(generations.Verdict.With(d.Section(), p))
	d.Stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
		var record netresult.Generations
		var match elo.Match
		if err := cmp.Or(readOutput(ctx, r, s.record(s.Count), &record), readOutput(ctx, r, s.lastMatch(), &match)); err != nil {
			return err
		}
		p := p
		p.Best = s.finalist(record.Best)
		tuned := s.stage(p.Best, "tune")
		stage.Recipe = generations.Verdict.With(d.Section(), p)
		stage.Inputs = append(stage.Inputs, artifacts.Input{Role: "tuning", Stage: tuned, Output: "result"})
		if !match.Passed {
			stage.Outputs = slices.DeleteFunc(slices.Clone(stage.Outputs), func(out artifacts.Output) bool {
				return out.Name == params.PatchOutput || out.Name == params.ValuesOutput
			})
			return nil
		}
		for _, out := range stage.Outputs[1:] {
			stage.Inputs = append(stage.Inputs, artifacts.Input{Role: "best", Name: out.Name, Stage: tuned, Output: out.Name})
		}
		return nil
	}
}

// readOutput reads the output "result" of a stage that the resolved one waits for.
func readOutput(ctx context.Context, r *artifacts.Resolver, stage string, result any) error {
	text, err := r.ReadOutput(ctx, stage, "result")
	if err != nil {
		return err
	}
	return json.Unmarshal(text, result)
}
