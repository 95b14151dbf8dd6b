package targets_test

// This file holds the script commands of tune and loss.

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func init() {
	scriptCommands["toy"] = copyToy
	scriptCommands["toy-labels"] = toyLabels
	scriptCommands["tuned"] = checkTuned
	scriptCommands["toy-work"] = checkToyWork
	scriptCommands["same-loss"] = sameLoss
}

// toy DIR [crlf] puts the toy engine's sources in a folder.
func copyToy(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(filepath.Join(testkit.Root(), "targets", "testdata", "toy"))))
	if file := ts.MkAbs(args[0] + "/toy.c"); len(args) > 1 {
		ts.Check(os.WriteFile(file, []byte(strings.ReplaceAll(ts.ReadFile(file), "\n", "\r\n")), 0o666))
	}
}

// toy-labels PROGRAM FILE N [LINE...] writes the first N positions of some random games, with the scores that a toy gives them after the lines.
func toyLabels(ts *testscript.TestScript, _ bool, args []string) {
	random := rand.New(rand.NewPCG(1, 1))
	var positions []chess.Position
	input := strings.Join(append(args[3:], ""), "\n")
	for board, ply := chess.Start(), 0; len(positions) < int(numberArg(ts, args[2])); ply++ {
		moves := board.AppendMoves(nil)
		if len(moves) == 0 || ply == 120 {
			board, ply = chess.Start(), 0
			continue
		}
		board.Play(moves[random.IntN(len(moves))])
		if ply > 10 && ply%5 == 0 && !board.InCheck() {
			positions, input = append(positions, board), input+"position fen "+board.FEN()+"\neval\n"
		}
	}
	cmd := exec.Command(ts.MkAbs(args[0]))
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	ts.Check(err)
	var text strings.Builder
	for i, reply := range regexp.MustCompile(`score (\S+)`).FindAllStringSubmatch(string(out), -1) {
		fmt.Fprintf(&text, "%s | %g | 0.5\n", positions[i].FEN(), numberArg(ts, reply[1])*float64(1-2*int(positions[i].Turn())))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text.String()), 0o666))
}

func resultIn[T any](ts *testscript.TestScript, file string) (result T) {
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &result))
	return result
}

// tuned FILE TABLE VALUE... checks the first values that a tune found for a table.
func checkTuned(ts *testscript.TestScript, negated bool, args []string) {
	var got []string
	for _, p := range resultIn[tuneresult.Tune](ts, args[0]).Parameters {
		if p.Table == args[1] && len(got) < len(args)-2 {
			got = append(got, fmt.Sprint(p.After))
		}
	}
	expect(ts, negated, strings.Join(got, " ") == strings.Join(args[2:], " "), "%s was tuned to %v", args[1], got)
}

// toy-work LOG MOST checks how many positions the toys have scored in all, and empties their log.
func checkToyWork(ts *testscript.TestScript, negated bool, args []string) {
	sum := 0.0
	for line := range strings.FieldsSeq(ts.ReadFile(args[0])) {
		sum += numberArg(ts, line)
	}
	ts.Logf("%.0f evaluations", sum)
	expect(ts, negated, sum > 0 && sum <= numberArg(ts, args[1]), "the engine scored %.0f positions", sum)
	ts.Check(os.Remove(ts.MkAbs(args[0])))
}

// same-loss TUNE LOSS checks that a comparison found the losses that a tune states.
func sameLoss(ts *testscript.TestScript, negated bool, args []string) {
	t, l := resultIn[tuneresult.Tune](ts, args[0]), resultIn[tuneresult.Loss](ts, args[1])
	same := math.Abs(t.LossAfter-l.CandidateLoss)+math.Abs(t.LossBefore-l.BaselineLoss) < 1e-7 && t.LossAfter < t.LossBefore
	expect(ts, negated, same, "the tune states %g and %g, and the comparison %g and %g", t.LossBefore, t.LossAfter, l.BaselineLoss, l.CandidateLoss)
}
