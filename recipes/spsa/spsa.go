// Package spsa tunes the numbers that only games can judge, by playing the engine against itself with other values.
package spsa

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/spsaresult"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/internal/tuning/spsa"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// Params are the settings of a tune.
type Params struct {
	Seed       uint64          `from:"seed"`
	Engine     params.Engine   `from:"engine" hash:"+timeouts"` // running out of time forfeits a game
	Lines      []spsa.Line     `from:"params"`
	Iterations int             `key:"iterations" default:"1000" min:"1" max:"10000000" help:"How many times to perturb the values, play, and move them."`
	Pairs      int             `key:"pairs" default:"8" min:"1" max:"100000" help:"How many openings each iteration plays with both colours, and so the most cores that it can use."`
	REnd       float64         `key:"r_end" default:"0.002" min:"0.000001" max:"10" help:"The final learning rate of the parameters that have no line in params."`
	Conditions play.Conditions `key:",inline"`
	// Scaled gives the two sides of each iteration equal time, by scaling the nodes of one.
	Scaled bool `from:"equal_time"`
}

// Recipe reads the inputs "parameters" and the engine's, and optionally "survey", "book" and "syzygy". It
// writes "result", a spsaresult.Result, and the outputs that give the engine its new values.
var Recipe = recipe.New("spsa", run)

const (
	mostHistory   = 1_000_000 // numbers in the result
	mostBookLines = 1 << 20
	// timedRounds time an iteration's sides in an opening, a middlegame and an ending, for about a third of the cost of one pair.
	timedRounds = 3
)

// A tuner is a tune under way. It keeps no checkpoint: each pair is stored under the values that
// played it, so a run that starts again finds its way back through them, on a clock too.
type tuner struct {
	job    recipe.Job
	p      Params
	run    *spsa.Run
	match  play.Match
	set    *params.Set
	result spsaresult.Result
	step   spsaresult.Step // since the last that was recorded
	// decisive counts the iterations that one side won.
	decisive int
}

func run(ctx context.Context, job recipe.Job, p Params) error {
	set, err := loadParameters(job)
	if err != nil {
		return err
	}
	variables, err := spsa.Variables(set, p.Lines, p.REnd, job.Warn)
	if err != nil {
		return err
	}
	t, err := newTuner(job, p, set, variables)
	if err != nil {
		return err
	}
	stride := (p.Iterations*len(variables)-1)/mostHistory + 1
	for k := 1; k <= p.Iterations; k++ {
		if err := t.iterate(ctx, k); err != nil {
			return err
		}
		if k%stride == 0 || k == p.Iterations {
			t.record(k)
		}
	}
	t.finish()
	if err := jsonfile.Write(job, "result", t.result, jsonfile.Style{}); err != nil {
		return err
	}
	return tunable.Write(job, set, t.run.Theta)
}

// loadParameters prefers those of the survey, which has tied the colours.
func loadParameters(job recipe.Job) (*params.Set, error) {
	files := job.Inputs("survey")
	if len(files) == 0 {
		return tunable.Load(job)
	}
	var survey probe.Survey
	err := jsonfile.Read(files[0], &survey)
	return survey.Set, err
}

func newTuner(job recipe.Job, p Params, set *params.Set, variables []spsa.Variable) (t *tuner, err error) {
	t = &tuner{job: job, p: p, set: set, run: spsa.New(variables, p.Iterations)}
	t.result = spsaresult.Result{
		Version: spsaresult.Version, Engine: p.Engine.Settings.Name, Limit: p.Conditions.Limit.String(), Iterations: p.Iterations, Pairs: p.Pairs,
	}
	for i, v := range variables {
		if tie := set.Parameters[i].Tie; tie != nil {
			v = variables[tie.Leader].Mirrored(v.Start, tie.Sign)
		}
		t.result.Parameters = append(t.result.Parameters, spsaresult.Parameter{
			Name: set.Parameters[i].Name(), Min: v.Min, Max: v.Max, CEnd: v.CEnd, REnd: v.REnd, History: []float64{v.Start},
		})
	}
	bare, err := json.Marshal(set.Bare())
	if err != nil {
		return nil, err
	}
	p.Engine.Settings.NoteUnrepeatable(job, p.Conditions.Limit)
	job.Count("parameters", int64(len(variables)))
	job.Count("iterations", int64(p.Iterations))
	book, err := play.ReadBook(job, p.Seed, int(min(int64(p.Iterations)*int64(p.Pairs), mostBookLines)))
	if err != nil {
		return nil, err
	}
	engine, err := tunable.EngineFor(set, p.Engine)
	if err != nil {
		return nil, err
	}
	side := play.Side{Engine: engine.Settings, File: engine.File, Rebuild: engine.Rebuild, Limit: p.Conditions.Limit}
	t.match = p.Conditions.Match(p.Seed, side, side, book)
	t.match.Purpose, t.match.Parameters = "spsa", []recipe.Blob{recipe.Inline(bare)}
	if variety := t.match.Openings.Variety(book); variety < p.Pairs {
		job.Warn("there are only %d openings for the %d pairs of an iteration: use a larger book, or set random_plies", variety, p.Pairs)
	}
	return t, tablebase.Check(job)
}

