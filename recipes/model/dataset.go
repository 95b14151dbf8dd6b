// The matched pairs in memory, and the pool that they were drawn from.

package model

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
)

type dataset struct {
	features []*feature
	pairs    []*pair
	ownSplit bool // the file says which pairs are for testing
	hasPly   bool
	// pool is nil if only the pairs are known. pooled holds its kings, by their numbers.
	pool   *study.Pool
	pooled []*king
}

// kings yields those of the pairs and of the pool.
func (d *dataset) kings() iter.Seq[*king] {
	return func(yield func(*king) bool) {
		for _, p := range d.pairs {
			if !yield(p.kings[0]) || !yield(p.kings[1]) {
				return
			}
		}
		slices.Values(d.pooled)(yield)
	}
}

// A pair is a control and a mated king, at the index of their label.
type pair struct {
	kings [2]*king
	test  bool
	lot   uint64
}

func (p *pair) subset() float64 { return p.kings[0].subset/2 + p.kings[1].subset/2 }

type king struct {
	values    []float64 // one for each feature
	fen, game string
	side      string
	line      int

	subset, baseline, ply float64 // its cells in those columns
}

// load reads the pairs. ok is false after an error or a failed check.
func load(job recipe.Job, p Params) (data *dataset, ok bool, err error) {
	err = study.Read(job, "matched", func(t *study.Table) error {
		l, err := newLoader(t, p, job)
		if err != nil {
			return err
		}
		if err := t.Each(l.add); err != nil {
			return err
		}
		if p.Pairing != nil && !l.ownSplit && len(job.Inputs("pool")) > 0 {
			if err := study.Read(job, "pool", func(pool *study.Table) error { return l.fillPool(pool, t, p) }); err != nil {
				return err
			}
		}
		if err := l.finish(t); err != nil {
			return err
		}
		data, ok = &l.dataset, l.rowChecks == nil || l.rowChecks.Record(job)
		ok = (l.pairChecks == nil || l.pairChecks.Record(job)) && ok
		return nil
	})
	return data, ok, err
}

type loader struct {
	dataset
	byID       map[string]*pair
	rowChecks  *study.RowChecks
	pairChecks *study.PairChecks

	pairID, split, subset, baseline, ply int // columns, or -1
}

func newLoader(t *study.Table, p Params, r recipe.Reporter) (l *loader, err error) {
	l = &loader{byID: map[string]*pair{}, pairID: t.Index(study.PairID), split: t.Index(study.Split), ply: t.Index(study.Ply)}
	if l.pairID < 0 {
		return nil, fmt.Errorf("%s has no %s column: if it is not matched yet, name it in king.features instead", t.Name(), study.PairID)
	}
	if err := (study.Named{}).With("subset_col", p.SubsetCol).With("baseline_col", p.BaselineCol).Check(t.Name(), t.Columns); err != nil {
		return nil, err
	}
	if l.subset, err = optionalColumn(t, "subset_col", p.SubsetCol); err != nil {
		return nil, err
	}
	if l.baseline, err = optionalColumn(t, "baseline_col", p.BaselineCol); err != nil {
		return nil, err
	}
	if l.features, err = featuresOf(t, p, r); err != nil {
		return nil, err
	}
	l.ownSplit, l.hasPly = l.split >= 0, l.ply >= 0
	if p.RowRules != nil {
		l.rowChecks = study.NewRowChecks(*p.RowRules)
	}
	if p.Matching != nil {
		l.pairChecks, err = study.NewPairChecks(t, *p.Matching)
	}
	return l, err
}

func optionalColumn(t *study.Table, key, name string) (int, error) {
	if name == "" {
		return -1, nil
	}
	columns, err := t.Find(key, name)
	if err != nil {
		return -1, err
	}
	return columns[0], nil
}

func (l *loader) newKing(t *study.Table, row *study.Row) (k *king, err error) {
	// Cloning lets go of the rest of the line.
	k = &king{fen: strings.Clone(row.FEN), game: strings.Clone(row.Game), side: row.Side(), line: row.Line}
	k.values = make([]float64, len(l.features), len(l.features)+plyPieces+1)
	for i, f := range l.features {
		if f.leftOut == "" {
			k.values[i] = f.value(t, row)
		}
	}
	read := func(into *float64, column int) {
		if column >= 0 && err == nil {
			*into, err = t.Number(row, column)
		}
	}
	read(&k.subset, l.subset)
	read(&k.baseline, l.baseline)
	read(&k.ply, l.ply)
	return k, err
}

