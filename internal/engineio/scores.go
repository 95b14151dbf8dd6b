// Whether an engine's scores mean what the protocol says. Some take White's side, some
// write mates as centipawns, and one that lacks its network may score everything 0.

package engineio

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// lopsidedFENs have Black to move, and a queen up. There are several because a weak net may score one as 0 by chance.
var lopsidedFENs = []string{
	"r2q1rk1/1b2bppp/p1np1n2/1pp1p3/4P3/P1NPBN1P/BPP2PP1/R3R1K1 b - - 0 13",
	"3q2k1/pp3pp1/2p4p/8/3P4/2P3P1/PP3P1P/6K1 b - - 0 25",
	"2kr3r/pbqn1pp1/1p2p2p/8/3P4/P1P2N2/5PPP/R3R1K1 b - - 0 18",
}

// whiteSide is the value of Settings.ScoreSide for which scores are turned round.
const whiteSide = "white"

var zero = Score{Known: true}

// checkScores makes a trial search only if there is cause for doubt: UCI says whose scores are, and xboard long did not.
func (s *Session) checkScores(ctx context.Context, limit Limit) error {
	if s.scoresChecked {
		return nil
	}
	if err := s.start(ctx); err != nil {
		return err
	}
	refusal := s.zeroRefusal()
	if refusal != nil && !s.hasScored || s.speaks == Xboard && s.settings.ScoreSide == "" {
		score := s.scoreLopsided(ctx, limit)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if score == zero && refusal != nil {
			return s.errorf("%w", refusal)
		}
		s.whiteScores = s.speaks == Xboard && againstMover(score)
	}
	s.scoresChecked = true
	return nil
}

func againstMover(score Score) bool { return score.Centipawns() <= -100 }

// scoreLopsided returns the first score that is not 0, as the engine writes it, or none if no search gives one.
func (s *Session) scoreLopsided(ctx context.Context, limit Limit) (score Score) {
	if s.neverAnswers() != nil {
		return Score{}
	}
	defer func(side string, white bool) { s.settings.ScoreSide, s.whiteScores = side, white }(s.settings.ScoreSide, s.whiteScores)
	s.settings.ScoreSide, s.whiteScores = "", false
	for _, position := range lopsidedPositions() {
		for _, trial := range slices.Compact([]Limit{trialFor(limit), trials["depth"]}) {
			result, err := s.trySearchOf(ctx, position, trial, math.MaxInt64)
			if err != nil {
				return Score{} // A fault is for the real search to meet.
			}
			score = result.Score
			if score.Known {
				break
			}
		}
		if score != zero {
			break
		}
	}
	return score
}

// normalise puts the scores of a search from the mover's side, and its mates as mates.
func (s *Session) normalise(result *Result, mover chess.Color) {
	turned := mover == chess.Black && (s.whiteScores || s.settings.ScoreSide == whiteSide)
	result.Score = result.Score.normalised(turned)
	for i, line := range result.Lines {
		result.Lines[i].Score = line.Score.normalised(turned)
	}
}

func (s Score) normalised(turned bool) Score {
	if turned {
		s.Value = -s.Value
	}
	if !s.Mate && max(s.Value, -s.Value) >= chess.LeastMateScore {
		plies := chess.MatePlies(s.Value)
		s.Mate, s.Value = true, (plies+plies/max(plies, -plies))/2
	}
	return s
}

// isNetError accepts a complaint about a network. It is harmless if the engine has another evaluation.
func isNetError(line string) bool {
	line = strings.ToLower(line)
	has := func(word string) bool { return strings.Contains(line, word) }
	return slices.ContainsFunc([]string{"net", "nnue", "weight", "eval", "model"}, has) && !has("unknown") && !has("option name") &&
		slices.ContainsFunc([]string{"error", "not found", "missing", "fail", "unable", "cannot", "can't", "could not", "couldn't", "no such"}, has)
}

// netError returns such a complaint by the running process, or "".
func (s *Session) netError() string {
	if s.pipe == nil {
		return ""
	}
	lines := append(s.pipe.stderr.Lines(earlyLines), s.pipe.netError)
	if i := slices.IndexFunc(lines, isNetError); i >= 0 {
		return printable(lines[i])
	}
	return ""
}

const allZero = "it scores even a position with a queen more as 0"

// zeroRefusal returns what to say if the engine turns out to score everything 0, or nil if it may.
func (s *Session) zeroRefusal() error {
	switch netError := s.netError(); {
	case netError != "":
		return fmt.Errorf("%s, and says %q; give it its network in files or options", allZero, netError)
	case s.settings.MayScoreZero:
		return nil
	}
	return errors.New(allZero + "; give it its network in files or options, or if it is meant to, set zero_scores = true in its table")
}

// checkStatics is checkScores for static scores, of which it is given the first.
func (s *Session) checkStatics(ctx context.Context, first []Static) error {
	s.staticsChecked = s.staticsChecked || slices.ContainsFunc(first, func(static Static) bool { return static.Eval != 0 })
	if s.staticsChecked || len(first) == 0 {
		return nil
	}
	for _, position := range lopsidedPositions() {
		got, err := s.score.askAlone(ctx, question{position: position}, 2)
		if static := s.score.script.static(appendValues(nil, got.text), chess.Black); !static.OK || static.Eval != 0 {
			s.staticsChecked = err == nil
			return err
		}
	}
	if refusal := s.zeroRefusal(); refusal != nil {
		return s.errorf("%w", refusal)
	}
	s.staticsChecked = true
	return nil
}

// describeScores tries any engine, with a limit that it obeys.
func (s *Session) describeScores(ctx context.Context, limit Limit) Ability {
	score := s.scoreLopsided(ctx, limit)
	white := s.settings.ScoreSide == whiteSide || s.settings.ScoreSide == "" && s.speaks == Xboard
	a := Ability{Name: AbilityScores}
	switch {
	case !score.Known:
		a.Detail = "its search reports none"
	case score == zero && s.zeroRefusal() != nil:
		a.Detail, a.Broken = s.zeroRefusal().Error(), true
	case score == zero:
		a.Has, a.Detail = true, "they are all 0, as zero_scores allows"
	case againstMover(score) && white:
		a.Has, a.Detail = true, "they are from White's side, which is allowed for"
	case againstMover(score):
		a.Detail, a.Broken = `they seem to be from White's side; set score_side = "white"`, true
	case s.settings.ScoreSide == whiteSide:
		a.Detail, a.Broken = `they seem to be from the mover's side, but score_side is "white"`, true
	default:
		a.Has = true
	}
	return a
}
