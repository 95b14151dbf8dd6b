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
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
	"github.com/kingmaker/kingmaker/manifest"
)

func init() {
	scriptCommands["toy"] = copyToy
	scriptCommands["toy-labels"] = toyLabels
	scriptCommands["tuned"] = checkTuned
	scriptCommands["toy-work"] = checkToyWork
	scriptCommands["same-loss"] = sameLoss
	scriptCommands["colours-tied"] = coloursTied
	scriptCommands["cheap-tune"] = cheapTune
	scriptCommands["same-fall"] = sameFall
	scriptCommands["append-lines"] = appendLines
}

// toy DIR [crlf] puts the toy engine's sources in a folder.
func copyToy(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(filepath.Join(testkit.Root(), "targets", "testdata", "toy"))))
	if file := ts.MkAbs(args[0] + "/toy.c"); len(args) > 1 {
		ts.Check(os.WriteFile(file, []byte(strings.ReplaceAll(ts.ReadFile(file), "\n", "\r\n")), 0o666))
	}
}

// randomPositions returns the first n of some random games.
func randomPositions(n int) (positions []chess.Position) {
	random := rand.New(rand.NewPCG(1, 1))
	for board, ply := chess.Start(), 0; len(positions) < n; ply++ {
		moves := board.AppendMoves(nil)
		if len(moves) == 0 || ply == 120 {
			board, ply = chess.Start(), 0
			continue
		}
		board.Play(moves[random.IntN(len(moves))])
		if ply > 10 && ply%5 == 0 && !board.InCheck() {
			positions = append(positions, board)
		}
	}
	return positions
}

// toy-labels PROGRAM FILE N [LINE...] writes N random positions, with the scores that a toy gives them after the lines.
func toyLabels(ts *testscript.TestScript, _ bool, args []string) {
	positions, lines := randomPositions(int(numberArg(ts, args[2]))), args[3:]
	for _, position := range positions {
		lines = append(lines, "position fen "+position.FEN(), "eval")
	}
	input := strings.Join(lines, "\n") + "\n"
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

// colours-tied FILE TABLE checks that the second half of a table is the first negated.
func coloursTied(ts *testscript.TestScript, negated bool, args []string) {
	var values []float64
	for _, p := range resultIn[tuneresult.Tune](ts, args[0]).Parameters {
		if p.Table == args[1] {
			values = append(values, p.After)
		}
	}
	tied := slices.EqualFunc(values[:len(values)/2], values[len(values)/2:], func(white, black float64) bool { return white == -black })
	expect(ts, negated, tied && len(values) > 0, "%s is %v", args[1], values)
}

// cheap-tune FILE EVALUATIONS TRIALS bounds a tune's evaluations a position, and its lists of values, each of which may be a build.
func cheapTune(ts *testscript.TestScript, negated bool, args []string) {
	t := resultIn[tuneresult.Tune](ts, args[0])
	made, err := manifest.Read(ts.MkAbs(args[0]) + manifest.Suffix)
	ts.Check(err)
	each, trials := float64(t.Evaluations)/float64(t.Positions+t.HeldOut), made.Counts.Get("trials")
	ts.Logf("%.1f evaluations a position, and %d trials", each, trials)
	expect(ts, negated, each <= numberArg(ts, args[1]) && float64(trials) <= numberArg(ts, args[2]), "that is too many")
}

// same-fall FILE OTHER SHARE checks that a tune's held-out loss fell by that share of another's.
func sameFall(ts *testscript.TestScript, negated bool, args []string) {
	t, other := resultIn[tuneresult.Tune](ts, args[0]), resultIn[tuneresult.Tune](ts, args[1])
	share := (t.LossBefore - t.LossAfter) / (other.LossBefore - other.LossAfter)
	ts.Logf("the loss fell by %.3f of the other's fall", share)
	expect(ts, negated, share >= numberArg(ts, args[2]), "that is too little")
}

// append-lines FILE LINE... adds to a file.
func appendLines(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(ts.ReadFile(args[0])+strings.Join(args[1:], "\n")+"\n"), 0o666))
}
