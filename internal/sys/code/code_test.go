package code_test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	_ "github.com/kingmaker/kingmaker/engine"
	_ "github.com/kingmaker/kingmaker/internal"
	"github.com/kingmaker/kingmaker/internal/sys/code"
	_ "github.com/kingmaker/kingmaker/manifest"
	_ "github.com/kingmaker/kingmaker/recipes"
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
		if folder, ok := strings.CutPrefix(path, code.Module+"/"); ok {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return folders
}

func TestCodeOfARecipeIsWhatTheCompilerSees(t *testing.T) {
	for _, line := range goList(t, `{{.ImportPath}} {{join .Deps " "}}`, code.Module+"/recipes/...", code.Module+"/engine/build") {
		packages := strings.Fields(line)
		if name := strings.TrimPrefix(packages[0], code.Module+"/"); name == "recipes" || strings.HasSuffix(name, "test") {
			continue
		}
		parts, err := code.Of(packages[0])
		if err != nil {
			t.Fatal(err)
		}
		got := slices.DeleteFunc(slices.Sorted(maps.Keys(parts)), func(part string) bool { return part == "go" || strings.Contains(part, ".") })
		if want := ours(packages); !slices.Equal(got, want) {
			t.Errorf("the code of %s is\n%v, but it is compiled from\n%v", packages[0], got, want)
		}
		for _, part := range got {
			otherRecipe := strings.HasPrefix(part, "recipes/") && !strings.HasPrefix(part, "recipes/internal/") && !strings.HasPrefix(code.Module+"/"+part, packages[0])
			if otherRecipe || part == "engine" || part == "internal/sample" {
				t.Errorf("%s would go stale with %s", packages[0], part)
			}
		}
	}
}
