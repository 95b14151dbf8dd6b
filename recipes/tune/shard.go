// The engine's work.

package tune

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
)

const evaluationsCount = "evaluations"

// args describe a task, whose inputs are the parameters, some positions and, with Groups, their scores.
// It measures, probes, or else scores the positions.
type args struct {
	Engine params.Engine
	// Values are nil for the engine as it is.
	Values  []float64
	Measure []int
	Groups  []probe.Group
}

func shard(ctx context.Context, s *recipe.Shard, a args) error {
	set := new(params.Set)
	if a.Values != nil {
		if err := json.Unmarshal(s.Inputs[0], set); err != nil {
			return err
		}
	}
	positions, err := labelled.Unpack(s.Inputs[1])
	if err != nil {
		return err
	}
	dir, err := s.Scratch()
	if err != nil {
		return err
	}
	engine := func(values []float64, positions []*chess.Position) ([]int32, error) {
		session := set.Start(a.Engine, s.Files(), dir, values)
		defer func() { _ = session.Close() }()
		return session.Evals(ctx, positions)
	}
	if a.Groups != nil {
		return probeGroups(s, a, set, engine, positions)
	}
	evals, err := engine(a.Values, positions)
	if a.Measure == nil || err != nil {
		s.Out = labelled.AppendEvals(s.Out, evals)
		return err
	}
	var measurements []probe.Measurement
	for _, parameter := range a.Measure {
		m := probe.Measure(engine, set, a.Values, parameter, evals)
		m.Fault = strings.TrimPrefix(m.Fault, "engine "+a.Engine.Settings.Name+": ") // The name is not in the key.
		measurements = append(measurements, m)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.Count(evaluationsCount, m.Evaluations)
	}
	out, err := json.Marshal(measurements)
	s.Out = append(s.Out, out...)
	return err
}

// probeGroups writes for each parameter its number, the length of its column, and the column.
func probeGroups(s *recipe.Shard, a args, set *params.Set, engine probe.Engine, positions []*chess.Position) error {
	base := labelled.DecodeEvals(nil, s.Inputs[2])
	for _, g := range a.Groups {
		columns, evaluations, err := g.Probe(engine, a.Values, positions, base)
		if err != nil {
			first, last := set.Parameters[g.Parameters[0]], set.Parameters[g.Parameters[len(g.Parameters)-1]]
			return fmt.Errorf("with the parameters from %s to %s raised: %w\nif one of them is an index or a divisor, add it to fixed", first.Name(), last.Name(), err)
		}
		s.Count(evaluationsCount, evaluations)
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
