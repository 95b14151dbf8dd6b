package commands

// This file is the command restore.

import (
	"context"
	"errors"
	"fmt"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/record"
)

// Restore is the command restore.
var Restore = call.Command{
	Name: "restore", Args: "ID", Summary: "Put an earlier result's files back, from the store or the shared cache",
	Example: "kingmaker restore 3f9c2a71d0", Run: restoreResult,
}

func restoreResult(ctx context.Context, c *call.Call) error {
	// The configuration says where the shared cache is.
	if _, err := c.Config(); err != nil {
		return err
	}
	r, err := findRecord(c, c.Args[0])
	if err != nil {
		return err
	}
	outcome, err := call.Observed(c, func(w *artifacts.Workspace) (artifacts.Outcome, error) { return w.Restore(ctx, r.Result()) })
	if errors.Is(err, artifacts.ErrNotStored) {
		return fmt.Errorf("neither the store nor a shared cache holds the files of %s; `%s` computes them again", r.ID, c.Spell("reproduce", r.ID))
	} else if err != nil {
		return err
	}
	return c.Emit(call.BuildReport{Stages: []artifacts.Outcome{outcome}}, func() {
		for _, file := range outcome.Outputs {
			c.Printf("restored  %s\n", terminal.Clean(file))
		}
	})
}

func findRecord(c *call.Call, id string) (*record.Record, error) {
	r, err := record.Find(c.Workspace.Root, id)
	if errors.Is(err, record.ErrUnknownID) {
		return nil, call.Usage(err)
	}
	return r, err
}
