package targets

// This file reads the table [cache], and is the command push.

import (
	"context"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
)

var cacheTable = singleTable[artifacts.Cache]("cache")

func init() {
	setUps = append(setUps, func(c *call, cfg *config) error {
		c.workspace.Cache, _ = cacheTable.named(cfg, "")
		return nil
	})
	register(command{
		name: "push", args: "[TARGET...]", run: push,
		summary: "Upload what the shared cache lacks, of every stored result or of the targets' present ones",
		example: "kingmaker push --remote /mnt/team/cache",
		flags: []flag{
			{name: "remote", key: "cache.remote", help: "push to this `CACHE`: a folder, or s3://BUCKET/PREFIX"},
			{name: "verify", kind: switchFlag, help: "also download what the cache has of them, and replace what is damaged"},
		},
	})
}

func push(ctx context.Context, c *call) error {
	p, err := c.plan(c.args...)
	if err != nil {
		return err
	}
	remote := c.workspace.Cache.Remote
	if remote == "" {
		return usagef("there is no shared cache to push to; set cache.remote to a folder or s3://BUCKET/PREFIX")
	}
	var graph *artifacts.Graph
	if len(c.args) > 0 {
		if graph, err = p.graph(); err != nil {
			return err
		}
	}
	var pushed artifacts.Pushed
	if _, err := c.observed(func(w *artifacts.Workspace) (_ []artifacts.Outcome, err error) {
		pushed, err = w.Push(ctx, graph, c.on("verify"))
		return nil, err
	}); err != nil {
		return err
	}
	return c.emit(pushed, func() {
		for _, skipped := range pushed.Skipped {
			c.printf("not shared: %s\n", terminal.Clean(skipped))
		}
		if pushed.Results == 0 && len(pushed.Skipped) == 0 {
			c.printf("the store has no results to push; build something first\n")
			return
		}
		c.printf("pushed to %s: results %d, files uploaded %s (%s), of which repaired %d\n",
			terminal.Clean(remote), pushed.Results, terminal.Number(int64(pushed.Files)), terminal.Bytes(pushed.Bytes), pushed.Repaired)
	})
}
