package serve_test

// These tests follow builds on the graph, the results and a stage's page.

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func vertex(stage string) string { return fmt.Sprintf(`[id="vertex-%s"]`, stage) }

const evalC = "engine/squire/eval.c"

func TestTheGraphFollowsEditsAndBuilds(t *testing.T) {
	slow(t)
	w := newWorkspace(t, `engine = "squire"
targets = ["gate"]
[engines.squire]
flags = ["CFLAGS=-O1"]
[gate]
baseline = "base"
baseline_options = { MaterialOnly = true }
pairs = 100000
nodes = 1000
`+strings.Replace(readySquire(t), "squire]", "base]", 1)).withSquire()
	s := w.serve()
	tab := s.open("/")
	engine := vertex("engine:squire")
	tab.Text(engine, `(?s)stale.*never built`)
	tab.Press(engine + " button")
	tab.Text(engine, "fresh")

	source := w.read(evalC)
	w.write(evalC, source+"int broken = ;\n")
	edited := time.Now()
	tab.Text(engine, `(?s)stale.*eval\.c`)
	t.Logf("the edit showed after %v", time.Since(edited))
	tab.Press(engine + " button")
	line := fmt.Sprintf(`eval\.c:%d:\d+: error`, strings.Count(source, "\n")+1)
	tab.Text(engine, `(?s)failed.*`+line)
	tab.Go(s.origin)
	tab.Text(engine, line)
	inspect(t, tab, "failed")
	w.write(evalC, source)
	tab.Text(engine, "fresh")

	// A match goes on through a reload, a second tab and the closing of the first.
	const standing = `\+(\d+) =(\d+) -(\d+)`
	games := func(match []string) int { return number(t, match[1]) + number(t, match[2]) + number(t, match[3]) }
	tab.Press("#build")
	tab.Until(`document.querySelector(".vertex progress")`)
	first := tab.Text(vertex("gate"), standing)
	tab.Until(fmt.Sprintf(`(e => e && !e.textContent.startsWith(%q))(document.querySelector(".vertex .standing"))`, first[0]))
	tab.Go(s.origin)
	tab.Text(vertex("gate"), `pairs/s, .* left`)
	second := s.open("/results")
	tab.Close()
	second.Until(`document.querySelector('#activity [aria-label="Elo"] polyline')?.points.length > 5`)
	played := games(second.Text("#activity .standing", standing))
	if played <= games(first) {
		t.Errorf("the match went from %s to %d games", first[0], played)
	}
	inspect(t, second, "playing")
	second.Press(".job button", "Stop")
	second.Text(".job", "stopped")

	// A match in a terminal is shown too.
	second.Go(s.origin)
	interrupt := w.background(w.command("kingmaker", "gate", "--jobs", "1"))
	second.Text("#activity", `started in a terminal \(kingmaker gate`)
	second.Text(vertex("gate"), standing)
	interrupt()
	second.Text(vertex("gate"), "stale")

	// Ctrl-C ends the server's builds too.
	second.Press("#build")
	second.Text(vertex("gate"), standing)
	second.Close()
	if status := s.interrupt(); status != 130 {
		t.Errorf("Ctrl-C gave the status %d", status)
	}
	if left, _ := os.ReadDir(w.path(".kingmaker/tmp")); len(left) > 0 {
		t.Errorf("a run has left %v", left)
	}
}

