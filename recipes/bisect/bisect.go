// Package bisect finds the commit that lost Elo, by playing commits against each other.
package bisect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/bisection"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/matchup"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
)

// Params are the settings of a search.
type Params struct {
	Seed   uint64 `from:"seed"`
	Engine string `from:"engine"`
	// Commits run from the good one to the bad one.
	Commits    []Commit        `from:"commits" hash:"+timeouts"` // running out of time forfeits a game
	Pairs      int             `key:"pairs" default:"10000" min:"1" max:"1000000" help:"The most pairs to play in all. Raising it goes on from where the search stopped."`
	Round      int             `key:"round" default:"16" min:"1" max:"10000" help:"How many pairs to play before choosing the next match, and so the most cores that it can use."`
	Conditions play.Conditions `key:",inline"`
	// Scaled gives each two commits equal time, by scaling the newer one's nodes.
	Scaled bool `from:"equal_time"`
}

// A Commit is the engine at one. Its binary is empty if it does not build.
type Commit struct {
	ID, Subject string
	Engine      engineio.Settings
}

// Recipe reads the commits' files and the optional inputs "book" and "syzygy".
// It writes the outputs "result", a bisection.Result, and "games".
var Recipe = recipe.New("bisect", run)

// A bisector is a search under way. It keeps no checkpoint, since a run that
// starts again makes the same choices, and finds their pairs in the store.
type bisector struct {
	job    recipe.Job
	p      Params
	result bisection.Result
	// builds holds the index in Commits of each build that is searched.
	builds []int
	search *bisection.Search
	book   play.Book
	games  recipe.Output
	// All matches draw on one run of openings. Two commits often play alike, and would repeat each other's games.
	openings matchup.Openings
	drawn    int
	matchups map[bisection.Span]*matchup.Matchup
	ratios   map[bisection.Span]float64
}

func run(ctx context.Context, job recipe.Job, p Params) (err error) {
	b := bisector{job: job, p: p, matchups: map[bisection.Span]*matchup.Matchup{}, ratios: map[bisection.Span]float64{}}
	b.result = bisection.Result{Version: bisection.Version, Engine: p.Engine, Limit: p.Conditions.Limit.String(), Matches: []bisection.Match{}}
	b.book, err = play.ReadBook(job, p.Seed, p.Pairs)
	if err != nil {
		return err
	}
	if err := tablebase.Check(job); err != nil {
		return err
	}
	b.games, err = job.Create("games")
	if err != nil {
		return err
	}
	if err := b.chooseBuilds(ctx); err != nil {
		return err
	}
	job.Count("commits", int64(len(p.Commits)-1))
	job.Count("builds", int64(len(b.builds)-1))
	if len(b.builds) == 1 {
		b.result.Verdict, b.result.Reason = bisection.NotWorse, b.name(len(p.Commits)-1)+" is not worse: it gives the same program as "+b.name(0)
	} else if err := b.playRounds(ctx); err != nil {
		return err
	}
	job.Count("pairs", int64(b.result.Pairs))
	b.openings.Report(job)
	return jsonfile.Write(job, "result", b.result, jsonfile.Style{Indented: true})
}

func (b *bisector) playRounds(ctx context.Context) error {
	b.search = bisection.NewSearch(len(b.builds))
	for b.search.Verdict() == bisection.Undecided {
		span := b.search.Next()
		m, err := b.matchup(ctx, span)
		if err != nil {
			return err
		}
		last := m.Available(min(b.drawn+b.p.Round, b.p.Pairs))
		if last <= b.drawn || b.openings.UsedUp() {
			break
		}
		b.showStanding(m)
		var pairs elo.Pairs
		err = m.Play(ctx, play.Round{After: b.drawn, Last: last, Done: b.drawn}, func(pair play.Pair) error {
			pairs[pair.Games[0].Halves+pair.Games[1].Halves]++
			return m.WritePGN(b.games, pair, "Bisect")
		})
		if err != nil {
			return err
		}
		b.drawn, b.result.Pairs = last, b.result.Pairs+pairs.Total()
		b.search.Add(span, pairs)
	}
	b.noteMatches()
	b.conclude()
	return nil
}

// matchup returns that of the newer build against the older.
func (b *bisector) matchup(ctx context.Context, span bisection.Span) (*matchup.Matchup, error) {
	if m := b.matchups[span]; m != nil {
		return m, nil
	}
	newer, older := b.p.Commits[b.builds[span.Newer]].Engine, b.p.Commits[b.builds[span.Older]].Engine
	if b.p.Scaled {
		speeds, err := matchup.Speeds(ctx, b.job, newer, older, b.p.Conditions.Limit)
		if err != nil {
			return nil, err
		}
		b.ratios[span] = speeds.Ratio
	}
	first, second := matchup.Sides(newer, older, b.p.Conditions.Limit, b.ratios[span])
	m := matchup.New(b.job, b.p.Conditions.Match(b.p.Seed, first, second, b.book))
	m.Openings, b.matchups[span] = &b.openings, m
	return m, nil
}

func (b *bisector) showStanding(m *matchup.Matchup) {
	likeliest := b.search.Likeliest()
	probability := b.search.Probability(likeliest)
	b.job.Standing(fmt.Sprintf("%s against %s; %s is likeliest, at %.0f%%", m.Sides[0].Engine.Name, m.Sides[1].Engine.Name, b.name(b.builds[likeliest]), 100*probability))
	b.job.Reading("Probability of the likeliest commit", probability, b.result.Pairs, "pairs")
}

func (b *bisector) noteMatches() {
	inOrder := func(x, y bisection.Span) int { return cmp.Or(x.Older-y.Older, x.Newer-y.Newer) }
	for _, span := range slices.SortedFunc(maps.Keys(b.matchups), inOrder) {
		if pairs := b.search.Played(span); pairs.Total() > 0 {
			b.result.Matches = append(b.result.Matches, bisection.Match{
				Older: b.p.Commits[b.builds[span.Older]].ID, Newer: b.p.Commits[b.builds[span.Newer]].ID,
				Pairs: pairs, Estimate: pairs.Estimate(), SpeedRatio: b.ratios[span],
			})
		}
	}
}

// name returns the short ID of a commit, by its index.
func (b *bisector) name(commit int) string { return bisection.Short(b.p.Commits[commit].ID) }
