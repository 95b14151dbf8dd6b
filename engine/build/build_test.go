package build

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

func treeOf(t *testing.T, files map[string]string) string {
	t.Helper()
	content, dir := fstest.MapFS{}, t.TempDir()
	for name, text := range files {
		content[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, content); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestSourcesThatCcacheWouldMisread(t *testing.T) {
	for source, hides := range map[[2]string]bool{
		{"net.c", "char net[] = {\n  # embed \"made.bin\"\n};"}: true,
		{"net.h", "#embed NET_FILE"}:                            true,
		{"gen.py", `print('#embed "made.bin"')`}:                true,
		{"net.S", ".incbin\t\"made.bin\""}:                      true,
		{"net.c", "#include \"net.h\" // An embedded network."}: false,
		{"Makefile", "# embed the network"}:                     false,
	} {
		dir := treeOf(t, map[string]string{source[0]: source[1]})
		if got := hidesRead(newFile{name: source[0], path: filepath.Join(dir, source[0])}); got != hides {
			t.Errorf("%q: got %v", source, got)
		}
	}
}

func TestBareTargets(t *testing.T) {
	const rule = "#  File has been updated.\n#  recipe to execute (from 'Makefile', line 2):\n\tcurl:\n\n"
	database := "CURDIR := /tree/src\n\n" + "a.nnue:\n" + rule + "../b.nnue: | nets\n" + rule + "made.h: made.in\n" + rule +
		"clean:\n#  Phony target (prerequisite of .PHONY).\n" + rule + "unused.nnue:\n#  recipe to execute (from 'Makefile', line 9):\n"
	want := []string{filepath.FromSlash("/tree/src/a.nnue"), filepath.FromSlash("/tree/b.nnue")}
	if got := bareTargets(database); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCargoGetsAssignmentsOnlyAsVariables(t *testing.T) {
	a := &attempt{p: Params{Build: []string{"cargo", "build"}, Flags: []string{"EVALFILE=a.nnue", "--features=tune"}}, tree: t.TempDir()}
	if got := a.p.commandLine(); got != "cargo build --features=tune" || !slices.Contains(a.environment(), "EVALFILE=a.nnue") {
		t.Errorf("got %s with %q", got, a.environment())
	}
}

func TestAFailureShowsTheFirstErrorAtTheUsersPath(t *testing.T) {
	output := strings.Repeat("noise\n", 100) + "eval.c:7:2: error: first\n" + strings.Repeat("/private/tree/x.h:1: error: later\n", 100)
	got := Params{Dir: "../mine"}.withUserPaths(excerpt(output), "/private/tree", []recipe.File{newFile{name: "src/eval.c"}})
	if !strings.Contains(got, "\n../mine/src/eval.c:7:2: error: first\n") || strings.Contains(got, "/private") || strings.Count(got, "\n") > 41 {
		t.Errorf("got %s", got)
	}
}

func TestAFolderOfClassesBecomesAJar(t *testing.T) {
	tree := treeOf(t, map[string]string{"classes/org/Main.class": "\x01\x00\x08org/Main\x01\x00\x04Main", "classes/weights.txt": "1 2 3"})
	p := Params{Build: []string{"javac"}, Binary: "classes/org/Main.class"}
	first, err := p.collect(tree)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := p.collect(tree); err != nil || !bytes.Equal(again[0].content, first[0].content) {
		t.Errorf("a second time gives another jar (%v)", err)
	}
	jar, err := zip.NewReader(bytes.NewReader(first[0].content), first[0].Size())
	if err != nil || first[0].name != "Main.jar" || len(jar.File) != 3 {
		t.Fatalf("got %s with %v, %v", first[0].name, jar, err)
	}
	manifest, _ := jar.Open(manifestName)
	if text, _ := io.ReadAll(manifest); !strings.Contains(string(text), "Main-Class: org.Main\n") {
		t.Errorf("the manifest is %s", text)
	}
}

func TestAJarsIdentityIsThatOfItsFiles(t *testing.T) {
	jar := func(year int, names ...string) []byte {
		var packed bytes.Buffer
		archive := zip.NewWriter(&packed)
		for _, name := range names {
			entry, _ := archive.CreateHeader(&zip.FileHeader{Name: name[:1], Modified: time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)})
			_, _ = io.WriteString(entry, name)
		}
		_ = archive.Close()
		return packed.Bytes()
	}
	id := identity(jar(2020, "a1", "b1"), "/tree")
	if identity(jar(2021, "b1", "a1"), "/tree") != id || identity(jar(2020, "a1", "b2"), "/tree") == id {
		t.Error("times and order must not count, and content must")
	}
}

func TestAMissingBinaryNamesWhatWasMade(t *testing.T) {
	_, err := Params{Build: []string{"make"}, Binary: "mine"}.collect(treeOf(t, map[string]string{"bin/fish.exe": ""}))
	if err == nil || !strings.Contains(err.Error(), "set binary to what it did make: bin/fish.exe") {
		t.Errorf("got %v", err)
	}
}

func TestACommandLineHidesASecretThatQuotingWouldChange(t *testing.T) {
	p := Params{Build: []string{"make"}, Flags: []string{"--password", "it's a secret"}}
	secret.HideList("flags", p.Flags)
	if got := p.commandLine(); got != "make --password '***'" {
		t.Errorf("got %s", got)
	}
}
