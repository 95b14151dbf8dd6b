// Package gate plays a candidate engine against a baseline, each opening with
// both colours, and says whether the candidate has earned its place.
package gate

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
)

// Params are the settings of a match.
type Params struct {
	Seed       uint64            `from:"seed"`
	Candidate  engineio.Settings `from:"candidate" hash:"+timeouts"` // running out of time forfeits a game
	Baseline   engineio.Settings `from:"baseline" hash:"+timeouts"`
	Pairs      int               `key:"pairs" default:"200" min:"1" help:"How many openings to play with both colours; with an SPRT, the most to play."`
	Conditions play.Conditions   `key:",inline"`
	SPRT       elo.SPRT          `key:"sprt"`
	Bench      bool              `key:"bench" default:"true" help:"Run each engine with the argument bench, and record its node count."`
	// Block asks for the output "block", the result as text to paste.
	Block bool `from:"block"`
}

// Recipe reads both engines' files and the optional inputs "book" and "syzygy". It writes the
// outputs "games" and "result", an elo.Match. A lost match is a result, not an error.
var Recipe = recipe.New("gate", run)

// Check refuses settings that contradict each other, or the use of a book.
func (p Params) Check(hasBook bool) error { return p.Conditions.Openings(hasBook).Check(hasBook) }

func run(ctx context.Context, job recipe.Job, p Params) error {
	book, err := play.ReadBook(job, p.Seed, p.Pairs)
	if err != nil {
		return err
	}
	if err := tablebase.Check(job); err != nil {
		return err
	}
	limit := p.Conditions.Limit
	match := p.Conditions.Match(p.Seed, play.Side{Engine: p.Candidate, Limit: limit}, play.Side{Engine: p.Baseline, Limit: limit}, book)
	same := engineio.Same(job, p.Candidate, p.Baseline)
	if same {
		job.Warn("%s and %s are the same engine with the same settings, so the match can show no gain", p.Candidate.Name, p.Baseline.Name)
	}
	s := scorer{job: job, pairs: &match, test: p.SPRT, played: map[uint64]bool{}, ends: map[play.End]int{}, match: elo.Match{
		Version: elo.Version, Candidate: p.Candidate.Name, Baseline: p.Baseline.Name, Limit: limit.String(),
	}}
	if p.Bench {
		if s.match.Bench, err = signatures(ctx, job, p); err != nil {
			return err
		}
	}
	if b := s.match.Bench; b != nil && b.Alike() && !same && !limit.Timed() {
		job.Warn("%s and %s have the same bench, %d nodes: set gate.clock to measure a change in speed", p.Candidate.Name, p.Baseline.Name, b.Candidate)
	}
	for _, engine := range []engineio.Settings{p.Candidate, p.Baseline} {
		if reason := engine.Unrepeatable(limit); reason != "" {
			job.NotRepeatable(reason)
			s.played = nil
			break
		}
	}
	pairs := p.Pairs
	if len(book) > 0 && len(book) < pairs && match.Openings.RandomPlies == 0 && s.played != nil {
		job.Warn("the book has only %d openings, so %d pairs were not played: use a larger book, or set random_plies", len(book), pairs-len(book))
		pairs = len(book)
	}
	if s.games, err = job.Create("games"); err != nil {
		return err
	}
	if err := match.Play(ctx, job, play.Round{Last: pairs, Total: pairs}, s.add); err != nil {
		return err
	}
	if same && (s.match.Passed || s.match.Wins != s.match.Losses) { // On a clock, or with an engine that is not repeatable, luck can do it.
		s.match.Passed, s.match.Worse, s.match.MorePairs = false, false, 0
		s.match.Reason = "the two sides are the same engine, so any lead is chance"
	}
	if err := s.finish(); err != nil || !p.Block {
		return err
	}
	return writeBlock(job, &s.match, p)
}

