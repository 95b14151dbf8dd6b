package targets

// This file starts a workspace.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/kingmaker/kingmaker/engine"
	"github.com/kingmaker/kingmaker/targets/internal/scaffold"
)

func init() {
	register(command{
		name: "init", args: "[ENGINE_DIR]", summary: "Write a first kingmaker.toml for your engine, or for a copy of Squire to edit",
		example: "kingmaker init ../myengine", run: initialise,
	})
}

func initialise(_ context.Context, c *call) error {
	if err := c.wantArgs(0, 1); err != nil {
		return err
	}
	p := &plan{workspace: c.workspace}
	if p.exists(configName) {
		return fmt.Errorf("%s exists already, and init overwrites nothing; edit it, or move it away", configName)
	}
	e, wrote := scaffold.Engine{Name: squireName, Dir: squireName}, []string{}
	switch {
	case len(c.args) > 0:
		dir := p.relative(c.args[0])
		if info, err := os.Stat(c.workspace.Abs(dir)); err != nil || !info.IsDir() {
			return usagef("%s is not a folder; name your engine's sources, or nothing to get a copy of Squire", c.args[0])
		}
		var err error
		if e, err = scaffold.GuessEngine(c.workspace.Abs(dir), dir); err != nil {
			return usagef("cannot tell how %s is built: %w; write [engines.NAME] by hand, as `kingmaker config engines` describes", dir, err)
		}
	case p.exists(path.Join(squireName, "eval.c")):
	case p.exists(squireName):
		return errors.New("squire exists already, and init overwrites nothing; move it away, or name your engine's folder")
	default:
		if err := os.CopyFS(c.workspace.Abs(squireName), engine.Squire()); err != nil {
			return err
		}
		wrote = append(wrote, squireName+"/")
	}
	pgn := scaffold.FindPGN(c.workspace.Root, outFolder, e.Dir)
	text := scaffold.Config(pgn, e)
	if err := createFile(c.workspace.Abs(configName), text); err != nil {
		return err
	}
	if wrote = append(wrote, configName); !p.exists(".gitignore") {
		if err := createFile(c.workspace.Abs(".gitignore"), "/"+outFolder+"/\n"); err != nil {
			return err
		}
		wrote = append(wrote, ".gitignore")
	}
	return c.emit(struct {
		Wrote  []string `json:"wrote"`
		Engine string   `json:"engine"`
		PGN    []string `json:"pgn"`
	}{wrote, e.Name, append([]string{}, pgn...)}, func() {
		for _, file := range wrote {
			c.printf("wrote %s\n", file)
		}
		c.printf("\n%s\nCheck it with `kingmaker doctor`, then run `kingmaker all`.\n", text)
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
