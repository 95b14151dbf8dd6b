// Whether an engine obeys a kind of limit. One that does not gives answers that
// look right, so a small trial search comes before the first real one.

package engineio

import (
	"context"
	"errors"
	"fmt"
	"strings"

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

func (s *Session) try(ctx context.Context, trial Limit) error {
	// A trial is over in an instant, unless the limit is ignored.
	patience := s.settings.SearchTimeout
	s.settings.SearchTimeout = s.startTimeout().Seconds()
	defer func() { s.settings.SearchTimeout = patience }()

	s.begin(trialPosition(), trial)
	result, err := s.play(ctx, Turn{}, func(line string, t *thinking) error { return overran(trial, line, t) })
	switch {
	case errors.Is(err, ErrTimeout):
		return s.errorf("%w", ignores(trial, "did not stop"))
	case err != nil:
		return err
	case trial.Nodes > 0 && result.Depth == 1 && result.Nodes < trial.Nodes/10:
		return s.errorf("%w", ignores(trial, fmt.Sprintf("stopped at depth 1 after %d nodes", result.Nodes)))
	}
	return nil
}

// overran looks for signs that a search in progress has no limit. The margins are
// wide, for engines look at their limits only now and then.
func overran(trial Limit, line string, t *thinking) error {
	switch {
	case complaint.MatchString(line) && namesLimit(line, trial):
		return ignores(trial, fmt.Sprintf("said %q", printable(line)))
	case trial.Depth > 0 && t.depth > trial.Depth+2:
		return ignores(trial, fmt.Sprint("went on to depth ", t.depth))
	case trial.Nodes > 0 && t.nodes > 50*trial.Nodes:
		return ignores(trial, fmt.Sprintf("went on for %d nodes", t.nodes))
	}
	return nil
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
