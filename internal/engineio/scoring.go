// Scores for a tuner: static ones, or else those of the shallowest search that the engine will make.

package engineio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A Scoring is how to get an engine's opinion of a position. It has either Static or Search.
type Scoring struct {
	Static Dialogue `json:"static,omitzero"`
	Search Limit    `json:"search,omitzero"`
	// SlowStatic means that a static score takes milliseconds, as when the engine allocates its tables for each.
	SlowStatic bool `json:"slow_static,omitempty"`
}

// IsSlow reports whether the scores take so long that few should be asked for.
func (s Scoring) IsSlow() bool { return s.Searches() || s.SlowStatic }

// Searches reports whether the scores come from searches.
func (s Scoring) Searches() bool { return s.Search != Limit{} }

func (s Scoring) String() string {
	if s.Searches() {
		return "a search with " + s.Search.String()
	}
	return "`" + s.Static.Request[len(s.Static.Request)-1] + "`"
}

// quickSearches are tried in turn. Some engines print no score at the first depths, and some obey only a clock.
var quickSearches = []Limit{{Depth: 1}, {Depth: 2}, {Depth: 4}, {Nodes: 500}, {Movetime: 1}, {Movetime: 20}, {Clock: "0.1"}}

// FindScoring prefers a static score, unless the engine has no command for it or one far slower than a search.
func (s *Session) FindScoring(ctx context.Context) (Scoring, error) {
	const slowStatic, worthwhile = 5 * time.Millisecond, 4
	dialogue, err := s.EvalDialogue(ctx)
	static := Scoring{Static: dialogue}
	if len(s.settings.Eval.Request) > 0 || err != nil && !errors.Is(err, ErrNoCommand) {
		return static, err
	} else if err != nil {
		return s.findQuickSearch(ctx)
	}
	staticCost, err := s.leastCost(ctx, static, slowStatic)
	if err != nil || staticCost < slowStatic {
		return static, err
	}
	if search, err := s.findQuickSearch(ctx); err == nil {
		if cost, err := s.leastCost(ctx, search, staticCost/worthwhile); err == nil && cost < staticCost/worthwhile {
			return search, nil
		}
	}
	static.SlowStatic = true
	return static, ctx.Err()
}

func lopsidedPositions() (positions []*chess.Position) {
	for _, fen := range lopsidedFENs {
		position, _ := chess.ParseFEN(fen)
		positions = append(positions, &position)
	}
	return positions
}

// leastCost times a score until it is seen to take less than enough. The least of several times is one that the machine's load spared.
func (s *Session) leastCost(ctx context.Context, scoring Scoring, enough time.Duration) (time.Duration, error) {
	const mostTrials = 8
	positions, least := lopsidedPositions(), time.Hour
	for trial := 0; trial < mostTrials && least >= enough; trial++ {
		began := time.Now()
		if _, err := s.Scores(ctx, scoring, positions); err != nil {
			return 0, err
		}
		least = min(least, time.Since(began)/time.Duration(len(positions)))
	}
	return least, nil
}

func (s *Session) findQuickSearch(ctx context.Context) (Scoring, error) {
	if err := s.start(ctx); err != nil {
		return Scoring{}, err
	}
	ignored := map[string]bool{}
	for _, limit := range quickSearches {
		if ignored[limit.kind()] {
			continue
		}
		if err := s.NewGame(ctx, trialPosition(), limit); err != nil {
			ignored[limit.kind()] = true
			continue
		}
		got, err := s.Scores(ctx, Scoring{Search: limit}, lopsidedPositions())
		scored := 0
		for _, eval := range got.Evals {
			if eval != NoEval && eval != 0 {
				scored++
			}
		}
		if err == nil && scored == len(lopsidedFENs) {
			return Scoring{Search: limit}, nil
		}
	}
	if err := cmp.Or(ctx.Err(), s.neverAnswers()); err != nil {
		return Scoring{}, err
	}
	return Scoring{}, s.errorf("it gives no score: it has no `eval` command in a known form, and its quick searches report none; "+
		"have it print `info depth D score cp N`, or describe its command for a static score in [engines.%s.eval]", s.settings.Name)
}

// Scores are an engine's opinions of some positions.
type Scores struct {
	// Evals are in centipawns for White, or NoEval.
	Evals []int32
	// Leaves are the positions whose evaluation gave the scores: the ends of the principal variations, or else the positions themselves.
	Leaves []*chess.Position
}

