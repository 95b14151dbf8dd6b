package gate

// This file writes the result as OpenBench does, for pasting into a pull request.

import (
	"fmt"
	"io"
	"strings"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
)

func writeBlock(job recipe.Job, m *elo.Match, sides [2]play.Side) error {
	out, err := job.Create("block")
	if err != nil {
		return err
	}
	if namesCommits(m) {
		out.SetIdentity(digest.OfString(block(withoutCommits(*m), sides)))
	}
	_, err = io.WriteString(out, block(m, sides))
	return err
}

func block(m *elo.Match, sides [2]play.Side) string {
	var text strings.Builder
	row := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "%-5s | %s\n", label, fmt.Sprintf(format, args...))
	}
	switch {
	case m.Elo == nil:
		row("Elo", "unknown, as every pair ended alike")
	case m.EloError == nil:
		row("Elo", "%.2f, with no interval", *m.Elo)
	default:
		row("Elo", "%.2f +- %.2f (95%%)", *m.Elo, *m.EloError)
	}
	if t := m.SPRT; t == nil {
		row("Conf", "%s", conditions(sides))
	} else {
		model := "" // Readers of such a block take its bounds to be normalised.
		if t.Model == "logistic" {
			model = " logistic"
		}
		row("SPRT", "%s", conditions(sides))
		row("LLR", "%.2f (%.2f, %.2f) [%.2f, %.2f]%s", t.LLR, t.Lower, t.Upper, t.Elo0, t.Elo1, model)
	}
	row("Games", "N: %d W: %d L: %d D: %d", 2*m.Pairs.Total(), m.Wins, m.Losses, m.Draws)
	row("Penta", "[%d, %d, %d, %d, %d]", m.Pairs[0], m.Pairs[1], m.Pairs[2], m.Pairs[3], m.Pairs[4])
	if m.Bench != nil {
		row("Bench", "%s", m.Bench)
	}
	if m.CandidateCommit != "" {
		row("Dev", "%s", m.CandidateCommit)
	}
	if m.BaselineCommit != "" {
		row("Base", "%s", m.BaselineCommit)
	}
	return text.String()
}

// conditions gives the limit, and the candidate's threads and hash where they were set.
func conditions(sides [2]play.Side) string {
	text := limitText(sides[0].Limit)
	if sides[1].Limit != sides[0].Limit {
		text += " vs " + limitText(sides[1].Limit)
	}
	for _, shown := range [][2]string{{"Threads", ""}, {"Hash", "MB"}} {
		for name, value := range sides[0].Engine.Options {
			if strings.EqualFold(name, shown[0]) {
				text += " " + shown[0] + "=" + value + shown[1]
				break
			}
		}
	}
	return text
}

func limitText(limit engineio.Limit) string {
	switch {
	case limit.Nodes > 0:
		return fmt.Sprint("N=", limit.Nodes)
	case limit.Depth > 0:
		return fmt.Sprint("D=", limit.Depth)
	case limit.Movetime > 0:
		return fmt.Sprint("MT=", limit.Movetime)
	}
	control := limit.TimeControl()
	text := fmt.Sprintf("%g+%gs", control.Base.Seconds(), control.Increment.Seconds())
	if control.Moves > 0 {
		return fmt.Sprintf("%d/%s", control.Moves, text)
	}
	return text
}
