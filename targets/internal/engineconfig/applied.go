package engineconfig

// This file tells whether a tuner's patch is in the user's sources.

import (
	"errors"
	"os"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/patch"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// IsApplied reports whether a build wrote a patch whose every change is in the folder of one of the workspace's engines.
func IsApplied(p *plan.Plan, m *manifest.Manifest) bool {
	out, hasPatch := m.Output(params.PatchOutput)
	if !hasPatch {
		return false
	}
	text, _ := os.ReadFile(p.Workspace.Abs(out.Path)) // A missing patch has no changes.
	changes, err := patch.Parse(string(text))
	if err != nil || len(changes) == 0 {
		return false
	}
	dirs := []string{"."}
	for _, name := range append(p.Config.Instances(Table), Squire) {
		if e, err := Find(p, name); err == nil && e.Dir != "" {
			dirs = append(dirs, e.Dir)
		}
	}
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return !slices.ContainsFunc(changes, func(change patch.File) bool {
			source, err := os.ReadFile(p.Workspace.Abs(path.Join(dir, change.Name)))
			if err == nil {
				_, err = change.Apply(string(source))
			}
			return !errors.Is(err, patch.ErrApplied)
		})
	})
}
