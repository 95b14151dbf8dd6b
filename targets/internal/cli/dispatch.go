// Package cli takes the words of a command line to a target, and describes the targets to people and shells.
package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

func openWorkspace(c *call.Call, args []string) error {
	root, err := filepath.Abs(c.Flag("directory"))
	if err != nil {
		return err
	}
	if !fspath.IsFolder(root) {
		return fmt.Errorf("the workspace %s is not a folder; make it first", c.Flag("directory"))
	}
	// Only the target is told to other runs, since arguments may hold secrets.
	c.Workspace = &artifacts.Workspace{Root: root, Command: "kingmaker " + findTarget(c, args)}
	if text, given := c.Flag("jobs"), c.Flags["jobs"] != nil; given {
		c.Workspace.Jobs, err = strconv.Atoi(text)
		if err != nil || c.Workspace.Jobs < 1 || c.Workspace.Jobs > call.MostJobs {
			return fmt.Errorf("--jobs must be a whole number from 1 to %d, not %q", call.MostJobs, text)
		}
	}
	return nil
}

func Dispatch(ctx context.Context, c *call.Call, args []string) error {
	if len(args) > 0 && strings.HasPrefix(args[0], "__complete") {
		return complete(c, args)
	}
	if len(args) == 1 && strings.TrimLeft(args[0], "-") == "version" {
		args = []string{"version"}
	}
	if err := parse(c, args); err != nil {
		return call.Usage(err)
	}
	c.JSON = c.On("json")
	if c.JSON {
		c.Out = c.Stderr
	}
	if err := openWorkspace(c, args); err != nil {
		return call.Usage(err)
	}
	if c.Word == "" || c.On("help") {
		return help(c, c.Word)
	}
	if command := c.Registry.Command(c.Word); command != nil {
		if err := c.WantArgs(command.ArgCounts()); err != nil && !command.CountsArgs {
			return err
		}
		return command.Run(ctx, c)
	}
	if a, _ := c.Registry.Target(c.Word); a != nil && a.Prepare != nil {
		if err := c.Prepare(a); err != nil {
			return call.Usage(err)
		}
	}
	return call.BuildTargets(ctx, c)
}
