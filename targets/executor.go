package targets

// This file reads the table [executor], and holds the command that a cluster's nodes run.

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"github.com/kingmaker/kingmaker/artifacts"
)

type executorSettings struct {
	Kind  string          `key:"kind" default:"local" oneof:"local slurm" help:"Where shards run."`
	Slurm artifacts.Slurm `key:",inline"`
}

var executorTable = singleTable[executorSettings]("executor")

func init() {
	setUps = append(setUps, func(c *call, cfg *config) error {
		c.workspace.Slurm = nil
		if s, _ := executorTable.named(cfg, ""); s.Kind == "slurm" {
			c.workspace.Slurm = &s.Slurm
		}
		return nil
	})
	register(command{
		name: "worker", args: "FOLDER INDEX", hidden: true, run: work,
		summary: "Do one task of a job array that --executor slurm submitted",
		example: "kingmaker worker .kingmaker/cluster/NAME 0",
	})
	// Nodes run a copy of the submitter. Under Mage, or in a user's own program, its
	// main function knows no such command, so the copy is told by its name and never gets there.
	if len(os.Args) > 1 && os.Args[1] == "worker" && filepath.Base(os.Args[0]) == artifacts.WorkerName {
		os.Exit(Main(os.Args[1:]))
	}
}

func work(ctx context.Context, c *call) error {
	if err := c.wantArgs(2, 2); err != nil {
		return err
	}
	index, err := strconv.Atoi(c.args[1])
	if err != nil {
		return usagef("worker takes the index of a task, not %q", c.args[1])
	}
	return artifacts.Work(ctx, c.workspace.Abs(c.args[0]), index)
}
