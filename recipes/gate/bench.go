package gate

// This file records the two sides' signatures.

import (
	"context"
	"maps"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/elo"
)

// signatures runs each side's benchmark. It returns nil if neither has one.
func signatures(ctx context.Context, job recipe.Job, p Params) (*elo.Bench, error) {
	var nodes [2]int64
	memo := job.Memo("bench")
	for i, engine := range []engineio.Settings{p.Candidate, p.Baseline} {
		if i == 1 && engineio.BenchKey(p.Candidate, job) == engineio.BenchKey(p.Baseline, job) {
			nodes[1] = nodes[0]
			break
		}
		job.Standing("running the bench of " + engine.Name)
		var err error
		nodes[i], err = engineio.Signature(ctx, engine, job, job.Scratch, memo)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			job.Warn("%v, so it has no signature: set bench = false not to wait for one", err)
			job.NotRepeatable("the bench of " + engine.Name + " failed")
		}
	}
	if nodes == [2]int64{} {
		return nil, nil
	}
	return &elo.Bench{Candidate: nodes[0], Baseline: nodes[1], OtherOptions: !sameOptions(job, p.Candidate, p.Baseline)}, nil
}

// sameOptions compares all that the two are given for a game, but not for a benchmark.
func sameOptions(files recipe.Files, a, b engineio.Settings) bool {
	sameFile := func(x, y recipe.File) bool { return x.Digest() == y.Digest() }
	return maps.Equal(a.Options, b.Options) && slices.Equal(a.Startup, b.Startup) &&
		slices.EqualFunc(files.Inputs(a.Role)[1:], files.Inputs(b.Role)[1:], sameFile)
}
