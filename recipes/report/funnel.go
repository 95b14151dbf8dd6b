// The funnels from games to rows, with what was dropped at each step.

package report

import (
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/manifest"
)

type funnel struct {
	Title string
	Steps []step
	Path  string
	Mark  mark
}

type step struct {
	Label string
	N     int64
	// Unit says what is counted. Bars are to scale among the steps of one unit.
	Unit    string
	Width   float64
	Dropped manifest.Counts
}

func addFunnels(p *page, w *workspace) {
	// funnelEnds are the targets that have a funnel, with its title. The study's is added by its last built stage.
	funnelEnds := map[string]string{
		"fengen": "Filtered EPDs", "fens": "FENs", "preprocessed": "Preprocessed rows", "static": "Static rows",
		"training": "Training text", "validation": "Validation text", "positions": "Training records",
	}
	for _, view := range p.Studies {
		f := newFunnel(w, view.Title, view.last)
		f.Mark = view.Mark()
		f.Mark.Warnings = nil // The study shows them.
		p.Funnels = append(p.Funnels, f)
	}
	for _, s := range w.built() {
		if title, ok := funnelEnds[s.kind()]; ok && s.isTarget() {
			f := newFunnel(w, titled(title, s), s)
			f.Path, f.Mark = s.Manifest.Declared[0].Path, s.Mark()
			p.Funnels = append(p.Funnels, f)
		}
	}
}

func newFunnel(w *workspace, title string, last *stage) funnel {
	f := funnel{Title: title}
	for s := last; s != nil; s = w.source(s) {
		f.Steps = append(stepsOf(s), f.Steps...)
	}
	most := map[string]int64{}
	for _, step := range f.Steps {
		most[step.Unit] = max(most[step.Unit], step.N)
	}
	for i, step := range f.Steps {
		f.Steps[i].Width = math.Round(1000*share(step.N, most[step.Unit])) / 10
	}
	return f
}

// source returns the stage that a stage's games or rows came from, or nil.
func (w *workspace) source(s *stage) *stage {
	for _, role := range []string{"games", "merged", "features", "matched"} {
		if in, ok := s.input(role); ok {
			return w.maker(in)
		}
	}
	return nil
}

func stepsOf(s *stage) []step {
	counts := s.Manifest.Counts
	n := counts.Get
	dropped := func(names ...string) manifest.Counts {
		return slices.DeleteFunc(slices.Clone(counts), func(c manifest.Count) bool { return c.N == 0 || !slices.Contains(names, c.Name) })
	}
	switch s.kind() {
	case "games":
		return []step{
			{Label: "games read", N: n("read"), Unit: "games"},
			{Label: "games kept", N: n("kept"), Unit: "games", Dropped: dropped("rejected", "filtered", "duplicates")},
		}
	case "merged":
		return []step{
			{
				Label: "kings found, " + count(n("positives")) + " of them mated", N: n("positives") + n("control_pool"), Unit: "games",
				Dropped: dropped("no_usable_result", "not_mate_or_draw", "endgame_mates", "early_mates", "draws_without_window"),
			},
			{
				Label: "kings sampled", N: n("positives") + n("controls"), Unit: "rows",
				Dropped: slices.DeleteFunc(manifest.Counts{{Name: "spare_controls", N: n("control_pool") - n("controls")}}, func(c manifest.Count) bool { return c.N == 0 }),
			},
		}
	case "features":
		return []step{{Label: "kings with features", N: n("rows"), Unit: "rows", Dropped: dropped("unanswered")}}
	case "matched":
		return []step{{Label: "kings in pairs", N: 2 * n("pairs"), Unit: "rows", Dropped: dropped("unmatched", "unused_controls")}}
	case "model":
		return []step{{Label: "rows fitted, with " + count(n("test_rows")) + " kept for testing", N: n("train_rows"), Unit: "rows"}}
	}
	return positionSteps(s)
}

// positionSteps relies on the order of counts: positions, the reasons for dropping some, and what is left.
func positionSteps(s *stage) []step {
	written := step{Label: "rows written", Unit: "positions"}
	for _, out := range s.Manifest.Outputs {
		written.N += out.Rows
	}
	counts := s.Manifest.Counts
	first := slices.IndexFunc(counts, func(c manifest.Count) bool { return c.Name == "positions" })
	if first < 0 {
		return []step{written}
	}
	if n := counts.Get("written"); n > 0 && n != written.N { // Its rows are whole games.
		written.Label, written.N = "positions written, in "+count(written.N)+" games", n
	}
	for _, c := range counts[first+1:] {
		if c.N > 0 && !slices.Contains(notDrops, c.Name) && !strings.HasSuffix(c.Name, "games") {
			written.Dropped = append(written.Dropped, c)
		}
	}
	return []step{{Label: "positions", N: counts[first].N, Unit: "positions"}, written}
}

// notDrops are the counts that follow positions but are about rows that were kept.
var notDrops = []string{
	"rows", "written", "quiet_leaves", "zero_scores", "rescored", "in_tables", "results_corrected",
	"castling_rights_dropped", "castlings_dropped",
}
