// Package code tells what program text stands behind a package, so that a stage
// goes stale when the code that shapes its output changes, and only then.
//
// Each top-level folder embeds its own sources and registers them here. The
// imports are read from those sources, so there is no list to keep up to date.
package code

import (
	"bytes"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// Module is the import path of Kingmaker.
const Module = "github.com/kingmaker/kingmaker"

// asInputs lists embedded folders whose content reaches stages as input files, and so is not code.
var asInputs = []string{"engine/squire", "internal/sample"}

// shapesNoOutput lists the packages that start, watch and report on work, but decide none
// of its bytes. They and the packages below them are in no key, nor is what only they import.
// What the runner passes to a user's program, and what it sees it read, is keyed as data.
var shapesNoOutput = []string{
	"internal/sys/observe", "internal/sys/proc", "internal/sys/runner", "recipes/internal/progress",
}

func isBelow(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

var (
	mutex    sync.Mutex
	folders  = map[string]fs.FS{}
	packages = map[string]source{}
)

// Register makes the sources of a top-level folder known. It is called while the program initialises.
func Register(folder string, files fs.FS) {
	mutex.Lock()
	defer mutex.Unlock()
	folders[folder] = files
	clear(packages)
}

// Of lists the code behind a package: the digest of each of our packages that it
// reaches, by folder; the version of each module that they import; and under
// "go", the Go version.
func Of(importPath string) (map[string]string, error) {
	mutex.Lock()
	defer mutex.Unlock()
	parts := map[string]string{"go": runtime.Version()}
	return parts, collect(importPath, parts)
}

// Only is Of for just the packages in the given folders, without what they import.
func Only(dirs []string) (map[string]string, error) {
	mutex.Lock()
	defer mutex.Unlock()
	all, parts := map[string]string{}, map[string]string{}
	for _, dir := range dirs {
		if err := collect(Module+"/"+dir, all); err != nil {
			return nil, err
		}
		parts[dir] = all[dir]
	}
	return parts, nil
}

func collect(importPath string, parts map[string]string) error {
	dir, ours := strings.CutPrefix(importPath, Module+"/")
	if !ours {
		if first, _, _ := strings.Cut(importPath, "/"); !strings.Contains(first, ".") {
			return nil // It is in the standard library.
		} else if module := moduleOf(importPath); module != nil {
			parts[module.Path] = versionOf(module)
		}
		return nil
	}
	if _, seen := parts[dir]; seen || isBelow(dir, shapesNoOutput) {
		return nil
	}
	pkg, ok := packages[dir]
	if !ok {
		var err error
		if pkg, err = read(dir); err != nil {
			return fmt.Errorf("reading the embedded source of %s: %w", dir, err)
		}
		packages[dir] = pkg
	}
	parts[dir] = pkg.digest.String()
	for _, imported := range pkg.imports {
		if err := collect(imported, parts); err != nil {
			return err
		}
	}
	return nil
}

type source struct {
	digest  digest.Digest
	imports []string
}

// read takes in the files for every operating system, so that keys agree between machines.
func read(dir string) (source, error) {
	top, _, _ := strings.Cut(dir, "/")
	files, ok := folders[top]
	if !ok {
		return source{}, fs.ErrNotExist
	}
	inner := path.Clean("./" + strings.TrimPrefix(dir, top))
	entries, err := fs.ReadDir(files, inner)
	if err != nil {
		return source{}, err
	}
	reader := packageReader{top: top, files: files, sum: digest.NewWriter()}
	for _, entry := range entries {
		name := entry.Name()
		if ext := path.Ext(name); (ext == ".go" || ext == ".s") && !strings.HasSuffix(name, "_test.go") {
			if err := reader.addSource(path.Join(inner, name)); err != nil {
				return source{}, err
			}
		}
	}
	slices.Sort(reader.imports)
	return source{reader.sum.Sum(), slices.Compact(reader.imports)}, nil
}

type packageReader struct {
	top     string
	files   fs.FS
	sum     *digest.Writer
	imports []string
}

// fileBuffer holds each file in turn, under the mutex. Memory that is touched for the first time is much of a short run's cost.
var fileBuffer bytes.Buffer

// add returns a file's text, which is valid until the next call.
func (r *packageReader) add(name string) ([]byte, error) {
	file, err := r.files.Open(name)
	if err != nil {
		return nil, err
	}
	fileBuffer.Reset()
	_, err = fileBuffer.ReadFrom(file)
	_, _ = fmt.Fprintln(r.sum, name, digest.Of(fileBuffer.Bytes()))
	return fileBuffer.Bytes(), errors.Join(err, file.Close())
}

func (r *packageReader) addSource(name string) error {
	text, err := r.add(name)
	if err != nil || path.Ext(name) != ".go" {
		return err
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	var imports []string
	for _, spec := range file.Imports {
		imports = append(imports, strings.Trim(spec.Path.Value, `"`))
	}
	r.imports = append(r.imports, imports...)
	if !slices.Contains(imports, "embed") {
		return nil
	}
	var patterns []string
	for _, rest := range bytes.Split(text, []byte("\n//go:embed "))[1:] {
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		patterns = append(patterns, strings.Fields(string(line))...)
	}
	for _, pattern := range patterns {
		if err := r.addEmbedded(path.Join(path.Dir(name), strings.TrimPrefix(pattern, "all:"))); err != nil {
			return err
		}
	}
	return nil
}

func (r *packageReader) addEmbedded(pattern string) error {
	matches, err := fs.Glob(r.files, pattern)
	for _, match := range matches {
		if err != nil {
			break
		}
		err = fs.WalkDir(r.files, match, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || !r.isAsset(name) {
				return err
			}
			_, err = r.add(name)
			return err
		})
	}
	return err
}

// isAsset reports whether an embedded file is part of its package, such as a template.
func (r *packageReader) isAsset(name string) bool {
	return !isBelow(path.Join(r.top, name), asInputs) && path.Ext(name) != ".go" && !strings.Contains("/"+name, "/testdata/")
}

var buildInfo = sync.OnceValue(func() *debug.BuildInfo {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info
	}
	return &debug.BuildInfo{}
})

// moduleOf returns nil for a package that is in no dependency.
func moduleOf(importPath string) (found *debug.Module) {
	for _, module := range buildInfo().Deps {
		rest, inside := strings.CutPrefix(importPath, module.Path)
		if inside && (rest == "" || rest[0] == '/') && (found == nil || len(module.Path) > len(found.Path)) {
			found = module
		}
	}
	return found
}

func versionOf(module *debug.Module) string {
	if module.Replace != nil {
		return module.Replace.Path + " " + module.Replace.Version
	}
	return module.Version
}

// Version returns Kingmaker's version as the Go toolchain recorded it. It enters no key.
func Version() string {
	module := &buildInfo().Main
	if dependency := moduleOf(Module); dependency != nil {
		module = dependency
	}
	if module.Version == "" || module.Version == "(devel)" {
		return "devel"
	}
	return module.Version
}

// Sum returns one digest for all the parts that Of or Only listed.
func Sum(parts map[string]string) digest.Digest {
	sum := digest.NewWriter()
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		_, _ = fmt.Fprintln(sum, name, parts[name])
	}
	return sum.Sum()
}
