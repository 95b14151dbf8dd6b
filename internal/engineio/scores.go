// Whether an engine's scores mean what the protocol says. Some take White's side, some
// write mates as centipawns, and one that lacks its network may score everything 0.

package engineio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// lopsidedFEN has Black to move, and a queen up.
const lopsidedFEN = "r2q1rk1/1b2bppp/p1np1n2/1pp1p3/4P3/P1NPBN1P/BPP2PP1/R3R1K1 b - - 0 13"

// whiteSide is the value of Settings.ScoreSide for which scores are turned round.
const whiteSide = "white"

// checkScores makes a trial search only if there is cause for doubt: UCI says whose scores are, and xboard long did not.
func (s *Session) checkScores(ctx context.Context, limit Limit) error {
	if s.scoresChecked {
		return nil
	}
	if err := s.start(ctx); err != nil {
		return err
	}
	grievance := s.grievance()
	if grievance != "" || s.speaks == Xboard && s.settings.ScoreSide == "" {
		score, err := s.scoreLopsided(ctx, limit)
		if err != nil {
			return err
		}
		if score == (Score{Known: true}) && grievance != "" {
			return s.errorf("%w", allZero(grievance))
		}
		s.whiteScores = s.speaks == Xboard && againstMover(score)
	}
	s.scoresChecked = true
	return nil
}

func againstMover(score Score) bool { return score.Centipawns() <= -100 }

// scoreLopsided returns the score as the engine writes it, or none if no search gives one.
func (s *Session) scoreLopsided(ctx context.Context, limit Limit) (Score, error) {
	defer func(was Settings, white bool) { s.settings, s.whiteScores = was, white }(s.settings, s.whiteScores)
	s.settings.SearchTimeout, s.settings.ScoreSide, s.whiteScores = s.startTimeout().Seconds(), "", false
	position, _ := chess.ParseFEN(lopsidedFEN)
	for _, trial := range slices.Compact([]Limit{cmp.Or(trials[limit.kind()], trials["movetime"]), trials["depth"]}) {
		result, err := s.trySearchOf(ctx, &position, trial, math.MaxInt64)
		if err != nil || result.Score.Known {
			return result.Score, ctx.Err() // A fault is for the real search to meet.
		}
	}
	return Score{}, nil
}

// mend puts the scores of a search from the mover's side, and its mates as mates.
func (s *Session) mend(result *Result, mover chess.Color) {
	turned := mover == chess.Black && (s.whiteScores || s.settings.ScoreSide == whiteSide)
	result.Score = result.Score.mended(turned)
	for i, line := range result.Lines {
		result.Lines[i].Score = line.Score.mended(turned)
	}
}

func (s Score) mended(turned bool) Score {
	if turned {
		s.Value = -s.Value
	}
	if !s.Mate && max(s.Value, -s.Value) >= chess.LeastMateScore {
		plies := chess.MatePlies(s.Value)
		s.Mate, s.Value = true, (plies+plies/max(plies, -plies))/2
	}
	return s
}

// isGrievance accepts a complaint about a network. It is harmless if the engine has another evaluation.
func isGrievance(line string) bool {
	line = strings.ToLower(line)
	has := func(word string) bool { return strings.Contains(line, word) }
	return slices.ContainsFunc([]string{"net", "nnue", "weight", "eval", "model"}, has) && !has("unknown") && !has("option name") &&
		slices.ContainsFunc([]string{"error", "not found", "missing", "fail", "unable", "cannot", "can't", "could not", "couldn't", "no such"}, has)
}

// grievance returns such a complaint by the running process, or "".
func (s *Session) grievance() string {
	if s.pipe == nil {
		return ""
	}
	lines := append(s.pipe.stderr.Lines(earlyLines), s.pipe.grievance)
	if i := slices.IndexFunc(lines, isGrievance); i >= 0 {
		return printable(lines[i])
	}
	return ""
}

var errAllZero = errors.New("it scores even a position with a queen more as 0")

func allZero(grievance string) error {
	if grievance == "" {
		return errAllZero
	}
	return fmt.Errorf("%w, and says %q; give it its network in files or options", errAllZero, grievance)
}

// checkStatics is checkScores for a stage that does not search.
func (s *Session) checkStatics(ctx context.Context) error {
	if s.staticsChecked || s.pipe == nil {
		return nil
	}
	if grievance := s.grievance(); grievance != "" {
		position, _ := chess.ParseFEN(lopsidedFEN)
		got, err := s.score.askAlone(ctx, question{position: &position}, 2)
		if err != nil {
			return err
		}
		if static := s.score.script.static(appendValues(nil, got.text), chess.Black); static.OK && static.Eval == 0 {
			return s.errorf("%w", allZero(grievance))
		}
	}
	s.staticsChecked = true
	return nil
}

// describeScores tries any engine, with a limit that it obeys.
func (s *Session) describeScores(ctx context.Context, limit Limit) Ability {
	score, _ := s.scoreLopsided(ctx, limit) // The caller sees an interruption too.
	white := s.settings.ScoreSide == whiteSide || s.settings.ScoreSide == "" && s.speaks == Xboard
	a := Ability{Name: AbilityScores}
	switch {
	case !score.Known:
		a.Detail = "its search reports none"
	case score == Score{Known: true}:
		a.Detail, a.Broken = allZero(s.grievance()).Error(), s.grievance() != "" // A random mover is sound.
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
