package scaffold

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestBuildSystems(t *testing.T) {
	const exe = "<Project><PropertyGroup><OutputType>Exe</OutputType></PropertyGroup></Project>"
	for _, c := range []struct {
		files               map[string]string
		build, binary, note string
	}{
		{map[string]string{"Makefile": "ifdef DEBUG\n BINARY = _fish\nelse\n BINARY = fish\nendif\nall: $(BINARY)\n"}, "-j4", "fish", ""},
		{map[string]string{"Makefile": "ifeq ($(MODE),debug)\nBIN = a\nelse ifneq ($(SAN),)\nBIN = b\nelse\nBIN = c\nendif\n"}, "-j4", "c", ""},
		{map[string]string{"Makefile": "ifndef DEBUG\nEXE = fish\nelse\nEXE = slow\nendif\nall:\n\tcc -o $(EXE)\n"}, "-j4 EXE=fish", "fish", ""},
		{map[string]string{"Makefile": "EXE = fish\npgo: clean\n\tcc -o $(EXE)\nbasic:\n\tcc -o $(EXE)\n"}, "EXE=fish basic", "fish", "default, pgo, is profile-guided"},
		{map[string]string{"Makefile": "all:\n\tcc -fprofile-generate -o fish\n"}, "-j4", "fish", "If it has a plain target"},
		{map[string]string{"Makefile": "all:\n\tcc -o fish\npgo:\n\tcc\nbasic:\n"}, "-j4", "fish", ""},
		{map[string]string{"Cargo.toml": "[package]\nname = \"crab\"\n", "src/main.rs": ""}, "build --release", "target/release/crab", ""},
		{map[string]string{"Cargo.toml": "[package]\nname = \"crab\"\n[[bin]]\nname = \"tool\"\n", "src/main.rs": "", "src/bin/blend.rs": ""},
			"--release --bin crab", "target/release/crab", "other programs"},
		{map[string]string{"meson.build": "project('fishy', 'cpp')\nexecutable('fish', files)"}, "meson compile -C build", "build/fish", ""},
		{map[string]string{"meson.build": "project('fishy', 'c')\nsubdir('src')", "src/meson.build": "executable('fish', files)"}, "-C build", "build/src/fish", ""},
		{map[string]string{"CMakeLists.txt": "project(fishy)", "src/CMakeLists.txt": "add_executable(fish a.c)"}, "--parallel 4", "build/src/fish", ""},
		{map[string]string{"build.zig": `b.addExecutable(.{ .root_module = b.createModule(.{ .target = t }), .name = "fish" });`}, "=fast", "zig-out/bin/fish", ""},
		{map[string]string{"build.zig": "b.addExecutable(.{\n .name = \"fish\",\n});"}, "zig build --release=fast", "zig-out/bin/fish", ""},
		{map[string]string{"go.mod": "", "main.go": "package main"}, "go build -trimpath -o bin/mine .", "bin/mine", ""},
		{map[string]string{"go.mod": "", "cmd/arena/main.go": "package main", "cmd/fish/main.go": "package main // uciok"}, "./cmd/fish", "bin/mine", "2 programs"},
		{map[string]string{"Core/Core.csproj": "<Project/>", "Bench/Bench.csproj": exe, "Uci/Fish.csproj": exe, "Uci/Main.cs": "uciok"},
			"publish Uci/Fish.csproj -c Release -o publish --disable-build-servers", "publish/Fish", `"Uci"`},
	} {
		sources := fstest.MapFS{}
		for name, text := range c.files {
			sources[name] = &fstest.MapFile{Data: []byte(text)}
		}
		e := Engine{Name: "mine"}
		if !e.guessBuild(sources) || !strings.HasSuffix(strings.Join(e.Build, " "), c.build) || e.Binary != c.binary ||
			!strings.Contains(e.Note, c.note) || c.note == "" && e.Note != "" {
			t.Errorf("%q gives %+v", c.files, e)
		}
	}
}
