// Package matched pairs each mated king with a control that faces the same army
// with the same development, so that the model cannot learn those instead.
package matched

import (
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// Params say how alike the two kings of a pair must be.
type Params struct {
	Seed      int64          `from:"seed"`
	Matching  study.Matching `key:",inline"`
	MaxRadius int            `key:"max_radius" default:"2" min:"0" max:"1000" help:"The most by which a radius column may differ in a pair, unless radii gives it its own."`
	// RowRules is set when the input is a user's file, whose rows no stage has checked.
	RowRules *study.Rules `from:"row_rules"`
	// Later holds the columns that the model names, so that one error can tell of them too.
	Later study.Named `hash:"-"`
}

// Recipe reads the input "features" and writes the output "matched": the rows
// that found a partner, in their order, each with a pair_id.
var Recipe = recipe.New("matched", run)

const (
	input        = "features"
	minMatchRate = 0.9
)

// run reads the file twice, so that it need hold only a few bytes a row.
func run(ctx context.Context, job recipe.Job, p Params) error {
	if p.RowRules != nil {
		if ok, err := study.CheckRows(job, input, *p.RowRules); !ok {
			return err
		}
	}
	var kings *study.Pool
	err := study.Read(job, input, func(t *study.Table) (err error) {
		if named := p.Matching.Named(); named.Check(t.Name(), t.Columns) != nil {
			return append(named, p.Later...).Check(t.Name(), t.Columns)
		}
		kings, err = fill(t, p)
		return err
	})
	if err != nil {
		return err
	}
	positives, controls := kings.Size()
	job.Count("positives", int64(positives))
	job.Count("controls", int64(controls))
	pairs, err := kings.Match(ctx, 0)
	if err != nil {
		return err
	}
	if err := account(job, kings, pairs); err != nil {
		return err
	}
	return study.Read(job, input, func(t *study.Table) error { return write(job, t, p, pairIDs(pairs, positives+controls)) })
}

func fill(t *study.Table, p Params) (*study.Pool, error) {
	if t.Index(study.PairID) >= 0 {
		return nil, fmt.Errorf("%s has a %s column, so it is matched already: name it in king.matched instead", t.Name(), study.PairID)
	}
	kings, err := study.NewPool(t, p.Matching, p.MaxRadius)
	if err != nil {
		return nil, err
	}
	return kings, t.Each(func(t *study.Table, row *study.Row) error { return kings.Add(t, row, p.Seed) })
}

// account counts who was matched and checks that enough were.
func account(job recipe.Job, kings *study.Pool, pairs []study.Pair) error {
	positives, controls := kings.Size()
	remedy := "raise king.control_ratio or king.max_radius, or take a column out of king.exact_cols"
	switch {
	case positives == 0 || controls == 0:
		return fmt.Errorf("matching needs both mated kings and controls, but there are %d and %d", positives, controls)
	case len(pairs) == 0:
		return fmt.Errorf("none of %d positives resembles any of %d controls: %s", positives, controls, remedy)
	case controls < positives:
		remedy = fmt.Sprintf("there are only %d controls, so add drawn games, or raise king.controls_per_game or king.control_ratio", controls)
	}
	job.Count("pairs", int64(len(pairs)))
	job.Count("unmatched", int64(positives-len(pairs)))
	job.Count("unused_controls", int64(controls-len(pairs)))

	rate := float64(len(pairs)) / float64(positives)
	job.Metric("match_rate", study.Round(rate))
	detail := fmt.Sprintf("%d of %d positives found a control (%.1f%%)", len(pairs), positives, 100*rate)
	if rate >= minMatchRate {
		job.Check("match_rate", recipe.Pass, detail)
	} else {
		job.Check("match_rate", recipe.Warn, "only "+detail+": "+remedy)
	}
	return nil
}

// pairIDs numbers the pairs from 1 in the order of their positives, and returns
// each row's number, or 0.
func pairIDs(pairs []study.Pair, rows int) []int32 {
	slices.SortFunc(pairs, func(a, b study.Pair) int { return a.Positive - b.Positive })
	ids := make([]int32, rows)
	for i, pair := range pairs {
		ids[pair.Positive], ids[pair.Control] = int32(i+1), int32(i+1)
	}
	return ids
}

// write copies the paired rows, and checks them as they go by.
func write(job recipe.Job, t *study.Table, p Params, ids []int32) error {
	checks, err := study.NewPairChecks(t, p.Matching)
	if err != nil {
		return err
	}
	out, err := job.Create("matched")
	if err != nil {
		return err
	}
	w := csv.NewWriter(out)
	cells := append(slices.Clone(t.Columns), study.PairID)
	if err := w.Write(cells); err != nil {
		return err
	}
	err = t.Each(func(t *study.Table, row *study.Row) error {
		if len(ids) == 0 {
			return fmt.Errorf("%s changed while it was being read", t.Name())
		}
		id := ids[0]
		ids = ids[1:]
		if id == 0 {
			return nil
		}
		name := strconv.Itoa(int(id))
		if err := checks.Add(t, row, name); err != nil {
			return err
		}
		out.AddRows(1)
		return w.Write(append(append(cells[:0], t.Plain(row)...), name))
	})
	if err != nil {
		return err
	}
	checks.Record(job)
	w.Flush()
	return w.Error()
}
