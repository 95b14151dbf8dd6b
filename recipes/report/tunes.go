// Tunes, with their tables before and after, and comparisons of loss.

package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
)

type tuneView struct {
	Title, Name string
	// Flags give another target this tune as it was built.
	Flags []string
	Mark  mark
	tuneresult.Tune
	Warning string
	Weights []weightTable
	Curve   *plot
}

// A weightTable has a row for each line of the source, so that it looks as its author set it out.
type weightTable struct {
	Name, Place      string
	Entries, Changed int
	Rows             [][]weight
}

// Boards returns the table as boards if its author set it out so, in lines of eight and blocks of 64, and otherwise nil.
func (t weightTable) Boards() [][][]weight {
	if len(t.Rows)%8 != 0 || slices.ContainsFunc(t.Rows, func(row []weight) bool { return len(row) != 8 }) {
		return nil
	}
	return slices.Collect(slices.Chunk(t.Rows, 8))
}

type weight struct {
	Index                      int
	Before, After, Class, Note string
}

type lossView struct {
	Title, Tone string
	Mark        mark
	tuneresult.Loss
}

func addTunes(p *page, w *workspace) {
	for _, s := range w.targets("tune") {
		v := tuneView{Title: titled("Tune", s), Name: s.Name, Flags: s.Lineage.Flags, Mark: s.Mark()}
		if !w.load(s, tuneresult.Version, &v.Tune) {
			continue
		}
		if v.FromPeople() {
			v.Mark.Warnings = slices.DeleteFunc(slices.Clone(v.Mark.Warnings), func(text string) bool { return text == tuneresult.PeoplesGames })
			v.Warning = strings.ToUpper(tuneresult.PeoplesGames[:1]) + tuneresult.PeoplesGames[1:]
		}
		p.Tunes = append(p.Tunes, v.withTables())
		if v.LossBefore > 0 {
			p.Tiles = append(p.Tiles, tile{signed(1, 100*(v.LossAfter/v.LossBefore-1)) + "%", "held-out loss after " + s.Name, "tune", ""}.of(s))
		}
	}
	tones := map[tuneresult.Verdict]string{tuneresult.Better: "pass", tuneresult.Worse: "fail", tuneresult.Unclear: "warn", tuneresult.Same: "tier-noise"}
	for _, s := range w.targets("loss") {
		if v := (lossView{Title: titled("Loss", s), Mark: s.Mark()}); w.load(s, tuneresult.Version, &v.Loss) {
			v.Tone = v.Mark.Tone(tones[v.Verdict])
			p.Losses = append(p.Losses, v)
		}
	}
}

func (v tuneView) withTables() tuneView {
	for _, table := range v.Tables() {
		v.Weights = append(v.Weights, newWeightTable(table))
	}
	v.Curve = roundsPlot(v.Tune)
	return v
}

func newWeightTable(parameters []tuneresult.Parameter) weightTable {
	const widest = 16
	first := parameters[0]
	t := weightTable{Name: first.Table, Entries: len(parameters)}
	if first.File != "" {
		t.Place = fmt.Sprintf("%s:%d", first.File, first.Line)
	}
	// A list with one entry on each line reads better across.
	across := len(slices.CompactFunc(slices.Clone(parameters), func(a, b tuneresult.Parameter) bool { return a.Line == b.Line })) == len(parameters)
	number := func(x float64) string { return strings.Replace(strconv.FormatFloat(x, 'f', -1, 64), "-", "−", 1) }
	for i, p := range parameters {
		if i == 0 || len(t.Rows[len(t.Rows)-1]) == widest || !across && p.Line != parameters[i-1].Line {
			t.Rows = append(t.Rows, nil)
		}
		cell := weight{Index: p.Index, Before: number(p.Before), After: number(p.After),
			Note: fmt.Sprintf("%s[%d]: ± %.3g, from %s positions", p.Table, p.Index, p.StdError, count(p.Positions))}
		if p.After != p.Before {
			t.Changed++
		}
		switch {
		case p.Positions == 0:
			cell.Class, cell.Note = "unmoved", fmt.Sprintf("%s[%d] moves no position", p.Table, p.Index)
		case math.Abs(p.After-p.Before) <= 2*p.StdError:
		case p.After > p.Before:
			cell.Class = "up"
		default:
			cell.Class = "down"
		}
		t.Rows[len(t.Rows)-1] = append(t.Rows[len(t.Rows)-1], cell)
	}
	return t
}

// roundsPlot returns nil for a single round, which the two losses say all about.
func roundsPlot(t tuneresult.Tune) *plot {
	if len(t.Rounds) < 2 {
		return nil
	}
	losses := []point{{0, t.LossBefore}}
	for _, r := range t.Rounds {
		losses = append(losses, point{float64(r.Round), r.Loss})
	}
	last := len(t.Rounds)
	p := newPlot("Loss by round", "", newAxis("round", min(last, 6), 0, float64(last)), newAxis("", 4, t.LossBefore, t.LossAfter))
	p.line("held out", "first", losses...)
	return p
}
