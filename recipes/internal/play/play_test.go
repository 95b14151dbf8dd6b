package play

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
)

// A script plays both sides from a list such as "e4:30 e5:-25", where a move may
// have the mover's score, and then fails with its error.
type script struct {
	moves   string
	err     error
	elapsed time.Duration
	limit   engineio.Limit
	start   chess.Position
	turns   []engineio.Turn
}

func (s *script) NewGame(_ context.Context, start *chess.Position, _ engineio.Limit) error {
	s.start = *start
	return nil
}

func (s *script) Play(_ context.Context, turn engineio.Turn) (engineio.Result, error) {
	s.turns = append(s.turns, turn)
	position, words := s.start, strings.Fields(s.moves)
	for _, move := range turn.Moves {
		position.Play(move)
	}
	if len(turn.Moves) == len(words) {
		return engineio.Result{Resigned: s.err == nil}, s.err
	}
	text, score, known := strings.Cut(words[len(turn.Moves)], ":")
	result := engineio.Result{Depth: 7, Elapsed: s.elapsed, Score: engineio.Score{Known: known, Mate: strings.HasPrefix(score, "M")}}
	_, _ = fmt.Sscan(strings.TrimPrefix(score, "M"), &result.Score.Value)
	var err error
	result.Move, err = chess.ParseMove(&position, text)
	return result, err
}

func (s *script) run(t *testing.T, opening Opening, rules Rules) *Game {
	t.Helper()
	game, err := Play(t.Context(), Player{s, s.limit}, Player{s, s.limit}, opening, rules, nil)
	if err != nil {
		t.Fatal(err)
	}
	game.names = [2]string{"A", `B "2"` + "\n"}
	return game
}

func TestEnds(t *testing.T) {
	judged := Rules{Adjudication: Adjudication{WinScore: 500, WinMoves: 2, DrawScore: 10, DrawMoves: 1, DrawAfter: 2}}
	level := Rules{Adjudication: Adjudication{DrawScore: 10, DrawMoves: 2}}
	patient := Rules{TimeMargin: 50 * time.Millisecond}
	for _, c := range []struct {
		fen    string
		script script
		rules  Rules
		end    End
		result chess.Result
		plies  int
	}{
		{"", script{moves: "f3 e5 g4 Qh4"}, Rules{}, Checkmate, chess.BlackWins, 4},
		{"k7/8/1K6/8/8/8/8/2Q5 w - -", script{moves: "Qc7"}, Rules{}, Stalemate, chess.Draw, 1},
		{"", script{moves: "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 e4"}, Rules{}, Repetition, chess.Draw, 8},
		{"k7/8/1K6/8/8/8/8/2Q5 w - - 99 80", script{moves: "Qd1"}, Rules{}, FiftyMoves, chess.Draw, 1},
		{"k7/8/1K6/8/8/8/8/2Q5 w - - 99 80", script{moves: "Qc8"}, Rules{}, Checkmate, chess.WhiteWins, 1},
		{"k7/8/8/8/8/8/1r6/KN6 w - -", script{moves: "Kxb2"}, Rules{}, DeadPosition, chess.Draw, 1},
		{"", script{moves: "e4"}, Rules{}, Resignation, chess.WhiteWins, 1},
		{"", script{moves: "e4", err: engineio.ErrCrashed}, Rules{}, Crash, chess.WhiteWins, 1},
		{"", script{moves: "e4 e5", err: engineio.ErrIllegalMove}, Rules{}, IllegalMove, chess.BlackWins, 2},
		{"", script{err: engineio.ErrTimeout}, Rules{}, Timeout, chess.BlackWins, 0},
		{"", script{moves: "a3:600 a6:-600 b3:500 b6:M-9 c3"}, judged, AdjudicatedWin, chess.WhiteWins, 4},
		{"", script{moves: "a3:0 a6:600 b3:-600 b6:600 c3:-600 c6"}, judged, AdjudicatedWin, chess.BlackWins, 5},
		{"", script{moves: "a3:600 a6:600 b3:600 b6:600 c3:600"}, judged, Resignation, chess.WhiteWins, 5}, // they disagree
		{"", script{moves: "a3:0 a6:0 b3:10 Nf6:-10 c3"}, judged, AdjudicatedDraw, chess.Draw, 4},
		// The count for a draw starts again at a pawn move or a capture, and includes that move.
		{"", script{moves: "Nf3:0 Nf6:0 e4:0 Nc6:0 Nc3:0 Nb4:0 Nb5:0"}, level, AdjudicatedDraw, chess.Draw, 6},
		{"", script{moves: "e4:0 Nf6:0 Nf3:0 Nxe4:0 Nc3:0 Nc6:0 Nb5:0 Nb4:0"}, level, AdjudicatedDraw, chess.Draw, 7},
		{"", script{moves: "a3 a6 b3 b6 c3"}, Rules{Adjudication: Adjudication{MaxMoves: 2}}, AdjudicatedDraw, chess.Draw, 4},
		{"", script{moves: "e4 e5", elapsed: 70 * time.Millisecond, limit: engineio.Limit{Movetime: 20}}, patient, Resignation, chess.BlackWins, 2},
		{"", script{moves: "a3 a6 b3 b6 c3"}, judged, Resignation, chess.WhiteWins, 5}, // no score is not a level one
	} {
		game := c.script.run(t, Opening{FEN: c.fen}, c.rules)
		if game.End != c.end || game.Result != c.result || game.Plies() != c.plies || (game.Fault != nil) != (c.script.err != nil) {
			t.Errorf("%q: %s, %s after %d plies, fault %v", c.script.moves, game.End, game.Result, game.Plies(), game.Fault)
		}
		for read, err := range pgn.Read(bytes.NewReader(game.AppendPGN(nil, "Test", "1"))) {
			if err != nil || read.Fault != nil || read.Result != c.result || len(read.Moves) != c.plies {
				t.Errorf("%q reads back as %+v, %v", c.script.moves, read, err)
			}
		}
	}
}

