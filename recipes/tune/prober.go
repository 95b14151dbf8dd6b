// Learning each parameter's column, and keeping track of which columns still hold.

package tune

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
)

// parametersPerTask keeps the number of stored shards down.
const parametersPerTask = 8

type prober struct {
	*scorer
	plan    *probe.Plan
	chunks  *chunks
	mayFail bool
	// share is that of the positions on which parameters are probed.
	share float64

	// effect has what each group that is not settled did to the sample when its columns were made.
	effect map[int][]int32
	// columns has the outputs for each chunk, in which later ones replace earlier. It is nil before the first probing.
	columns [][]recipe.Blob
}

// probedShare returns the share of so many positions on which to probe. Where most parameters are explained, the few
// others are common terms, which a quarter of the data measures well enough. Shares come in steps, so that a few more
// positions leave the earlier probes of use.
func probedShare(plan *probe.Plan, positions, most int) float64 {
	const positionsPerParameter = 100
	share := 1.0
	if probed, explained := plan.Counts(); most > 0 {
		share = float64(most) / float64(positions)
	} else if explained > 4*probed {
		share = max(0.25, float64(positionsPerParameter*probed)/float64(positions))
	}
	return min(1, math.Exp2(math.Round(2*math.Log2(share))/2))
}

// step returns a parameter's step, or for one that is held still any other than 0.
func (r *prober) step(i int) float64 { return cmp.Or(r.plan.Steps[i], 1) }

func (r *prober) anyCurved() bool { return slices.Contains(r.plan.Curved, true) }

// isInShare picks positions by their content, so that more data leave the earlier choices as they were.
func isInShare(packed []byte, share float64) bool {
	if share >= 1 {
		return true
	}
	hash := digest.Of(packed)
	return float64(binary.LittleEndian.Uint32(hash[:])) < share*(1<<32)
}

// scoreShare scores a share of the data, and gives NoEval to the other positions.
func (r *prober) scoreShare(ctx context.Context, values []float64, share float64) (scores, error) {
	// A batch of searches must be small, and none crosses the end of a chunk, so that it is the same when other chunks change.
	var batches [][]int32
	for chunk := range r.chunks.ends {
		first, end := r.chunks.bounds(chunk)
		packed, err := r.chunks.data.Packed(first, end)
		if err != nil {
			return scores{}, err
		}
		var chosen []int32
		for i := range end - first {
			if isInShare(positionAt(packed, i), share) {
				chosen = append(chosen, int32(first+i))
			}
		}
		batches = slices.AppendSeq(batches, slices.Chunk(chosen, labelled.BatchSize(r.scoring, end-first)))
	}
	got, err := r.scoreEach(ctx, request{n: len(batches), task: func(i int) (args, []recipe.Blob, error) {
		first, last := batches[i][0], batches[i][len(batches[i])-1]
		span, err := r.chunks.data.Packed(int(first), int(last)+1)
		var packed []byte
		for _, position := range batches[i] {
			packed = append(packed, positionAt(span, int(position-first))...)
		}
		return args{Values: values}, []recipe.Blob{recipe.Inline(packed)}, err
	}})
	if err != nil || share >= 1 {
		return got, err
	}
	all := scores{evals: slices.Repeat([]int32{engineio.NoEval}, len(r.chunks.data.Labels))}
	if got.leaves != nil {
		// The positions that are left out need some leaf, and stand for their own.
		all.leaves, err = r.chunks.data.Packed(0, len(all.evals))
	}
	for i, position := range slices.Concat(batches...) {
		all.evals[position] = got.evals[i]
		if all.leaves != nil {
			copy(positionAt(all.leaves, int(position)), positionAt(got.leaves, i))
		}
	}
	return all, err
}

func positionAt(packed []byte, i int) []byte {
	return packed[i*labelled.PositionSize:][:labelled.PositionSize]
}

