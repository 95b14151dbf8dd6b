package commands

// This file follows staleness back to its causes.

import (
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/explain"
)

// Why is the command why.
var Why = call.Command{
	Name: "why", Args: "TARGET", Summary: "Show the chain of causes that makes a target stale",
	Example: "kingmaker why features", Run: showWhy,
}

func showWhy(ctx context.Context, c *call.Call) error {
	status, err := statusAsBuilt(ctx, c)
	if err != nil {
		return err
	}
	outcomes := status.outcomes
	causes, visited := explain.Causes(c.Workspace, explain.ByName(outcomes), status.goals...)
	return c.Emit(struct {
		Target string              `json:"target"`
		Causes []explain.Cause     `json:"causes"`
		Stages []artifacts.Outcome `json:"stages"`
	}{c.Args[0], causes, outcomes}, func() {
		for _, cause := range causes {
			c.Printf("%s\n", terminal.Clean(cause.String()))
		}
		printCosts(c, slices.DeleteFunc(slices.Clone(outcomes), func(o artifacts.Outcome) bool { return !visited[o.Name] }))
		for _, o := range outcomes {
			if o.State == artifacts.Frozen {
				c.Printf("%s\n", terminal.Clean(o.Name+" is frozen: "+o.Reason))
			}
		}
		if len(causes) == 0 && call.OutcomeOf(outcomes, c.Args[0]).State != artifacts.Frozen {
			c.Printf("%s is fresh; `%s` says why it was last built\n", c.Args[0], c.Spell("log", c.Args[0]))
		}
	})
}
