package show

// This file prints the description of a set of records.

import (
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/results/recordstats"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Stats prints what the records hold.
func Stats(c *call.Call, o artifacts.Outcome) error {
	var report recordstats.Report
	if err := readJSON(c, o.Manifest.Outputs[0].Path, &report); err != nil {
		return err
	}
	c.Printf("%s", terminal.Clean(statsText(&report)))
	return nil
}

// StatsVerdict lets a script use stats as a check of its files.
func StatsVerdict(_ *call.Call, o artifacts.Outcome) error {
	if n := o.Counts.Get("invalid"); n > 0 {
		return fmt.Errorf("%s found invalid records: %s", o.Name, terminal.Number(n))
	}
	return nil
}

func statsText(r *recordstats.Report) string {
	var text strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "%-10s"+format+"\n", append([]any{label}, args...)...)
	}
	share := func(n int64) string { return fmt.Sprintf("%.1f%%", 100*float64(n)/float64(max(r.Rows, 1))) }
	about := ""
	if !r.UniqueExact {
		about = "about "
	}
	line("rows", "%s%s, %s%s unique (%s), %s invalid", terminal.Number(r.Rows), formatsText(r.Formats), about, terminal.Number(r.Unique), share(r.Unique), terminal.Number(r.Invalid))
	if r.Skipped > 0 {
		line("skipped", "%s more are marked to be skipped", terminal.Number(r.Skipped))
	}
	for _, fault := range r.Faults {
		line("invalid", "%s", fault)
	}
	if r.Rows == 0 {
		return text.String()
	}
	first, second := r.Sides()
	if first == "White" {
		line("turn", "%s White, %s Black", share(r.WhiteToMove), share(r.Rows-r.WhiteToMove))
	}
	line("in check", "%s", share(r.InCheck))
	if r.Results.None < r.Rows {
		line("results", "%s won, %s drawn and %s lost by %s", share(r.Results.Wins), share(r.Results.Draws), share(r.Results.Losses), first)
	}
	if r.Results.Fractions > 0 {
		line("", "%s are fractions, such as 0.55", share(r.Results.Fractions))
	}
	if r.Results.None > 0 {
		line("no result", "%s have only a score", share(r.Results.None))
	}
	if s := r.Scores; s.Count+s.Mates > 0 {
		line("scores", "mean %.1f for %s, mean size %.1f, %s mates", s.Mean, first, s.MeanAbs, terminal.Number(s.Mates))
		if s.Scale > 0 {
			line("", "they best foretell results at a scale of %d", s.Scale)
		}
		line("", "least %d, 5%% %d, 25%% %d, median %d, 75%% %d, 95%% %d, most %d", s.Min, s.P5, s.P25, s.Median, s.P75, s.P95, s.Max)
		if decided := s.Agree + s.Disagree; decided > 0 {
			line("", "%.1f%% favour the winner, in decisive games", 100*float64(s.Agree)/float64(decided))
		}
	}
	var bands []string
	for least := 1; least < len(r.Pieces); least += 4 {
		n := r.Pieces[least] + r.Pieces[least+1] + r.Pieces[least+2] + r.Pieces[least+3]
		bands = append(bands, fmt.Sprintf("%d-%d: %s", max(least, 2), least+3, share(n)))
	}
	line("pieces", "%s", strings.Join(bands[:4], ", "))
	line("", "%s", strings.Join(bands[4:], ", "))
	line("kings", "   %-44s%s", "of "+first+", in % of rows", "of "+second)
	for rank := 7; rank >= 0; rank-- {
		line("", "%d %s    %s", rank+1, kingRank(r.Kings[0][8*rank:][:8], r.Rows), kingRank(r.Kings[1][8*rank:][:8], r.Rows))
	}
	const files = "    a    b    c    d    e    f    g    h"
	line("", "  %s    %s", files, files)
	return text.String()
}

func formatsText(formats []records.Format) (text string) {
	joint := " in "
	for _, format := range formats {
		text, joint = text+joint+string(format)+" format", " and "
	}
	return text
}

func kingRank(counts []int64, rows int64) (text string) {
	for _, n := range counts {
		switch percent := 100 * float64(n) / float64(rows); {
		case n == 0:
			text += "    ."
		case percent >= 99.95:
			text += "  100"
		default:
			text += fmt.Sprintf("%5.1f", percent)
		}
	}
	return text
}
