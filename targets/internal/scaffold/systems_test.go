package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheFirstBuildToTry(t *testing.T) {
	const exe = "<Project><PropertyGroup><OutputType>Exe</OutputType></PropertyGroup></Project>"
	const javaMain = "public static void main(String[] args) {}"
	for _, c := range []struct {
		files       map[string]string
		build, note string
	}{
		{map[string]string{"Makefile": "ifndef DEBUG\nEXE = fish\nelse\nEXE = slow\nendif\nall:\n\tcc -o $(EXE)\n"}, "-j4 EXE=fish", ""},
		{map[string]string{"Makefile": "ifeq ($(MODE),debug)\nEXE = a\nelse ifneq ($(SAN),)\nEXE = b\nelse\nEXE = c\nendif\n$(EXE):"}, "-j4 EXE=c", ""},
		{map[string]string{"Makefile": "EXE = fish\npgo: clean\n\tcc -o $(EXE)\nbasic:\n\tcc -o $(EXE)\n"}, "EXE=fish basic", "default, pgo, is profile-guided"},
		{map[string]string{"Makefile": "all:\n\tcc -fprofile-generate -o fish\n"}, "-j4", "If it has a plain target"},
		{map[string]string{"Makefile": "all:\n\tcc -o fish\npgo:\n\tcc\nbasic:\n"}, "-j4", ""},
		{map[string]string{"CMakeLists.txt": "", "src/makefile": "all:\n\tcc -o $(EXE)"}, "EXE=mine", ""},
		{map[string]string{"Cargo.toml": "", "Makefile": "all:"}, "cargo build --release", ""},
		{map[string]string{"meson.build": ""}, "meson compile -C build", ""},
		{map[string]string{"build.zig": ""}, "zig build --release=fast", ""},
		{map[string]string{"go.mod": "", "main.go": "package main"}, "go build -trimpath -o bin/mine .", ""},
		{map[string]string{"go.mod": "", "cmd/arena/main.go": "package main", "cmd/fish/main.go": "package main // uciok"}, "./cmd/fish", ""},
		{map[string]string{"Core/Core.csproj": "<Project/>", "Bench/Bench.csproj": exe, "App/Fish.csproj": exe, "App/Main.cs": "uciok"},
			"publish App/Fish.csproj -c Release -o publish --disable-build-servers", ""},
		{map[string]string{"pom.xml": "", "src/main/java/a/Bench.java": "package a;" + javaMain, "src/main/java/a/b/Uci.java": "package a.b;" + javaMain},
			"-sourcepath src/main/java src/main/java/a/b/Uci.java", ""},
		{map[string]string{"a/src/main/kotlin/A.kt": "package fish\nimport java.io.File", "b/src/main/kotlin/B.kt": "import org.tool.X"},
			"engine.jar a/src/main/kotlin && mkdir -p classes && cd classes && jar xf ../engine.jar && rm ../engine.jar", ""},
		{map[string]string{"fish.c": "int main(void) {}", "eval.c": "", "tool.py": "uci"}, "cc -O2 -pthread -o fish fish.c eval.c -lm", ""},
		{map[string]string{"versions/1/Makefile": "all:"}, "-j4", ""},
		{map[string]string{"fish.py": "uci", "Makefile": "test:"}, "", ""},
	} {
		sources, dir := fstest.MapFS{}, filepath.Join(t.TempDir(), "mine")
		for name, text := range c.files {
			sources[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if err := os.CopyFS(dir, sources); err != nil {
			t.Fatal(err)
		}
		candidates := Candidates(dir, "mine")
		if len(candidates) == 0 {
			t.Errorf("%q gives no build", c.files)
			continue
		}
		e := candidates[0]
		if build := strings.Join(e.Build, " "); !strings.HasSuffix(build, c.build) || (c.build == "") != (build == "") ||
			!strings.Contains(e.Note, c.note) || c.note == "" && e.Note != "" {
			t.Errorf("%q gives %+v", c.files, e)
		}
	}
}
