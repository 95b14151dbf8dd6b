package serve_test

// These tests use the book's page in a browser.

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/testing/browsertest"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

const bookPath = "/tools/book-evaluation"

// randomBook has n openings that all end differently.
func randomBook(n int) string {
	var book strings.Builder
	random, seen := rand.New(rand.NewPCG(1, 2)), map[uint64]bool{}
	for len(seen) < n {
		board, text := chess.Start(), ""
		for ply := 0; ply < 6 && board.HasMoves(); ply++ {
			moves := board.AppendMoves(nil)
			move := moves[random.IntN(len(moves))]
			if ply%2 == 0 {
				text += fmt.Sprintf("%d. ", ply/2+1)
			}
			text += board.SAN(move) + " "
			board.Play(move)
		}
		if !seen[board.Hash()] && board.HasMoves() {
			seen[board.Hash()] = true
			fmt.Fprintf(&book, "[White \"<script>\"]\n\n%s*\n\n", text)
		}
	}
	return book.String()
}

func readySquire(t *testing.T) string {
	return fmt.Sprintf("[engines.squire]\npath = %q\n", enginetest.Squire(t))
}

func number(t *testing.T, text string) int {
	n, err := strconv.Atoi(strings.ReplaceAll(text, ",", ""))
	must(t, err)
	return n
}

func addEngine(tab *browsertest.Tab, steps ...string) {
	tab.Press("#engines")
	for _, step := range steps {
		tab.Press("#picker-body button", step)
	}
}

func TestABookFromThePageEqualsTheCommands(t *testing.T) {
	stockfish, err := filepath.EvalSymlinks(testkit.Program(t, "stockfish"))
	must(t, err)
	w := newWorkspace(t, readySquire(t))
	text := randomBook(60)
	w.write("books/mine.pgn", text+text[:strings.Index(text, "*")+3]+"[White \"?\"]\n\n1. e5 *\n\n"+text)
	w.write("broken.json", "{")
	w.write("silent", "#!/bin/sh\n")
	must(t, os.Chmod(w.path("silent"), 0o777))
	w.write("fish.json", fmt.Sprintf(`{"Name": "<script>", "Path": %q, "Protocol": "UCI"}`, stockfish))
	s := w.serve("--allow", filepath.Dir(stockfish))
	tab := s.open(bookPath)
	tab.Text("#rows", "squire")
	if got := tab.Eval(`["openings", "min_eval", "max_eval", "max_diff"].map(id => document.getElementById(id).value).join()`); got != "500,80,100,40" {
		t.Errorf("the defaults are %s", got)
	}

	// Each mistake is told beside its field.
	tab.Type("#max_diff", "4o")
	tab.Text("#max_diff-mistake", `whole number.*"4o"`)
	tab.Type("#min_eval", "101")
	tab.Text("#min_eval-mistake", "above max_eval")
	tab.Press("#start")
	tab.Text("#input-mistake", "pick an opening book")
	tab.Type("#input", "broken.json")
	tab.Text("#input-mistake", "holds no opening")
	addEngine(tab, "broken.json")
	tab.Text("#engines-mistake", "broken.json: ")
	addEngine(tab, "kingmaker.toml")
	tab.Text("#engines-mistake", "not executable")
	addEngine(tab, "silent")
	tab.Text("#engines-mistake", "silent: ")
	addEngine(tab, "fish.json")
	tab.Text("#trying", "Added Stockfish")
	addEngine(tab, filepath.Dir(stockfish), filepath.Base(stockfish))
	tab.Text("#engines-mistake", "already, as ./fish.json")
	tab.Type("#engine-1", "0")
	tab.Text("#engine-1-mistake", "from 1")
	inspect(t, tab, "mistakes")

	tab.Press("#pick")
	tab.Press("#picker-body button", "books/")
	tab.Text("#entries", "mine.pgn")
	inspect(t, tab, "picker")
	tab.Press("#picker-body button", "mine.pgn")
	tab.Choose(`[aria-label="Mode of ./fish.json"]`, "depth")
	for field, value := range map[string]string{"engine-0": "300", "engine-1": "3", "openings": "62", "min_eval": "10", "max_eval": "150", "max_diff": "90"} {
		tab.Type("#"+field, value)
	}
	tab.Press("#start")
	tab.Text("#summary", `(?s)finished.*Analysed\s+60\s.*Transpositions\s+1\s+Unreadable\s+1\s+Beyond the first 62\s+60\s.*squire at nodes 300, <script> at depth 3`)
	tab.Press("#keep summary")
	tab.Press("#sort-spread")
	tab.Until(`document.querySelector("#chosen .board line") && document.querySelector("#scatter circle")`)
	inspect(t, tab, "book")

	// The same settings give the same bytes in a workspace that shares nothing with this one.
	path := tab.Text("#path", ".+")[0]
	other := newWorkspace(t, readySquire(t)+tab.Text("#toml", "(?s).+")[0])
	other.write("fish.json", w.read("fish.json"))
	other.write("books/mine.pgn", w.read("books/mine.pgn"))
	other.run("kingmaker", "book")
	downloaded := s.ask(tab.Eval(`document.getElementById("download").getAttribute("href")`), "", nil).text
	passed := number(t, tab.Text("#passed", `^\d+`)[0])
	if downloaded != other.read(path) || strings.Count(downloaded, "[MaxEval") != passed || passed < 5 {
		t.Errorf("with %d passed, the page wrote\n%s\nand the command\n%s", passed, downloaded, other.read(path))
	}
	if out := w.run("sh", "-c", tab.Text("#command", ".+")[0]); !strings.Contains(out, "fresh     book\n") {
		t.Errorf("the command that the page shows does more:\n%s", out)
	}

	// Thresholds refilter with no search, and the file follows once it is saved.
	tab.TabTo("#slide-max_diff", "")
	tab.Keys("ArrowLeft")
	tab.Text("#summary", "at most 89 apart")
	tab.Type("#max_diff", "20")
	tab.Choose("#order", "disputed")
	tab.Text("#summary", "at most 20 apart")
	fewer := number(t, tab.Text("#passed", `^\d+`)[0])
	tab.Press("#save")
	tab.Text("#download", fmt.Sprintf("Download %d openings", fewer))
	if log := w.run("kingmaker", "log", "book:search"); fewer >= passed || strings.Count(w.read(path), "[MaxEval") != fewer || strings.Contains(log, "book:search 2") {
		t.Errorf("%d pass where %d did, after these searches:\n%s", fewer, passed, log)
	}
	w.write("books/mine.pgn", text)
	tab.Text("#notes", "out of date: books/mine.pgn changed")
}