// A scorer takes the pairs in opening order, so that where an SPRT stops does not
// depend on which pair finished first.
type scorer struct {
	job   recipe.Job
	games recipe.Output
	pairs *play.Match
	test  elo.SPRT
	match elo.Match

	// played holds the openings so far, unless games vary from run to run. One that
	// comes up again gives the same games, which are no new evidence.
	played  map[uint64]bool
	repeats int
	ends    map[play.End]int
}

func (s *scorer) add(pair play.Pair) error {
	if s.played[pair.Opening] {
		s.repeats++
		return nil
	} else if s.played != nil {
		s.played[pair.Opening] = true
	}
	if err := s.write(pair); err != nil {
		return err
	}
	for _, game := range pair.Games {
		s.noteForfeit(game, pair.Number)
		s.ends[game.End]++
	}
	s.match.Add(pair.Games[0].Halves, pair.Games[1].Halves, s.test)
	s.job.Standing(s.match.Standing())
	if s.match.Elo != nil {
		s.job.Reading("Elo", *s.match.Elo, pair.Number, "pairs")
	}
	if s.match.SPRT != nil {
		s.job.Reading("LLR", s.match.SPRT.LLR, pair.Number, "pairs")
	}
	if s.match.Decided() {
		return recipe.Stop
	}
	return nil
}

// write adds a pair's games to the PGN, under today's names.
func (s *scorer) write(pair play.Pair) error {
	text, err := s.pairs.AppendPGN(nil, s.job, pair, "Gate")
	if err != nil {
		return err
	}
	s.games.AddRows(int64(len(pair.Games)))
	_, err = s.games.Write(text)
	return err
}

// noteForfeit counts a forfeit, and shows each engine's first.
func (s *scorer) noteForfeit(game play.Outcome, pair int) {
	if game.Fault == "" {
		return
	}
	forfeits, name := &s.match.BaselineForfeits, s.match.Baseline
	if game.Halves == 0 {
		forfeits, name = &s.match.CandidateForfeits, s.match.Candidate
	}
	if forfeits.Total() == 0 {
		s.job.Warn("a game of pair %d was forfeited by engine %s, %s", pair, name, game.Fault)
	}
	switch game.End {
	case play.IllegalMove:
		forfeits.IllegalMoves++
	case play.Crash:
		forfeits.Crashes++
	default:
		forfeits.Timeouts++
	}
}

func (s *scorer) finish() error {
	m := &s.match
	s.count()
	s.job.Metric("score", m.Score)
	if m.Lower95 != nil {
		s.job.Metric("lower95", *m.Lower95)
	}
	if m.Elo != nil {
		s.job.Metric("elo", *m.Elo)
	}
	if s.repeats > 0 {
		s.job.Warn("%d pairs repeated an earlier opening and were left out: raise random_plies, or use a book", s.repeats)
	}
	if m.SPRT != nil && !m.Decided() {
		s.job.Warn("the SPRT has not decided after %d pairs: raise pairs to go on from here", m.Pairs.Total())
	}
	return jsonfile.Write(s.job, "result", m, jsonfile.Style{Indented: true})
}

func (s *scorer) count() {
	m, a, b := &s.match, s.match.CandidateForfeits, s.match.BaselineForfeits
	s.job.Count("pairs", int64(m.Pairs.Total()))
	s.job.Count("wins", int64(m.Wins))
	s.job.Count("draws", int64(m.Draws))
	s.job.Count("losses", int64(m.Losses))
	for _, rare := range []struct {
		name play.End
		n    int
	}{
		{play.IllegalMove, a.IllegalMoves + b.IllegalMoves}, {play.Crash, a.Crashes + b.Crashes},
		{play.Timeout, a.Timeouts + b.Timeouts}, {"repeated_openings", s.repeats},
		{play.TablebaseWin, s.ends[play.TablebaseWin]}, {play.TablebaseDraw, s.ends[play.TablebaseDraw]},
	} {
		if rare.n > 0 {
			s.job.Count(string(rare.name), int64(rare.n))
		}
	}
}