func TestClocks(t *testing.T) {
	s := script{moves: "a3 a6 b3 b6 c3 c6 d3 d6", elapsed: 500 * time.Millisecond, limit: engineio.Limit{Clock: "1.25+0.1"}}
	game := s.run(t, Opening{}, Rules{TimeMargin: 50 * time.Millisecond})
	if want := [2]time.Duration{450 * time.Millisecond, 850 * time.Millisecond}; s.turns[3].Clocks != want {
		t.Errorf("the clocks are %v, want %v", s.turns[3].Clocks, want)
	}
	// The third move is within the margin, and the fourth is not.
	if game.End != Timeout || game.Result != chess.BlackWins || game.Plies() != 6 {
		t.Errorf("%s, %s after %d plies", game.End, game.Result, game.Plies())
	}
	if text := string(game.AppendPGN(nil, "Test", "1")); !strings.Contains(text, "{0.500s, White loses on time}") {
		t.Error(text)
	}
}

func TestAnOverrunMovetimeLoses(t *testing.T) {
	s := script{moves: "e4 e5", elapsed: 71 * time.Millisecond, limit: engineio.Limit{Movetime: 20}}
	if game := s.run(t, Opening{}, Rules{TimeMargin: 50 * time.Millisecond}); game.End != Timeout || game.Result != chess.BlackWins {
		t.Errorf("%s, %s", game.End, game.Result)
	}
}

func TestEachControlOfMovesBringsMoreTime(t *testing.T) {
	s := script{moves: "a3 a6 b3 b6 c3 c6", elapsed: 400 * time.Millisecond, limit: engineio.Limit{Clock: "2/0:01"}}
	game := s.run(t, Opening{}, Rules{})
	if want := [2]time.Duration{1200 * time.Millisecond, 600 * time.Millisecond}; s.turns[3].Clocks != want || s.turns[3].Made != 1 || game.End != Resignation {
		t.Errorf("Black's second turn is %+v, and the game is among the %s", s.turns[3], game.End)
	}
	if text := string(game.AppendPGN(nil, "Test", "1")); !strings.Contains(text, `[TimeControl "2/1"]`) {
		t.Error(text)
	}
}

