package serve_test

// These tests hold the book's page to what is on disk, when runs are killed, engines fail and files change.

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/testing/browsertest"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
)

// mateInOne is the only position of these tests in which Black's king stands on h8.
const mateInOne = "7k/8/6K1/8/8/8/8/R7 w - -\n"

// pawnBook has 8 or 16 openings, of one pawn move each.
func pawnBook(n int) string {
	var book strings.Builder
	for i := range n {
		fmt.Fprintf(&book, "[Round \"%d\"]\n\n1. %c%d *\n\n", i, 'a'+i%8, 3+i/8)
	}
	return book.String()
}

// withMate is pawnBook(8), and then the mate.
var withMate = pawnBook(8) + "[FEN \"" + strings.TrimSpace(mateInOne) + " 0 1\"]\n\n*\n"

// wrapSquire writes a program that is Squire, but runs a shell command before it is told of the mate.
func (w workspace) wrapSquire(name, atMate string) {
	w.write(name, fmt.Sprintf("#!/bin/sh\nwhile read -r line; do case $line in *7k/*) %s;; esac; echo \"$line\"; done | %q\n", atMate, enginetest.Squire(w.t)))
	must(w.t, os.Chmod(w.path(name), 0o777))
}

func fill(tab *browsertest.Tab, fields ...string) {
	for i := 0; i < len(fields); i += 2 {
		tab.Type("#"+fields[i], fields[i+1])
	}
}

func focusOf(tab *browsertest.Tab) string { return tab.Eval("document.activeElement.id") }

func TestSaveWritesWhatIsShownAndNeverSearches(t *testing.T) {
	slow(t)
	w := newWorkspace(t, "[book]\nengines = ['./mine.json']\nnodes = 300\nmin_eval = 0\nmax_eval = 2000\n")
	definition := fmt.Sprintf(`{"Name": "mine", "Path": %q, "Protocol": "UCI", "Options": {"Hash": 1}}`, enginetest.Squire(t))
	w.write("mine.json", definition)
	w.write("in.pgn", withMate)
	w.write("plain", "")
	t.Setenv("HOME", w.dir)
	tab := w.serve().open(bookPath)
	tab.Text("#rows", "mine.json")
	fill(tab, "input", "~/in.pgn ")
	tab.Press("#start")
	tab.Text("#summary", `(?s)finished.*Download 8 openings`)

	tab.Choose("#show", "")
	tab.Text("#list tr:last-child", `^9\s+mate`)

	// An edited engine marks the result, and is not asked.
	w.write("mine.json", strings.Replace(definition, `"Hash": 1`, `"MaterialOnly": true`, 1))
	tab.Text("#notes", "out of date: .*MaterialOnly")
	lowest := tab.Text("#list tr:nth-child(2) td:nth-child(2)", `\d+`)[0]
	fill(tab, "max_eval", lowest, "output", "kept")
	shown := number(t, tab.Text("#summary", `(?s)Passed\s+(\d+).*none above `+lowest+",")[1])
	tab.Press("#keep summary")
	tab.TabTo("#save", "")
	tab.Eval(`(save => (save.click(), save.click()))(document.getElementById("save"))`)
	path := tab.Text("#path", "^kept/BookEvals/.*")[0]
	tab.Text("#download", fmt.Sprintf("^Download %d %s$", shown, map[bool]string{true: "opening", false: "openings"}[shown == 1]))
	if log := w.run("kingmaker", "log", "book:search"); strings.Count(w.read(path), "[MaxEval") != shown || strings.Contains(log, "book:search 2") {
		t.Errorf("%d were shown, and it wrote\n%s\nafter these searches:\n%s", shown, w.read(path), log)
	}
	tab.Text("#keep", `(?s)In the folder /.*project:.*kingmaker book`)
	tab.Text("#notes", "out of date")
	if focus := focusOf(tab); focus != "download" {
		t.Errorf("after Save the focus is on %q", focus)
	}

	// The page claims only what is on disk.
	w.write(path, "edited")
	tab.Text("#notes", "has been edited since")
	tab.Until(`!document.querySelector("#download, #path, #summary .badge.done")`)
	must(t, os.Remove(w.path(path)))
	tab.Text("#notes", "is not there")
	inspect(t, tab, "unsaved")
	fill(tab, "output", "plain/below")
	tab.Text("#output-mistake", "plain is not a folder")

	// What needs a search is not done by Save.
	fill(tab, "output", "kept", "openings", "3")
	tab.Press("#save")
	tab.Text("#form-mistake", "another number of openings.*Evaluate and sort is needed")
	fill(tab, "openings", "500", "max_eval", "2000", "min_eval", "1999")
	tab.Text("#advice", "No opening passes.*lower Min eval")

	// An edited book marks the result too, and Save writes the openings that are shown.
	w.write("in.pgn", "1. Nf3 *\n\n"+pawnBook(16))
	tab.Text("#notes", "in.pgn changed")
	fill(tab, "min_eval", "0")
	tab.Text("#summary", `Passed\s+8 `)
	tab.Press("#save")
	tab.Text("#download", "^Download 8 openings$")
	tab.Text("#notes", "out of date: .*in.pgn changed")
	if log := w.run("kingmaker", "log", "book:search"); strings.Contains(w.read(path), "Nf3") || !strings.Contains(w.read(path), "1. h3") || strings.Contains(log, "book:search 2") {
		t.Errorf("it wrote\n%s\nafter these searches:\n%s", w.read(path), log)
	}
}

