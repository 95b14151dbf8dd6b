// Static and quiescence scores.

package engineio

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// NoEval stands for the score of a position that the engine gave none for.
const NoEval = math.MinInt32

// A Static is a position's scores without a search, in centipawns for the side to move.
type Static struct {
	Eval, Quiescence int
	// OK is false if the engine gave no answer, as many do in check.
	OK bool
}

// Approximates reports whether the engine has no quiescence score, so that
// Statics takes a search of depth 1 for it.
func (s *Session) Approximates(ctx context.Context) (bool, error) {
	if err := s.chooseEval(ctx); err != nil {
		return false, err
	}
	return !slices.Contains(s.score.script.Names, "qs"), nil
}

// Statics scores each position. An engine with no command for it gives ErrNoCommand.
func (s *Session) Statics(ctx context.Context, positions []chess.Position) ([]Static, error) {
	approximates, err := s.Approximates(ctx)
	if err != nil {
		return nil, err
	}
	asked := make([]*chess.Position, len(positions))
	for i := range positions {
		asked[i] = &positions[i]
	}
	statics, err := s.askStatics(ctx, asked)
	if err != nil {
		return nil, err
	}
	if err := s.checkStatics(ctx, statics); err != nil {
		return nil, err
	}
	for i := range statics {
		if !approximates || !statics[i].OK {
			continue
		}
		result, err := s.Analyse(ctx, &positions[i], Limit{Depth: 1})
		if err != nil {
			return nil, err
		}
		statics[i].Quiescence, statics[i].OK = result.Score.Centipawns(), result.Score.Known
	}
	return statics, nil
}

// Evals returns each position's static score in centipawns for White, or NoEval. Unlike Statics it never searches.
func (s *Session) Evals(ctx context.Context, positions []*chess.Position) ([]int32, error) {
	statics, err := s.askStatics(ctx, positions)
	if err != nil {
		return nil, err
	}
	evals := make([]int32, len(positions))
	for i, static := range statics {
		switch {
		case !static.OK:
			evals[i] = NoEval
		case positions[i].Turn() == chess.Black:
			evals[i] = -int32(static.Eval)
		default:
			evals[i] = int32(static.Eval)
		}
	}
	return evals, nil
}

// askStatics returns the scores in the engine's replies.
func (s *Session) askStatics(ctx context.Context, positions []*chess.Position) ([]Static, error) {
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
	statics := make([]Static, len(positions))
	var values []value
	for i, got := range answers {
		if n, err := strconv.Atoi(got.text); err == nil {
			values = append(values[:0], value{number: float64(n)})
		} else {
			values = appendValues(values[:0], got.text)
		}
		statics[i] = s.score.script.static(values, positions[i].Turn())
	}
	return statics, nil
}

func (d *Dialogue) static(values []value, turn chess.Color) Static {
	if len(values) < max(1, len(d.Names)) {
		return Static{}
	}
	scale := 1.0
	if d.Unit == "pawns" {
		scale = 100
	}
	if d.Side == "white" && turn == chess.Black {
		scale = -scale
	}
	centipawns := func(name string) int {
		n := values[max(0, slices.Index(d.Names, name))].number
		return int(math.Round(min(max(n*scale, math.MinInt32), math.MaxInt32)))
	}
	return Static{Eval: centipawns("static"), Quiescence: centipawns("qs"), OK: true}
}
