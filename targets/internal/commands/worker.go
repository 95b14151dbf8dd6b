package commands

// This file holds the command that a cluster's nodes run.

import (
	"context"
	"strconv"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Worker is the command worker.
var Worker = call.Command{
	Name: "worker", Args: "FOLDER INDEX", Hidden: true, Run: work,
	Summary: "Do one task of a job array that --executor slurm submitted",
	Example: "kingmaker worker .kingmaker/cluster/NAME 0",
}

func work(ctx context.Context, c *call.Call) error {
	index, err := strconv.Atoi(c.Args[1])
	if err != nil {
		return call.Usagef("worker takes the index of a task, not %q", c.Args[1])
	}
	return artifacts.Work(ctx, c.Workspace.Abs(c.Args[0]), index)
}
