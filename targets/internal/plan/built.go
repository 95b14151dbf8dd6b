package plan

// This file finds the manifests of what is in place.

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kingmaker/kingmaker/manifest"
)

// BuiltManifests returns, by stage, the manifests under out/ and those of targets that wrote elsewhere.
func (p *Plan) BuiltManifests() map[string]*manifest.Manifest {
	built := map[string]*manifest.Manifest{}
	add := func(file string) {
		// A manifest that cannot be read is for audit to report.
		if m, err := manifest.Read(file); err == nil && len(m.Outputs) > 0 && len(m.Declared) > 0 {
			if other := built[m.Stage]; other == nil || m.Started.After(other.Started) {
				built[m.Stage] = m
			}
		}
	}
	_ = fs.WalkDir(os.DirFS(p.Workspace.Abs(OutFolder)), ".", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(name, manifest.Suffix) {
			add(filepath.Join(p.Workspace.Abs(OutFolder), name))
		}
		return nil
	})
	for _, name := range p.TargetNames() {
		if history := p.Workspace.History(name); len(history) > 0 {
			for _, out := range history[0].Manifest.Declared {
				add(p.Workspace.Abs(out.Path + manifest.Suffix))
				add(p.Workspace.Abs(ManifestInside(out.Path, name)))
			}
		}
	}
	return built
}
