package commands

// This file starts a workspace.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/kingmaker/kingmaker/engine"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/scaffold"
)

// Init is the command init.
var Init = call.Command{
	Name: "init", Args: "[ENGINE_DIR]", Summary: "Write a first kingmaker.toml for your engine, or for a copy of Squire to edit",
	Example: "kingmaker init ../myengine", Run: initialise,
}

func initialise(_ context.Context, c *call.Call) error {
	if err := c.WantArgs(0, 1); err != nil {
		return err
	}
	p := &plan.Plan{Workspace: c.Workspace}
	if p.Exists(plan.ConfigName) {
		return fmt.Errorf("%s exists already, and init overwrites nothing; edit it, or move it away", plan.ConfigName)
	}
	e, wrote := scaffold.Engine{Name: engineconfig.Squire, Dir: engineconfig.Squire}, []string{}
	switch {
	case len(c.Args) > 0:
		dir := p.Relative(c.Args[0])
		if info, err := os.Stat(c.Workspace.Abs(dir)); err != nil || !info.IsDir() {
			return call.Usagef("%s is not a folder; name your engine's sources, or nothing to get a copy of Squire", c.Args[0])
		}
		var err error
		if e, err = scaffold.GuessEngine(c.Workspace.Abs(dir), dir); err != nil {
			return call.Usagef("cannot tell how %s is built: %w; write [engines.NAME] by hand, as `kingmaker config engines` describes", dir, err)
		}
	case p.Exists(path.Join(engineconfig.Squire, "eval.c")):
	case p.Exists(engineconfig.Squire):
		return errors.New("squire exists already, and init overwrites nothing; move it away, or name your engine's folder")
	default:
		if err := os.CopyFS(c.Workspace.Abs(engineconfig.Squire), engine.Squire()); err != nil {
			return err
		}
		wrote = append(wrote, engineconfig.Squire+"/")
	}
	pgn := scaffold.FindPGN(c.Workspace.Root, plan.OutFolder, e.Dir)
	text := scaffold.Config(pgn, e)
	if err := createFile(c.Workspace.Abs(plan.ConfigName), text); err != nil {
		return err
	}
	wrote = append(wrote, plan.ConfigName)
	if !p.Exists(".gitignore") {
		if err := createFile(c.Workspace.Abs(".gitignore"), "/"+plan.OutFolder+"/\n"); err != nil {
			return err
		}
		wrote = append(wrote, ".gitignore")
	}
	return c.Emit(struct {
		Wrote  []string `json:"wrote"`
		Engine string   `json:"engine"`
		PGN    []string `json:"pgn"`
	}{wrote, e.Name, append([]string{}, pgn...)}, func() {
		for _, file := range wrote {
			c.Printf("wrote %s\n", file)
		}
		c.Printf("\n%s\nCheck it with `kingmaker doctor`, then run `kingmaker all`.\n", text)
	})
}

// createFile fails if the file exists.
func createFile(file, text string) error {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.WriteString(text)
	return errors.Join(err, out.Close())
}
