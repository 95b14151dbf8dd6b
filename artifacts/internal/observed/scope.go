package observed

// This file tells a stage's own files from those that its program found, and names the latter so that a workspace can move.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// A Scope holds what is known of a stage's files before its program runs. All its paths are absolute.
type Scope struct {
	Root string `json:"root"`
	// Declared holds the inputs, and Own the store and the outputs.
	Declared []string `json:"declared,omitempty"`
	Own      []string `json:"own,omitempty"`
	// Beside holds the folders outside the workspace that move with it.
	Beside []string `json:"beside,omitempty"`
}

// Declare adds an input, by its path in a manifest and its path on disk, which may be empty.
func (s *Scope) Declare(name, onDisk string) {
	if onDisk != "" {
		s.Declared = append(s.Declared, onDisk, fspath.Real(onDisk))
	}
	if !strings.HasPrefix(name, "../") {
		return
	}
	inner := strings.TrimLeft(name, "./")
	top, _, nested := strings.Cut(inner, "/")
	if !nested {
		top = ""
	}
	if folder := filepath.Join(s.Root, strings.TrimSuffix(name, inner), top); !slices.Contains(s.Beside, folder) {
		s.Beside = append(s.Beside, folder)
	}
}

// Undeclared drops the stage's own inputs and outputs, and gives the other paths their names for a manifest.
func (s Scope) Undeclared(seen runner.Seen) runner.Seen {
	names := s.newNamer(seen.Literal)
	declared := map[string]bool{}
	for _, path := range s.Declared {
		declared[path] = true
	}
	var kept []runner.File
	for _, file := range seen.Files {
		if file.By != runner.OnPath && file.By != runner.InTree {
			abs := names.inWorkspace(file.Path)
			leadsToOwn := file.By == runner.Presence && slices.ContainsFunc(s.Own, func(own string) bool { return fspath.Within(own, abs) })
			if declared[file.Path] || declared[abs] || fspath.Within(abs, s.Own...) || leadsToOwn {
				continue
			}
			file.Path = names.of(abs)
		}
		kept = append(kept, file)
	}
	seen.Files, seen.Created = nil, slices.Clone(seen.Created)
	seen.Add(kept...)
	for i, path := range seen.Created {
		seen.Created[i] = names.of(names.inWorkspace(path))
	}
	return seen
}

// A namer knows which paths move with the workspace, and which with the user's home.
type namer struct {
	root, realRoot, home string
	// moving holds the workspace and the folders beside it, and pinned the paths in those that the program was given in full.
	moving, pinned []string
}

func (s Scope) newNamer(literal []string) namer {
	n := namer{root: s.Root, realRoot: fspath.Real(s.Root), moving: append([]string{s.Root}, s.Beside...)}
	n.home, _ = os.UserHomeDir()
	for _, path := range literal {
		path = n.inWorkspace(path)
		if fspath.Within(path, n.moving...) {
			n.pinned = append(n.pinned, path)
		}
	}
	return n
}

// inWorkspace undoes the kernel's resolving of a link to the workspace.
func (n namer) inWorkspace(abs string) string {
	if fspath.Within(abs, n.realRoot) {
		return filepath.Join(n.root, abs[len(n.realRoot):])
	}
	return abs
}

func (n namer) of(abs string) string {
	if fspath.Within(abs, n.moving...) && !fspath.Within(abs, n.pinned...) {
		if name, err := filepath.Rel(n.root, abs); err == nil && !strings.HasPrefix(name, "~") {
			return filepath.ToSlash(name)
		}
	}
	if len(n.home) > 1 && abs != n.home && fspath.Within(abs, n.home) {
		return "~" + filepath.ToSlash(abs[len(filepath.Clean(n.home)):])
	}
	return filepath.ToSlash(abs)
}
