package targets_test

// This file adds the commands that the scripts for training text use. Those that compare unpack what they read.
//
//	same-lines A B [REGEXP]    the files have the same lines in order, of those that match
//	dealt-into WHOLE PART...   the parts hold exactly the lines of the whole, in any order
//	no-common-line A B         no line is in both files
//	cut-last-bytes FILE N      truncates the file by N bytes
//	add-games FILE FIRST N     appends N games of 30 random plies, which follow from their numbers

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

func init() {
	scriptCommands["same-lines"] = sameLines
	scriptCommands["dealt-into"] = dealtInto
	scriptCommands["no-common-line"] = noCommonLine
	scriptCommands["cut-last-bytes"] = cutLastBytes
	scriptCommands["add-games"] = addRandomGames
}

// unpackedLines fails for an empty file, of which any claim would hold.
func unpackedLines(ts *testscript.TestScript, names ...string) (lines []string) {
	for _, name := range names {
		r, err := unpack.Open(unpack.Path(ts.MkAbs(name)))
		ts.Check(err)
		text, err := io.ReadAll(r)
		ts.Check(err)
		ts.Check(r.Close())
		expect(ts, false, len(text) > 0, "%s is empty", name)
		lines = slices.AppendSeq(lines, strings.Lines(string(text)))
	}
	return lines
}

func sameLines(ts *testscript.TestScript, negated bool, args []string) {
	wanted := regexp.MustCompile(strings.Join(args[2:], ""))
	matching := func(name string) []string {
		return slices.DeleteFunc(unpackedLines(ts, name), func(line string) bool { return !wanted.MatchString(line) })
	}
	a, b := matching(args[0]), matching(args[1])
	expect(ts, negated, len(a) > 0 && slices.Equal(a, b), "the files have %d and %d lines", len(a), len(b))
}

func dealtInto(ts *testscript.TestScript, negated bool, args []string) {
	whole, parts := unpackedLines(ts, args[0]), unpackedLines(ts, args[1:]...)
	slices.Sort(whole)
	slices.Sort(parts)
	expect(ts, negated, slices.Equal(whole, parts), "the whole has %d lines and the parts %d", len(whole), len(parts))
}

func noCommonLine(ts *testscript.TestScript, negated bool, args []string) {
	first, common := map[string]bool{}, 0
	for _, line := range unpackedLines(ts, args[0]) {
		first[line] = true
	}
	for _, line := range unpackedLines(ts, args[1]) {
		if first[line] {
			common++
		}
	}
	expect(ts, negated, common == 0, "%d lines are in both files", common)
}

func cutLastBytes(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))-n)))
}

func addRandomGames(ts *testscript.TestScript, _ bool, args []string) {
	first, err := strconv.Atoi(args[1])
	ts.Check(err)
	n, err := strconv.Atoi(args[2])
	ts.Check(err)
	text, _ := os.ReadFile(ts.MkAbs(args[0])) // It need not exist yet.
	var moves []chess.Move
	for game := first; game < first+n; game++ {
		random := rand.New(rand.NewPCG(uint64(game), 1))
		p, result := chess.Start(), []string{"1-0", "0-1", "1/2-1/2"}[game%3]
		// The long tag makes few games fill several shards.
		text = fmt.Appendf(text, "[Event \"%d\"]\n[Result %q]\n[Annotator \"%s\"]\n\n", game, result, strings.Repeat("x", 2000))
		for plies := 0; plies < 30; {
			moves = p.AppendMoves(moves[:0])
			move, next := moves[random.IntN(len(moves))], p
			next.Play(move)
			if next.Mate() == chess.NotEnded {
				text = append(p.AppendSAN(text, move), ' ')
				p, plies = next, plies+1
			}
		}
		text = append(text, result+"\n\n"...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o666))
}
