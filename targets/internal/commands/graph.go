package commands

// This file draws the graph of stages.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Graph is the command graph.
var Graph = call.Command{
	Name: "graph", Args: "[TARGET...]", Summary: "Print the graph of stages as text, DOT or Mermaid",
	Example: "kingmaker graph --format dot | dot -Tsvg > graph.svg", Run: showGraph,
	Flags: []call.Flag{{Name: "format", Help: "the `FORMAT`: text, dot or mermaid"}},
}

// A vertex is a stage as the command graph shows it.
type vertex struct {
	Name    string   `json:"name"`
	Needs   []string `json:"needs"`
	Files   []string `json:"files"`
	Outputs []string `json:"outputs"`
}

func showGraph(_ context.Context, c *call.Call) error {
	draw, known := map[string]func(*call.Call, []vertex){"text": drawText, "dot": drawDOT, "mermaid": drawMermaid}[cmp.Or(c.Flag("format"), "text")]
	if !known {
		return call.Usagef("--format must be text, dot or mermaid, not %q", c.Flag("format"))
	}
	_, graph, err := askedGraph(c)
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
	return c.Emit(struct {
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

func drawText(c *call.Call, vertices []vertex) {
	for _, v := range vertices {
		line := v.Name
		if from := slices.Concat(v.Needs, v.sources()); len(from) > 0 {
			line += " <- " + strings.Join(from, ", ")
		}
		c.Printf("%s\n", terminal.Clean(line))
		for _, output := range v.Outputs {
			c.Printf("    %s\n", terminal.Clean(output))
		}
	}
}

func drawDOT(c *call.Call, vertices []vertex) {
	c.Printf("digraph kingmaker {\n  rankdir=LR;\n  node [shape=box];\n")
	for _, v := range vertices {
		c.Printf("  %s;\n", strconv.Quote(v.Name))
		for _, file := range v.sources() {
			c.Printf("  %s [label=%s, shape=note];\n  %[1]s -> %[3]s;\n", strconv.Quote("file "+file), strconv.Quote(file), strconv.Quote(v.Name))
		}
		for _, needed := range v.Needs {
			c.Printf("  %s -> %s;\n", strconv.Quote(needed), strconv.Quote(v.Name))
		}
	}
	c.Printf("}\n")
}

// mermaidText keeps a label from being read as markup.
var mermaidText = strings.NewReplacer("#", "#35;", `"`, "#34;", "<", "#60;", ">", "#62;", "&", "#38;", "`", "#96;", "\n", " ")

func drawMermaid(c *call.Call, vertices []vertex) {
	c.Printf("flowchart LR\n")
	ids := map[string]int{}
	for i, v := range vertices {
		ids[v.Name] = i
		c.Printf("  s%d[\"%s\"]\n", i, mermaidText.Replace(v.Name))
		for k, file := range v.sources() {
			c.Printf("  f%d_%d([\"%s\"]) --> s%[1]d\n", i, k, mermaidText.Replace(file))
		}
		for _, needed := range v.Needs {
			c.Printf("  s%d --> s%d\n", ids[needed], i)
		}
	}
}
