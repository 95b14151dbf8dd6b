// Whether an engine obeys a kind of limit. One that does not gives answers that
// look right, so a small trial search comes before the first real one.

package engineio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// trialFEN is a quiet middlegame that is in no opening book or tablebase.
const trialFEN = "r2q1rk1/1b2bppp/p1np1n2/1pp1p3/4P3/P1NPBN1P/BPP2PP1/R2QR1K1 w - - 0 13"

var trials = map[string]Limit{"nodes": {Nodes: 2000}, "depth": {Depth: 3}, "movetime": {Movetime: 10}}

func trialPosition() *chess.Position {
	position, _ := chess.ParseFEN(trialFEN)
	return &position
}

// CheckLimit returns an error if the engine ignores this kind of limit. NewGame
// and Analyse call it by themselves.
func (s *Session) CheckLimit(ctx context.Context, limit Limit) error {
	if limit == (Limit{}) {
		return s.errorf("%w", errNoLimit)
	}
	kind := limit.kind()
	trial, needed := trials[kind]
	if !needed || s.obeys[kind] {
		return nil
	}
	err := s.try(ctx, trial)
	if errors.Is(err, ErrCrashed) {
		err = s.try(ctx, trial)
	}
	if IsFault(err) {
		return s.errorf("in a trial search of %s with %s, %s", trialFEN, trial, err.Error())
	}
	s.obeys[kind] = err == nil
	return err
}

// ObeyedLimit returns a limit that the engine obeys, at which a search takes about so many nodes.
// A depth is the second choice, and a time the last, since searches by time cannot be repeated.
func (s *Session) ObeyedLimit(ctx context.Context, nodes int64) (Limit, error) {
	if _, err := s.About(ctx); err != nil {
		return Limit{}, err
	}
	byNodes := Limit{Nodes: nodes}
	refusal := s.CheckLimit(ctx, byNodes)
	switch {
	case refusal == nil:
		return byNodes, nil
	case s.CheckLimit(ctx, trials["depth"]) == nil:
		return s.depthNear(ctx, nodes)
	case s.CheckLimit(ctx, trials["movetime"]) == nil:
		return trials["movetime"], nil
	}
	return Limit{}, cmp.Or(s.neverAnswers(), refusal)
}

// depthNear returns the first depth that takes at least half of the nodes, or the trial's if the engine counts none.
func (s *Session) depthNear(ctx context.Context, nodes int64) (Limit, error) {
	const deepest = 8
	for depth := 2; depth < deepest; depth++ {
		limit := Limit{Depth: depth}
		result, err := s.Analyse(ctx, trialPosition(), limit)
		if err != nil || 2*result.Nodes >= nodes || result.Nodes == 0 && limit == trials["depth"] {
			return limit, err
		}
	}
	return Limit{Depth: deepest}, nil
}

// trialFor returns a small limit of the same kind, or for a clock a short time.
func trialFor(limit Limit) Limit { return cmp.Or(trials[limit.kind()], trials["movetime"]) }

// awaitSearch is pipe.until for a search. A trial is over in an instant unless its limit is ignored, and several kinds may
// be tried in turn. So in a trial it gives up early on an engine that is silent, and either idle or known to have hung before.
func (s *Session) awaitSearch(ctx context.Context, timeout time.Duration, take func(line string) bool) error {
	if !s.trialSearches {
		return s.pipe.until(ctx, timeout, take)
	}
	period := max(s.startTimeout()/10, 3*time.Second)
	for left := timeout; ; left -= period {
		lines := s.pipe.lines
		before, _ := s.pipe.process.Usage()
		err := s.pipe.until(ctx, min(left, period), take)
		if !errors.Is(err, ErrTimeout) {
			return err
		}
		now, known := s.pipe.process.Usage()
		idle := known && !now.Runnable && now.CPU-before.CPU < period/100
		if left <= period || s.pipe.lines == lines && (idle || s.hasHung) {
			s.hasHung = true
			return err
		}
	}
}

// neverAnswers returns the error for an engine whose trial searches have all run out of time, or nil for any other.
func (s *Session) neverAnswers() error {
	if !s.hasHung || s.hasAnswered {
		return nil
	}
	return s.errorf("it never answers `go`, whether by depth, nodes or time; see that it ends each search with a move, " +
		"and that it flushes its output after each line")
}

func (s *Session) try(ctx context.Context, trial Limit) error {
	first, err := s.trySearch(ctx, trial, math.MaxInt64)
	evidence := fmt.Sprintf("went on for %d nodes", first.Nodes)
	switch {
	case err != nil || trial.Nodes == 0:
		return err
	case first.Depth == 1 && first.Nodes < trial.Nodes/10:
		evidence = fmt.Sprintf("stopped at depth 1 after %d nodes", first.Nodes)
	case first.Nodes <= farBeyond*trial.Nodes:
		return nil
	}
	// An engine may overshoot a limit that it takes as a soft one, or stop well short of
	// it. It obeys all the same if it searches more when it is allowed much more.
	_, err = s.trySearch(ctx, Limit{Nodes: max(100*trial.Nodes, 4*first.Nodes)}, 2*max(first.Nodes, 1))
	if errors.Is(err, errSearchedEnough) {
		return nil
	}
	return cmp.Or(err, s.errorf("%w", ignores(trial, evidence)))
}

// farBeyond is the overshoot of a node limit that needs explaining.
const farBeyond = 50

var errSearchedEnough = errors.New("the trial has shown what it was for")

// trySearch runs a trial, and ends it after enough nodes or at any sign that it has no limit.
// The margins are wide, for engines look at their limits only now and then.
func (s *Session) trySearch(ctx context.Context, trial Limit, enough int64) (Result, error) {
	return s.trySearchOf(ctx, trialPosition(), trial, enough)
}

func (s *Session) trySearchOf(ctx context.Context, position *chess.Position, trial Limit, enough int64) (Result, error) {
	s.trialSearches = true
	defer func() { s.trialSearches = false }()
	s.begin(position, trial)
	farAt := 0 // the depth at which it was first far beyond its nodes
	result, err := s.play(ctx, Turn{}, func(line string, t *thinking) error {
		if farAt == 0 && trial.Nodes > 0 && t.nodes > farBeyond*trial.Nodes {
			farAt = t.depth
		}
		switch {
		case t.nodes >= enough:
			return errSearchedEnough
		case complaint.MatchString(line) && namesLimit(line, trial):
			return ignores(trial, fmt.Sprintf("said %q", printable(line)))
		case trial.Depth > 0 && t.depth > trial.Depth+2:
			return ignores(trial, fmt.Sprint("went on to depth ", t.depth))
		case farAt > 0 && t.depth > farAt+2: // A soft limit lets a depth end, but starts no more.
			return ignores(trial, fmt.Sprintf("went on for %d nodes", t.nodes))
		}
		return nil
	})
	if errors.Is(err, ErrTimeout) {
		err = s.errorf("%w", ignores(trial, "did not stop"))
	}
	return result, err
}

func namesLimit(line string, limit Limit) bool {
	xboardCommand := map[string]string{"nodes": "nps", "depth": "sd", "movetime": "st"}[limit.kind()]
	for word := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if word == limit.kind() || word == xboardCommand || word == "go" {
			return true
		}
	}
	return false
}

func ignores(trial Limit, evidence string) error {
	return fmt.Errorf("it ignores a %s limit, so choose another kind: given %s, it %s", trial.kind(), trial, evidence)
}
