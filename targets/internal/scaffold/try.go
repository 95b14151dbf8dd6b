package scaffold

// This file runs the builds that a folder may have, until one makes an engine.

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/engine/build"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// findEngine returns the table for the sources in dir. If no build gives an engine, the error is that of the likeliest.
func findEngine(ctx context.Context, c *call.Call, dir string) (Engine, error) {
	candidates := Candidates(c.Workspace.Abs(dir), dir)
	if len(candidates) == 0 {
		return Engine{}, call.Usagef("cannot tell how %s is built: it holds no %s; write [engines.NAME] by hand, as `kingmaker config engines` describes", dir, knownFiles)
	}
	var first error
	for _, e := range candidates {
		_, _ = fmt.Fprintf(c.Stderr, "trying    %s\n", terminal.Clean(e.describe()))
		err := e.try(ctx, c)
		switch {
		case ctx.Err() != nil:
			return e, ctx.Err()
		case err == nil:
			if first != nil && e.Note == "" {
				e.Note = candidates[0].describe() + " gave no engine, so this was taken."
			}
			return e, nil
		case first == nil:
			first = err
		}
	}
	e := candidates[0]
	return e, fmt.Errorf("no build of %s gives an engine, so nothing was written. %w\n\nMend that and run this again, or write %s yourself, starting from:\n\n"+
		"[engines.%s]\ndir = %s\nbuild = %s\nbinary = \"PATH/OF/THE/PROGRAM\"", dir, first, plan.ConfigName, e.Name, toml(e.Dir), toml(e.Build))
}

func (e Engine) describe() string {
	command := e.Build
	switch {
	case len(command) == 0:
		return "the scripts and jars in " + e.Dir
	case command[0] == "sh" && command[1] == "-c":
		command = command[2:]
	}
	return "`" + strings.Join(command, " ") + "` in " + e.Dir
}

// try runs the build as a stage, just as it will be run later, and fills in what it made.
func (e *Engine) try(ctx context.Context, c *call.Call) error {
	p, err := c.NewPlan()
	if err != nil {
		return err
	}
	name := plan.Qualified("engine", e.Name) + ":init"
	err = p.Add(&plan.Declaration{Plan: p}, name, func(d *plan.Declaration) error {
		engineconfig.DeclareDiscovery(d, e.Name, e.Dir, e.Build, e.Flags, func(found build.Found) { e.Found = found })
		return nil
	})
	if err != nil {
		return err
	}
	p.Goals, p.Force = []plan.Goal{{Stage: name, Named: true}}, true
	graph, err := p.Graph()
	if err != nil {
		return err
	}
	outcomes, err := c.Workspace.Build(ctx, graph)
	if err != nil {
		return err
	}
	if failure := call.OutcomeOf(outcomes, name).Error; failure != "" {
		return errors.New(failure)
	}
	if e.Programs > 1 && len(e.Build) > 0 && e.Build[0] == "cargo" { // The others would be compiled after every edit.
		e.Build = append(e.Build, "--bin", strings.TrimSuffix(path.Base(e.Binary), ".exe"))
	}
	return nil
}
