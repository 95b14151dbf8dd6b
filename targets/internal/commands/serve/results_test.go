package serve_test

// These tests read results, their verdicts and their record on the pages.

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

const quickSquire = "[engines.squire]\nflags = ['CFLAGS=-O0']\n"

// try runs a command whose verdict may go either way.
func (w workspace) try(words ...string) {
	w.t.Helper()
	if out, err := w.command(words...).CombinedOutput(); err != nil && !strings.Contains(string(out), "did not pass") {
		w.t.Fatalf("%v: %v\n%s", words, err, out)
	}
}

func (w workspace) commit(subject string) {
	w.run("git", "-C", "engine", "init", "-q")
	w.run("git", "-C", "engine", "add", ".")
	w.run("git", "-C", "engine", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", subject)
}

func (w workspace) edit(name, old, with string) {
	w.t.Helper()
	if !strings.Contains(w.read(name), old) {
		w.t.Fatalf("%s does not hold %q", name, old)
	}
	w.write(name, strings.Replace(w.read(name), old, with, 1))
}

func TestTheRecordIsShownAndAGateIsJudgedByItsFlags(t *testing.T) {
	slow(t)
	testkit.Program(t, "git")
	w := newWorkspace(t, "targets = ['engine']\n"+quickSquire).withSquire()
	w.commit("Start")
	w.edit(evalC, "[BY_PAWN] = 3,", "[BY_PAWN] = 300,")
	w.try("kingmaker", "gate", "--pairs", "20", "--nodes", "100", "--set", "gate.bench=false", "--note", "<script>pawns")
	w.commit("Fear <b>pawns</b>")
	w.run("kingmaker", "tournament", "squire@HEAD~1", "squire@HEAD", "--pairs", "20", "--nodes", "100")
	w.try("kingmaker", "gate", "--baseline", "HEAD~1", "--pairs", "18", "--nodes", "100", "--set", "gate.bench=false")
	w.run("kingmaker", "report")
	s := w.serve()
	tab := s.open("/results")
	for name, address := range map[string]string{"record": s.origin + "/results", "record-report": (&url.URL{Scheme: "file", Path: w.path("out/report.html")}).String()} {
		tab.Go(address)
		tab.Text(".experiments", `(?s)gate [0-9a-f]{10}.*pairs=18.*tournament.*gate.*squire@[0-9a-f]{7} Fear <b>pawns</b>\s+against squire@[0-9a-f]{7} Start\s+pairs=20.* ± .* Elo.*<script>pawns`)
		tab.Text(".commits", `(?s)1\s+[0-9a-f]{7} Start\s+0\.0\s+2\s+[0-9a-f]{7} Fear <b>pawns</b>\s+\S+ ± `)
		tab.Until(`document.querySelectorAll("#experiments .plot circle").length == 2`)
		tab.Text("#tournaments", `(?s)1\s+squire@HEAD~1.*±.*2\s+squire@HEAD\s.*±`)
		tab.Until(`!document.body.innerText.includes("ut of date")`)
		inspect(t, tab, name)
	}

	tab.Go(s.origin + "/stage?name=gate")
	tab.Text("#details", `(?s)Candidate: squire.*Baseline: squire`)
	tab.Go(s.origin + "/results")
	tab.Text("#file", "Download")
	tab.TabTo(".origin summary", "gate")
	const command = "kingmaker gate .*--baseline HEAD~1 --pairs 18 --nodes 100 --set gate.bench=false"
	w.edit(evalC, "[BY_PAWN] = 300,", "[BY_PAWN] = 200,")
	tab.Text("#matches", `(?s)out of date: engine:squire ← [^;]*eval\.c changed\.\s+Run `+command)
	if focus := tab.Eval("document.activeElement.textContent"); !strings.HasPrefix(focus, "gate ") {
		t.Errorf("after the refresh the focus is on %.40q", focus)
	}
	tab.Go(s.origin)
	tab.Press(vertex("gate") + " button")
	tab.Text(".job", command)
	tab.Text(vertex("gate"), "fresh")
	if focus := focusOf(tab); focus != "link-gate" {
		t.Errorf("after the card's build the focus is on %q", focus)
	}
}

func TestPagesFollowTheConfigurationAndShowVerdicts(t *testing.T) {
	slow(t)
	config := "targets = ['games']\n" + readySquire(t)
	w := newWorkspace(t, config)
	s := w.serve()
	tab, results := s.open("/"), s.open("/results")
	tab.Text(vertex("games"), "stale")
	w.write("kingmaker.toml", "[broken")
	tab.Text("#problem", "kingmaker.toml:1")
	tab.Press("#build")
	results.Text("#problem", "cannot be judged")
	results.Until(`document.getElementById("report").hidden`)
	w.write("kingmaker.toml", config)
	tab.Until(`!document.body.innerText.includes("kingmaker.toml:1")`)
	results.Text("#report", "Results")
	results.Close()

	// A gate that has no table and has never been built gets a card while it runs.
	interrupt := w.background(w.command("kingmaker", "gate", "--set", "gate.baseline_options.Hash=1", "--pairs", "100000", "--nodes", "100", "--jobs", "1"))
	tab.Text(vertex("gate"), "running")
	tab.Go(s.origin + "/stage?name=gate")
	tab.Text("#head", "running|stale")
	interrupt()

	w.write("kingmaker.toml", "targets = ['gate']\n[gate]\ncandidate_options.MaterialOnly = true\npairs = 4\nnodes = 100\nbench = false\n"+readySquire(t))
	tab.Go(s.origin)
	tab.Text(vertex("gate"), "stale")
	tab.Press("#build")
	tab.Text(vertex("gate"), `(?s)fresh.*not passed`)
	tab.Until(`document.querySelector(".vertex.against .badge.fail")`)
	tab.Choose("#target", "report")
	tab.Press("#build")
	tab.Text("#built-report", "out/report.html")
	tab.Go(s.origin + "/stage?name=gate")
	tab.Text("#head", "not passed")

	// "Last built" is when files were last put in place.
	manifest := w.read("out/gate/gate.json.manifest.json")
	started := manifest[strings.Index(manifest, `"started": "`):][:len(`"started": "2000`)]
	for _, name := range []string{"gate.json", "games.pgn", "result.txt"} {
		w.edit("out/gate/"+name+".manifest.json", started, `"started": "2000`)
	}
	tab.Go(s.origin + "/results")
	tab.Text("header", "Last built \\d+ \\w+ "+started[len(started)-4:])
}

// crossedCards lists the cards that a line of the graph runs behind.
const crossedCards = `[...document.querySelectorAll(".vertex")].filter((card) => {
  const [box, canvas] = [card, document.getElementById("edges")].map((e) => e.getBoundingClientRect());
  return [...document.querySelectorAll("#edges path")].some((line) => {
    for (let along = 0; along < line.getTotalLength(); along += 4) {
      const at = line.getPointAtLength(along), x = at.x + canvas.left, y = at.y + canvas.top;
      if (x > box.left && x < box.right && y > box.top + 1 && y < box.bottom - 1) return true;
    }
  });
}).map((card) => card.id).join()`

func TestTheStudyAnAppliedTuneAndTheirGraph(t *testing.T) {
	slow(t)
	w := newWorkspace(t, quickSquire+`[positions]
keep = 0.05
[tune]
tables = ["eval.c:VALUE"]
[gate]
candidate = "tune"
pairs = 2
nodes = 100
bench = false
`).withSquire()
	w.edit(evalC, "{325, 305}", "{200, 200}")
	w.try("kingmaker", "tune", "gate")
	printed := w.run("kingmaker", "model")
	s := w.serve()
	tab := s.open("/")
	tab.Until(`document.querySelectorAll("#edges path").length > 8`)
	if crossed := tab.Eval(crossedCards); crossed != "" {
		t.Errorf("lines run behind %s", crossed)
	}
	inspect(t, tab, "edges")

	// Each term shows its interval and support, in the terminal's order.
	tab.Go(s.origin + "/results")
	tab.Text(".coefficients", `(?s)95% interval.*Support.*\d\.\d\d to .?\d\.\d\d.*\d%`)
	var places []int
	for name := range strings.SplitSeq(tab.Eval(`[...document.querySelectorAll(".coefficients [role=cell] code")].map(e => e.textContent).join()`), ",") {
		places = append(places, strings.Index(printed, "\n"+name+" "))
	}
	if !slices.IsSorted(places) || places[0] < 0 {
		t.Errorf("the page has the terms at the places %v of:\n%s", places, printed)
	}
	tab.View(375, false)
	if tight := tab.Eval(`[...document.querySelectorAll(".terms .head .num")].filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent).join()`); tight != "" {
		t.Errorf("on a phone these headings overflow: %s", tight)
	}

	w.run("kingmaker", "apply", "tune", "--force")
	tab.Text("#tune", "applied Its values are now in the engine's sources")
	tab.Text(".tiles", "after tune, applied")
	tab.Text("#checks", `tune:check as tuned[^\n]*\s.* applied`)
	inspect(t, tab, "applied")
}
