package bisect

// This file chooses the commits that are worth playing, and puts the end of the search into words.

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/results/bisection"
)

const (
	doesNotBuild = "it does not build"
	doesNotPlay  = "it does not play"
)

// chooseBuilds leaves one commit for each program, the first that gave it.
func (b *bisector) chooseBuilds(ctx context.Context) error {
	commits := b.p.Commits
	for i, commit := range commits {
		b.result.Commits = append(b.result.Commits, bisection.Commit{ID: commit.ID, Subject: commit.Subject})
		passedOver := &b.result.Commits[i].PassedOver
		same := slices.IndexFunc(b.builds, func(earlier int) bool { return engineio.Same(b.job, commits[earlier].Engine, commit.Engine) })
		switch {
		case b.job.Inputs(commit.Engine.Role)[0].Size() == 0:
			*passedOver = doesNotBuild
		case same >= 0:
			*passedOver = "it gives the same program as " + b.name(b.builds[same])
			for _, reverted := range b.builds[same+1:] {
				b.result.Commits[reverted].PassedOver = "it is undone by " + b.name(i)
			}
			b.builds = b.builds[:same+1]
		default:
			err := b.try(ctx, commit.Engine)
			if isEnd := i == 0 || i == len(commits)-1; err != nil && (isEnd || ctx.Err() != nil) {
				return err
			} else if err != nil {
				*passedOver = doesNotPlay
				b.job.Warn("%s is passed over: %v", b.name(i), err)
			} else {
				b.builds = append(b.builds, i)
			}
		}
	}
	return nil
}

// try fails for an engine that does not start, or cannot search with the limit.
func (b *bisector) try(ctx context.Context, engine engineio.Settings) error {
	session := engineio.New(engine, b.job, b.job.Scratch)
	defer func() { _ = session.Close() }()
	if _, err := session.About(ctx); err != nil {
		return err
	}
	return session.CheckLimit(ctx, b.p.Conditions.Limit)
}

func (b *bisector) conclude() {
	r, s := &b.result, b.search
	sixPlaces := func(x float64) float64 { return math.Round(x*1e6) / 1e6 }
	for build := 1; build < len(b.builds); build++ {
		r.Commits[b.builds[build]].Probability = sixPlaces(s.Probability(build))
	}
	r.Verdict, r.Worse = s.Verdict(), sixPlaces(s.Worse())
	good, bad, likeliest := b.name(0), b.name(len(r.Commits)-1), b.builds[s.Likeliest()]
	more := "raise pairs to go on"
	if b.drawn < b.p.Pairs {
		more = "the openings ran out, so use a larger book, or raise random_plies"
	}
	_, stretch := s.Spread()
	switch {
	case r.Verdict == bisection.Found:
		blamed := r.Commits[likeliest]
		r.Commit, r.Subject, r.Probability = blamed.ID, blamed.Subject, blamed.Probability
		r.Reason = b.name(likeliest) + " lost the Elo" + b.untriedBefore(likeliest)
	case r.Verdict == bisection.NotWorse:
		r.Reason = fmt.Sprintf("%s is not shown to be worse than %s, and a loss of 20 Elo or more is unlikely", bad, good)
	case r.Verdict == bisection.SpreadOut:
		r.Reason = fmt.Sprintf("the loss is spread out over several commits, most likely those in %s..%s", b.name(b.builds[stretch.Older]), b.name(b.builds[stretch.Newer]))
	case r.Worse < bisection.Sure:
		r.Reason = fmt.Sprintf("%s is not shown to be worse than %s after %d pairs; %s", bad, good, r.Pairs, more)
	default:
		r.Reason = fmt.Sprintf("%s is worse than %s, but after %d pairs no commit is sure to be the cause, and the loss may be spread out; %s", bad, good, r.Pairs, more)
	}
}

// untriedBefore names the commits just before one that could not be played, any of which may hold the change.
func (b *bisector) untriedBefore(commit int) string {
	var untried []string
	for i := commit - 1; b.result.Commits[i].PassedOver == doesNotBuild || b.result.Commits[i].PassedOver == doesNotPlay; i-- {
		untried = append(untried, b.name(i))
	}
	if len(untried) == 0 {
		return ""
	}
	return ", unless it was " + strings.Join(untried, " or ") + ", which could not be played"
}
