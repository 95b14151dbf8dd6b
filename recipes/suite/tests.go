// This file reads the tests of EPD files, and judges answers to them.

package suite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/epd"
	"github.com/kingmaker/kingmaker/internal/data/filekind"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/suiteresult"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

type test struct {
	suite       int // its index in the result
	line        *epd.Line
	best, avoid []chess.Move
	mate        int // in so many moves; below 0 the side to move is mated
}

// readSuites returns the tests of each file, and starts the file's entry in result.
func readSuites(job recipe.Job, p Params, result *suiteresult.Result) (all []test, err error) {
	for i, file := range job.Inputs("suites") {
		tests, rejected, err := readSuite(file, i, p)
		if err != nil {
			return nil, err
		}
		job.Count("positions", int64(len(tests)))
		job.Count("rejected", int64(len(rejected)))
		switch {
		case len(tests) == 0 && len(rejected) == 0:
			return nil, fmt.Errorf("%s has no positions", file.Name())
		case len(tests) == 0:
			if kind := filekind.Explain(file, filekind.EPD); kind != "" {
				return nil, errors.New(kind)
			}
			return nil, fmt.Errorf("%s:%d: %s; none of the file's %d lines is a test", file.Name(), rejected[0].Line, rejected[0].Cause, len(rejected))
		case len(rejected) > 0:
			job.Warn("%s:%d: %s; the result lists all rejected lines, %d in this file", file.Name(), rejected[0].Line, rejected[0].Cause, len(rejected))
		}
		result.Suites = append(result.Suites, suiteresult.Suite{Name: title(file), Rejected: rejected})
		all = append(all, tests...)
	}
	return all, nil
}

// Bundled is the input that holds Kingmaker's own suite. Its positions are from Squire's games, but nothing in it
// depends on that engine, so only the result has the name by which users know it.
const Bundled = "bundled suite"

func title(file recipe.File) string {
	if file.Name() == Bundled {
		return "squire-tactics.epd"
	}
	return file.Name()
}

// mostLines bounds the memory that a file such as Lichess's millions of puzzles can take unasked.
const mostLines = 100_000

func readSuite(file recipe.File, index int, p Params) (tests []test, rejected []suiteresult.Rejected, err error) {
	text, err := unpack.OpenText(file)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = text.Close() }()
	for line, err := range readLines(text, p.Chess960) {
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
		if p.Positions == 0 && len(tests) == mostLines || len(rejected) == mostLines {
			return nil, nil, fmt.Errorf("%s:%d: the file has more than %d tests or rejected lines, all of which a result would list; "+
				"set suite.positions to how many tests to take from its start", file.Name(), line.Number, mostLines)
		}
		t := test{suite: index, line: line}
		if err := t.readMoves(); err != nil {
			rejected = append(rejected, suiteresult.Rejected{Line: line.Number, Cause: err.Error()})
			continue
		}
		tests = append(tests, t)
		if len(tests) == p.Positions {
			break
		}
	}
	return tests, rejected, nil
}

func (t *test) readMoves() (err error) {
	if t.line.Fault != nil {
		return t.line.Fault
	}
	if t.best, err = t.line.Moves("bm"); err != nil {
		return err
	}
	if t.avoid, err = t.line.Moves("am"); err != nil {
		return err
	}
	if t.mate, err = t.line.Mate(); err != nil {
		return err
	}
	if len(t.best)+len(t.avoid) == 0 && t.mate == 0 {
		return errors.New("there is no bm or am to test for, and no dm")
	}
	return nil
}

func (t *test) describe(candidate, baseline engineio.Result) suiteresult.Position {
	return suiteresult.Position{
		ID: cmp.Or(t.line.Get("id"), fmt.Sprint("line ", t.line.Number)), Line: t.line.Number, FEN: t.line.Position.FEN(),
		Best: t.notation(t.best), Avoid: t.notation(t.avoid), Mate: t.mate, Candidate: t.judge(candidate), Baseline: t.judge(baseline),
	}
}

func (t *test) notation(moves []chess.Move) (words []string) {
	for _, move := range moves {
		words = append(words, t.line.Position.SAN(move))
	}
	return words
}

func (t *test) judge(r engineio.Result) suiteresult.Answer {
	a := suiteresult.Answer{Score: r.Score.String(), Nodes: r.Nodes}
	if r.Move != chess.NoMove {
		a.Move = t.line.Position.SAN(r.Move)
		a.Solved = (len(t.best) == 0 && t.mate == 0 || slices.Contains(t.best, r.Move) || t.mates(r.Score)) && !slices.Contains(t.avoid, r.Move)
	}
	return a
}

// mates reports whether a score is the test's mate, or a shorter one by the same side.
func (t *test) mates(s engineio.Score) bool {
	return s.Mate && (0 < s.Value && s.Value <= t.mate || t.mate <= s.Value && s.Value < 0)
}
