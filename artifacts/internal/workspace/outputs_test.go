package workspace

import (
	"path/filepath"
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

func TestOnlyDeclaredNamesHavePaths(t *testing.T) {
	declared := []manifest.Declared{{Name: "net", Path: "out/a.nnue"}, {Name: "parts", Path: "out/split", Folder: true}}
	for name, want := range map[string]string{
		"net": "out/a.nnue", "parts/1/a.txt": "out/split/1/a.txt",
		"net/a": "", "parts": "", "parts/../../a": "", "parts/a" + manifest.Suffix: "", "other": "",
	} {
		if got, ok := PathOf(name, declared...); got != want || ok != (want != "") {
			t.Errorf("%s goes to %q (%v), want %q", name, got, ok, want)
		}
	}
}

func TestPathsThatLeadOutside(t *testing.T) {
	for path, stray := range map[string]bool{"out/a": false, "../a": true, "/a": true, `out\..\..\a`: true} {
		m := &manifest.Manifest{Declared: []manifest.Declared{{Name: "a", Path: path}}}
		if got := StrayPath(m); (got != "") != stray {
			t.Errorf("%s gives %q", path, got)
		}
	}
}

func TestABuildAsideWritesNothingInTheWorkspace(t *testing.T) {
	p := Paths{Root: t.TempDir(), Aside: t.TempDir()}
	for _, path := range []string{p.OutputPath("out/a"), p.OutputPath("../b"), p.OutputPath(filepath.Join(p.Root, "c")), p.StoreDir()} {
		if !fspath.Within(path, p.Aside) {
			t.Errorf("%s is not below %s", path, p.Aside)
		}
	}
}
