package artifacts

// This file finds the present state of observed paths.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
	"github.com/kingmaker/kingmaker/manifest"
)

// The states that are not digests of anything. No look at a file gives changedMeanwhile.
var (
	present          = digest.OfString("present")
	changedMeanwhile = digest.OfString("changed while the program ran")
)

// A looker looks at paths on behalf of one program.
type looker struct {
	session *session
	ignore  []string
	inTree  func(name string) string
}

// abs returns where a manifest's path lies.
func (l looker) abs(name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return l.session.workspace.Abs(name)
}

// ignores reports whether a glob matches the path or a folder above it. One without a slash matches at any depth.
func (l looker) ignores(name string) bool {
	return slices.ContainsFunc(l.ignore, func(glob string) bool {
		glob = strings.TrimSuffix(glob, "/")
		if !strings.Contains(glob, "/") {
			return doublestar.MatchUnvalidated("**/"+glob+"/**", strings.TrimPrefix(name, "/"))
		}
		base, rest := doublestar.SplitPattern(glob)
		inner, err := filepath.Rel(l.abs(base), l.abs(name))
		return err == nil && filepath.IsLocal(inner) && doublestar.MatchUnvalidated(rest+"/**", filepath.ToSlash(inner))
	})
}

// record returns the state of what a program has just depended on, whose paths are as manifests have them.
func (l looker) record(ctx context.Context, seen runner.Seen) *manifest.Observed {
	o := &manifest.Observed{Ignore: l.ignore, Unseen: seen.Unseen}
	if seen.Native {
		o.CPU = toolchain.CPU()
	}
	for _, file := range seen.Files {
		entry := manifest.ObservedFile{Path: file.Path, By: string(file.By), System: file.System}
		switch {
		case l.ignores(file.Path):
		case file.By == runner.Absence: // If it has appeared since, the next look will tell.
			o.Absent = append(o.Absent, file.Path)
		default:
			entry.Digest = changedMeanwhile
			if !file.Changed || file.System {
				entry.Digest = l.state(ctx, entry)
			}
			o.Files = append(o.Files, entry)
		}
	}
	return o
}

// again returns the present state of what old lists. What is ignored by now counts as unchanged.
func (l looker) again(ctx context.Context, old *manifest.Observed) *manifest.Observed {
	now := &manifest.Observed{Files: slices.Clone(old.Files), Unseen: old.Unseen, Absent: make([]string, 0, len(old.Absent))}
	now.Ignore = slices.DeleteFunc(slices.Clone(old.Ignore), func(glob string) bool { return !slices.Contains(l.ignore, glob) })
	if old.CPU != "" {
		now.CPU = toolchain.CPU()
	}
	then := l
	then.ignore = now.Ignore
	for i, file := range old.Files {
		if file.System {
			continue
		}
		// Ignoring a new file in a listed folder mends the result too.
		if state := then.state(ctx, file); state != file.Digest && !l.ignores(file.Path) && (len(l.ignore) == len(now.Ignore) || l.state(ctx, file) != file.Digest) {
			now.Files[i].Digest = state
		}
	}
	for _, name := range old.Absent {
		if _, err := os.Stat(l.abs(name)); err != nil || l.ignores(name) {
			now.Absent = append(now.Absent, name)
		} else {
			now.Files = append(now.Files, manifest.ObservedFile{Path: name, By: string(runner.Presence), Digest: present})
		}
	}
	return now
}

// locate returns the absolute path of an entry, or "" if it leads nowhere.
func (l looker) locate(file manifest.ObservedFile) (found string) {
	switch runner.By(file.By) {
	case runner.OnPath:
		found, _ = exec.LookPath(file.Path)
	case runner.InTree:
		if l.inTree != nil {
			found = l.inTree(file.Path)
		}
	default:
		found = l.abs(file.Path)
	}
	return found
}

// state is zero for what is absent.
func (l looker) state(ctx context.Context, file manifest.ObservedFile) digest.Digest {
	found := l.locate(file)
	switch by := runner.By(file.By); by {
	case runner.Content, runner.OnPath, runner.InTree:
		entry, err := l.session.hashes.Hash(ctx, found)
		if errors.Is(err, filehash.ErrChanged) {
			return digest.OfString(found + err.Error())
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return present // It is a folder, or cannot be read.
		}
		return entry.Digest
	case runner.Link:
		if target, err := os.Readlink(found); err == nil {
			return digest.OfString(target)
		}
	case runner.Names, runner.Modules, runner.Sizes:
		if entries, err := os.ReadDir(found); err == nil {
			return l.listing(file.Path, entries, by)
		}
	case runner.Size:
		if info, err := os.Stat(found); err == nil {
			return digest.OfString(fmt.Sprint(info.Size()))
		}
	}
	if _, err := os.Stat(found); err != nil {
		return digest.Digest{}
	}
	return present
}