func TestTheFormAndItsResultOutliveTheServer(t *testing.T) {
	slow(t)
	w := newWorkspace(t, readySquire(t))
	w.wrapSquire("stuck", "cat >/dev/null")
	w.write("in.pgn", withMate)
	s := w.serve()
	tab := s.open(bookPath)
	tab.Press("#rows button", "Remove")
	addEngine(tab, "stuck")
	tab.Text("#rows", "stuck")
	fill(tab, "input", "in.pgn", "engine-0", "300", "min_eval", "0", "max_eval", "2000")
	tab.Press("#start")
	tab.Text("#pace", "^8 of 9 positions")

	// The notice of a dead server is in view on a phone, however far down the page one is.
	tab.View(375, false)
	tab.Eval("scrollTo(0, document.body.scrollHeight)")
	must(t, s.process.Kill())
	s.interrupt()
	tab.Text("#trouble", "does not answer")
	tab.Until(`scrollY > 100 && document.getElementById("trouble").getBoundingClientRect().top >= 0`)
	tab.Go("about:blank")
	tab.Complaints() // Its requests have failed.

	tab = w.serve().open(bookPath)
	tab.Text("#rows", "stuck")
	tab.Text("#summary", `(?s)stopped.*Download 8 openings.*Analysed\s+8 of 9\s+Passed\s+8 `)
	tab.Until(`document.getElementById("input").value == "in.pgn" && document.getElementById("engine-0").value == "300"`)
}

func TestEnginesThatFailOrShareAName(t *testing.T) {
	slow(t)
	w := newWorkspace(t, "[book]\nengines = ['old/fish', 'new/fish']\nmovetime = 20\nopenings = 8\nmin_eval = 0\nmax_eval = 2000\nmax_diff = 2000\ninput = 'in.pgn'\n")
	w.wrapSquire("old/fish", ":")
	w.wrapSquire("new/fish", "echo 'out of memory' >&2; exit 1")
	w.write("mute", "#!/bin/sh\ncat >/dev/null\n")
	must(t, os.Chmod(w.path("mute"), 0o777))
	w.write("in.pgn", withMate)
	tab := w.serve().open(bookPath)
	tab.Text("#rows", "new/fish")

	addEngine(tab, "mute")
	tab.Text("#trying", "Starting")
	tab.Press("#cancel")
	tab.Until(`document.getElementById("cancel").hidden && document.getElementById("trying").hidden && document.activeElement.id == "engines"`)

	tab.Press("#start")
	tab.Text("#summary", `(?s)finished.*old/fish at movetime 20, new/fish at movetime 20`)
	if saved := w.read(tab.Text("#path", ".+")[0]); !strings.Contains(saved, "old/fish") && !strings.Contains(saved, "new/fish") {
		t.Errorf("the file does not tell the engines apart:\n%s", saved)
	}

	// The cause comes first, with what was found so far, and goes with the engine.
	fill(tab, "openings", "0")
	tab.Press("#start")
	tab.Text("#form-mistake", `^book:search: .*new/fish`)
	tab.Text("#summary", `(?s)stopped.*Analysed\s+8 of 9`)
	inspect(t, tab, "failed-book")
	tab.Press(`[aria-label="Remove new/fish"]`)
	tab.Until(`!document.getElementById("form-mistake").textContent && document.getElementById("log").hidden`)
}

func TestTheTimeIsThatOfAllTheSearches(t *testing.T) {
	slow(t)
	w := newWorkspace(t, readySquire(t)+"[book]\ninput = 'in.pgn'\nmovetime = 200\n")
	w.write("in.pgn", pawnBook(16))
	w.run("kingmaker", "book", "--openings", "15")
	printed := w.run("kingmaker", "book")
	took := w.serve().open(bookPath).Text("#summary", `Engine time\s+([\d.]+)s`)[1]
	if seconds, _ := strconv.ParseFloat(took, 64); seconds < 2.5 || !strings.Contains(printed, "engine time "+took+"s") {
		t.Errorf("16 searches of 200 ms took %s s on the page, and the terminal says:\n%s", took, printed)
	}
}