func TestAnInterruptedGameIsNoForfeit(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	player := Player{Engine: &script{err: engineio.ErrCrashed}}
	if _, err := Play(ctx, player, player, Opening{}, Rules{}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPGN(t *testing.T) {
	s := script{moves: "f3 e5:29 g4:M-1 Qh4:M1"}
	game := s.run(t, Opening{Moves: []chess.Move{chess.MakeMove(13, 21)}}, Rules{})
	text := string(game.AppendPGN(nil, "Test", "3"))
	want := `[Result "0-1"]

1. f3 {book} e5 {+0.29/7} 2. g4 {-M2/7} Qh4# {+M1/7, Black mates} 0-1

`
	if !strings.HasSuffix(text, want) || strings.Count(text, "\n") != 10 || !strings.Contains(text, `[Black "B \"2\"`) {
		t.Errorf("got\n%s", text)
	}
}

func TestTemperatureStaysWithinItsMargin(t *testing.T) {
	line := func(move chess.Move, score int) engineio.Line {
		return engineio.Line{Move: move, Score: engineio.Score{Known: true, Value: score}}
	}
	search := engineio.Result{Move: 1, Score: line(1, 50).Score, Lines: []engineio.Line{line(1, 50), line(2, 20), line(3, 19)}}
	chosen := map[chess.Move]int{}
	for n := range 200 {
		chosen[Temperature{Margin: 30}.choose(search, Random("test", 1, n))]++
	}
	if chosen[1] < 70 || chosen[2] < 70 || chosen[3] > 0 {
		t.Errorf("chosen: %v", chosen)
	}
}

func TestOpeningsRespectTheBoundOnTheirScore(t *testing.T) {
	judge, err := engineio.Open(enginetest.NewWorker(t, enginetest.Squire(t)), engineio.Settings{Name: "squire", Role: "engine"})
	if err != nil {
		t.Fatal(err)
	}
	limit := engineio.Limit{Depth: 2}
	largest := func(openings Openings) (largest int) {
		for n := range 20 {
			opening, err := openings.Draw(t.Context(), Opening{}, Random("test", 1, n), Player{judge, limit})
			if err != nil || len(opening.Moves) != openings.RandomPlies {
				t.Fatal(opening, err)
			}
			_, end, _ := opening.replay()
			search, err := judge.Analyse(t.Context(), &end.Position, limit)
			if err != nil {
				t.Fatal(err)
			}
			largest = max(largest, search.Score.Centipawns(), -search.Score.Centipawns())
		}
		return largest
	}
	if free, bounded := largest(Openings{"dfrc", 10, 0}), largest(Openings{"dfrc", 10, 40}); free <= 40 || bounded > 40 {
		t.Errorf("the largest score is %d without the bound of 40 and %d with it", free, bounded)
	}
}

// A shyJudge fails to score so many openings, in turn by silence and by giving no move.
type shyJudge struct{ failures int }

func (*shyJudge) NewGame(context.Context, *chess.Position, engineio.Limit) error { return nil }

func (j *shyJudge) Play(context.Context, engineio.Turn) (engineio.Result, error) {
	j.failures--
	if j.failures >= 0 && j.failures%2 == 0 {
		return engineio.Result{}, engineio.ErrIllegalMove
	}
	return engineio.Result{Score: engineio.Score{Known: j.failures < 0}}, nil
}

func TestAnOpeningThatTheJudgeCannotScoreIsPassedOver(t *testing.T) {
	draw := func(failures int) error {
		_, err := Openings{"standard", 8, 40}.Draw(t.Context(), Opening{}, Random("test", 1, 1), Player{Engine: &shyJudge{failures}})
		return err
	}
	if err := draw(3); err != nil {
		t.Errorf("three failures give %v", err)
	}
	if err := draw(100); !errors.Is(err, errNoScore) {
		t.Errorf("a judge that never scores gives %v", err)
	}
}

// bookJob is the part of a Job that reading a book needs.
type bookJob struct {
	recipe.Job
	files    recipe.Files
	warnings []string
}

func (j *bookJob) Inputs(role string) []recipe.File { return j.files.Inputs(role) }
func (j *bookJob) Count(string, int64)              {}
func (j *bookJob) Warn(format string, args ...any) {
	j.warnings = append(j.warnings, fmt.Sprintf(format, args...))
}

func newBookJob(t *testing.T, text string) *bookJob {
	path := filepath.Join(t.TempDir(), "book")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	worker := enginetest.NewWorker(t, "unused")
	worker.Add("book", "book", path)
	return &bookJob{files: worker}
}

func TestBooks(t *testing.T) {
	for _, c := range []struct {
		text    string
		lines   int
		message string
	}{
		{"1. Nf3 d5 2. d4 *\n\n[Event \"?\"]\n\n1. d4 d5 2. Nf3 *\n\n[Event \"?\"]\n\n1. e4 *\n", 2, ""},
		{"[Event \"?\"]\n\n1. e4 *\n\n[Event \"?\"]\n\n1. e5 *\n\n[Event \"?\"]\n\n1. f3 e5 2. g4 Qh4 *\n", 1, "2 of the book's openings cannot be played; the first is book:7: illegal"},
		{"# a comment\n" + chess.StartFEN + "\n8/8/8/8/8/8/8/8 w - -\n", 1, "book:3: "},
		{"k7/8/8/8/8/8/8/K7 w - -\n", 0, "already over"},
		{"", 0, "no usable opening"},
	} {
		job := newBookJob(t, c.text)
		book, err := ReadBook(job, 1, 10)
		if said := fmt.Sprint(job.warnings, err); len(book) != c.lines || !strings.Contains(said, c.message) || (err != nil) != (c.lines == 0) {
			t.Errorf("%q gives %d lines and %s", c.text, len(book), said)
		}
	}
}

func TestWantingMoreLinesKeepsTheFirst(t *testing.T) {
	var text strings.Builder
	for n := range 300 {
		start := chess.Start960(n%200, n%200)
		fmt.Fprintln(&text, start.FEN())
	}
	job := newBookJob(t, text.String())
	few, _ := ReadBook(job, 1, 7)
	all, _ := ReadBook(job, 1, 1000)
	other, _ := ReadBook(job, 2, 7)
	if len(all) != 200 || !reflect.DeepEqual(few, all[:7]) {
		t.Errorf("%d lines; the first 7 are %v, but alone %v", len(all), all[:7], few)
	}
	if slices.EqualFunc(few, other, func(a, b bookLine) bool { return a.FEN == b.FEN }) {
		t.Error("the seed does not change the order")
	}
}
