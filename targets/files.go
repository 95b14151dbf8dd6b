package targets

// This file expands the files, folders and globs that users name.

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/manifest"
)

const manifestSuffix = manifest.Suffix

// cleanPath gives a configured path the one form that manifests use. It expands ~, which no shell has done in a file.
func cleanPath(name string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(name), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			name = filepath.Join(home, rest)
		}
	}
	return filepath.ToSlash(filepath.Clean(name))
}

func (p *plan) exists(name string) bool {
	_, err := os.Stat(p.workspace.Abs(name))
	return err == nil
}

// relative makes an absolute path inside the workspace relative to it, so that a copy of the workspace is as fresh.
func (p *plan) relative(name string) string {
	name = cleanPath(name)
	if inside, err := filepath.Rel(p.workspace.Root, name); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return name
}

// files lists, by name, the files that a file, folder or glob stands for.
// Folders and globs leave out manifests, hidden files and partial results. Matching nothing is an error.
func (p *plan) files(pattern string) ([]string, error) {
	name := p.relative(pattern)
	info, err := os.Stat(p.workspace.Abs(name))
	switch {
	case pattern == "":
		return nil, fmt.Errorf("the path is empty; name a file")
	case err == nil && !info.IsDir():
		return []string{name}, nil
	case err == nil:
		return p.matches(pattern, name, "**")
	case strings.ContainsAny(name, "*?[{"):
		base, glob := doublestar.SplitPattern(name)
		return p.matches(pattern, base, glob)
	case !os.IsNotExist(err):
		return nil, err
	case p.willMake(name):
		return []string{name}, nil
	}
	var neighbours []string
	entries, _ := os.ReadDir(p.workspace.Abs(path.Dir(name))) // Without the folder there is just no hint.
	for _, entry := range entries {
		if path.Ext(entry.Name()) == path.Ext(name) || strings.HasPrefix(entry.Name(), path.Base(name)) {
			neighbours = append(neighbours, path.Join(path.Dir(name), entry.Name()))
		}
	}
	hint := suggest.Hint(name, neighbours)
	if hint == "" {
		hint = "; paths are relative to the workspace"
	}
	return nil, fmt.Errorf("%s does not exist%s", pattern, hint)
}

// willMake reports whether a stage declared so far writes that file.
func (p *plan) willMake(name string) bool {
	for _, d := range p.order {
		for _, out := range d.stage.Outputs {
			if out.Path == name {
				return true
			}
		}
	}
	return false
}

func (p *plan) matches(pattern, base, glob string) ([]string, error) {
	var files []string
	folder := os.DirFS(p.workspace.Abs(base))
	add := func(name string, _ fs.DirEntry) error {
		hidden := strings.Contains("/"+name, "/.") && !strings.Contains("/"+glob, "/.")
		if !hidden && !strings.HasSuffix(name, manifestSuffix) && !strings.Contains(path.Base(name), partialMark+".") {
			files = append(files, path.Join(base, name))
		}
		return nil
	}
	if p.exists(base) {
		if err := doublestar.GlobWalk(folder, glob, add, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors()); err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s matches no file; paths are relative to the workspace", pattern)
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}
