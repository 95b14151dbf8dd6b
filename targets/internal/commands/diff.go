package commands

// This file compares two builds of a stage.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/explain"
)

// Diff is the command diff.
var Diff = call.Command{
	Name: "diff", Args: "TARGET [FROM [TO]]", Summary: "Show what differs between two builds, by default the last two",
	Example: "kingmaker diff model\nkingmaker diff model 1 3", Run: showDiff,
}

// A difference is what sets two builds of a stage apart.
type difference struct {
	Stage string `json:"stage"`
	From  int    `json:"from"`
	To    int    `json:"to"`
	// Changes are in the stage's own inputs, parameters and code. Causes follow changed inputs back to their sources.
	Changes      []manifest.Change `json:"changes"`
	Causes       []manifest.Change `json:"causes"`
	Outputs      []string          `json:"changed_outputs"`
	Counts       []figureChange    `json:"counts"`
	Metrics      []figureChange    `json:"metrics"`
	Coefficients []figureChange    `json:"coefficients,omitempty"`
}

// A figureChange is a figure in two builds. It is nil in one that lacks it.
type figureChange struct {
	Name string   `json:"name"`
	Old  *float64 `json:"old"`
	New  *float64 `json:"new"`
}

func figureChanges(old, now map[string]float64) []figureChange {
	found := []figureChange{}
	names := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		s := figureChange{Name: name}
		if value, ok := old[name]; ok {
			s.Old = &value
		}
		if value, ok := now[name]; ok {
			s.New = &value
		}
		if s.Old == nil || s.New == nil || *s.Old != *s.New {
			found = append(found, s)
		}
	}
	return found
}

func showDiff(_ context.Context, c *call.Call) error {
	stages, err := builtStages(c, c.Args[0])
	if err != nil {
		return err
	}
	var differences []difference
	tracer := &explain.Tracer{Workspace: c.Workspace}
	for _, stage := range stages {
		from, to, pickErr := pickBuilds(stage, c.Workspace.History(stage), c.Args[1:])
		if pickErr != nil {
			err = pickErr
			continue
		}
		differences = append(differences, compareBuilds(c, tracer, from, to))
	}
	if len(differences) == 0 {
		return err
	}
	return c.Emit(struct {
		Stages []difference `json:"stages"`
	}{differences}, func() {
		for _, d := range differences {
			d.print(c)
		}
	})
}

func pickBuilds(stage string, builds []artifacts.PastBuild, numbers []string) (from, to artifacts.PastBuild, _ error) {
	if len(numbers) == 0 && len(builds) == 1 {
		return from, to, fmt.Errorf("%s has been built only once, so there is nothing to compare yet", stage)
	}
	picked := []artifacts.PastBuild{builds[min(1, len(builds)-1)], builds[0]}
	for i, number := range numbers {
		at := slices.IndexFunc(builds, func(build artifacts.PastBuild) bool { return strconv.Itoa(build.Number) == number })
		if at < 0 {
			return from, to, call.Usagef("%s has no build %q; `kingmaker log %[1]s` lists their numbers", stage, number)
		}
		picked[i] = builds[at]
	}
	return picked[0], picked[1], nil
}

func compareBuilds(c *call.Call, tracer *explain.Tracer, from, to artifacts.PastBuild) difference {
	before, after := from.Manifest, to.Manifest
	d := difference{
		Stage: after.Stage, From: from.Number, To: to.Number, Outputs: changedOutputs(before, after),
		Changes: append([]manifest.Change{}, manifest.Changes(before, after)...), Causes: tracer.RootChanges(before, after),
		Counts: figureChanges(countsOf(before), countsOf(after)), Metrics: figureChanges(before.Metrics, after.Metrics),
	}
	if old, now := coefficientsOf(c, before), coefficientsOf(c, after); old != nil && now != nil {
		d.Coefficients = figureChanges(old, now)
		size := func(s figureChange) float64 { return math.Abs(now[s.Name] - old[s.Name]) }
		slices.SortStableFunc(d.Coefficients, func(a, b figureChange) int { return cmp.Compare(size(b), size(a)) })
	}
	return d
}

// changedOutputs lists the files that have other bytes in two builds, or are in only one.
func changedOutputs(before, after *manifest.Manifest) []string {
	digests := func(m *manifest.Manifest) map[string]manifest.Digest {
		byName := map[string]manifest.Digest{}
		for _, out := range m.Outputs {
			byName[out.Name] = out.Digest
		}
		return byName
	}
	old, now := digests(before), digests(after)
	paths, listed := []string{}, map[string]bool{}
	for _, out := range slices.Concat(after.Outputs, before.Outputs) {
		if out.Path != "" && old[out.Name] != now[out.Name] && !listed[out.Path] {
			listed[out.Path] = true
			paths = append(paths, out.Path)
		}
	}
	return paths
}

func countsOf(m *manifest.Manifest) map[string]float64 {
	counts := map[string]float64{}
	for _, count := range m.Counts {
		counts[count.Name] = float64(count.N)
	}
	return counts
}

// coefficientsOf returns those of a build that is a model and is still stored, or nil.
func coefficientsOf(c *call.Call, m *manifest.Manifest) map[string]float64 {
	if name, _, _ := strings.Cut(m.Stage, ":"); name != "model" {
		return nil
	}
	data, _ := c.Workspace.ReadStored(m, m.Outputs[0].Name) // Nothing is no model.
	model, err := kingmodel.Parse(data)
	if err != nil {
		return nil
	}
	coefficients := map[string]float64{}
	for _, feature := range model.Features {
		coefficients[feature.Name] = feature.Coefficient
	}
	return coefficients
}

func (d difference) print(c *call.Call) {
	c.Printf("%s: build %d -> %d\n", d.Stage, d.From, d.To)
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			c.Printf("  %s:\n    %s\n", title, terminal.Clean(strings.Join(lines, "\n    ")))
		}
	}
	changes := explain.Distinct(slices.Concat(d.Changes, d.Causes), func(change manifest.Change) string {
		return explain.Cause{Text: change.String(), Change: &change}.String()
	})
	section("inputs, parameters and code", changes)
	section("counts", changeLines(d.Counts, "%.0f"))
	section("measurements", changeLines(d.Metrics, "%.4f"))
	section("coefficients", changeLines(d.Coefficients, "%.3f"))
	section("outputs that differ", d.Outputs)
	if len(d.Outputs) == 0 {
		c.Printf("  the outputs are the same\n")
	}
}

func changeLines(list []figureChange, format string) (lines []string) {
	text := func(value *float64) string {
		if value == nil {
			return "none"
		}
		return fmt.Sprintf(format, *value)
	}
	for _, s := range list {
		line := fmt.Sprintf("%-28s %9s -> %9s", s.Name, text(s.Old), text(s.New))
		if s.Old != nil && s.New != nil {
			line += fmt.Sprintf("  (%+"+format[1:]+")", *s.New-*s.Old)
		}
		lines = append(lines, line)
	}
	return lines
}