// drifted returns the groups whose columns do not hold under the values, with their new effects on the sample.
func (r *prober) drifted(ctx context.Context, values []float64) (stale []int, effects map[int][]int32, _ error) {
	var places []int
	var unsettled []probe.Group
	for i, g := range r.plan.Groups {
		if !g.Settled {
			places, unsettled = append(places, i), append(unsettled, g)
		}
	}
	now, err := r.effects(ctx, values, unsettled)
	if err != nil {
		return nil, nil, err
	}
	effects = map[int][]int32{}
	for i, g := range r.plan.Groups {
		if !g.Settled {
			effects[i] = now[slices.Index(places, i)]
		}
		if r.columns == nil || !g.Settled && probe.Drifted(r.effect[i], effects[i]) {
			stale = append(stale, i)
		}
	}
	return stale, effects, nil
}

// probe renews the columns that do not hold under the values, and returns how many parameters that took.
func (r *prober) probe(ctx context.Context, values []float64, evals []int32) (probed int, _ error) {
	stale, effects, err := r.drifted(ctx, values)
	if err != nil {
		return 0, err
	}
	if r.columns == nil {
		r.columns, r.effect = make([][]recipe.Blob, len(r.chunks.ends)), map[int][]int32{}
	}
	var bundles [][]probe.Group
	size := parametersPerTask
	for _, i := range stale {
		g := r.plan.Groups[i]
		if size >= parametersPerTask {
			bundles, size = append(bundles, nil), 0
		}
		bundles[len(bundles)-1] = append(bundles[len(bundles)-1], g)
		r.effect[i], size, probed = effects[i], size+len(g.Parameters), probed+len(g.Parameters)
	}
	// One bundle goes through all the chunks before the next, so that its builds are still at hand.
	chunks := len(r.columns)
	q := request{unit: "batches probed", n: chunks * len(bundles), mayFail: r.mayFail, task: func(i int) (args, []recipe.Blob, error) {
		positions, err := r.chunks.blob(i % chunks)
		first, end := r.chunks.bounds(i % chunks)
		return args{Values: values, Groups: bundles[i/chunks]}, []recipe.Blob{positions, recipe.Inline(labelled.AppendEvals(nil, evals[first:end]))}, err
	}}
	return probed, r.ask(ctx, q, func(result recipe.Result) error {
		result.Out.Data = nil
		r.columns[result.Index%chunks] = append(r.columns[result.Index%chunks], result.Out)
		return nil
	})
}

// A scope says which parameters a fit is to change. The probed ones have columns only for the share of positions that were probed.
type scope struct{ probed, explained bool }

// fill puts the positions and their columns in the matrix.
func (r *prober) fill(ctx context.Context, matrix *fit.Matrix, base scores, in scope, heldOut labelled.Share) error {
	data := r.chunks.data
	for chunk := range r.chunks.ends {
		first, end := r.chunks.bounds(chunk)
		positions, err := r.chunks.blob(chunk)
		columns := make([]probe.Column, len(r.plan.Steps))
		if err == nil && in.probed {
			err = r.load(columns, r.columns[chunk])
		}
		if err == nil && in.explained {
			if base.leaves != nil {
				positions.Data = base.leaves[first*labelled.PositionSize : end*labelled.PositionSize]
			}
			err = r.explain(columns, positions.Data)
		}
		if err == nil {
			rows := fit.Positions{Evals: base.evals[first:end], Labels: data.Labels[first:end], Ranks: data.Ranks[first:end], Plies: data.Plies[first:end]}
			rows.IsHeldOut = func(position int) bool { return heldOut.Has(first + position) }
			err = cmp.Or(matrix.Add(rows, columns), ctx.Err())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *prober) explain(columns []probe.Column, packed []byte) error {
	leaves, err := labelled.Unpack(packed)
	r.plan.Explain(columns, leaves)
	return err
}

func (r *prober) load(columns []probe.Column, outputs []recipe.Blob) error {
	for _, blob := range outputs {
		out, err := r.job.Load(blob)
		if err != nil {
			return err
		}
		for parameter, column := range decodeColumns(out) {
			columns[parameter] = column
		}
	}
	return nil
}
