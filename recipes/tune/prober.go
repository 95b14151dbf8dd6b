// Handing the engine's work to shards, and keeping track of which answers still hold.

package tune

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
)

// parametersPerTask makes a task a few seconds' work.
const parametersPerTask = 32

type prober struct {
	job           recipe.Job
	set           *params.Set
	engine, plain params.Engine
	// bareSet and sample are inputs of shards.
	bareSet, sample recipe.Blob
	chunks          *chunks

	measurements []probe.Measurement
	groups       []probedGroup
	// columns has the outputs for each chunk, in which later ones replace earlier.
	columns [][]recipe.Blob
}

// A probedGroup has the effect that the whole group had on the sample when its columns were made.
type probedGroup struct {
	probe.Group
	effect []int32
}

func newProber(ctx context.Context, job recipe.Job, set *params.Set, p Params, data *labelled.Set) (_ *prober, err error) {
	r := &prober{job: job, set: set, engine: p.Engine, measurements: make([]probe.Measurement, len(set.Parameters))}
	if r.plain.Settings, err = labelled.Ready(ctx, job, p.Plain); err != nil {
		return nil, err
	}
	r.engine.Settings.Eval = r.plain.Settings.Eval
	bare, err := json.Marshal(set.Bare())
	if err != nil {
		return nil, err
	}
	var sample []byte
	for _, position := range probe.Sample() {
		sample = records.Marlin.Spec().Append(sample, &records.Record{Position: *position})
	}
	r.bareSet, r.sample = recipe.Inline(bare), recipe.Inline(sample)
	if r.chunks, err = cut(job.Memo("chunks", p.Engine.Settings.Role), data); err != nil {
		return nil, err
	}
	r.columns = make([][]recipe.Blob, len(r.chunks.ends))
	return r, nil
}

// step returns a parameter's step, or for one that is held still any other than 0.
func (r *prober) step(i int) float64 { return cmp.Or(r.measurements[i].Step, 1) }

func (r *prober) anyCurved() bool {
	return slices.ContainsFunc(r.measurements, func(m probe.Measurement) bool { return m.Curved && m.Step != 0 })
}

// A request is n tasks for one engine.
type request struct {
	unit   string
	engine params.Engine
	n      int
	task   func(i int) (args, []recipe.Blob, error)
	// reasoned marks results that hold more than the engine's answers, and so depend on this code.
	reasoned bool
}

func (r *prober) ask(ctx context.Context, q request, each func(recipe.Result) error) error {
	batch := recipe.Batch{Unit: q.unit, Total: int64(q.n), Tasks: func(yield func(recipe.Task, error) bool) {
		for i := range q.n {
			a, inputs, err := q.task(i)
			a.Engine = q.engine
			if !yield(recipe.Task{Args: a, Inputs: append([]recipe.Blob{r.bareSet}, inputs...), Weight: 1}, err) {
				return
			}
		}
	}}
	q.engine.Settings.RunIn(&batch, r.job.Jobs(), engineio.Limit{})
	if !q.reasoned {
		batch.EngineTime = &recipe.EngineTime{}
	}
	return r.job.Map(ctx, batch, each)
}

func (r *prober) evaluateEach(ctx context.Context, engine params.Engine, n int, task func(i int) ([]float64, recipe.Blob, error)) (evals []int32, _ error) {
	err := r.ask(ctx, request{unit: "batches scored", engine: engine, n: n, task: func(i int) (args, []recipe.Blob, error) {
		values, positions, err := task(i)
		return args{Values: values}, []recipe.Blob{positions}, err
	}}, func(result recipe.Result) error {
		out, err := r.job.Load(result.Out)
		evals = labelled.DecodeEvals(evals, out)
		return err
	})
	return evals, err
}

// evaluate scores some positions under the values, or for nil with the engine as it is.
func (r *prober) evaluate(ctx context.Context, values []float64, positions []recipe.Blob) ([]int32, error) {
	engine := r.engine
	if values == nil {
		engine = r.plain
	}
	return r.evaluateEach(ctx, engine, len(positions), func(i int) ([]float64, recipe.Blob, error) { return values, positions[i], nil })
}

func (r *prober) evaluateAll(ctx context.Context, values []float64) ([]int32, error) {
	return r.evaluateEach(ctx, r.engine, len(r.chunks.ends), func(i int) ([]float64, recipe.Blob, error) {
		positions, err := r.chunks.blob(i)
		return values, positions, err
	})
}

// effects returns what raising each whole group does to the sample.
func (r *prober) effects(ctx context.Context, values []float64, groups []probedGroup) ([][]int32, error) {
	evals, err := r.evaluateEach(ctx, r.engine, 1+len(groups), func(i int) ([]float64, recipe.Blob, error) {
		if i == 0 {
			return values, r.sample, nil
		}
		return groups[i-1].Raised(values, len(groups[i-1].Parameters)), r.sample, nil
	})
	if err != nil {
		return nil, err
	}
	var effects [][]int32
	n := len(probe.Sample())
	for raised := range slices.Chunk(evals[n:], n) {
		effects = append(effects, probe.Differences(evals[:n], raised))
	}
	return effects, nil
}

