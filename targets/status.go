package targets

// This file holds the commands that explain the graph and change nothing: status, why and graph.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
)

func init() {
	register(command{
		name: "status", args: "[TARGET...]", summary: "Say which stages are fresh, stale or restorable, and why",
		example: "kingmaker status model --check", run: showStatus,
		flags: []flag{{name: "check", kind: switchFlag, help: "exit with status 1 if anything is stale"}},
	})
	register(command{
		name: "why", args: "TARGET", summary: "Show the chain of causes that makes a target stale",
		example: "kingmaker why features", run: showWhy,
	})
	register(command{
		name: "graph", args: "[TARGET...]", summary: "Print the graph of stages as text, DOT or Mermaid",
		example: "kingmaker graph --format dot | dot -Tsvg > graph.svg", run: showGraph,
		flags: []flag{{name: "format", help: "the `FORMAT`: text, dot or mermaid"}},
	})
}

// askedGraph returns the graph of the call's arguments, by default all.
func (c *call) askedGraph() (*plan, *artifacts.Graph, error) {
	targets := c.args
	if len(targets) == 0 {
		targets = []string{allTarget}
	}
	p, err := c.plan(targets...)
	if err != nil {
		return nil, nil, err
	}
	graph, err := p.graph()
	return p, graph, err
}

func (c *call) askedStatus(ctx context.Context) (*plan, []artifacts.Outcome, error) {
	p, graph, err := c.askedGraph()
	if err != nil {
		return nil, nil, err
	}
	outcomes, err := c.workspace.Status(ctx, graph)
	return p, outcomes, err
}

func stateWord(o artifacts.Outcome) string {
	if o.Restorable {
		return "restorable"
	}
	return string(o.State)
}

func showStatus(ctx context.Context, c *call) error {
	_, outcomes, err := c.askedStatus(ctx)
	if err != nil {
		return err
	}
	width, stale := 0, 0
	for _, o := range outcomes {
		if width = max(width, len(o.Name)); o.State != artifacts.Fresh {
			stale++
		}
	}
	err = c.emit(buildReport{Stages: outcomes}, func() {
		for _, o := range outcomes {
			state := terminal.Paint(c.out, stateColours[o.State], fmt.Sprintf("%-10s", stateWord(o)))
			c.printf("%s\n", strings.TrimSpace(fmt.Sprintf("%s %-*s  %s", state, width, o.Name, terminal.Clean(cmp.Or(o.Error, o.Reason)))))
		}
	})
	if err = errors.Join(err, failures(outcomes)); err == nil && stale > 0 && c.on("check") {
		return fmt.Errorf("%d of %d stages are stale", stale, len(outcomes))
	}
	return err
}

// A cause is one root of a stage's staleness.
type cause struct {
	// Chain runs from the target to the stage in which the cause lies.
	Chain  []string         `json:"chain"`
	Text   string           `json:"cause"`
	Change *manifest.Change `json:"change,omitempty"`
}

func (c cause) String() string {
	text := strings.Join(append(slices.Clone(c.Chain), c.Text), " <- ")
	if change := c.Change; change != nil && change.Kind != manifest.KindParam && change.Old != "" && change.New != "" && change.Name != "go" {
		text += fmt.Sprintf(" (%.12s -> %.12s)", change.Old, change.New)
	}
	return text
}

// A causeFinder follows staleness back to its roots, naming each stage's causes once.
type causeFinder struct {
	workspace *artifacts.Workspace
	outcomes  []artifacts.Outcome
	visited   map[string]bool
	causes    []cause
}

func (f *causeFinder) visit(chain []string, stage string) {
	o := outcomeOf(f.outcomes, stage)
	if f.visited[stage] || o.State == artifacts.Fresh {
		return
	}
	f.visited[stage], chain = true, append(slices.Clone(chain), stage)
	if len(o.Changes) == 0 && (len(o.WaitsFor) == 0 || !strings.Contains(o.Reason, o.WaitsFor[0])) {
		f.causes = append(f.causes, cause{Chain: chain, Text: cmp.Or(o.Error, o.Reason)})
	}
	f.addChanges(chain, o.Changes)
	for _, other := range o.WaitsFor {
		f.visit(chain, other)
	}
}

func (f *causeFinder) addChanges(chain []string, changes []manifest.Change) {
	for _, change := range changes {
		maker := outcomeOf(f.outcomes, change.Stage)
		switch {
		case maker.State == artifacts.Stale:
			f.visit(chain, change.Stage)
		case f.visited[change.Stage]:
		case maker.State != artifacts.Fresh || !f.visitRebuilt(chain, change, maker.Manifest):
			f.causes = append(f.causes, cause{chain, change.String(), &change})
		}
	}
}