// fillPool reads the rows that the pairs were matched from.
func (l *loader) fillPool(t, matched *study.Table, p Params) (err error) {
	if !slices.Equal(append(slices.Clip(t.Columns), study.PairID), matched.Columns) {
		return fmt.Errorf("%s was not matched from %s, which has other columns", matched.Name(), t.Name())
	}
	if l.pool, err = study.NewPool(t, p.Pairing.Matching, p.Pairing.MaxRadius); err != nil {
		return err
	}
	return t.Each(func(t *study.Table, row *study.Row) error {
		k, err := l.newKing(t, row)
		if err != nil {
			return err
		}
		l.pooled = append(l.pooled, k)
		return l.pool.Add(t, row, p.Seed)
	})
}

func (l *loader) add(t *study.Table, row *study.Row) (err error) {
	id, label := row.Cells[l.pairID], 0
	if row.Mated {
		label = 1
	}
	p := l.byID[id]
	if p == nil {
		p = &pair{}
		l.byID[strings.Clone(id)], l.pairs = p, append(l.pairs, p)
	} else if earlier := p.kings[label]; earlier != nil {
		return t.Errorf(row.Line, "pair %q already has a row with label %d, on line %d", id, label, earlier.line)
	}
	if p.kings[label], err = l.newKing(t, row); err != nil {
		return err
	}
	if err := l.place(t, row, p); err != nil {
		return err
	}
	if l.rowChecks != nil {
		if err := l.rowChecks.Add(t, row); err != nil {
			return err
		}
	}
	if l.pairChecks != nil {
		return l.pairChecks.Add(t, row, id)
	}
	return nil
}

// place reads which part a row says that its pair belongs to.
func (l *loader) place(t *study.Table, row *study.Row, p *pair) error {
	if l.ownSplit {
		part := strings.ToLower(row.Cells[l.split])
		if part != "train" && part != "test" {
			return t.Errorf(row.Line, "%s is %q, but must be train or test", study.Split, part)
		}
		if p.whole() && p.test != (part == "test") {
			return t.Errorf(row.Line, "the two rows of this pair have different values of %s", study.Split)
		}
		p.test = part == "test"
	}
	return nil
}

func (p *pair) whole() bool { return p.kings[0] != nil && p.kings[1] != nil }

// finish raises the errors that only the whole file can show.
func (l *loader) finish(t *study.Table) error {
	for _, p := range l.pairs {
		for _, k := range p.kings {
			if k != nil && !p.whole() {
				return t.Errorf(k.line, "the row has no partner: each %s needs one row with label 1 and one with label 0", study.PairID)
			}
		}
	}
	for _, f := range l.features {
		if f.notNumber != nil && f.numbers {
			return f.notNumber
		} else if f.notNumber != nil {
			f.leftOut = "not numbers"
		}
	}
	return nil
}

// usable returns the numbers of the features that may be fitted. Circumstances
// come first, so that a term which follows from one is what gets dropped.
func (d *dataset) usable() []int {
	var circumstances, terms []int
	for i, f := range d.features {
		if f.adjusts {
			circumstances = append(circumstances, i)
		} else if f.leftOut == "" {
			terms = append(terms, i)
		}
	}
	return append(circumstances, terms...)
}

// leftOut names every feature that a fit does not have, and why.
func (d *dataset) leftOut(fitted *regression) []kingmodel.LeftOut {
	list := []kingmodel.LeftOut{}
	for i, f := range d.features {
		reason := f.leftOut
		if others, dropped := fitted.dropped[i]; dropped && !f.adjusts {
			names := make([]string, len(others))
			for j, other := range others {
				names[j] = d.features[other].name
			}
			names = slices.Compact(names)
			switch {
			case len(names) == 0:
				reason = "constant"
			case len(names) > 4:
				reason = fmt.Sprintf("follows from %d other features", len(names))
			default:
				reason = "follows from " + strings.Join(names, ", ")
			}
		}
		if reason != "" {
			list = append(list, kingmodel.LeftOut{Name: f.name, Reason: reason})
		}
	}
	return list
}

type scale struct{ mean, deviation float64 }

// standardise rescales every row by the means and deviations of the training pairs alone.
func (d *dataset) standardise(train []*pair) []scale {
	scales := make([]scale, len(d.features))
	column := make([]float64, 2*len(train))
	for i := range scales {
		for j, p := range train {
			column[2*j], column[2*j+1] = p.kings[0].values[i], p.kings[1].values[i]
		}
		s := &scales[i]
		// Rounding leaves a constant such as 0.1 with a deviation that is not quite 0.
		s.mean, s.deviation = stat.PopMeanStdDev(column, nil)
		if !(s.deviation > 1e-12*math.Abs(s.mean)) {
			s.deviation = math.Inf(1)
		}
	}
	for k := range d.kings() {
		for i, s := range scales {
			k.values[i] = (k.values[i] - s.mean) / s.deviation
		}
	}
	return scales
}