// listing leaves out the names that Kingmaker, Python and editors add, since they would change it without cause.
func (l looker) listing(folder string, entries []fs.DirEntry, by runner.By) digest.Digest {
	sum, dir := digest.NewWriter(), l.abs(folder)
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case name == StoreName || name == "__pycache__" || name == ".git" || folder == "." && name == manifest.OutFolder:
		case strings.HasSuffix(name, manifest.Suffix) || strings.HasSuffix(name, "~") || strings.HasSuffix(name, ".swp"):
		case l.ignores(path.Join(folder, name)):
		case by == runner.Modules && !isModule(dir, entry):
		case by == runner.Sizes:
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
				_, _ = fmt.Fprintf(sum, "%q %d\n", name, info.Size())
			}
		default:
			_, _ = fmt.Fprintf(sum, "%q\n", name)
		}
	}
	return sum.Sum()
}

func isModule(dir string, entry fs.DirEntry) bool {
	if ext := filepath.Ext(entry.Name()); ext != "" {
		return ext == ".py" || ext == ".pyc" || ext == ".so"
	}
	return !entry.Type().IsRegular() && exists(filepath.Join(dir, entry.Name(), "__init__.py"))
}

// undeclared drops the stage's own inputs and outputs, and gives the rest their paths for a manifest.
func (n *node) undeclared(seen runner.Seen, declared inputFiles) runner.Seen {
	w, places := n.session.workspace, n.newPlaces(seen.Literal)
	known := map[string]bool{}
	for _, f := range declared {
		if f.onDisk != "" {
			known[f.onDisk], known[realPath(f.onDisk)] = true, true
		}
	}
	own := []string{filepath.Join(w.Root, StoreName), w.storeDir()}
	for _, out := range n.stage.Outputs {
		if out.Path != "" {
			own = append(own, w.Abs(out.Path), w.Abs(out.ManifestPath()))
		}
	}
	var kept []runner.File
	for _, file := range seen.Files {
		if file.By != runner.OnPath && file.By != runner.InTree {
			abs := places.inWorkspace(file.Path)
			isOwn := slices.ContainsFunc(own, func(dir string) bool { return within(abs, dir) || file.By == runner.Presence && within(dir, abs) })
			if known[file.Path] || known[abs] || isOwn {
				continue
			}
			file.Path = places.name(abs)
		}
		kept = append(kept, file)
	}
	seen.Files = nil
	seen.Add(kept...)
	return seen
}

func realPath(path string) string {
	real, _ := filepath.EvalSymlinks(path)
	return cmp.Or(real, path)
}

// places knows which paths move with the workspace, and which with the user's home.
type places struct {
	root, realRoot, home string
	// moving holds the workspace, and each folder beside it that an input is reached in by "..".
	moving []string
	// pinned holds the paths in those that the program was given in full.
	pinned []string
}

func (n *node) newPlaces(literal []string) places {
	root := n.session.workspace.Root
	p := places{root: root, realRoot: realPath(root), moving: []string{root}}
	p.home, _ = os.UserHomeDir()
	for _, f := range n.files {
		if inner := strings.TrimLeft(f.File.Path, "./"); strings.HasPrefix(f.File.Path, "../") {
			top, _, nested := strings.Cut(inner, "/")
			if !nested {
				top = ""
			}
			p.moving = append(p.moving, filepath.Join(root, strings.TrimSuffix(f.File.Path, inner), top))
		}
	}
	p.moving = slices.Compact(p.moving)
	for _, path := range literal {
		path = p.inWorkspace(path)
		if withinAny(path, p.moving) {
			p.pinned = append(p.pinned, path)
		}
	}
	return p
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return runner.Within(path, dir) })
}

// inWorkspace undoes the kernel's resolving of a link to the workspace.
func (p places) inWorkspace(abs string) string {
	if runner.Within(abs, p.realRoot) {
		return filepath.Join(p.root, abs[len(p.realRoot):])
	}
	return abs
}

func (p places) name(abs string) string {
	if withinAny(abs, p.moving) && !withinAny(abs, p.pinned) {
		if name, err := filepath.Rel(p.root, abs); err == nil && !strings.HasPrefix(name, "~") {
			return filepath.ToSlash(name)
		}
	}
	if len(p.home) > 1 && abs != p.home && runner.Within(abs, p.home) {
		return "~" + filepath.ToSlash(abs[len(filepath.Clean(p.home)):])
	}
	return filepath.ToSlash(abs)
}
