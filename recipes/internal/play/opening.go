package play

// This file chooses where games begin.

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// An Opening is a position and the moves that are played from it before any
// search. The zero Opening is the usual start position.
type Opening struct {
	FEN   string       `json:"fen,omitempty"`
	Moves []chess.Move `json:"moves,omitempty"`
}

// replay returns the opening's first position, and the game after its moves.
func (o Opening) replay() (start chess.Position, end *chess.Game, err error) {
	start = chess.Start()
	if o.FEN != "" {
		if start, err = chess.ParseFEN(o.FEN); err != nil {
			return start, nil, fmt.Errorf("the opening %s: %w", o.FEN, err)
		}
	}
	end = chess.NewGame(start)
	for _, move := range o.Moves {
		if !end.IsLegal(move) {
			return start, nil, fmt.Errorf("the opening's move %s is illegal in %s", move, end.FEN())
		}
		end.Play(move)
	}
	return start, end, nil
}

func (o Opening) equal(other Opening) bool {
	return cmp.Or(o.FEN, chess.StartFEN) == cmp.Or(other.FEN, chess.StartFEN) && slices.Equal(o.Moves, other.Moves)
}

// Hash is equal for openings that reach the same position.
func (o Opening) Hash() (uint64, error) {
	_, end, err := o.replay()
	if err != nil {
		return 0, err
	}
	return end.Hash(), nil
}

// Random returns the generator of one game or pair. Each purpose has a stream of
// its own, so that a match does not replay the openings that a net was trained on.
func Random(purpose string, seed uint64, number int) *rand.Rand {
	d := digest.OfString(fmt.Sprintf("%s %d %d", purpose, seed, number))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(d[:8]), binary.LittleEndian.Uint64(d[8:])))
}

// Openings says how to make an opening.
type Openings struct {
	Variant     string // "standard", "chess960" or "dfrc"
	RandomPlies int
	MaxScore    int // 0 for no bound
}

func (o Openings) shuffled() bool { return o.Variant == "chess960" || o.Variant == "dfrc" }

// Variety estimates how many different openings there are, up to a billion or so.
func (o Openings) Variety(book Book) int {
	const movesPerPly = 20
	variety := max(len(book), map[string]int{"chess960": 960, "dfrc": 960 * 960}[o.Variant], 1)
	for ply := 0; ply < o.RandomPlies && variety < 1e8; ply++ {
		variety *= movesPerPly
	}
	return variety
}

// Check refuses settings that contradict each other, naming their keys.
func (o Openings) Check(hasBook bool) error {
	switch {
	case hasBook && o.shuffled():
		return fmt.Errorf("openings = %q cannot go with a book, which gives its own positions", o.Variant)
	case o.MaxScore > 0 && o.RandomPlies == 0 && !o.shuffled():
		return fmt.Errorf("max_opening_score = %d needs random_plies to choose from; to filter a book by score, use the book target", o.MaxScore)
	}
	return nil
}

// maxAttempts is far more than a bound that one opening in twenty meets could need.
const maxAttempts = 500

// mostUnjudged is how many openings a judge may fail to score. A quick search of a wild position may end before its first depth.
const mostUnjudged = 4

var errNoScore = errors.New("needs an engine that reports scores")

// Draw adds random plies to a book's line, or to a start position if there is no
// book, until it has an opening that is not over and that the judge scores
// within the bound.
func (o Openings) Draw(ctx context.Context, line Opening, random *rand.Rand, judge Player) (Opening, error) {
	unjudged := 0
	return o.draw(line, random, func(start *chess.Position, opening Opening) (bool, error) {
		fair, err := o.fair(ctx, start, opening.Moves, judge)
		if unjudged < mostUnjudged && (errors.Is(err, errNoScore) || errors.Is(err, engineio.ErrIllegalMove)) {
			unjudged++
			return false, nil
		}
		return fair, err
	})
}

// mayDraw reports whether Draw could have given the opening. If there is a bound on
// scores, it is taken on trust that the judge turned down those before it.
func (o Openings) mayDraw(line Opening, random *rand.Rand, opening Opening) bool {
	drawn, err := o.draw(line, random, func(_ *chess.Position, next Opening) (bool, error) {
		return o.MaxScore == 0 || next.equal(opening), nil
	})
	return err == nil && drawn.equal(opening)
}

func (o Openings) draw(line Opening, random *rand.Rand, accept func(start *chess.Position, opening Opening) (bool, error)) (Opening, error) {
	for range maxAttempts {
		opening := Opening{o.startFEN(line, random), slices.Clone(line.Moves)}
		start, end, err := opening.replay()
		if err != nil {
			return Opening{}, err
		}
		for n := 0; n < o.RandomPlies && end.Ending() == chess.NotEnded; n++ {
			moves := end.AppendMoves(nil)
			move := moves[random.IntN(len(moves))]
			end.Play(move)
			opening.Moves = append(opening.Moves, move)
		}
		if end.Ending() != chess.NotEnded {
			continue
		}
		if accepted, err := accept(&start, opening); accepted || err != nil {
			return opening, err
		}
	}
	return Opening{}, fmt.Errorf("none of %d random openings was playable: lower random_plies (%d), or raise max_opening_score (%d) if it is set",
		maxAttempts, o.RandomPlies, o.MaxScore)
}

func (o Openings) startFEN(line Opening, random *rand.Rand) string {
	if !o.shuffled() {
		return line.FEN
	}
	white := random.IntN(960)
	black := white
	if o.Variant == "dfrc" {
		black = random.IntN(960)
	}
	start := chess.Start960(white, black)
	return start.FEN()
}

// judgeMillis stands in for a clock, of which an opening should not use a move's share.
const judgeMillis = 20

func (o Openings) fair(ctx context.Context, start *chess.Position, moves []chess.Move, judge Player) (bool, error) {
	if o.MaxScore == 0 {
		return true, nil
	}
	limit := judge.Limit
	if limit.Clock != "" {
		limit = engineio.Limit{Movetime: judgeMillis}
	}
	if err := judge.NewGame(ctx, start, limit); err != nil {
		return false, err
	}
	search, err := judge.Play(ctx, engineio.Turn{Moves: moves})
	switch score := search.Score.Centipawns(); {
	case err != nil:
		return false, fmt.Errorf("scoring an opening: %w", err)
	case !search.Score.Known && !search.Resigned:
		return false, fmt.Errorf("max_opening_score = %d %w", o.MaxScore, errNoScore)
	default:
		return !search.Resigned && max(score, -score) <= o.MaxScore, nil
	}
}
