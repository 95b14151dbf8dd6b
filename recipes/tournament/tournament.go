// Package tournament plays matches among several engines, and rates them all together.
package tournament

import (
	"context"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/ratings"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/matchup"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
)

// Params are the settings of a tournament.
type Params struct {
	Seed       uint64              `from:"seed"`
	Players    []engineio.Settings `from:"players" hash:"+timeouts"` // running out of time forfeits a game
	Gauntlet   bool                `key:"gauntlet" help:"Play the first player against each of the others, in place of a round robin."`
	Pairs      int                 `key:"pairs" default:"100" min:"1" max:"1000000" help:"How many openings each two players play with both colours."`
	Conditions play.Conditions     `key:",inline"`
	SpeedRatio []float64           `key:"speed_ratio" help:"Each match's speed_ratio, as tournament.json gives them, in place of a measurement."`
	// CheckNets refuses players whose nets differ and whose scores do not.
	CheckNets bool `from:"check_nets"`
	// Commit, which may be nil, returns the commit of the engine in a role, or "". It is in no key, since a commit alone changes no game.
	Commit func(ctx context.Context, role string) string `hash:"-" json:"-"`
}

// Recipe reads the players' files and the optional inputs "book", "syzygy" and "speeds".
// It writes the outputs "result", a ratings.Tournament, and "games".
var Recipe = recipe.New("tournament", run)

// Matches lists who meets whom. The later player is the first side, as a gate's
// candidate is, so that a match stays the same when players are added anywhere.
func (p Params) Matches() (matches [][2]int) {
	for later := range p.Players {
		for earlier := range later {
			if earlier == 0 || !p.Gauntlet {
				matches = append(matches, [2]int{later, earlier})
			}
		}
	}
	return matches
}

// A tournament is one under way.
type tournament struct {
	job    recipe.Job
	p      Params
	book   play.Book
	games  recipe.Output
	result ratings.Tournament
	pairs  []ratings.Pair
}

func run(ctx context.Context, job recipe.Job, p Params) (err error) {
	t := tournament{job: job, p: p, result: ratings.Tournament{Version: ratings.Version, Limit: p.Conditions.Limit.String()}}
	t.book, err = play.ReadBook(job, p.Seed, p.Pairs)
	if err != nil {
		return err
	}
	if err := t.check(ctx); err != nil {
		return err
	}
	ratios, err := matchup.ReadRatios(job, p.SpeedRatio)
	if err != nil {
		return err
	}
	t.games, err = job.Create("games")
	if err != nil {
		return err
	}
	matches := p.Matches()
	job.Count("players", int64(len(p.Players)))
	job.Count("pairs", 0)
	for i, sides := range matches {
		ratio := 0.0
		if len(ratios) > 0 {
			ratio = ratios[i]
		}
		if err := t.play(ctx, sides, ratio, i, len(matches)); err != nil {
			return err
		}
	}
	return t.finish(ctx)
}

func (t *tournament) check(ctx context.Context) error {
	for _, sides := range t.p.Matches() {
		first, second := t.p.Players[sides[0]], t.p.Players[sides[1]]
		if engineio.Same(t.job, first, second) {
			t.job.Warn("%s and %s are the same engine with the same settings", second.Name, first.Name)
		} else if t.p.CheckNets {
			if err := matchup.CheckNets(ctx, t.job, first, second); err != nil {
				return err
			}
		}
	}
	return tablebase.Check(t.job)
}

// play plays one of so many matches. A ratio of 0 gives both sides the limit as it is.
func (t *tournament) play(ctx context.Context, sides [2]int, ratio float64, index, matches int) error {
	first, second := matchup.Sides(t.p.Players[sides[0]], t.p.Players[sides[1]], t.p.Conditions.Limit, ratio)
	m := matchup.New(t.job, t.p.Conditions.Match(t.p.Seed, first, second, t.book))
	pairs := m.Available(t.p.Pairs)
	if pairs < t.p.Pairs && index == 0 {
		t.job.Warn("the book has only %d openings, so each match has no more pairs: use a larger book, or set random_plies", pairs)
	}
	match := ratings.Match{First: first.Engine.Name, Second: second.Engine.Name, SpeedRatio: ratio}
	t.job.Standing(fmt.Sprintf("%s against %s", match.First, match.Second))
	err := m.Play(ctx, play.Round{Last: pairs, Done: index * pairs, Total: matches * pairs}, func(pair play.Pair) error {
		halves := [2]int{pair.Games[0].Halves, pair.Games[1].Halves}
		match.Pairs[halves[0]+halves[1]]++
		t.pairs = append(t.pairs, ratings.Pair{First: sides[0], Second: sides[1], Opening: pair.Number, Halves: halves})
		return m.WritePGN(t.games, pair, "Tournament")
	})
	if err != nil {
		return err
	}
	if index == 0 { // Every match has the same openings.
		m.Openings.Report(t.job)
	}
	match.Estimate = match.Pairs.Estimate()
	t.result.Matches = append(t.result.Matches, match)
	return nil
}

func (t *tournament) finish(ctx context.Context) (err error) {
	var players []ratings.Player
	for _, engine := range t.p.Players {
		players = append(players, ratings.Player{Name: engine.Name})
	}
	t.result.Players, err = ratings.Rank(players, t.pairs)
	if err != nil {
		return err
	}
	t.job.Count("pairs", int64(len(t.pairs)))
	return jsonfile.Write(t.job, "result", t.withCommits(ctx), jsonfile.Style{Indented: true, Identity: t.result})
}

func (t *tournament) withCommits(ctx context.Context) ratings.Tournament {
	result := t.result
	result.Players = slices.Clone(result.Players)
	for _, engine := range t.p.Players {
		i := slices.IndexFunc(result.Players, func(p ratings.Player) bool { return p.Name == engine.Name })
		if t.p.Commit != nil && i >= 0 {
			result.Players[i].Commit = t.p.Commit(ctx, engine.Role)
		}
	}
	return result
}
