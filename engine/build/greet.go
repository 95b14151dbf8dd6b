// Asking an unknown program whether it is an engine.

package build

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// A greeting is what is said to a program, and the line that shows it to be an engine. A short search follows, for which it loads its files.
type greeting struct {
	hello, search string
	answer, move  *regexp.Regexp
}

var greetings = map[string]greeting{
	engineio.UCI: {
		"uci\n", "isready\nucinewgame\nposition startpos\ngo depth 1 movetime 100\n",
		regexp.MustCompile(`(^|\W)uciok\s*$`), regexp.MustCompile(`^bestmove`),
	},
	engineio.Xboard: {
		"xboard\nprotover 2\n", "new\nsd 1\nst 1\ngo\n",
		regexp.MustCompile(`(^|\W)feature \w+=`), regexp.MustCompile(`^(move|My move)`),
	},
}

const (
	// After hangUpTime a silent program's input is closed. One that is no engine then ends, and a slow engine still answers.
	hangUpTime = 3 * time.Second
	// answerTime is for the likeliest programs, which may be loading their tables, and glanceTime for the rest.
	answerTime, glanceTime = 30 * time.Second, 8 * time.Second
	searchTime             = 3 * time.Second
)

// greet runs a program in its own folder, which lies in tree, and fails unless it answers in the protocol.
func greet(ctx context.Context, program, protocol, tree string, patience time.Duration) (runner.Seen, error) {
	seen, err := converse(ctx, program, greetings[protocol], tree, hangUpTime, patience)
	if errors.Is(err, errAnsweredLate) {
		return converse(ctx, program, greetings[protocol], tree, 3*answerTime, 2*answerTime)
	}
	return seen, err
}

var errAnsweredLate = errors.New("it answered when it could no longer be asked to search")

func converse(ctx context.Context, program string, g greeting, tree string, hangUpAfter, patience time.Duration) (runner.Seen, error) {
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return runner.Seen{}, err
	}
	defer func() { _ = output.Close() }()
	var said proc.Tail
	control := runner.Control{Passed: runner.SearchPaths()}
	p := runner.Program{Words: engineio.Command(program), Dir: filepath.Dir(program), Stdout: theirOutput, Stderr: &said, Control: control, Private: []string{tree}}
	cmd := p.Command()
	cmd.WaitDelay = searchTime
	input, err := cmd.StdinPipe()
	var running *runner.Running
	if err == nil {
		running, err = p.Start(cmd)
	}
	_ = theirOutput.Close()
	if err != nil {
		return runner.Seen{}, fmt.Errorf("it cannot be run: %w", err)
	}
	defer context.AfterFunc(ctx, running.Kill)()

	lines := bufio.NewScanner(io.TeeReader(output, &said))
	exchange := func(text string, reply *regexp.Regexp, limit time.Duration) bool {
		defer time.AfterFunc(limit, running.Kill).Stop()
		_, _ = io.WriteString(input, text) // A program that has gone gives no reply.
		for lines.Scan() {
			if reply.Match(lines.Bytes()) {
				return true
			}
		}
		return false
	}
	hangUp := time.AfterFunc(hangUpAfter, func() { _ = input.Close() })
	answered := exchange(g.hello, g.answer, patience)
	inTime := hangUp.Stop()
	if answered && inTime {
		exchange(g.search, g.move, searchTime)
	}
	running.Kill()
	seen := running.Seen()
	if answered && !inTime {
		return seen, errAnsweredLate
	}
	if answered {
		return seen, nil
	}
	if last := said.Lines(5); len(last) > 0 {
		return seen, errors.New("it does not answer, but says:\n  " + strings.Join(last, "\n  "))
	}
	return seen, errors.New("it says nothing")
}
