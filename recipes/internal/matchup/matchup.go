// Package matchup is what the recipes that judge engines by matches have in common. It gives the sides
// equal time, lets an opening count only once, and keeps account of forfeits.
package matchup

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
)

// A Matchup is a match whose pairs are evidence.
type Matchup struct {
	play.Match
	// Forfeits counts the games that each side lost by failing.
	Forfeits [2]elo.Forfeits
	// Openings may be shared with other matchups, so that none of them repeats another's games.
	Openings *Openings

	job recipe.Job
	// varies means that the same opening may give other games.
	varies bool
}

// Openings holds those that have been played. One that comes up again gives the same games,
// which are no new evidence, unless games vary from run to run.
type Openings struct {
	played          map[uint64]bool
	repeats, inARow int
}

// mostRepeatsInARow is how many repeated openings show that there are no others left.
const mostRepeatsInARow = 500

// UsedUp reports whether no new opening is to be expected.
func (o *Openings) UsedUp() bool { return o.inARow >= mostRepeatsInARow }

// Report counts the pairs that were left out.
func (o *Openings) Report(job recipe.Reporter) {
	if o.repeats > 0 {
		job.Count("repeated_openings", int64(o.repeats))
		job.Warn("%d pairs repeated an earlier opening and were left out: raise random_plies, or use a book", o.repeats)
	}
}

func (o *Openings) isRepeat(opening uint64) bool {
	if o.played[opening] {
		o.repeats++
		o.inARow++
		return true
	}
	if o.played == nil {
		o.played = map[uint64]bool{}
	}
	o.played[opening], o.inARow = true, 0
	return false
}

// New returns the matchup of a match, and marks the job if its games cannot be repeated.
func New(job recipe.Job, match play.Match) *Matchup {
	m := &Matchup{Match: match, Openings: &Openings{}, job: job}
	m.varies = slices.ContainsFunc(m.Sides[:], func(side play.Side) bool { return side.Engine.NoteUnrepeatable(job, side.Limit) })
	return m
}

// Available returns how many of the wanted pairs can differ, which is fewer if the book is too small.
func (m *Matchup) Available(wanted int) int {
	if len(m.Book) > 0 && m.Match.Openings.RandomPlies == 0 && !m.varies {
		return min(wanted, len(m.Book))
	}
	return wanted
}

// Play is Match.Play, without the pairs that repeat an opening.
func (m *Matchup) Play(ctx context.Context, round play.Round, each func(play.Pair) error) error {
	return m.Match.Play(ctx, m.job, round, func(pair play.Pair) error {
		if !m.varies && m.Openings.isRepeat(pair.Opening) {
			if m.Openings.UsedUp() {
				return recipe.Stop
			}
			return nil
		}
		for _, game := range pair.Games {
			m.noteEnd(game, pair.Number)
		}
		return each(pair)
	})
}

// WritePGN adds a pair's games to an output.
func (m *Matchup) WritePGN(out recipe.Output, pair play.Pair, event string) error {
	text, err := m.AppendPGN(nil, m.job, pair, event)
	if err != nil {
		return err
	}
	out.AddRows(int64(len(pair.Games)))
	_, err = out.Write(text)
	return err
}

// noteEnd counts the rare ends of games, and shows each engine's first forfeit.
func (m *Matchup) noteEnd(game play.Outcome, pair int) {
	if game.End == play.TablebaseWin || game.End == play.TablebaseDraw {
		m.job.Count(string(game.End), 1)
	}
	if game.Fault == "" {
		return
	}
	loser := min(game.Halves, 1)
	forfeits := &m.Forfeits[loser]
	if forfeits.Total() == 0 {
		m.job.Warn("a game of pair %d was forfeited by engine %s, %s", pair, m.Sides[loser].Engine.Name, game.Fault)
	}
	end := game.End
	switch end {
	case play.IllegalMove:
		forfeits.IllegalMoves++
	case play.Crash:
		forfeits.Crashes++
	default:
		end = play.Timeout
		forfeits.Timeouts++
	}
	m.job.Count(string(end), 1)
}

// CheckNets refuses two engines whose nets differ and whose scores do not, since one of them at least plays without its net.
func CheckNets(ctx context.Context, job recipe.Job, a, b engineio.Settings) error {
	contents := func(s engineio.Settings) (digests []string) {
		for net := range maps.Values(engineio.Nets(job, s)) {
			digests = append(digests, net.Digest().String())
		}
		return slices.Sorted(slices.Values(digests))
	}
	first, second := contents(a), contents(b)
	if len(first) == 0 || len(second) == 0 || slices.Equal(first, second) {
		return nil // An engine's trial compares it with itself without its net.
	}
	alike := false
	withSessions(job, a, b, func(sessions [2]*engineio.Session) { alike = engineio.ScoreAlike(ctx, sessions[0], sessions[1]) })
	if alike {
		return fmt.Errorf("%s and %s are given different nets but score every position alike, so they cannot both have loaded theirs; "+
			"check the nets' shapes and the option's name, or set trust_files = true in the engine's table", a.Name, b.Name)
	}
	return ctx.Err()
}

// withSessions runs two engines in processes that play no games.
func withSessions(job recipe.Job, a, b engineio.Settings, use func([2]*engineio.Session)) {
	sessions := [2]*engineio.Session{engineio.New(a, job, job.Scratch), engineio.New(b, job, job.Scratch)}
	use(sessions)
	for _, session := range sessions {
		_ = session.Close() // Its answers stand.
	}
}
