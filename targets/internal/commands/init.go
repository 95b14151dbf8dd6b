package commands

// This file starts a workspace.

import (
	"cmp"
	"context"

	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/scaffold"
)

// Init is the command init.
var Init = call.Command{
	Name: "init", Args: "[ENGINE_DIR]", Summary: "Write a first kingmaker.toml for your engine, or for a copy of Squire to edit",
	Example: "kingmaker init ../myengine", Run: initialise,
}

func initialise(ctx context.Context, c *call.Call) error {
	written, err := scaffold.Write(ctx, c, cmp.Or(c.Args...))
	if err != nil {
		return err
	}
	return c.Emit(written, func() {
		for _, file := range written.Files {
			c.Printf("wrote %s\n", file)
		}
		c.Printf("\n%s\nNext, `kingmaker improve` makes the engine stronger. `kingmaker doctor` shows what it can do.\n", written.Config)
	})
}
