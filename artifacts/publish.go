package artifacts

// This file makes outputs and manifests visible, without harming any file that is not ours.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/collect"
	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
	"github.com/kingmaker/kingmaker/manifest"
)

// publish moves temporary files, listed by output name, into place. The order
// of its steps makes a crash at any point harmless:
//
//  1. The history lists the new files before they exist, so they are known as ours.
//  2. The old manifests go before any file changes, so none vouches for a mixture.
//  3. The new manifests come last.
func (n *node) publish(ctx context.Context, state State, m *manifest.Manifest, temps map[string]string) error {
	ctx = context.WithoutCancel(ctx) // The rest is quick, and better finished.
	ours := n.ownFiles()
	var changed []manifest.Output
	for _, out := range m.Outputs {
		if temps[out.Name] == "" || n.session.holds(ctx, out) {
			continue
		}
		// Syncing is what a full disk makes fail, so it comes before anything is touched.
		if err := syncFile(temps[out.Name], out.Executable); err != nil {
			return err
		}
		changed = append(changed, out)
	}
	dropped := ours.dropped(m)
	obsolete := append(ours.obsolete(m), dropped...)
	replaced := slices.Clone(obsolete)
	for _, out := range changed {
		replaced = append(replaced, out.Path)
	}
	precious, err := ours.precious(ctx, replaced, m)
	if err != nil {
		return err
	}
	if err := record.AddBuild(n.session.store, string(state), m); err != nil {
		return err
	}
	if len(changed)+len(obsolete) > 0 {
		if err := n.removeManifests(); err != nil {
			return err
		}
	}
	if err := n.moveContradictionsAside(); err != nil {
		return err
	}
	for _, path := range dropped {
		if err := workspace.Remove(n.session.workspace.outputPath(path + manifest.Suffix)); err != nil {
			return err
		}
	}
	for _, path := range obsolete {
		if err := n.moveAside(path, precious[path]); err != nil {
			return err
		}
		if err := workspace.Remove(n.session.workspace.outputPath(path)); err != nil {
			return err
		}
	}
	for _, out := range changed {
		if err := n.moveAside(out.Path, precious[out.Path]); err != nil {
			return err
		}
		if err := n.install(temps[out.Name], out); err != nil {
			return err
		}
	}
	if err := n.writeManifests(m); err != nil {
		return err
	}
	n.settle(state, m)
	return nil
}

// ownFiles knows which files Kingmaker wrote in a stage's places.
type ownFiles struct {
	node *node
	// beside holds the manifests that stood beside the outputs.
	beside []*manifest.Manifest
	// unsure means that one was missing, as after a crash.
	unsure bool
}

func (n *node) ownFiles() *ownFiles {
	ours := &ownFiles{node: n}
	for _, out := range n.stage.Outputs {
		if out.Path == "" {
			continue
		}
		if m, err := n.readManifest(out); err == nil {
			ours.beside = append(ours.beside, m)
		} else {
			ours.unsure = true
		}
	}
	return ours
}

// writer returns the manifest of the build that wrote what stands at a path, or nil.
func (o *ownFiles) writer(ctx context.Context, path string) *manifest.Manifest {
	s := o.node.session
	entry, err := s.hashes.Hash(ctx, s.workspace.outputPath(path))
	if err != nil {
		return nil
	}
	lists := func(m *manifest.Manifest) bool {
		return slices.ContainsFunc(m.Outputs, func(out manifest.Output) bool { return out.Path == path && out.Digest == entry.Digest })
	}
	if i := slices.IndexFunc(o.beside, lists); i >= 0 {
		return o.beside[i]
	}
	for build := range s.history(o.node.stage.Name) {
		if lists(build.Manifest) {
			return build.Manifest
		}
	}
	return nil
}

