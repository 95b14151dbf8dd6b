package commands

// This file is the command reproduce.

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/explain"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/record"
)

// Reproduce is the command reproduce.
var Reproduce = call.Command{
	Name: "reproduce", Args: "ID or FILE", Summary: "Build an earlier result again from its record or manifest, aside, and compare the bytes",
	Example: "kingmaker reproduce 3f9c2a71d0", Run: reproduce,
}

func reproduce(ctx context.Context, c *call.Call) error {
	now, err := c.NewPlan()
	if err != nil { // The record has its own configuration.
		now, err = plan.Unconfigured(c.Workspace, c.Registry.Catalog, c.Overrides, c.GoStages)
	}
	if err != nil {
		return call.Usage(err)
	}
	r, err := recordOf(ctx, c, now, c.Args[0])
	if err != nil {
		return err
	}
	result, err := call.Observed(c, func(w *artifacts.Workspace) (record.Reproduction, error) {
		w.Observer = verifier{w.Observer}
		return record.Reproduce(ctx, now, w, r)
	})
	if err != nil {
		return fmt.Errorf("%s cannot be built again: %w", c.Args[0], err)
	}
	if err := c.Emit(result, func() { printReproduction(c, result) }); err != nil || result.Same {
		return err
	}
	first := result.FirstDifference()
	return fmt.Errorf("%s did not come out the same; the first stage that differs is %s: %s", r.Target, first.Stage, first.Reason)
}

// recordOf takes an ID, a record's file, or an output or its manifest.
func recordOf(ctx context.Context, c *call.Call, now *plan.Plan, word string) (*record.Record, error) {
	file := strings.TrimSuffix(now.Relative(word), manifest.Suffix)
	m, err := manifest.Read(c.Workspace.Abs(file + manifest.Suffix))
	switch {
	case err == nil:
		chain, err := chainBehind(now, m)
		if err != nil {
			return nil, err
		}
		return record.OfManifests(ctx, now, chain)
	case !os.IsNotExist(err):
		return nil, err
	case !now.Exists(file) && !strings.ContainsAny(word, `./\`):
		return findRecord(c, word)
	case !now.Exists(file):
		return nil, call.Usagef("%s does not exist; paths are relative to the workspace", word)
	case path.Ext(file) == experiment.Suffix:
		return record.Read(c.Workspace.Abs(file), file)
	}
	return nil, call.Usagef("%s has no manifest beside it, and is no record", word)
}

// chainBehind lists the builds that a file came from, and then its own.
func chainBehind(p *plan.Plan, m *manifest.Manifest) ([]*manifest.Manifest, error) {
	tracer := explain.Tracer{Workspace: p.Workspace, InPlace: p.BuiltManifests(), Whole: true}
	origin := tracer.Origin(m)
	if len(origin.Lost) > 0 {
		return nil, fmt.Errorf("the manifest of %s that %s was made from is neither in place nor in the store", origin.Lost[0], m.Stage)
	}
	var chain []*manifest.Manifest
	for _, build := range origin.Builds {
		chain = append(chain, build.Manifest)
	}
	return append(chain, m), nil
}

func printReproduction(c *call.Call, result record.Reproduction) {
	for _, stage := range result.Stages {
		printSameness(c, stage.Stage, stage.Same, stage.Reason)
	}
	for _, file := range result.Lacking {
		c.Printf("lacking   %s\n", terminal.Clean(file))
	}
	if result.Same {
		c.Printf("%s came out with the same bytes.\n", terminal.Clean(result.Target))
	}
}
