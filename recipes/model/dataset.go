// The matched pairs in memory.

package model

import (
	"fmt"
	"math"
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
}

// A pair is a control and a mated king, at the index of their label.
type pair struct {
	kings  [2]*king
	subset float64 // the mean of the two in the subset column
	test   bool
	lot    uint64
}

type king struct {
	values    []float64 // one for each feature
	fen, game string
	side      string
	line      int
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
	byID                  map[string]*pair
	pairID, split, subset int // columns, or -1
	rowChecks             *study.RowChecks
	pairChecks            *study.PairChecks
}

func newLoader(t *study.Table, p Params, r recipe.Reporter) (l *loader, err error) {
	l = &loader{byID: map[string]*pair{}, pairID: t.Index(study.PairID), split: t.Index(study.Split), subset: -1}
	if l.pairID < 0 {
		return nil, fmt.Errorf("%s has no %s column: if it is not matched yet, name it in king.features instead", t.Name(), study.PairID)
	}
	if p.SubsetCol != "" {
		columns, err := t.Find("subset_col", p.SubsetCol)
		if err != nil {
			return nil, err
		}
		l.subset = columns[0]
	}
	l.features, l.ownSplit = featuresOf(t, p, r), l.split >= 0
	if p.RowRules != nil {
		l.rowChecks = study.NewRowChecks(*p.RowRules)
	}
	if p.Matching != nil {
		l.pairChecks, err = study.NewPairChecks(t, *p.Matching)
	}
	return l, err
}

func (l *loader) add(t *study.Table, row *study.Row) error {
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
	// Cloning lets go of the rest of the line.
	k := &king{make([]float64, len(l.features)), strings.Clone(row.FEN), strings.Clone(row.Game), row.Side(), row.Line}
	for i, f := range l.features {
		if f.leftOut == "" {
			k.values[i] = f.value(t, row)
		}
	}
	p.kings[label] = k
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

// place reads what a row says about the parts that its pair belongs to.
func (l *loader) place(t *study.Table, row *study.Row, p *pair) error {
	if l.subset >= 0 {
		value, err := t.Number(row, l.subset)
		if err != nil {
			return err
		}
		p.subset += value / 2
	}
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

// usable returns the numbers of the features that may be fitted.
func (d *dataset) usable() (features []int) {
	for i, f := range d.features {
		if f.leftOut == "" {
			features = append(features, i)
		}
	}
	return features
}

// leftOut names every feature that a fit does not have, and why.
func (d *dataset) leftOut(fitted *regression) []kingmodel.LeftOut {
	list := []kingmodel.LeftOut{}
	for i, f := range d.features {
		reason := f.leftOut
		if others, dropped := fitted.dropped[i]; dropped {
			names := make([]string, len(others))
			for j, other := range others {
				names[j] = d.features[other].name
			}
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
		if s.mean, s.deviation = stat.PopMeanStdDev(column, nil); !(s.deviation > 1e-12*math.Abs(s.mean)) {
			s.deviation = math.Inf(1)
		}
		for _, p := range d.pairs {
			for _, k := range p.kings {
				k.values[i] = (k.values[i] - s.mean) / s.deviation
			}
		}
	}
	return scales
}