// Scores asks about each position.
func (s *Session) Scores(ctx context.Context, scoring Scoring, positions []*chess.Position) (got Scores, err error) {
	if !scoring.Searches() {
		if s.score == nil {
			s.score, err = s.newAsker("eval", scoring.Static)
		}
		if err == nil {
			got.Evals, err = s.Evals(ctx, positions)
		}
		got.Leaves = positions
		return got, err
	}
	// An engine may fail at a rare position, as one does that knows no underpromotion.
	faults, mostFaults := 0, 1+len(positions)/200
	for _, position := range positions {
		eval, leaf, err := s.shallowScore(ctx, position, scoring.Search)
		if IsFault(err) && faults < mostFaults { // It gets a new process, as in Analyse.
			eval, leaf, err = s.shallowScore(ctx, position, scoring.Search)
		}
		if IsFault(err) && faults < mostFaults {
			faults++
		} else if IsFault(err) {
			return Scores{}, s.errorf("failed on %s: %w", position.FEN(), err)
		} else if err != nil {
			return Scores{}, err
		}
		got.Evals, got.Leaves = append(got.Evals, eval), append(got.Leaves, leaf)
	}
	return got, nil
}

// shallowScore returns the score of the first depth that the search reports, which does not depend on how far it gets.
func (s *Session) shallowScore(ctx context.Context, position *chess.Position, limit Limit) (int32, *chess.Position, error) {
	if err := s.start(ctx); err != nil {
		return NoEval, position, err
	}
	if s.speaks == Xboard {
		if err := s.NewGame(ctx, position, limit); err != nil {
			return NoEval, position, err
		}
	} else {
		s.continueWith(position, limit)
	}
	var first writtenLine
	var variation string
	result, err := s.play(ctx, Turn{}, func(line string, t *thinking) error {
		if best := t.best(); best.score.Known && (!first.score.Known || best.depth == first.depth) && best != first {
			first, variation = best, line
		}
		return nil
	})
	score := Result{Score: first.score}
	s.normalise(&score, position.Turn())
	if err != nil || !score.Score.Known || score.Score.Mate {
		return NoEval, position, err
	}
	leaf := *position
	if played := playVariation(&leaf, variation); played == 0 && result.Depth == first.depth && result.Move != chess.NoMove {
		leaf.Play(result.Move)
	}
	if position.Turn() == chess.Black {
		return -int32(score.Score.Centipawns()), &leaf, nil
	}
	return int32(score.Score.Centipawns()), &leaf, nil
}

// continueWith sets a position without beginning a new game, since clearing a hash table takes far longer than
// a search of depth 1, which gains next to nothing from it. Some engines clear it all the same, so it is made small.
func (s *Session) continueWith(position *chess.Position, limit Limit) {
	chess960 := s.isChess960(position)
	told := s.game.told && s.game.chess960 == chess960
	if size, ok := SmallestHash(*s.protocol.about()); ok && !told {
		s.protocol.setOption(declaredOption{name: "Hash"}, size)
	}
	if u, ok := s.protocol.(*uci); ok {
		u.position, u.goCommand = u.position[:0], ""
	}
	s.game = newGame(position, limit, chess960, false)
	s.game.told = told
}

// SmallestHash returns the least value of the option Hash that holds a table, if the engine has that option.
func SmallestHash(about About) (string, bool) {
	for _, option := range about.NumberOptions() {
		if option.Name == "Hash" {
			return fmt.Sprint(max(1, option.Min)), true
		}
	}
	return "", false
}

// playVariation plays the legal moves in a line of thinking output, and returns how many there were.
func playVariation(position *chess.Position, line string) (played int) {
	if _, variation, ok := strings.Cut(line, " pv "); ok {
		line = variation
	}
	for word := range strings.FieldsSeq(line) {
		if move, err := chess.ParseMove(position, word); err == nil {
			position.Play(move)
			played++
		} else if played > 0 {
			break
		}
	}
	return played
}

// QueenScore returns what a search says that a queen more is worth, which gives the engine's unit. It is 0 if that is not known.
func (s *Session) QueenScore(ctx context.Context, limit Limit) (int, error) {
	var scores []int
	for _, position := range lopsidedPositions() {
		result, err := s.Analyse(ctx, position, limit)
		if err != nil {
			return 0, err
		}
		if result.Score.Known && !result.Score.Mate && result.Score.Value > 0 {
			scores = append(scores, result.Score.Value)
		}
	}
	if len(scores) == 0 {
		return 0, nil
	}
	slices.Sort(scores)
	return scores[len(scores)/2], nil
}

// describeTuning says how a tuner would score positions, and what that and a start of the engine cost.
func (s *Session) describeTuning(ctx context.Context) (string, error) {
	const enough, mostPositions = 100 * time.Millisecond, 2000
	scoring, err := s.FindScoring(ctx)
	if err != nil {
		return "", err
	}
	s.stop(quitGrace)
	began := time.Now()
	positions := lopsidedPositions()
	if _, err := s.Scores(ctx, scoring, positions[:1]); err != nil {
		return "", err
	}
	start := time.Since(began)
	for ; ; positions = slices.Repeat(positions, 5) {
		began = time.Now()
		if _, err := s.Scores(ctx, scoring, positions); err != nil {
			return "", err
		}
		if took := time.Since(began); took > enough || len(positions) > mostPositions {
			return fmt.Sprintf("a start takes %.0f ms, and a score from %s %.3f ms", 1000*start.Seconds(), scoring, 1000*took.Seconds()/float64(len(positions))), nil
		}
	}
}
