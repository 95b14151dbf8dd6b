package scaffold

// This file writes the files of a new workspace.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/kingmaker/kingmaker/engine"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Written is what Write did.
type Written struct {
	Files []string `json:"wrote"`
	// Engine is the name of the table under [engines].
	Engine string   `json:"engine"`
	PGN    []string `json:"pgn"`
	// Config is the text of kingmaker.toml.
	Config string `json:"-"`
}

// Write writes kingmaker.toml for the engine in dir, or if that is empty for a copy of Squire. It overwrites nothing.
func Write(ctx context.Context, c *call.Call, dir string) (w Written, err error) {
	p := &plan.Plan{Workspace: c.Workspace}
	if p.Exists(plan.ConfigName) {
		return w, fmt.Errorf("%s exists already, and init overwrites nothing; edit it, or move it away", plan.ConfigName)
	}
	e := Engine{Name: engineconfig.Squire, Dir: engineconfig.Squire}
	switch {
	case dir != "":
		if !fspath.IsFolder(c.Workspace.Abs(p.Relative(dir))) {
			return w, call.Usagef("%s is not a folder; name your engine's sources, or nothing to get a copy of Squire", dir)
		}
		if e, err = findEngine(ctx, c, p.Relative(dir)); err != nil {
			return w, err
		}
	case p.Exists(path.Join(engineconfig.Squire, "eval.c")):
	case p.Exists(engineconfig.Squire):
		return w, errors.New("squire exists already, and init overwrites nothing; move it away, or name your engine's folder")
	default:
		if err := os.CopyFS(c.Workspace.Abs(engineconfig.Squire), engine.Squire()); err != nil {
			return w, err
		}
		w.Files = append(w.Files, engineconfig.Squire+"/")
	}
	w.Engine, w.PGN = e.Name, append([]string{}, FindPGN(c.Workspace.Root, plan.OutFolder, e.Dir)...)
	w.Config = Config(w.PGN, e)
	if err := createFile(c.Workspace.Abs(plan.ConfigName), w.Config); err != nil {
		return w, err
	}
	c.Reload()
	w.Files = append(w.Files, plan.ConfigName)
	if p.Exists(".gitignore") {
		return w, nil
	}
	w.Files = append(w.Files, ".gitignore")
	return w, createFile(c.Workspace.Abs(".gitignore"), "/"+plan.OutFolder+"/\n")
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
