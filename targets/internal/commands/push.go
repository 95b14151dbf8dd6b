package commands

// This file is the command push.

import (
	"context"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Push is the command push.
var Push = call.Command{
	Name: "push", Args: "[TARGET...]", Run: push,
	Summary: "Upload what the shared cache lacks, of every stored result or of the targets' present ones",
	Example: "kingmaker push --remote /mnt/team/cache",
	Flags: []call.Flag{
		{Name: "remote", Key: "cache.remote", Help: "push to this `CACHE`: a folder, or s3://BUCKET/PREFIX"},
		{Name: "verify", Kind: call.SwitchFlag, Help: "also download what the cache has of them, and replace what is damaged"},
	},
}

func push(ctx context.Context, c *call.Call) error {
	p, err := c.Plan(c.Args...)
	if err != nil {
		return err
	}
	remote := c.Workspace.Cache.Remote
	if remote == "" {
		return call.Usagef("there is no shared cache to push to; set cache.remote to a folder or s3://BUCKET/PREFIX")
	}
	var graph *artifacts.Graph
	if len(c.Args) > 0 {
		if graph, err = p.Graph(); err != nil {
			return call.Usage(err)
		}
		if err := p.Survey(ctx, graph); err != nil {
			return err
		}
	}
	pushed, err := call.Observed(c, func(w *artifacts.Workspace) (artifacts.Pushed, error) { return w.Push(ctx, graph, c.On("verify")) })
	if err != nil {
		return err
	}
	return c.Emit(pushed, func() {
		for _, skipped := range pushed.Skipped {
			c.Printf("not shared: %s\n", terminal.Clean(skipped))
		}
		if pushed.Results == 0 && len(pushed.Skipped) == 0 {
			c.Printf("the store has no results to push; build something first\n")
			return
		}
		c.Printf("pushed to %s: results %d, files uploaded %s (%s), of which repaired %d\n",
			terminal.Clean(remote), pushed.Results, terminal.Number(int64(pushed.Files)), terminal.Bytes(pushed.Bytes), pushed.Repaired)
	})
}