// visitRebuilt explains an input that has been rebuilt already, by the build that made the old one.
func (f *causeFinder) visitRebuilt(chain []string, change manifest.Change, now *manifest.Manifest) bool {
	for _, build := range f.workspace.History(change.Stage) {
		madeOld := slices.ContainsFunc(build.Manifest.Outputs, func(out manifest.Output) bool { return out.Content().String() == change.Old })
		if changes := manifest.Changes(build.Manifest, now); madeOld && len(changes) > 0 {
			f.visited[change.Stage] = true
			f.addChanges(append(slices.Clone(chain), change.Stage), changes)
			return true
		}
	}
	return false
}

func showWhy(ctx context.Context, c *call) error {
	if err := c.wantArgs(1, 1); err != nil {
		return err
	}
	p, outcomes, err := c.askedStatus(ctx)
	if err != nil {
		return err
	}
	finder := causeFinder{workspace: c.workspace, outcomes: outcomes, visited: map[string]bool{}, causes: []cause{}}
	for _, g := range p.goals {
		finder.visit(nil, g.stage)
	}
	return c.emit(struct {
		Target string              `json:"target"`
		Causes []cause             `json:"causes"`
		Stages []artifacts.Outcome `json:"stages"`
	}{c.args[0], finder.causes, outcomes}, func() {
		for _, cause := range finder.causes {
			c.printf("%s\n", terminal.Clean(cause.String()))
		}
		if len(finder.causes) == 0 {
			c.printf("%s is fresh; `kingmaker log %[1]s` says why it was last built\n", c.args[0])
		}
	})
}

// A vertex is a stage as the command graph shows it.
type vertex struct {
	Name    string   `json:"name"`
	Needs   []string `json:"needs"`
	Files   []string `json:"files"`
	Outputs []string `json:"outputs"`
}

func showGraph(_ context.Context, c *call) error {
	draw, known := map[string]func(*call, []vertex){"text": drawText, "dot": drawDOT, "mermaid": drawMermaid}[cmp.Or(c.flag("format"), "text")]
	if !known {
		return usagef("--format must be text, dot or mermaid, not %q", c.flag("format"))
	}
	_, graph, err := c.askedGraph()
	if err != nil {
		return err
	}
	var vertices []vertex
	for _, stage := range graph.Stages() {
		v := vertex{stage.Name, append([]string{}, stage.Needs()...), []string{}, []string{}}
		for _, in := range stage.Inputs {
			if in.Stage == "" && in.Path != "" && in.Role != "program" {
				v.Files = append(v.Files, in.Path)
			}
		}
		for _, out := range stage.Outputs {
			if out.Path != "" {
				v.Outputs = append(v.Outputs, out.Path)
			}
		}
		vertices = append(vertices, v)
	}
	return c.emit(struct {
		Stages []vertex `json:"stages"`
	}{vertices}, func() { draw(c, vertices) })
}

// sources names a stage's files in a few words.
func (v vertex) sources() []string {
	if len(v.Files) <= 2 {
		return v.Files
	}
	return []string{fmt.Sprintf("%s and %d more files", v.Files[0], len(v.Files)-1)}
}

func drawText(c *call, vertices []vertex) {
	for _, v := range vertices {
		line := v.Name
		if from := slices.Concat(v.Needs, v.sources()); len(from) > 0 {
			line += " <- " + strings.Join(from, ", ")
		}
		c.printf("%s\n", terminal.Clean(line))
		for _, output := range v.Outputs {
			c.printf("    %s\n", terminal.Clean(output))
		}
	}
}

func drawDOT(c *call, vertices []vertex) {
	c.printf("digraph kingmaker {\n  rankdir=LR;\n  node [shape=box];\n")
	for _, v := range vertices {
		c.printf("  %s;\n", strconv.Quote(v.Name))
		for _, file := range v.sources() {
			c.printf("  %s [label=%s, shape=note];\n  %[1]s -> %[3]s;\n", strconv.Quote("file "+file), strconv.Quote(file), strconv.Quote(v.Name))
		}
		for _, needed := range v.Needs {
			c.printf("  %s -> %s;\n", strconv.Quote(needed), strconv.Quote(v.Name))
		}
	}
	c.printf("}\n")
}

// mermaidText keeps a label from being read as markup.
var mermaidText = strings.NewReplacer("#", "#35;", `"`, "#34;", "<", "#60;", ">", "#62;", "&", "#38;", "`", "#96;", "\n", " ")

func drawMermaid(c *call, vertices []vertex) {
	c.printf("flowchart LR\n")
	ids := map[string]int{}
	for i, v := range vertices {
		ids[v.Name] = i
		c.printf("  s%d[\"%s\"]\n", i, mermaidText.Replace(v.Name))
		for k, file := range v.sources() {
			c.printf("  f%d_%d([\"%s\"]) --> s%[1]d\n", i, k, mermaidText.Replace(file))
		}
		for _, needed := range v.Needs {
			c.printf("  s%d --> s%d\n", ids[needed], i)
		}
	}
}