// precious says, for each of the paths where m must not simply replace what stands there, why not.
func (o *ownFiles) precious(ctx context.Context, paths []string, m *manifest.Manifest) (map[string]string, error) {
	reasons := map[string]string{}
	secured := map[manifest.Digest]bool{}
	if o.node.stage.Force {
		secured[m.Key] = true // The user asked for just that result to be replaced.
	}
	for _, path := range paths {
		if !exists(o.node.session.workspace.outputPath(path)) {
			continue
		}
		old := o.writer(ctx, path)
		if old == nil {
			reasons[path] = "was edited, or is not Kingmaker's"
			continue
		}
		if _, known := secured[old.Key]; !known {
			ok, err := collect.Secure(ctx, o.node.session.dir(), old)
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
		for build := range o.node.session.history(m.Stage) {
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
			if path, _ := workspace.PathOf(out.Name, m.Declared...); path == out.Path && !listed[path] && exists(o.node.session.workspace.outputPath(path)) {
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
	if len(o.beside) == 0 || o.node.stage.Recipe.Traits.UserProgram {
		return nil
	}
	for _, old := range o.beside[0].Declared {
		if old.Path == "" || old.Folder || slices.ContainsFunc(m.Declared, func(d manifest.Declared) bool { return d.Name == old.Name || d.Path == old.Path }) {
			continue
		}
		// Another stage may have taken the path over.
		if own, err := manifest.Read(o.node.session.workspace.outputPath(old.Path + manifest.Suffix)); err == nil && own.Stage == m.Stage {
			paths = append(paths, old.Path)
		}
	}
	return paths
}

// moveContradictionsAside leaves alone a file with no manifest, which is the user's own.
func (n *node) moveContradictionsAside() error {
	for _, c := range n.stage.Contradicts {
		beside := n.session.workspace.outputPath(c.Path + manifest.Suffix)
		if _, err := os.Lstat(beside); err != nil {
			continue
		}
		if err := n.moveAside(c.Path, c.Reason); err != nil {
			return err
		}
		if err := workspace.Remove(beside); err != nil {
			return err
		}
	}
	return nil
}

// moveAside keeps what stands at an output's path, if there is a reason to.
func (n *node) moveAside(path, reason string) error {
	from := n.session.workspace.outputPath(path)
	info, err := os.Lstat(from)
	if err != nil || reason == "" {
		return nil // Nothing is there; any other trouble shows when the output is written.
	}
	if info.IsDir() {
		return fmt.Errorf("%s is a folder, where a file has to go; move it away", path)
	}
	if !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
		return fmt.Errorf("%s is a device or pipe, and an output has to be a file; name another", path)
	}
	stamp := time.Now().UTC().Format("20060102-150405.000000")
	to := n.session.store.Path(store.Edited + "/" + stamp + "/" + filepath.Base(from))
	err = os.MkdirAll(filepath.Dir(to), 0o777)
	if err == nil {
		err = busyfile.Rename(from, to)
	}
	if err != nil { // The store may be on another file system.
		to = from + ".edited-" + stamp
		if err := os.Rename(from, to); err != nil {
			return err
		}
	}
	n.session.observer.Notice(n.stage.Name, fmt.Sprintf("%s %s, so it was moved aside to %s", path, reason, n.session.workspace.label(to)))
	return nil
}

func (n *node) install(temp string, out manifest.Output) error {
	modified, err := filehash.Backdate(temp)
	if err != nil {
		return err
	}
	if err := move(temp, n.session.workspace.outputPath(out.Path)); err != nil {
		return err
	}
	n.session.hashes.Wrote(n.session.workspace.outputPath(out.Path), modified, out.Size, out.Digest)
	return nil
}

func (n *node) removeManifests() error {
	for _, out := range n.stage.Outputs {
		if out.Path != "" {
			if err := workspace.Remove(n.session.workspace.outputPath(out.ManifestPath())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (n *node) writeManifests(m *manifest.Manifest) error {
	written := *m
	if m.Config == nil && n.stage.Config != nil {
		written.Config = n.stage.Config()
	}
	text, err := written.Encode()
	if err != nil {
		return err
	}
	for _, out := range m.Outputs {
		if mark := emptyFolderPath(m.Declared, out.Name); mark != "" {
			if err := os.MkdirAll(filepath.Dir(n.session.workspace.outputPath(mark)), 0o777); err != nil {
				return err
			}
		}
	}
	for _, out := range n.stage.Outputs {
		if out.Path == "" {
			continue
		}
		if out.Folder {
			if err := os.MkdirAll(n.session.workspace.outputPath(out.Path), 0o777); err != nil {
				return err
			}
		}
		file, err := n.session.store.CreateTemp()
		if err != nil {
			return err
		}
		_, err = file.Write(text)
		err = errors.Join(err, file.Sync(), file.Close())
		if err == nil {
			err = move(file.Name(), n.session.workspace.outputPath(out.ManifestPath()))
		}
		if err != nil {
			_ = os.Remove(file.Name())
			return err
		}
	}
	return nil
}

func syncFile(path string, executable bool) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if info, statErr := file.Stat(); executable && statErr == nil {
		err = os.Chmod(path, info.Mode()|info.Mode()&0o444>>2) // Whoever may read it may run it.
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// move renames a synced file. To another file system it goes through a hidden
// copy, whose fixed name means that a crash leaves at most one behind.
func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if err := busyfile.Rename(from, to); err == nil || errors.Is(err, fs.ErrPermission) { // A copy would be refused too.
		return err
	}
	hidden := filepath.Join(filepath.Dir(to), "."+filepath.Base(to)+".kingmaker-tmp")
	err := copyFile(from, hidden)
	if err == nil {
		err = busyfile.Rename(hidden, to)
	}
	_, _ = os.Remove(hidden), os.Remove(from)
	return err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}
