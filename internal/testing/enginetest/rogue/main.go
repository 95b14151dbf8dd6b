// Command rogue is a chess engine for tests, with the bad habits of real ones.
//
// It plays the first legal move, and its scores count the pieces, so a test can
// tell which position an answer is for.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
)

var (
	like       = flag.String("like", "", `"typhoon" (xboard, prompts, boards, a quit that overtakes), "shallowguess" (no limit but time), "leorik" (an early last report), "ancient" (xboard without ping) "terse" (which does not even refuse it) or "crafty" (xboard, White's scores, one game a process)`)
	fixedScore = flag.String("score", "", "give this score in every search")
	book       = flag.String("book", "", `play the first move from a book, and on "book off" either "obey" or "exit"`)
	greets     = flag.String("greets", "", "print this line first")

	fault = flag.String("fault", "", "crash, hang, flood, babble, illegal, resign, refuse or mute")
	on    = flag.String("on", "", "the fault strikes positions whose FEN holds this text")
	once  = flag.String("once", "", "the fault strikes only while this file, which it makes, is missing")

	diesOn   = flag.String("dies-on", "", "exit on this command")
	overtake = flag.Bool("overtake", false, "answer isready and ping before the request that came first")
	stays    = flag.Bool("ignores-quit", false, "ignore quit")
	noisy    = flag.Bool("noisy", false, "write a megabyte to standard error with each answer")
	learns   = flag.Bool("learns", false, "add the number of earlier searches to each score")
	logFile  = flag.String("log", "", "append each command to this file")
	child    = flag.String("child", "", "start a child that holds this file open for ever")
)

type engine struct {
	position chess.Position
	xboard   bool
	posting  bool
	depth    int
	searches int
	played   bool
	inBook   bool
}

func main() {
	flag.Parse()
	e := engine{position: chess.Start(), xboard: *like == "typhoon" || *like == "ancient" || *like == "terse" || *like == "crafty", posting: true}
	startChild()
	e.inBook = *book != ""
	if *greets != "" {
		fmt.Println(*greets)
	}
	if *like == "typhoon" {
		fmt.Println("Rogue 1.0, after Typhoon\nHash sizes: 16 MB (main), 2 MB (pawn)")
		check(os.WriteFile("rogue.log", nil, 0o644))
	}
	for line := range commands() {
		record(line)
		for command := range strings.SplitSeq(line, ";") {
			e.obey(command)
		}
	}
	time.Sleep(time.Hour) // the end of input does not end it
}

// commands reads ahead, as an engine with an input thread does.
func commands() <-chan string {
	queue := make(chan string, 1<<16)
	go func() {
		defer close(queue)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); queue <- lines.Text() {
			if lines.Text() == "quit" && *like == "typhoon" {
				record("quit")
				os.Exit(0)
			}
		}
	}()
	return queue
}

func startChild() {
	if *child == "" {
		return
	}
	held, err := os.OpenFile(*child, os.O_WRONLY, 0)
	check(err)
	sleeper := exec.Command("sleep", "3600")
	sleeper.Stdout = held
	check(sleeper.Start())
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func record(line string) {
	if *logFile == "" {
		return
	}
	log, err := os.OpenFile(*logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	check(err)
	_, err = fmt.Fprintln(log, line)
	check(err)
	check(log.Close())
}

// strikes reports whether the fault is of this kind and due in this position.
func strikes(kind, fen string) bool {
	if *fault != kind || !strings.Contains(fen, *on) {
		return false
	}
	if *once == "" {
		return true
	}
	mark, err := os.OpenFile(*once, os.O_CREATE|os.O_EXCL, 0o644)
	return err == nil && mark.Close() == nil
}

// misbehave commits the faults that any request can meet, and reports whether to answer.
func (e *engine) misbehave() bool {
	if *noisy {
		fmt.Fprintln(os.Stderr, strings.Repeat("noise\n", 1<<20/6))
	}
	switch fen := e.position.FEN(); {
	case strikes("crash", fen):
		fmt.Fprintln(os.Stderr, "assertion failed: king is sound")
		os.Exit(3)
	case strikes("hang", fen):
		fmt.Fprintln(os.Stderr, "stuck")
		time.Sleep(time.Hour)
	case strikes("flood", fen):
		for {
			fmt.Println(strings.Repeat("info string still here\n", 100))
		}
	case strikes("babble", fen):
		for {
			fmt.Print(strings.Repeat("x", 1<<16))
		}
	case strikes("mute", fen):
		return false
	}
	return true
}
