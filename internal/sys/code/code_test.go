package code

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func goList(t *testing.T, format string, patterns ...string) []string {
	t.Helper()
	text, err := exec.Command("go", append([]string{"list", "-f", format}, patterns...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// ours returns the folders of Kingmaker's packages among import paths.
func ours(paths []string) (folders []string) {
	for _, path := range paths {
		if folder, ok := strings.CutPrefix(path, Module+"/"); ok {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return folders
}

// compiledFrom follows the compiler's own lists of imports, and stops at packages that shape no output.
func compiledFrom(imports map[string][]string, folder string, found map[string]bool) {
	if found[folder] || isBelow(folder, shapesNoOutput) {
		return
	}
	found[folder] = true
	for _, imported := range imports[folder] {
		compiledFrom(imports, imported, found)
	}
}

func TestCodeOfARecipeIsWhatTheCompilerSees(t *testing.T) {
	useSources(t)
	imports := map[string][]string{}
	for _, line := range goList(t, `{{.ImportPath}} {{join .Imports " "}}`, Module+"/...") {
		paths := strings.Fields(line)
		imports[strings.TrimPrefix(paths[0], Module+"/")] = ours(paths[1:])
	}
	for name := range imports {
		isRecipe := strings.HasPrefix(name, "recipes/") || name == "engine/build"
		if !isRecipe || strings.HasSuffix(name, "test") {
			continue
		}
		got := slices.Sorted(maps.Keys(codeOf(t, name)))
		got = slices.DeleteFunc(got, func(part string) bool { return part == "go" || strings.Contains(part, ".") })
		want := map[string]bool{}
		compiledFrom(imports, name, want)
		if !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
			t.Errorf("the code of %s is\n%v, but it is compiled from\n%v", name, got, want)
		}
		for _, part := range got {
			otherRecipe := strings.HasPrefix(part, "recipes/") && !strings.HasPrefix(part, "recipes/internal/") && !strings.HasPrefix(part, name)
			if otherRecipe || part == "engine" || part == "internal/sample" {
				t.Errorf("%s would go stale with %s", name, part)
			}
		}
	}
}

func TestAnEditOfTheWatcherLeavesRecipesFresh(t *testing.T) {
	for _, name := range []string{"recipes/merged", "recipes/training"} {
		useSources(t)
		before := codeOf(t, name)
		for edited, wantFresh := range map[string]bool{"sys/observe": true, "sys/runner": true, "chess": false} {
			Register("internal", withComment{os.DirFS("../.."), edited})
			if fresh := maps.Equal(codeOf(t, name), before); fresh != wantFresh {
				t.Errorf("after an edit of %s, the code of %s is unchanged: %v", edited, name, fresh)
			}
		}
	}
}

// withComment adds a comment to every Go file in one folder.
type withComment struct {
	fs.FS
	folder string
}

func (w withComment) Open(name string) (fs.File, error) {
	if path.Dir(name) != w.folder || path.Ext(name) != ".go" {
		return w.FS.Open(name)
	}
	text, err := fs.ReadFile(w.FS, name)
	if err != nil {
		return nil, err
	}
	return fstest.MapFS{name: {Data: append(text, "// An edit.\n"...)}}.Open(name)
}

func useSources(t *testing.T) {
	t.Helper()
	for _, folder := range []string{"engine", "internal", "manifest", "recipes"} {
		Register(folder, os.DirFS("../../../"+folder))
	}
}

func codeOf(t *testing.T, folder string) map[string]string {
	t.Helper()
	parts, err := Of(Module + "/" + folder)
	if err != nil {
		t.Fatal(err)
	}
	return parts
}
