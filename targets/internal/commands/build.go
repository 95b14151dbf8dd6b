// Package commands holds the targets that are not built, but do something with the workspace.
package commands

import (
	"context"

	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// All is the command all.
var All = call.Command{
	Name: plan.AllTarget, Args: "[TARGET...]",
	Summary: "Build the king study, the filtered EPDs, the training text and whatever else is configured",
	Example: "kingmaker all --pgn 'twic/*.pgn'",
	Run:     call.BuildTargets,
}

// Build is the command build.
var Build = call.Command{
	Name: "build", Args: "TARGET...", Summary: "Build targets by name, which is how Mage reaches named instances and your own stages",
	Example: "kingmaker build training:twic plot",
	Run: func(ctx context.Context, c *call.Call) error {
		c.Word, c.Args = c.Args[0], c.Args[1:]
		return call.BuildTargets(ctx, c)
	},
}