// iterate plays the match of iteration k, from 1, and learns from it.
func (t *tuner) iterate(ctx context.Context, k int) error {
	trial := t.run.Next(play.Random("spsa values", t.p.Seed, k))
	t.match.Sides[0].Values, t.match.Sides[1].Values = trial.Plus, trial.Minus
	t.job.Standing(t.standing(k))
	for i, p := range t.result.Parameters {
		t.job.Reading(p.Name, t.run.Theta[i], k-1, "iterations")
	}
	lead, err := t.play(ctx, k)
	if err != nil {
		return fmt.Errorf("iteration %d: playing with %s against itself with %s: %w", k, t.describe(trial.Plus), t.describe(trial.Minus), err)
	}
	t.run.Learn(trial, lead)
	if lead != 0 {
		t.decisive++
	}
	return nil
}

// play returns the wins less the losses of the plus side in iteration k.
func (t *tuner) play(ctx context.Context, k int) (lead int, _ error) {
	played := (k - 1) * t.p.Pairs
	round := play.Round{After: played, Last: played + t.p.Pairs, Done: played, Total: t.p.Iterations * t.p.Pairs}
	plus := &t.match.Sides[0]
	plus.Limit = t.p.Conditions.Limit
	if t.p.Scaled {
		speeds, err := t.match.Speeds(ctx, t.job, round, timedRounds)
		if err != nil {
			return 0, err
		}
		// Unlike a gate it takes a difference that is within noise, since the sides differ
		// little, and the noise averages out over the iterations as that of the games does.
		if speeds.NPS[1] > 0 {
			plus.Limit = plus.Limit.Scaled(speeds.NPS[0] / speeds.NPS[1])
		}
	}
	err := t.match.Play(ctx, t.job, round, func(pair play.Pair) error {
		for _, game := range pair.Games {
			lead += game.Halves - 1
			t.tally(game, k)
		}
		return nil
	})
	return lead, err
}

func (t *tuner) standing(k int) string {
	text := fmt.Sprintf("iteration %d of %d", k, t.p.Iterations)
	for i, p := range t.result.Parameters[:min(len(t.result.Parameters), 2)] {
		text += fmt.Sprintf(", %s %.4g", p.Name, t.run.Theta[i])
	}
	return text
}

func (t *tuner) tally(game play.Outcome, k int) {
	t.job.Count("games", 1)
	*[]*int{&t.step.Losses, &t.step.Draws, &t.step.Wins}[game.Halves]++
	if game.Fault == "" {
		return
	}
	t.job.Count(string(game.End), 1)
	t.result.Forfeits++
	if t.result.Forfeits == 1 {
		loser := t.match.Sides[game.Halves/2]
		t.job.Warn("a game of iteration %d was forfeited by engine %s with %s, %s", k, t.result.Engine, t.describe(loser.Values), game.Fault)
	}
}

// describe names a side's first values, since they may be why it failed.
func (t *tuner) describe(values []float64) string {
	const listed = 6
	var parts []string
	values = t.set.Written(values)
	for i, p := range t.set.Parameters[:min(len(values), listed)] {
		parts = append(parts, p.Name()+"="+p.Format(values[i]))
	}
	if len(values) > listed {
		parts = append(parts, "...")
	}
	return strings.Join(parts, " ")
}

func (t *tuner) record(k int) {
	t.step.Iteration = k
	t.result.Steps, t.step = append(t.result.Steps, t.step), spsaresult.Step{}
	for i, value := range t.run.Theta {
		p := &t.result.Parameters[i]
		if tie := t.set.Parameters[i].Tie; tie != nil {
			value += tie.Sign * (t.run.Theta[tie.Leader] - t.set.Parameters[tie.Leader].Value)
		}
		p.History = append(p.History, t.round(i, value))
	}
}

// round keeps six more places than the engine is given.
func (t *tuner) round(parameter int, value float64) float64 {
	scale := math.Pow10(t.set.Parameters[parameter].Decimals + 6)
	return math.Round(value*scale)/scale + 0 // The sum makes -0 into 0.
}

// finish completes the result, and warns of what makes it doubtful.
func (t *tuner) finish() {
	var changed int64
	var cornered []string
	for i, change := range tunable.Changes(t.set, t.run.Theta) {
		p := &t.result.Parameters[i]
		p.Change, p.StdError = change, t.round(i, t.run.Wander(i))
		if tie := t.set.Parameters[i].Tie; tie != nil {
			p.StdError = t.round(i, t.run.Wander(tie.Leader))
		}
		p.Before = p.History[0]
		if p.After != p.Before {
			changed++
		}
		engine, near := t.set.Parameters[i], p.CEnd/2
		if engine.Tie == nil && t.result.Clear(*p) && (p.After < min(p.Before, p.Min+near) && p.Min > engine.Min || p.After > max(p.Before, p.Max-near) && p.Max < engine.Max) {
			cornered = append(cornered, p.Name)
		}
	}
	t.job.Count("changed", changed)
	if len(cornered) > 0 {
		t.job.Warn("%d of the parameters ran into an end of their range, the first being %s: give wider ones in params", len(cornered), cornered[0])
	}
	if t.decisive == 0 {
		t.job.Warn("every iteration was level, so nothing moved: the values may have no effect on play at %s", t.result.Limit)
	}
}
