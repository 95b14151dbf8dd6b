// Package tune fits an engine's parameters to labelled positions.
//
// It reads the roles "survey", "sources" and "data", and the engine that takes any
// values. "games" may hold the summaries of the games behind the data, and "start" an earlier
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
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// Params describe the fit.
type Params struct {
	Labels    labelled.Params `key:",inline"`
	HoldOut   float64         `key:"hold_out" default:"0.1" min:"0.02" max:"0.5" help:"The share of the data, up to 200,000 positions, that only judges the fit."`
	Rounds    int             `key:"rounds" default:"5" min:"1" max:"100" help:"The most rounds of probing and fitting; it stops sooner once a round gains next to nothing."`
	Hindsight float64         `key:"hindsight" min:"0" max:"0.999" help:"Label each position by the evaluation of those after it in its game, as in TD(λ) with this λ. It needs the positions of each game in order."`
	// These bound the time that probing takes.
	ProbePositions  int `key:"probe_positions" min:"0" help:"The most positions on which to probe the parameters that are no piece-square tables; by default all, or a quarter if those are few."`
	ProbeParameters int `key:"probe_parameters" min:"0" help:"The most such parameters to tune, each of which may take a build; the commonest terms go first, and 0 sets no limit."`
	// Gated says that a match judges the values, so that the held-out positions need only not speak against them.
	Gated bool `from:"gated"`
	// TowardSource makes the regularisation lead to the values in the source, and not to those of the input "start".
	// That suits data which those were fitted to, and which would otherwise count twice.
	TowardSource bool `from:"toward_source"`
	// FromZero starts every parameter from 0, unless there is an input "start".
	FromZero bool          `from:"from_zero"`
	Engine   params.Engine `from:"engine"`
	// Name is that of the engine as it is.
	Name string `from:"name"`
	Seed int64  `from:"seed"`
}

// Recipe tunes.
var Recipe = recipe.Sharded("tune", run, shard)

const mostHeldOut = 200_000

// A tuner is one run.
type tuner struct {
	*prober
	p            Params
	survey       *probe.Survey
	set          *params.Set
	data         *labelled.Set
	heldOutShare labelled.Share
	heldOut      labelled.HeldOut
	// values are the best so far, whose scores heldOut has. They begin as start, and the regularisation leads to centre.
	start, values, centre []float64
	result                tuneresult.Tune
}

