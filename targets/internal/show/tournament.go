package show

// This file prints a tournament's ranking, and the end of a bisection.

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/bisection"
	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/internal/results/ratings"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Tournament prints the players, best first.
var Tournament = printerOf(func(c *call.Call, o artifacts.Outcome, t ratings.Tournament) {
	limit := t.Limit
	if slices.ContainsFunc(t.Matches, func(m ratings.Match) bool { return m.SpeedRatio != 0 }) {
		limit += ", scaled to equal time"
	}
	c.Printf("\n%s: %d players, %s\n\n", o.Name, len(t.Players), limit)
	width := len("player")
	for _, p := range t.Players {
		width = max(width, utf8.RuneCountInString(p.Name))
	}
	const row = "%3v  %-*s  %16s  %7v  %6s  %s\n"
	c.Printf(row, "", width, "player", "Elo", "games", "score", "better than next")
	for i, p := range t.Players {
		chance := ""
		if p.BetterThanNext != nil {
			chance = fmt.Sprintf("%.1f%%", 100**p.BetterThanNext)
		}
		c.Printf(row, i+1, width, terminal.Clean(p.Name), p.EloText(), p.Games(), fmt.Sprintf("%.1f%%", 100*p.Score()), chance)
	}
	verdict, _ := t.Verdict()
	c.Printf("\n%s.\n", terminal.Clean(verdict))
})

// Bisect prints the matches that were played, and the commit that lost the Elo.
var Bisect = printerOf(func(c *call.Call, o artifacts.Outcome, r bisection.Result) {
	c.Printf("\n%s: %s from %s to %s, %s pairs at %s\n", o.Name, terminal.Clean(r.Engine), bisection.Short(r.Commits[0].ID),
		bisection.Short(r.Commits[len(r.Commits)-1].ID), terminal.Number(int64(r.Pairs)), r.Limit)
	for _, commit := range r.Commits {
		if commit.Probability >= 0.01 {
			c.Printf("  %5.1f%%  %s  %s\n", 100*commit.Probability, bisection.Short(commit.ID), terminal.Clean(commit.Subject))
		}
	}
	if loss, found := r.Loss(); found {
		c.Printf("          %s against %s, in %d pairs\n", loss.Text(), bisection.Short(loss.Older), loss.Pairs.Total())
	}
	c.Printf("%s.\n", r.Reason)
})

// The headlines of the two.
var (
	TournamentHeadline = HeadlineOf("result", tournamentHeadline)
	BisectHeadline     = HeadlineOf("result", bisectHeadline)
)

func tournamentHeadline(t ratings.Tournament) experiment.Headline {
	best := t.Players[0]
	if engine, _, isRevision := strings.Cut(best.Name, "@"); isRevision && best.Commit != "" {
		best.Name = engine + "@" + bisection.Short(best.Commit) // HEAD~1 would soon mean another commit.
	}
	h := experiment.Headline{
		Figures: map[string]float64{"elo": best.Elo, "elo_error": best.EloError, "players": float64(len(t.Players))},
		Text:    fmt.Sprintf("%s: %s Elo", best.Name, best.EloText()), Verdict: "no clear winner",
	}
	if _, hasWinner := t.Verdict(); hasWinner {
		h.Verdict = "clear winner"
	}
	return h
}

func bisectHeadline(r bisection.Result) experiment.Headline {
	h := experiment.Headline{
		Figures: map[string]float64{"probability": r.Probability, "pairs": float64(r.Pairs)}, Text: "no commit", Verdict: string(r.Verdict),
	}
	if r.Commit != "" {
		h.Text = fmt.Sprintf("%s, at %.1f%%", bisection.Short(r.Commit), 100*r.Probability)
	}
	return h
}
