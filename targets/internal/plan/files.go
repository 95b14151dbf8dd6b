package plan

// This file expands the files, folders and globs that users name.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/rawfs"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/manifest"
)

// CleanPath gives a configured path the one form that manifests use. It expands ~, which no shell has done in a file.
func CleanPath(name string) string {
	return filepath.ToSlash(filepath.Clean(fspath.ExpandHome(name)))
}

// Exists reports whether a path, as seen from the workspace, leads to anything.
func (p *Plan) Exists(name string) bool { return fspath.Exists(p.Workspace.Abs(name)) }

// IsFile is Exists for a regular file.
func (p *Plan) IsFile(name string) bool { return fspath.IsFile(p.Workspace.Abs(name)) }

// Relative makes an absolute path inside the workspace relative to it, so that a copy of the workspace is as fresh.
func (p *Plan) Relative(name string) string {
	return fspath.Label(p.Workspace.Root, CleanPath(name))
}

// Files lists, by name, the files that a file, folder or glob stands for.
// Folders and globs leave out manifests, hidden files and partial results. Matching nothing is an error.
func (p *Plan) Files(pattern string) ([]string, error) {
	name := p.Relative(pattern)
	info, err := os.Stat(p.Workspace.Abs(name))
	switch {
	case pattern == "":
		return nil, fmt.Errorf("the path is empty; name a file")
	case err == nil && !info.IsDir():
		return []string{name}, nil
	case err == nil:
		return p.Matches(pattern, name, "**")
	case strings.ContainsAny(name, globMarks):
		base, glob := doublestar.SplitPattern(name)
		return p.Matches(pattern, base, glob)
	case !os.IsNotExist(err):
		return nil, err
	case p.WillMake(name):
		return []string{name}, nil
	}
	var neighbours []string
	entries, _ := os.ReadDir(p.Workspace.Abs(path.Dir(name))) // Without the folder there is just no hint.
	for _, entry := range entries {
		if path.Ext(entry.Name()) == path.Ext(name) || strings.HasPrefix(entry.Name(), path.Base(name)) {
			neighbours = append(neighbours, path.Join(path.Dir(name), entry.Name()))
		}
	}
	hint := cmp.Or(suggest.Hint(name, neighbours), "; paths are relative to the workspace")
	return nil, noMatchError(pattern + " does not exist" + hint)
}

// A noMatchError says that nothing is there yet.
type noMatchError string

func (e noMatchError) Error() string { return string(e) }

func noMatch(pattern string) error {
	return noMatchError(pattern + " matches no file; paths are relative to the workspace")
}

func isNoMatch(err error) bool { return errors.As(err, new(noMatchError)) }

// isHidden reports whether a glob leaves a path out for a dot at the start of one of its parts.
func isHidden(name, glob string) bool {
	return strings.Contains("/"+name, "/.") && !strings.Contains("/"+glob, "/.")
}

// WillMake reports whether a stage declared so far writes that file.
func (p *Plan) WillMake(name string) bool {
	for _, d := range p.Order {
		for _, out := range d.Stage.Outputs {
			if out.Path == name {
				return true
			}
		}
	}
	return false
}

func (p *Plan) Matches(pattern, base, glob string) ([]string, error) {
	var files []string
	folder := rawfs.Dir(p.Workspace.Abs(base))
	add := func(name string, _ fs.DirEntry) error {
		if only := p.Config.onlyFiles; only != nil && !only[path.Join(base, name)] {
			return nil
		}
		if !isHidden(name, glob) && !strings.HasSuffix(name, manifest.Suffix) && !strings.Contains(path.Base(name), PartialMark+".") {
			files = append(files, path.Join(base, name))
		}
		return nil
	}
	if p.Exists(base) {
		if err := doublestar.GlobWalk(folder, glob, add, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors()); err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
	}
	if len(files) == 0 {
		return nil, noMatch(pattern)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// LimitGlobs makes globs and folders stand for no files but these, as they did when a result was made.
func (p *Plan) LimitGlobs(files []string) {
	p.Config.onlyFiles = map[string]bool{}
	for _, file := range files {
		p.Config.onlyFiles[file] = true
	}
}

// PartialMark is in the name of a file that an interrupted run wrote.
const PartialMark = ".partial"

// AsPath writes a file's name so that it cannot be taken for a target's.
func AsPath(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return "./" + file
}
