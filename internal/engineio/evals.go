// Static scores alone, for callers that ask for millions.

package engineio

import (
	"context"
	"errors"
	"math"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// NoEval stands for the score of a position that the engine gave none for.
const NoEval = math.MinInt32

// plainEval is Squire's, which spares it the quiescence search of `evalqs`.
var plainEval = Dialogue{Request: []string{"eval"}, Reply: "eval "}

// EvalDialogue returns the configured dialogue for static scores, or else the known one that the
// engine answers. In Settings.Eval it saves later processes the search. Failing both gives ErrNoCommand.
func (s *Session) EvalDialogue(ctx context.Context) (Dialogue, error) {
	if err := s.chooseEval(ctx); err != nil {
		return Dialogue{}, err
	}
	found := s.score.script.Dialogue
	if len(s.settings.Eval.Request) > 0 {
		return found, s.score.check(ctx)
	}
	if found.Reply != knownEvals[0].Reply {
		return found, nil
	}
	quicker := plainEval
	quicker.Setup, quicker.Error = found.Setup, found.Error
	a, err := s.newAsker("eval", quicker)
	if err == nil {
		err = a.check(ctx)
	}
	if errors.Is(err, ErrNoCommand) {
		return found, nil
	}
	return quicker, err
}

// Evals returns each position's static score in centipawns for White, or NoEval. Unlike Statics it never searches.
func (s *Session) Evals(ctx context.Context, positions []*chess.Position) ([]int32, error) {
	if err := s.chooseEval(ctx); err != nil {
		return nil, err
	}
	questions := make([]question, len(positions))
	for i, position := range positions {
		questions[i].position = position
	}
	answers, err := s.score.ask(ctx, questions)
	if err != nil {
		return nil, err
	}
	evals := make([]int32, len(positions))
	var values []value
	for i, got := range answers {
		if n, err := strconv.Atoi(got.text); err == nil {
			values = append(values[:0], value{number: float64(n)})
		} else {
			values = appendValues(values[:0], got.text)
		}
		turn := positions[i].Turn()
		switch static := s.score.script.static(values, turn); {
		case !static.OK:
			evals[i] = NoEval
		case turn == chess.Black:
			evals[i] = -int32(static.Eval)
		default:
			evals[i] = int32(static.Eval)
		}
	}
	return evals, nil
}
