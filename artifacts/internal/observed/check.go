// Package observed keeps the record of what a user's program read, and finds out whether that record still holds.
package observed

import (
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
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
	"github.com/kingmaker/kingmaker/manifest"
)

// The states that are not digests of anything. No look at a file gives ChangedMeanwhile.
var (
	Present          = digest.OfString("present")
	ChangedMeanwhile = digest.OfString("changed while the program ran")
)

// A Checker finds the present state of the paths that one program depends on.
type Checker struct {
	Root   string
	Hashes *filehash.Cache
	// Ignore holds globs of files that do not count.
	Ignore []string
	// InTree, which may be nil, returns where the user has a file that the list of sources lacks, or "".
	InTree func(name string) string
	// Locations are the folders in which an engine's declared files lie.
	Locations []string
}

// abs returns where a manifest's path lies.
func (c Checker) abs(name string) string {
	return fspath.Abs(c.Root, fspath.ExpandHome(name))
}

func (c Checker) ignores(name string) bool {
	return slices.ContainsFunc(c.Ignore, func(glob string) bool { return c.matches(glob, name) })
}

// matches reports whether a glob matches the path or a folder above it. One without a slash matches at any depth.
func (c Checker) matches(glob, name string) bool {
	glob = strings.TrimSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		return doublestar.MatchUnvalidated("**/"+glob+"/**", strings.TrimPrefix(name, "/"))
	}
	base, rest := doublestar.SplitPattern(glob)
	inner, err := filepath.Rel(c.abs(base), c.abs(name))
	return err == nil && filepath.IsLocal(inner) && doublestar.MatchUnvalidated(rest+"/**", filepath.ToSlash(inner))
}

// Record returns the state of what a program has just depended on, whose paths are as manifests have them.
func (c Checker) Record(ctx context.Context, seen runner.Seen) *manifest.Observed {
	o := &manifest.Observed{Ignore: c.Ignore, Unseen: seen.Unseen}
	if seen.Native {
		o.CPU = toolchain.CPU()
	}
	for _, file := range seen.Files {
		entry := manifest.ObservedFile{Path: file.Path, By: string(file.By), System: file.System}
		switch {
		case c.ignores(file.Path):
		case file.By == runner.Absence: // If it has appeared since, the next look will tell.
			o.Absent = append(o.Absent, file.Path)
		default:
			entry.Digest = ChangedMeanwhile
			if !file.Changed || file.System {
				entry.Digest = c.state(ctx, entry)
			}
			o.Files = append(o.Files, entry)
		}
	}
	return o
}

// Recheck returns the present state of what old lists. What is ignored by now counts as unchanged.
func (c Checker) Recheck(ctx context.Context, old *manifest.Observed) *manifest.Observed {
	now := &manifest.Observed{Files: slices.Clone(old.Files), Unseen: old.Unseen, Absent: make([]string, 0, len(old.Absent))}
	now.Ignore = slices.DeleteFunc(slices.Clone(old.Ignore), func(glob string) bool { return !slices.Contains(c.Ignore, glob) })
	if old.CPU != "" {
		now.CPU = toolchain.CPU()
	}
	then := c
	then.Ignore = now.Ignore
	for i, file := range old.Files {
		if file.System {
			continue
		}
		// Ignoring a new file in a listed folder mends the result too.
		if state := then.state(ctx, file); state != file.Digest && !c.ignores(file.Path) && (len(c.Ignore) == len(now.Ignore) || c.state(ctx, file) != file.Digest) {
			now.Files[i].Digest = state
		}
	}
	for _, name := range old.Absent {
		if _, err := os.Stat(c.abs(name)); err != nil || c.ignores(name) {
			now.Absent = append(now.Absent, name)
		} else {
			now.Files = append(now.Files, manifest.ObservedFile{Path: name, By: string(runner.Presence), Digest: Present})
		}
	}
	return now
}

// Same reports whether Recheck found all as it was.
func Same(old, now *manifest.Observed) bool {
	return slices.Equal(old.Files, now.Files) && slices.Equal(old.Ignore, now.Ignore)
}

// Locate returns the absolute path of an entry, or "" if it leads nowhere.
func (c Checker) Locate(file manifest.ObservedFile) (found string) {
	switch runner.By(file.By) {
	case runner.OnPath:
		found, _ = exec.LookPath(file.Path)
	case runner.InTree:
		if c.InTree != nil {
			found = c.InTree(file.Path)
		}
	default:
		found = c.abs(file.Path)
	}
	return found
}

// state is zero for what is absent.
func (c Checker) state(ctx context.Context, file manifest.ObservedFile) digest.Digest {
	found := c.Locate(file)
	switch by := runner.By(file.By); by {
	case runner.Content, runner.OnPath, runner.InTree:
		entry, err := c.Hashes.Hash(ctx, found)
		if errors.Is(err, filehash.ErrChanged) {
			return digest.OfString(found + err.Error())
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Present // It is a folder, or cannot be read.
		}
		return entry.Digest
	case runner.Rewritten:
		return Present
	case runner.Location:
		if !slices.Contains(c.Locations, file.Path) {
			return digest.Digest{}
		}
	case runner.Link:
		if target, err := os.Readlink(found); err == nil {
			return digest.OfString(target)
		}
	case runner.Names, runner.OwnNames, runner.Modules, runner.Sizes:
		if entries, err := os.ReadDir(found); err == nil {
			return c.listing(file.Path, entries, by)
		}
	case runner.Size:
		if info, err := os.Stat(found); err == nil {
			return digest.OfString(fmt.Sprint(info.Size()))
		}
	}
	if _, err := os.Stat(found); err != nil {
		return digest.Digest{}
	}
	return Present
}

// listing leaves out the names that Kingmaker, Python and editors add, since they would change it without cause.
func (c Checker) listing(folder string, entries []fs.DirEntry, by runner.By) digest.Digest {
	sum, dir := digest.NewWriter(), c.abs(folder)
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case name == workspace.StoreName || name == "__pycache__" || name == ".git" || folder == "." && name == manifest.OutFolder:
		case strings.HasSuffix(name, manifest.Suffix) || strings.HasSuffix(name, "~") || strings.HasSuffix(name, ".swp"):
		case c.ignores(path.Join(folder, name)):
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
	return !entry.Type().IsRegular() && fspath.Taken(filepath.Join(dir, entry.Name(), "__init__.py"))
}