func TestAStoppedBookIsSavedAndGoesOn(t *testing.T) {
	slow(t)
	// The whole book would take minutes, so it cannot end before it is stopped.
	w := newWorkspace(t, readySquire(t)+"[book]\nopenings = 0\nmovetime = 150\nmin_eval = 0\nmax_eval = 2000\n")
	w.write("../up.pgn", randomBook(3000))
	s := w.serve()
	tab := s.open(bookPath)
	tab.Text("#rows", "squire")
	tab.Upload("#upload", w.path("../up.pgn"))
	tab.Until(`document.getElementById("input").value == "books/up.pgn"`)
	tab.Press("#start")
	tab.Text("#pace", `^([6-9]|\d\d+) of 3,000 positions`)
	tab.Go(s.origin + bookPath)
	tab.Press("#stop")
	done := number(t, tab.Text("#summary", `(?s)stopped.*Analysed\s+(\d+) of 3,000`)[1])
	partial := tab.Text("#path", ".*partial.*")[0]
	saved := w.read(partial)
	if passed := number(t, tab.Text("#passed", `^\d+`)[0]); done < 3 || passed < done/2 || strings.Count(saved, "[MaxEval") != passed {
		t.Fatalf("after %d positions, of which %d passed, it saved:\n%s", done, passed, saved)
	}
	inspect(t, tab, "stopped")

	tab.Type("#max_eval", "1999")
	tab.Press("#save")
	tab.Until(`!document.getElementById("save")`)
	tab.Text("#summary", fmt.Sprintf(`(?s)stopped.*Analysed\s+%d of 3,000`, done))

	const more = 10
	tab.Type("#openings", strconv.Itoa(done+more))
	tab.Press("#start")
	tab.Text("#summary", fmt.Sprintf(`(?s)finished.*Analysed\s+%d\s`, done+more))
	logs := s.ask("/api/activity", "", nil).text
	if run := regexp.MustCompile(fmt.Sprintf(`book:search in [^,]*, (\d+) of %d shards run`, done+more)).FindStringSubmatch(logs); run == nil || number(t, run[1]) > more {
		t.Errorf("it had done %d, and did not go on from there:\n%s", done, logs)
	}
	whole := w.read(tab.Text("#path", ".+")[0])
	for game := range strings.SplitAfterSeq(saved, "*\n") {
		if !strings.Contains(whole, strings.TrimSpace(game)) {
			t.Errorf("the finished book lacks %s", game)
		}
	}
	if _, err := os.Stat(w.path(partial)); err == nil {
		t.Errorf("%s is left", partial)
	}
}

func TestTheListOfALargeBookStaysSmall(t *testing.T) {
	slow(t)
	w := newWorkspace(t, readySquire(t)+"[book]\ninput = 'big.pgn'\nopenings = 0\nnodes = 1\nmin_eval = 0\n")
	w.write("big.pgn", randomBook(50_000))
	w.run("kingmaker", "book")
	tab := w.serve().open(bookPath)
	tab.Text("#analysed", "50,000")
	timed := func(what string, act func()) {
		began := time.Now()
		act()
		t.Logf("%s took %v", what, time.Since(began))
	}
	timed("showing all", func() { tab.Choose("#show", ""); tab.Text("#place", "1 to 50 of 50,000") })
	tab.Press("#sort-index")
	tab.Text("#list tr:nth-child(2)", `^1\s`)
	timed("sorting", func() { tab.Keys("Enter"); tab.Text("#list tr:nth-child(2)", `^50,000\s`) })
	timed("refiltering", func() { tab.Type("#max_eval", "7"); tab.Text("#summary", `(?s)Thresholds.*none above 7,`) })
	tab.Press("#next")
	tab.Text("#list tr:nth-child(2)", `^49,950\s`)
	if n := number(t, tab.Eval(`document.querySelectorAll("*").length`)); n > 2000 {
		t.Errorf("the page has %d elements", n)
	}
}
