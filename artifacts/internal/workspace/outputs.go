package workspace

// This file says where declared outputs and their manifests go.

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

// An Output is a file or a folder of files. With no path it is kept in the store only.
type Output struct {
	Name, Path string
	Folder     bool
	// Manifest is where its manifest goes, by default beside it.
	Manifest string
}

// ManifestPath returns where the output's manifest goes, or "" if it has none.
func (o Output) ManifestPath() string {
	if o.Manifest != "" || o.Path == "" {
		return o.Manifest
	}
	return o.Path + manifest.Suffix
}

// PathOf returns where the output of that name goes, and whether the declarations allow the name.
func PathOf(name string, declared ...manifest.Declared) (string, bool) {
	for _, out := range declared {
		if !out.Folder && out.Name == name {
			return out.Path, true
		}
		file, inside := strings.CutPrefix(name, out.Name+"/")
		if out.Folder && inside && filepath.IsLocal(file) && !strings.HasSuffix(file, manifest.Suffix) {
			if out.Path == "" || path.Base(file) == recipe.EmptyFolder {
				return "", true
			}
			return path.Join(out.Path, file), true
		}
	}
	return "", false
}

// EmptyFolderPath returns the path that an output would have, if it stands for an empty folder, and otherwise "".
func EmptyFolderPath(declared []manifest.Declared, name string) string {
	if path.Base(name) != recipe.EmptyFolder {
		return ""
	}
	folder, _ := PathOf(path.Dir(name), declared...)
	return path.Join(folder, recipe.EmptyFolder)
}

// StrayPath returns an output's name or path that could lead out of the workspace on any system, or "".
func StrayPath(m *manifest.Manifest) string {
	var paths []string
	for _, out := range m.Outputs {
		if !fs.ValidPath(strings.ToValidUTF8(out.Name, "?")) {
			return out.Name
		}
		paths = append(paths, out.Name, out.Path)
	}
	for _, out := range m.Declared {
		paths = append(paths, out.Path)
	}
	for _, name := range paths {
		if name != "" && (!filepath.IsLocal(name) || !filepath.IsLocal(strings.ReplaceAll(name, `\`, "/"))) {
			return name
		}
	}
	return ""
}
