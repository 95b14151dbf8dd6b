package scaffold

// This file guesses how an engine is built.

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An Engine is a guess at a table under [engines].
type Engine struct {
	Name, Dir string
	// Build is nil for Squire, whose defaults serve.
	Build  []string
	Binary string
	Flags  []string
	// TakesNet says that its makefile reads EVALFILE, and usualNet is what that is if not given.
	TakesNet bool
	usualNet string
	// Dumps says that its sources know the flag for the king study's dump.
	Dumps bool
}

// GuessEngine looks at the folder abs, which the configuration is to call dir.
func GuessEngine(abs, dir string) (Engine, error) {
	name := filepath.Base(abs)
	if slices.Contains([]string{"src", "source"}, strings.ToLower(name)) {
		name = filepath.Base(filepath.Dir(abs))
	}
	// Engines in any language keep a makefile for OpenBench. It is the build that they are tested with, so it comes before any other.
	folders := []string{".", "src", "source"}
	if i := slices.IndexFunc(folders, func(inner string) bool { return openBenchMakefile(os.DirFS(filepath.Join(abs, inner))) != nil }); i >= 0 {
		folders = folders[i:]
	}
	for _, inner := range folders {
		e := Engine{Name: plainName(name), Dir: path.Join(dir, inner)}
		if sources := os.DirFS(filepath.Join(abs, inner)); e.guessBuild(sources) {
			e.Dumps = mentions(sources, "KING_DEFECT_DUMP")
			net := e.findNet(os.DirFS(abs), inner)
			if inner != "." && (net != "" || mentions(sources, "../")) { // Its build may reach for files beside that folder.
				e.fromAbove(dir, inner)
			}
			if net != "" || e.TakesNet && e.usualNet == "" { // Even with no net, this says where one is to go.
				e.Flags = []string{"EVALFILE=" + net}
			}
			return e, nil
		}
	}
	return Engine{}, errors.New("it holds no Makefile, GNUmakefile, Cargo.toml or CMakeLists.txt, nor does a folder src in it")
}

func (e *Engine) fromAbove(dir, inner string) {
	if strings.HasSuffix(e.Build[0], "make") {
		e.Dir, e.Build, e.Binary = dir, append(e.Build, "-C", inner), path.Join(inner, e.Binary)
	}
}

func (e *Engine) guessBuild(sources fs.FS) bool {
	find := func(text []byte, patterns ...string) string {
		for _, pattern := range patterns {
			if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
				return string(match[1])
			}
		}
		return ""
	}
	if makefile := openBenchMakefile(sources); makefile != nil {
		e.followOpenBench(sources, makefile)
		return true
	}
	if text, err := fs.ReadFile(sources, "Cargo.toml"); err == nil {
		name := find(text, `(?ms)^\[\[bin\]\].*?^name\s*=\s*"([^"]+)"`, `(?ms)^\[package\].*?^name\s*=\s*"([^"]+)"`)
		e.Build, e.Binary = []string{"cargo", "build", "--release"}, "target/release/"+cmp.Or(name, e.Name)
		return true
	}
	for _, file := range makefiles {
		if text, err := fs.ReadFile(sources, file); err == nil {
			e.Build = []string{gnuMake(), "-j4"}
			e.Binary = cmp.Or(find(text,
				`(?m)^\s*(?:EXE|TARGET|BINARY|BIN|PROGRAM|PROG|NAME|OUT)\s*[:?]?=\s*([\w./-]*\w)\s*$`,
				`(?m)^\t.*\s-o\s+([\w/-]+)(?:\s|$)`, `(?m)^(?:all|default):\s*([\w/-]+)`, `(?m)^([\w/-]+):\s+\S`), e.Name)
			return true
		}
	}
	if text, err := fs.ReadFile(sources, "CMakeLists.txt"); err == nil {
		name := find(text, `(?i)add_executable\s*\(\s*([\w.-]+)`, `(?i)project\s*\(\s*([\w.-]+)`)
		e.Build = []string{"sh", "-c", "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel 4"}
		e.Binary = "build/" + cmp.Or(name, e.Name)
		return true
	}
	return false
}

// gnuMake names GNU make, which engines' makefiles nearly all need and which the BSDs call gmake.
func gnuMake() string {
	if _, err := exec.LookPath("gmake"); err == nil {
		if version, _ := exec.Command("make", "--version").Output(); !bytes.Contains(version, []byte("GNU Make")) {
			return "gmake"
		}
	}
	return "make"
}

// mentions reports whether a source file or makefile holds the text.
func mentions(sources fs.FS, text string) (found bool) {
	code := regexp.MustCompile(`(?i)(makefile|\.(c|cc|cpp|h|hpp|rs|mk|toml|txt))$`)
	_ = fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || found || entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "target") {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Size() < 4<<20 && code.MatchString(name) {
			content, _ := fs.ReadFile(sources, name) // What cannot be read mentions nothing.
			found = bytes.Contains(content, []byte(text))
		}
		return nil
	})
	return found
}