// drifted returns the parameters whose columns no longer hold under the values.
func (r *prober) drifted(ctx context.Context, values []float64) (parameters []int, _ error) {
	effects, err := r.effects(ctx, values, r.groups)
	for i, effect := range effects {
		if probe.Drifted(r.groups[i].effect, effect) {
			parameters = append(parameters, r.groups[i].Parameters...)
		}
	}
	slices.Sort(parameters)
	return parameters, err
}

// plan measures the parameters, and returns new groups for them.
func (r *prober) plan(ctx context.Context, values []float64, parameters []int) (groups []probedGroup, _ error) {
	var all []probe.Measurement
	tasks := slices.Collect(slices.Chunk(parameters, parametersPerTask))
	err := r.ask(ctx, request{unit: "batches of steps", engine: r.engine, n: len(tasks), reasoned: true, task: func(i int) (args, []recipe.Blob, error) {
		return args{Values: values, Measure: tasks[i]}, []recipe.Blob{r.sample}, nil
	}}, func(result recipe.Result) error {
		var measurements []probe.Measurement
		err := jsonfile.Load(r.job, result.Out, &measurements)
		all = append(all, measurements...)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, g := range probe.Plan(r.set, values, all) {
		groups = append(groups, probedGroup{Group: g})
	}
	for _, m := range all {
		r.measurements[m.Parameter] = m
		if m.Fault != "" {
			r.job.Warn("%s is held still, as the engine fails when it changes: %s", r.set.Parameters[m.Parameter].Name(), m.Fault)
		}
	}
	effects, err := r.effects(ctx, values, groups)
	for i, effect := range effects {
		groups[i].effect = effect
	}
	return groups, err
}

// fill probes what has to be probed under the values, says how many parameters that was, and puts all columns in the matrix.
func (r *prober) fill(ctx context.Context, matrix *fit.Matrix, values []float64, labels []float32, heldOut labelled.Share) (int, error) {
	stale := make([]int, len(values))
	for i := range stale {
		stale[i] = i
	}
	evals, err := r.evaluateAll(ctx, values)
	if err == nil && r.groups != nil {
		stale, err = r.drifted(ctx, values)
	}
	if err == nil && len(stale) > 0 {
		err = r.probe(ctx, values, stale, evals)
	}
	for i := 0; err == nil && i < len(r.columns); i++ {
		var columns []probe.Column
		columns, err = r.load(ctx, r.columns[i])
		if err == nil {
			first, end := r.chunks.bounds(i)
			err = matrix.Add(evals[first:end], labels[first:end], columns, func(position int) bool { return heldOut.Has(first + position) })
		}
	}
	return len(stale), err
}

func (r *prober) probe(ctx context.Context, values []float64, parameters []int, evals []int32) error {
	groups, err := r.plan(ctx, values, parameters)
	if err != nil {
		return err
	}
	r.groups = append(slices.DeleteFunc(r.groups, func(g probedGroup) bool { return slices.Contains(parameters, g.Parameters[0]) }), groups...)
	var bundles [][]probe.Group
	size := parametersPerTask
	for _, g := range groups {
		if size >= parametersPerTask {
			bundles, size = append(bundles, nil), 0
		}
		bundles[len(bundles)-1], size = append(bundles[len(bundles)-1], g.Group), size+len(g.Parameters)
	}
	var inputs []recipe.Blob
	return r.ask(ctx, request{unit: "batches probed", engine: r.engine, n: len(r.columns) * len(bundles), task: func(i int) (_ args, _ []recipe.Blob, err error) {
		if chunk := i / len(bundles); i%len(bundles) == 0 {
			first, end := r.chunks.bounds(chunk)
			inputs = []recipe.Blob{{}, recipe.Inline(labelled.AppendEvals(nil, evals[first:end]))}
			inputs[0], err = r.chunks.blob(chunk)
		}
		return args{Values: values, Groups: bundles[i%len(bundles)]}, inputs, err
	}}, func(result recipe.Result) error {
		chunk := result.Index / len(bundles)
		result.Out.Data = nil
		r.columns[chunk] = append(r.columns[chunk], result.Out)
		return nil
	})
}

func (r *prober) load(ctx context.Context, outputs []recipe.Blob) ([]probe.Column, error) {
	columns := make([]probe.Column, len(r.measurements))
	for _, blob := range outputs {
		out, err := r.job.Load(blob)
		if err != nil {
			return nil, err
		}
		for parameter, column := range decodeColumns(out) {
			if r.measurements[parameter].Step != 0 {
				columns[parameter] = column
			}
		}
	}
	return columns, ctx.Err()
}
