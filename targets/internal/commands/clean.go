package commands

// This file removes outputs.

import (
	"context"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

var dryRunFlag = call.Flag{Name: "dry-run", Kind: call.SwitchFlag, Help: "say what would be removed, and remove nothing"}

// Clean is the command clean.
var Clean = call.Command{
	Name: "clean", Args: "[TARGET...]", Summary: "Remove outputs that Kingmaker wrote; the store can restore them",
	Example: "kingmaker clean training", Run: clean, Flags: []call.Flag{dryRunFlag},
}

func removedWord(c *call.Call) string {
	if c.On("dry-run") {
		return "would remove"
	}
	return "removed"
}

func clean(ctx context.Context, c *call.Call) error {
	p, err := c.Plan(c.Args...)
	if err != nil {
		return err
	}
	stages := p.OwnStages()
	if len(c.Args) > 0 {
		stages = nil
		for _, g := range p.Goals {
			stages = append(stages, g.Stage)
			// A target's parts go with it, such as each generation's net. An engine that it happened to declare does not.
			for name, part := range p.Declared {
				if part.Owner == p.Declared[g.Stage] && strings.HasPrefix(name, g.Stage+":") {
					stages = append(stages, name)
				}
			}
		}
	}
	frozen, err := p.FrozenStages()
	if err != nil {
		return call.Usage(err)
	}
	var keptFrozen []string
	chosen := func(m *manifest.Manifest) bool {
		// Files that a command was told to put elsewhere are the user's to keep.
		underOut := !slices.ContainsFunc(m.Outputs, func(out manifest.Output) bool {
			return out.Path != "" && !strings.HasPrefix(out.Path, plan.OutFolder+"/")
		})
		wanted, isFrozen := slices.Contains(stages, m.Stage) || len(c.Args) == 0 && underOut, slices.Contains(frozen, m.Stage)
		if wanted && isFrozen && !slices.Contains(keptFrozen, m.Stage) {
			keptFrozen = append(keptFrozen, m.Stage)
		}
		return wanted && !isFrozen
	}
	result, err := c.Workspace.Clean(ctx, chosen, c.On("dry-run"))
	if err != nil {
		return err
	}
	return c.Emit(struct {
		artifacts.Cleaning
		DryRun bool `json:"dry_run"`
	}{result, c.On("dry-run")}, func() {
		for _, file := range result.Removed {
			if !strings.HasSuffix(file, manifest.Suffix) {
				c.Printf("%s %s\n", removedWord(c), terminal.Clean(file))
			}
		}
		for _, file := range result.Left {
			c.Printf("left %s, which was edited\n", terminal.Clean(file))
		}
		for _, file := range result.Busy {
			c.Printf("left %s, which another run is using\n", terminal.Clean(file))
		}
		for _, file := range result.Irreplaceable {
			c.Printf("left %s, which is costly to make again and which the store could not give back\n", terminal.Clean(file))
		}
		for _, stage := range keptFrozen {
			c.Printf("left the outputs of %s, which is frozen\n", terminal.Clean(stage))
		}
		if len(result.Removed) == 0 {
			c.Printf("there is nothing to remove\n")
		}
	})
}
