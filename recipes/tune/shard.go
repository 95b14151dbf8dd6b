// The engine's work.

package tune

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// args describe a task, whose inputs are the parameters, some positions and, with Groups, their scores.
// It probes, or else scores the positions: then Out has the scores, and Side the leaves of any searches.
type args struct {
	Engine  tunable.Engine
	Scoring engineio.Scoring
	Values  []float64
	Groups  []probe.Group
	// MayFail means that values under which the engine fails, or does not build, are an answer: no scores, or no columns.
	MayFail bool
}

func shard(ctx context.Context, s *recipe.Shard, a args) error {
	set := new(params.Set)
	if err := json.Unmarshal(s.Inputs[0], set); err != nil {
		return err
	}
	positions, err := labelled.Unpack(s.Inputs[1])
	if err != nil {
		return err
	}
	engine := tunable.Scorer{Engine: a.Engine, Scoring: a.Scoring, Set: set, Shard: s}.In(ctx)
	if a.Groups != nil {
		return probeGroups(ctx, s, a, set, engine, positions)
	}
	got, err := engine(a.Values, positions)
	if a.excuses(ctx, err) {
		got.Evals, got.Leaves, err = slices.Repeat([]int32{engineio.NoEval}, len(positions)), positions, nil
	}
	s.Out = labelled.AppendEvals(s.Out, got.Evals)
	if a.Scoring.Searches() {
		s.Side = labelled.Pack(got.Leaves).Data
	}
	return err
}

// excuses reports whether an error is the doing of the task's values, and so one of its answers.
func (a args) excuses(ctx context.Context, err error) bool {
	return err != nil && a.MayFail && ctx.Err() == nil && !errors.Is(err, engineio.ErrKilled)
}

// probeGroups writes for each parameter its number, the length of its column, and the column.
func probeGroups(ctx context.Context, s *recipe.Shard, a args, set *params.Set, engine probe.Engine, positions []*chess.Position) error {
	base := labelled.DecodeEvals(nil, s.Inputs[2])
	for _, g := range a.Groups {
		columns, err := g.Probe(engine, a.Values, positions, base)
		if a.excuses(ctx, err) {
			s.Count("failed_probes", 1)
			columns = make([]probe.Column, len(g.Parameters))
		} else if err != nil {
			first, last := set.Parameters[g.Parameters[0]], set.Parameters[g.Parameters[len(g.Parameters)-1]]
			return fmt.Errorf("with the parameters from %s to %s raised: %w\nif one of them is an index or a divisor, add it to fixed", first.Name(), last.Name(), err)
		}
		for i, column := range columns {
			s.Out = append(binary.AppendUvarint(binary.AppendUvarint(s.Out, uint64(g.Parameters[i])), uint64(len(column))), column...)
		}
	}
	return nil
}

func decodeColumns(out []byte) iter.Seq2[int, probe.Column] {
	return func(yield func(int, probe.Column) bool) {
		for len(out) > 0 {
			parameter, n := binary.Uvarint(out)
			size, m := binary.Uvarint(out[n:])
			out = out[n+m:]
			if !yield(int(parameter), out[:size]) {
				return
			}
			out = out[size:]
		}
	}
}
