package publish

// This file tells what stands in a stage's places: its own earlier outputs, or the user's files.

import (
	"context"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/collect"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

// ownFiles knows which files Kingmaker wrote in a stage's places.
type ownFiles struct {
	stage *Stage
	// beside holds the manifests that stood beside the outputs.
	beside []*manifest.Manifest
	// unsure means that one was missing, as after a crash.
	unsure bool
}

func (s *Stage) ownFiles() *ownFiles {
	ours := &ownFiles{stage: s}
	for _, out := range s.Outputs {
		if m, err := s.ReadManifest(out); err == nil {
			ours.beside = append(ours.beside, m)
		} else {
			ours.unsure = true
		}
	}
	return ours
}

// writer returns the manifest of the build that wrote what stands at a path, or nil.
func (o *ownFiles) writer(ctx context.Context, path string) *manifest.Manifest {
	s := o.stage
	entry, err := s.Hashes.Hash(ctx, s.OutputPath(path))
	if err != nil {
		return nil
	}
	lists := func(m *manifest.Manifest) bool {
		return slices.ContainsFunc(m.Outputs, func(out manifest.Output) bool { return out.Path == path && out.Digest == entry.Digest })
	}
	if i := slices.IndexFunc(o.beside, lists); i >= 0 {
		return o.beside[i]
	}
	for build := range record.History(s.Store, s.Name) {
		if lists(build.Manifest) {
			return build.Manifest
		}
	}
	return nil
}

// reasonsToKeep says, for each of the paths where m must not simply replace what stands there, why not.
func (o *ownFiles) reasonsToKeep(ctx context.Context, paths []string, m *manifest.Manifest) (map[string]string, error) {
	reasons := map[string]string{}
	secured := map[manifest.Digest]bool{}
	if o.stage.Force {
		secured[m.Key] = true // The user asked for just that result to be replaced.
	}
	for _, path := range paths {
		if !fspath.Taken(o.stage.OutputPath(path)) {
			continue
		}
		old := o.writer(ctx, path)
		if old == nil {
			reasons[path] = "was edited, or is not Kingmaker's"
			continue
		}
		if _, known := secured[old.Key]; !known {
			ok, err := collect.Secure(ctx, o.stage.Dir, old)
			if err != nil {
				return nil, err
			}
			secured[old.Key] = ok
		}
		if !secured[old.Key] {
			reasons[path] = "is costly to make again, and the store could not give it back"
		}
	}
	return reasons, nil
}

// obsolete lists the files that earlier builds left in m's folders and m does not make.
func (o *ownFiles) obsolete(m *manifest.Manifest) []string {
	if !slices.ContainsFunc(m.Declared, func(d manifest.Declared) bool { return d.Folder }) {
		return nil
	}
	earlier := o.beside
	if o.unsure {
		for build := range record.History(o.stage.Store, m.Stage) {
			earlier = append(earlier, build.Manifest)
		}
	}
	listed := map[string]bool{"": true}
	for _, out := range m.Outputs {
		listed[out.Path] = true
	}
	var paths []string
	for _, old := range earlier {
		for _, out := range old.Outputs {
			if path, _ := workspace.PathOf(out.Name, m.Declared...); path == out.Path && !listed[path] && fspath.Taken(o.stage.OutputPath(path)) {
				listed[path] = true
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// dropped lists the outputs that the last build had and m's recipe no longer writes. A tune's
// patch would otherwise outlive a change from tables to options.
func (o *ownFiles) dropped(m *manifest.Manifest) (paths []string) {
	if len(o.beside) == 0 || o.stage.UserProgram {
		return nil
	}
	for _, old := range o.beside[0].Declared {
		if old.Path == "" || old.Folder || slices.ContainsFunc(m.Declared, func(d manifest.Declared) bool { return d.Name == old.Name || d.Path == old.Path }) {
			continue
		}
		// Another stage may have taken the path over.
		if own, err := manifest.Read(o.stage.OutputPath(old.Path + manifest.Suffix)); err == nil && own.Stage == m.Stage {
			paths = append(paths, old.Path)
		}
	}
	return paths
}

// moveContradictionsAside leaves alone a file with no manifest, which is the user's own.
func (s *Stage) moveContradictionsAside() error {
	for _, c := range s.Contradicts {
		beside := s.OutputPath(c.Path + manifest.Suffix)
		if !fspath.Taken(beside) {
			continue
		}
		if err := s.moveAside(c.Path, c.Reason); err != nil {
			return err
		}
		if err := workspace.Remove(beside); err != nil {
			return err
		}
	}
	return nil
}
