// Package tune fits an engine's parameters to labelled positions.
//
// It reads the roles "parameters" and "data", the engine that takes any values, and the engine
// as it is. "games" may hold the summaries of the games behind the data, and "start" an earlier
// result to go on from. It writes "result", "held_out" and the outputs of tunable.Write.
package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// Params describe the fit.
type Params struct {
	Labels  labelled.Params `key:",inline"`
	HoldOut float64         `key:"hold_out" default:"0.1" min:"0.02" max:"0.5" help:"The share of the data, up to 200,000 positions, that only judges the fit."`
	Rounds  int             `key:"rounds" default:"5" min:"1" max:"100" help:"The most rounds of probing and fitting; it stops sooner once a round gains next to nothing."`
	// FromZero starts every parameter from 0, unless there is an input "start".
	FromZero bool              `from:"from_zero"`
	Engine   params.Engine     `from:"engine"`
	Plain    engineio.Settings `from:"plain"`
	Seed     int64             `from:"seed"`
}

// Recipe tunes.
var Recipe = recipe.Sharded("tune", run, shard)

const mostHeldOut = 200_000

// A tuner is one run.
type tuner struct {
	*prober
	p       Params
	data    *labelled.Set
	share   labelled.Share
	heldOut labelled.HeldOut
	// start is where the pull leads. values are the best so far, whose scores heldOut has.
	start, values []float64
	result        tuneresult.Tune
}

func run(ctx context.Context, job recipe.Job, p Params) error {
	set, err := tunable.Load(job)
	if err != nil {
		return err
	}
	if n := len(set.Parameters); n > fit.MostParameters {
		return fmt.Errorf("%d parameters are too many; tune at most %d at once", n, fit.MostParameters)
	}
	job.Count("parameters", int64(len(set.Parameters)))
	t := &tuner{p: p, result: tuneresult.Tune{Version: tuneresult.Version, Engine: p.Plain.Name}}
	if t.data, err = labelled.Load(ctx, job, p.Labels); err != nil {
		return err
	}
	defer func() { _ = t.data.Close() }()
	if t.prober, err = newProber(ctx, job, set, p, t.data); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{t.begin, t.checkNothingLost, t.rounds, t.checkNothingLost, t.write} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// begin holds positions out, checks that the engine can be trusted, and finds the starting values and the scale.
func (t *tuner) begin(ctx context.Context) (err error) {
	t.share = t.data.Share(min(t.p.HoldOut, mostHeldOut/float64(len(t.data.Labels))), t.p.Seed)
	if t.heldOut.Part, err = t.data.Take(t.share); err != nil {
		return err
	}
	plain, err := t.evaluate(ctx, nil, t.heldOut.Blobs())
	if err != nil {
		return err
	}
	if t.heldOut.Evals, err = t.evaluate(ctx, t.set.Values(), t.heldOut.Blobs()); err != nil {
		return err
	}
	if where := t.heldOut.Disagreement(t.heldOut.Evals, plain); where != "" {
		cause := "its evaluation may be random, or setting a value may do more than that"
		if t.set.Kind == params.Tables {
			cause = "something may be worked out from a table before the table is set, or its evaluation may be random"
		}
		return fmt.Errorf("given its own values, %s does not evaluate as it does untouched: %s; %s", t.p.Plain.Name, where, cause)
	}
	if !slices.ContainsFunc(plain, func(eval int32) bool { return eval != engineio.NoEval }) {
		return fmt.Errorf("%s gave no static score for any of %d positions; check [engines.%[1]s.eval]", t.p.Plain.Name, len(plain))
	}
	evals, err := t.evaluateAll(ctx, t.set.Values())
	if err != nil {
		return err
	}
	t.heldOut.Scale = fit.Scale(evals, t.data.Labels)
	if t.start, err = t.startingValues(); err != nil {
		return err
	}
	t.values = t.start
	if !slices.Equal(t.start, t.set.Values()) {
		t.heldOut.Evals, err = t.evaluate(ctx, t.start, t.heldOut.Blobs())
	}
	t.result.LossBefore = t.loss(t.heldOut.Evals)
	return err
}

// checkNothingLost runs after the fit too, since a weight that was 0 hid what it depends on.
func (t *tuner) checkNothingLost(ctx context.Context) error {
	return labelled.CheckNothingLost(t.job, t.p.Plain.Name, func(positions recipe.Blob) ([]int32, error) {
		return t.evaluate(ctx, t.values, []recipe.Blob{positions})
	})
}

func (t *tuner) loss(evals []int32) float64 {
	return fit.Loss(evals, t.heldOut.Labels, t.heldOut.Scale)
}

func (t *tuner) startingValues() ([]float64, error) {
	values := t.set.Values()
	for i, p := range t.set.Parameters {
		if t.p.FromZero {
			values[i] = p.Round(0)
		}
	}
	for _, file := range t.job.Inputs("start") {
		var earlier tuneresult.Tune
		if err := jsonfile.Read(file, &earlier); err != nil {
			return nil, err
		} else if len(earlier.Parameters) != len(values) {
			return nil, errors.New("the tune to go on from has other parameters")
		}
		for i, p := range earlier.Parameters {
			values[i] = p.After
		}
	}
	return values, nil
}

// unscored returns the share of the data from games with no scores. The games tell better than the records, which may have lost or gained them.
func (t *tuner) unscored() (float64, error) {
	var games, scored int64
	for _, file := range t.job.Inputs("games") {
		var summary struct{ Kept, Scored int64 }
		if err := jsonfile.Read(file, &summary); err != nil {
			return 0, err
		}
		games, scored = games+summary.Kept, scored+summary.Scored
	}
	if games > 0 {
		return 1 - float64(scored)/float64(games), nil
	}
	return float64(t.data.Unscored) / float64(len(t.data.Labels)), nil
}

func (t *tuner) write(context.Context) (err error) {
	r, job := &t.result, t.job
	r.Scale, r.LossAfter, r.Evaluations = t.heldOut.Scale, t.loss(t.heldOut.Evals), job.Counted(evaluationsCount)
	tuneresult.Shorten(&r.LossBefore, &r.LossAfter)
	for i := range r.Rounds {
		tuneresult.Shorten(&r.Rounds[i].Predicted, &r.Rounds[i].Loss)
	}
	var changed, unmoved int64
	for i, change := range tunable.Changes(t.set, t.values) {
		change.Before = t.start[i]
		r.Parameters[i].Change = change
		if change.After != change.Before {
			changed++
		}
		if r.Parameters[i].Positions == 0 {
			unmoved++
		}
	}
	job.Count("positions", r.Positions)
	job.Count("held_out", r.HeldOut)
	if silent := int64(len(t.data.Labels)) - r.Positions - r.HeldOut; silent > 0 {
		job.Count("no_static_score", silent)
	}
	job.Count("changed", changed)
	job.Count("unmoved", unmoved)
	job.Metric("loss_before", r.LossBefore)
	job.Metric("loss_after", r.LossAfter)
	if changed == 0 {
		job.Warn("no other values did better on the held-out positions, so nothing is changed; more positions may find some")
	}
	if r.Unscored, err = t.unscored(); err != nil {
		return err
	} else if r.FromPeople() {
		job.Warn("%s", tuneresult.PeoplesGames)
	}
	return errors.Join(jsonfile.Write(job, "result", r, jsonfile.Style{Indented: true, Unescaped: true}), t.heldOut.Write(job), tunable.Write(job, t.set, t.values))
}