func run(ctx context.Context, job recipe.Job, p Params) (err error) {
	if p.Hindsight > 0 {
		p.Labels.ResultWeight = 1 // The fit makes its own labels from the results.
	}
	t := &tuner{prober: &prober{}, p: p, result: tuneresult.Tune{Version: tuneresult.Version, Engine: p.Name}}
	if err := jsonfile.Read(job.Inputs("survey")[0], &t.survey); err != nil {
		return err
	}
	t.set, t.mayFail = t.survey.Set, t.survey.Set.Found
	if n := len(t.set.Parameters); n > fit.MostParameters {
		return fmt.Errorf("%d parameters are too many; tune at most %d at once", n, fit.MostParameters)
	}
	t.result.Parameters = make([]tuneresult.Parameter, len(t.set.Parameters))
	job.Count("parameters", int64(len(t.set.Parameters)))
	t.data, err = labelled.Load(ctx, job, p.Labels)
	if err != nil {
		return err
	}
	defer func() { _ = t.data.Close() }()
	t.scorer, err = newScorer(job, t.survey, p)
	if err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{t.prepare, t.begin, t.checkNothingLost, t.rounds, t.checkNothingLost, t.write} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// prepare finds the starting values, plans the probing, and holds positions out.
func (t *tuner) prepare(context.Context) (err error) {
	t.start, err = t.startingValues()
	if err != nil {
		return err
	}
	t.values, t.plan = t.start, t.survey.Plan(t.start, t.p.ProbeParameters)
	for i := range t.plan.Groups {
		// With no second round, nothing is gained by finding out whether columns still hold.
		t.plan.Groups[i].Settled = t.plan.Groups[i].Settled || t.p.Rounds == 1
	}
	t.centre = t.start
	if t.p.TowardSource {
		t.centre = t.set.Values()
	}
	t.share = probedShare(t.plan, len(t.data.Labels), t.p.ProbePositions)
	probed, explained := t.plan.Counts()
	t.job.Count("probed", int64(probed))
	t.job.Count("explained", int64(explained))
	if t.p.Hindsight > 0 {
		if err := t.data.RankInOrder(); err != nil {
			return err
		}
	}
	t.chunks, err = cut(t.job.Memo("chunks", t.p.Engine.Settings.Role), t.data, chunkSize(len(t.data.Labels), t.job.Jobs(), t.survey))
	if err != nil {
		return err
	}
	t.heldOutShare = t.data.Share(min(t.p.HoldOut, mostHeldOut/float64(len(t.data.Labels))), t.p.Seed)
	t.heldOut.Part, err = t.data.Take(t.heldOutShare)
	return err
}

// begin finds the scale and the loss to beat. The scale is that of the evaluation which the tune starts from, unless that is all zeros.
func (t *tuner) begin(ctx context.Context) error {
	values := t.start
	if t.p.FromZero {
		values = t.set.Values()
	}
	all, err := t.scoreShare(ctx, values, t.share)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(all.evals, func(eval int32) bool { return eval != engineio.NoEval }) {
		return fmt.Errorf("%s gave no score for any of %d positions; check [engines.%[1]s.eval]", t.p.Name, len(all.evals))
	}
	t.heldOut.Scale = fit.Scale(all.evals, t.data.Labels)
	t.heldOut.Evals, err = t.score(ctx, t.start, false, t.heldOut.Blobs(t.scoring)...)
	t.result.LossBefore = t.loss(t.heldOut.Evals)
	return err
}

// checkNothingLost runs after the fit too, since a weight that was 0 hid what it depends on.
func (t *tuner) checkNothingLost(ctx context.Context) error {
	return labelled.CheckNothingLost(t.job, t.p.Name, func(positions recipe.Blob) ([]int32, error) {
		return t.score(ctx, t.values, false, positions)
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
	return t.set.Written(values), nil
}

// unscored returns the share of the data from games with no scores. The games tell better than the records, which may have lost or gained them.
func (t *tuner) unscored() (float64, error) {
	if t.p.Gated { // The games are the engine's own.
		return 0, nil
	}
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
	r.Scale, r.LossAfter, r.Evaluations = t.heldOut.Scale, t.loss(t.heldOut.Evals), job.Counted(tunable.EvaluationsCount)
	tuneresult.Shorten(&r.LossBefore, &r.LossAfter)
	for i := range r.Rounds {
		tuneresult.Shorten(&r.Rounds[i].Predicted, &r.Rounds[i].Loss)
	}
	var changed, unmoved int64
	for i, change := range tunable.Changes(t.set, t.values) {
		change.Before = t.start[i]
		if tie := t.set.Parameters[i].Tie; tie != nil {
			r.Parameters[i] = r.Parameters[tie.Leader]
		}
		r.Parameters[i].Change = change
		if change.After != change.Before {
			changed++
		}
		if r.Parameters[i].Positions == 0 {
			unmoved++
		}
	}
	for _, eval := range t.heldOut.Evals {
		if eval != engineio.NoEval {
			r.HeldOut++
		}
	}
	job.Count("positions", r.Positions)
	job.Count("held_out", r.HeldOut)
	if silent := int64(len(t.data.Labels)) - r.Positions - r.HeldOut; silent > 0 && t.share == 1 {
		job.Count("no_static_score", silent)
	}
	job.Count("changed", changed)
	job.Count("unmoved", unmoved)
	job.Metric("loss_before", r.LossBefore)
	job.Metric("loss_after", r.LossAfter)
	if changed == 0 && !t.p.Gated {
		job.Warn("no other values did better on the held-out positions, so nothing is changed; more positions may find some")
	}
	if r.Unscored, err = t.unscored(); err != nil {
		return err
	} else if r.FromPeople() {
		job.Warn("%s", tuneresult.PeoplesGames)
	}
	return errors.Join(jsonfile.Write(job, "result", r, jsonfile.Style{Indented: true, Unescaped: true}), t.heldOut.Write(job), tunable.Write(job, t.set, t.values))
}
