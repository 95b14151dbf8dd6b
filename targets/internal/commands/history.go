package commands

// This file lists the earlier builds of a stage.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/explain"
)

// Log is the command log.
var Log = call.Command{
	Name: "log", Args: "TARGET", Summary: "List a target's earlier builds, and why each was made",
	Example: "kingmaker log model", Run: showLog,
}

// builtStages returns the stages that a word stands for and that have been built.
func builtStages(c *call.Call, word string) ([]string, error) {
	p, err := c.Plan(word)
	stages := []string{word} // It may have been built with other settings than those in force.
	if err == nil {
		stages = nil
		for _, g := range p.Goals {
			stages = append(stages, g.Stage)
		}
	}
	stages = slices.DeleteFunc(stages, func(stage string) bool { return len(c.Workspace.History(stage)) == 0 })
	if len(stages) > 0 {
		return stages, nil
	}
	return nil, cmp.Or(err, fmt.Errorf("%s has never been built here; run `kingmaker %[1]s`", word))
}

type logEntry struct {
	Stage  string          `json:"stage"`
	Number int             `json:"number"`
	Time   time.Time       `json:"time"`
	State  artifacts.State `json:"state"`
	Key    manifest.Digest `json:"key"`
	// Changes are those since the build before.
	Changes []manifest.Change `json:"changes"`
	manifest.Findings
	Outputs []manifest.Output `json:"outputs"`
	Seconds float64           `json:"seconds"`
}

func showLog(_ context.Context, c *call.Call) error {
	stages, err := builtStages(c, c.Args[0])
	if err != nil {
		return err
	}
	var entries []logEntry
	tracer := &explain.Tracer{Workspace: c.Workspace}
	for _, stage := range stages {
		builds := c.Workspace.History(stage)
		for i, build := range builds {
			m := build.Manifest
			entry := logEntry{stage, build.Number, build.Time, artifacts.State(build.State), m.Key, []manifest.Change{}, m.Findings, m.Outputs, m.Seconds}
			if i+1 < len(builds) {
				entry.Changes = tracer.RootChanges(builds[i+1].Manifest, m)
			}
			entries = append(entries, entry)
		}
	}
	return c.Emit(struct {
		Builds []logEntry `json:"builds"`
	}{entries}, func() {
		for _, e := range entries {
			c.Printf("%s %d  %s  %s  key %.12s\n", e.Stage, e.Number, e.Time.Local().Format(time.DateTime), e.State, e.Key)
			var causes []string
			for _, change := range e.Changes {
				causes = append(causes, change.String())
			}
			c.Printf("%s%s", call.Paragraph("after ", causes), call.Paragraph("", call.Figures(e.Findings)))
		}
	})
}
