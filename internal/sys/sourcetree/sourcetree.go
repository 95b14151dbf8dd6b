// Package sourcetree lists the files that belong to an engine's build, in a
// folder or at a git revision.
package sourcetree

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// A Tree is a folder of sources, and the rules for what belongs.
type Tree struct {
	// Dir is an absolute path.
	Dir string
	// Sources, if set, are globs that replace the default choice.
	Sources []string
	// Exclude are globs of files and folders. One without a slash matches at any depth.
	Exclude []string
	// Skip are absolute paths that never belong, such as the binary and the workspace's outputs.
	Skip []string
}

// A File is a source file.
type File struct {
	// Name is its path in the tree, with forward slashes.
	Name       string
	Executable bool
	// Data is set if the file is not on disk.
	Data []byte
}

var (
	// products could make a build stale, so not even Sources brings them in. Records of results are among them.
	products = regexp.MustCompile(`\.(o|obj|gch|pch|gcda|gcno|profraw)$|(^|/)(CMakeCache\.txt$|CMakeFiles/|\.?zig-cache/|\.git(/|$)|\.kingmaker/)|` +
		`(^|/)experiments/\.?\d{4}-\d\d-\d\d-[^/]+\.json$`)
	// clutter changes often and is no part of a build, unless Sources says that it is.
	clutter = regexp.MustCompile(`(?i)\.(log|(pgn|epd|binpack)(\.(zst|gz|bz2|zip|partial))?|manifest\.json|sw[a-p])$|~$|^out/|(^|/)zig-out/|` +
		`(^|/)(kingmaker\.toml|\.DS_Store|\.?#[^/]*)$`)
)

// buildFolderMarks are what cargo, CMake, Meson and dotnet put in the folders that they build in.
var buildFolderMarks = []string{"CACHEDIR.TAG", "CMakeCache.txt", "meson-private", "project.assets.json"}

// isPublished accepts the file that dotnet puts beside each program.
func isPublished(entry fs.DirEntry) bool {
	return strings.HasSuffix(entry.Name(), ".runtimeconfig.json")
}

// keeps applies every rule but git's to the name of a file.
func (t Tree) keeps(name string) bool {
	if products.MatchString(name) || t.excludes(name) {
		return false
	}
	if len(t.Sources) > 0 {
		return matches(t.Sources, name)
	}
	return !clutter.MatchString(name)
}

func (t Tree) excludes(name string) bool {
	return matches(t.Exclude, name) || slices.Contains(t.Skip, filepath.Join(t.Dir, name))
}

// matches reports whether a glob matches the file or a folder above it.
func matches(globs []string, name string) bool {
	for _, glob := range globs {
		glob = strings.TrimSuffix(glob, "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		glob = strings.TrimPrefix(path.Clean(glob), "/")
		if doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name) {
			return true
		}
	}
	return false
}

// Embedded lists the files of a tree that is in memory.
func (t Tree) Embedded(files fs.FS) (list []File, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !t.keeps(name) {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if data == nil {
			data = []byte{} // Only a file on disk has none.
		}
		list = append(list, File{Name: name, Data: data})
		return err
	})
	return list, err
}

// walk lists the files on disk under the named folder. above holds the folders
// that lead to it, so that a link to one of them is not followed for ever.
func (t Tree) walk(folder string, above []fs.FileInfo, list []File) ([]File, error) {
	entries, err := os.ReadDir(filepath.Join(t.Dir, folder))
	if err != nil {
		return nil, err
	}
	has := func(name string) bool {
		_, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		return found
	}
	if folder != "." && (slices.ContainsFunc(buildFolderMarks, has) || slices.ContainsFunc(entries, isPublished)) {
		return list, nil
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if stem, ok := strings.CutSuffix(entry.Name(), ".d"); ok && has(stem+".o") || entry.Type().IsRegular() && !t.keeps(name) {
			continue
		}
		info, err := os.Stat(filepath.Join(t.Dir, name))
		switch {
		case err != nil: // a link to nothing, or a file that has just gone
		case info.Mode().IsRegular() && t.keeps(name):
			list = append(list, File{Name: name, Executable: info.Mode()&0o100 != 0})
		case !info.IsDir() || t.excludes(name) || products.MatchString(name+"/"):
		case !slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(info, other) }):
			if list, err = t.walk(name, append(above, info), list); err != nil {
				return nil, err
			}
		}
	}
	return list, nil
}

func sortByName(files []File) {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
}

// Keeps reports whether every rule but git's makes a source of the file, or with a final slash may make some of the folder.
func (t Tree) Keeps(name string) bool {
	if folder, ok := strings.CutSuffix(name, "/"); ok {
		return !t.excludes(folder) && t.mayKeep(folder)
	}
	return t.keeps(name)
}

// Unlisted returns the path of something in the tree's folder that a build has asked for, or ""
// if it is not there or is a product. chosen is false if the user's own rules leave it out.
func (t Tree) Unlisted(name string) (file string, chosen bool) {
	file = filepath.Join(t.Dir, name)
	info, err := os.Stat(file)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() || products.MatchString(name) || products.MatchString(name+"/") {
		return "", false
	}
	for dir := file; len(dir) > len(t.Dir); dir = filepath.Dir(dir) {
		if slices.Contains(t.Skip, dir) || slices.ContainsFunc(buildFolderMarks, func(mark string) bool { return fspath.Exists(filepath.Join(dir, mark)) }) {
			return "", false
		}
	}
	if stem, ok := strings.CutSuffix(file, ".d"); ok && fspath.Exists(stem+".o") {
		return "", false
	}
	return file, !t.excludes(name) && (len(t.Sources) == 0 || matches(t.Sources, name))
}
