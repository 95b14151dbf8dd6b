package engineconfig

// This file says which engine a stage ran, for the record of its result.

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// describeUse describes an engine as a stage uses it. build is the stage that builds it, if one does.
func describeUse(d *plan.Declaration, e Engine, use Use, build string) plan.EngineUse {
	described := plan.EngineUse{Role: use.Role, Name: e.name, Build: build, Revision: use.Revision, Dir: e.Dir, Squire: path.Base(e.Binary) == Squire}
	if e.Dir != "" {
		described.Tree = e.tree(d.Plan.Workspace)
	}
	var variants []string
	for _, t := range e.tunings {
		if !t.probe {
			variants = append(variants, t.stage)
		}
	}
	if use.Net != "" {
		variants = append(variants, d.Plan.Portable(use.Net))
	}
	if len(use.Options) > 0 {
		options := secret.HideMap(use.Options, slices.Concat(e.Watching.Secret, d.Stage.Secret)...)
		variants = append(variants, strings.Trim(optionsLabel(options), " ()"))
	}
	described.Variant = strings.Join(variants, ", ")
	return described
}

// Commits returns a function that gives the commit of the engine which a stage has in a role, or "" if it is not in git.
func Commits(d *plan.Declaration) func(ctx context.Context, role string) string {
	return func(ctx context.Context, role string) string {
		i := slices.IndexFunc(d.Engines, func(use plan.EngineUse) bool { return use.Role == role })
		if i < 0 || d.Engines[i].Dir == "" {
			return ""
		}
		use := d.Engines[i]
		commit, err := use.Tree.LastChange(ctx, cmp.Or(use.Revision, "HEAD"))
		if err != nil {
			return ""
		}
		if use.Revision == "" && use.Tree.HasChanges(ctx) {
			return commit.ID + "+"
		}
		return commit.ID
	}
}