func TestFilesAreTracedToWhatReallyMadeThem(t *testing.T) {
	slow(t)
	testkit.Program(t, "git")
	w := newWorkspace(t, `engine = "squire"
targets = ["model", "gate"]
[games]
pgn = "old.pgn"
[engines.squire]
flags = ["CFLAGS=-O1"]
[gate]
baseline = "base"
baseline_options = { MaterialOnly = true }
pairs = 20
nodes = 500
`+strings.Replace(readySquire(t), "squire]", "base]", 1)).withSquire()
	w.write("sample.zst", string(sample.PGN))
	games, err := unpack.Open(unpack.Path(w.path("sample.zst")))
	must(t, err)
	text, err := io.ReadAll(games)
	must(t, errors.Join(err, games.Close()))
	w.write("old.pgn", string(text))
	w.write("new.pgn", "[White \"<script>\"]\n[Result \"1-0\"]\n\n1. e4 e5 1-0\n")
	commit := func() string {
		w.run("git", "-C", "engine", "add", ".")
		w.run("git", "-C", "engine", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "edit")
		return strings.TrimSpace(w.run("git", "-C", "engine", "rev-parse", "HEAD"))
	}
	w.run("git", "-C", "engine", "init", "-q")
	old := commit()
	w.run("kingmaker", "all")
	s := w.serve()
	tab := s.open("/results")
	tab.Text("#matches .badge.pass", "^passed$")

	// A pass does not outlive an edit.
	w.write(evalC, strings.Replace(w.read(evalC), "[BY_PAWN] = 3,", "[BY_PAWN] = 4,", 1))
	tab.Text("#matches", `(?s)passed, but out of date.*engine:squire ← .*eval\.c.*Run kingmaker gate`)
	tab.Until(`!document.querySelector(".tile.pass, #matches .badge.pass")`)
	tab.Go(s.origin)
	tab.Text(vertex("model"), `matched ← features ← engine:squire:dump ← .*eval\.c`)
	inspect(t, tab, "graph")

	latest := commit()
	w.run("kingmaker", "engine", "engine:squire:dump")
	w.run("kingmaker", "games", "--pgn", "new.pgn")
	w.run("kingmaker", "report")
	traced := func(where, text string) {
		t.Helper()
		if !strings.Contains(text, old) || !strings.Contains(text, "old.pgn") || !strings.Contains(text, "KING_DEFECT_DUMP=1") || strings.Contains(text, latest) || strings.Contains(text, "new.pgn") {
			t.Errorf("%s does not trace the features to %s and old.pgn alone:\n%s", where, old, text)
		}
	}
	tab.Press(vertex("features") + " a")
	tab.Until(`document.querySelectorAll(".board").length == 6`)
	traced("its page", tab.Text("#details", "(?s)Provenance.*Builds")[0])
	inspect(t, tab, "stage")
	tab.Go(s.origin + "/stage?name=engine:squire")
	tab.Text("#details", latest)
	tab.Press("#compare")
	tab.Text("#difference", `(?s)build 1 -> 2.*eval\.c`)

	for name, address := range map[string]string{"results": s.origin + "/results", "report": (&url.URL{Scheme: "file", Path: w.path("out/report.html")}).String()} {
		tab.Go(address)
		tab.Text("header", `from old\.pgn\.`)
		tab.Press(".origin summary", "features")
		traced(name, tab.Text(".origin[open]", "(?s).+")[0])
		inspect(t, tab, name)
		tab.Press(".origin[open] a", "engine:squire:dump")
		tab.Text("dl:target", old)
	}

	// A link to a build that has been replaced opens that build.
	tab.Go(s.origin + "/stage?name=features")
	tab.Press("#details a", "engine:squire:dump")
	tab.Text("#head", "earlier build")
	if text := tab.Text("#details", "(?s)Provenance.*Key")[0]; !strings.Contains(text, old) || strings.Contains(text, latest) {
		t.Errorf("the link leads to another build than that of %s:\n%s", old, text)
	}

	w.run("kingmaker", "model", "--set", "king.l2=50")
	tab.Go(s.origin + "/results")
	tab.Text("#study", `Since the previous build, of \d+ \w+ \d{4}, .*king\.l2: 1 -> 50`)
}

func TestRunningStagesGiveTheirCurves(t *testing.T) {
	w := newWorkspace(t, readySquire(t)+`
[positions]
keep = 0.005
[net]
hidden = 16
epochs = 10000
[spsa]
params = "Hash, int, 4, 1, 8, 1, 0.05"
iterations = 10000
pairs = 1
nodes = 20
`)
	s := w.serve()
	for id, c := range [][2]string{{"net", `"name":"Held-out loss","unit":"epochs"`}, {"spsa", `"name":"Hash","unit":"iterations"`}} {
		s.expect(200, `"state":"running"`, "/api/build", `{"target": "`+c[0]+`"}`, nil)
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			if now := s.ask("/api/activity", "", nil).text; strings.Contains(now, c[1]) {
				break
			} else if time.Now().After(deadline) || !strings.Contains(now, `"state":"running"`) {
				t.Fatalf("%s has no curve: %s", c[0], now)
			}
		}
		s.expect(200, "{}", "/api/stop", fmt.Sprintf(`{"id": %d}`, id+1), nil)
	}
}

func TestRecordsAreShownWhateverTheirFileIsCalled(t *testing.T) {
	w := newWorkspace(t, `[games]
pgn = "game.pgn"
[positions]
preset = "none"
unscored = "zero"
format = "marlin"
output = "rows.dat"
`)
	w.write("game.pgn", "[Result \"1-0\"]\n\n1. e4 e5 2. Nf3 1-0\n")
	w.run("kingmaker", "positions")
	w.serve().expect(200, `"fen":"rnbqkbnr/pppppppp/8/8/4P3/`, "/api/stage?name=positions", "", nil)
}
