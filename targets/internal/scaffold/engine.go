package scaffold

// This file guesses how an engine is built.

import (
	"bytes"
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
	// Note tells of a choice that the user may want to make otherwise.
	Note string
	// Dumps says that its sources know the flag for the king study's dump.
	Dumps bool
}

// sourceFolders are where an engine's sources may lie within its folder.
var sourceFolders = []string{".", "src", "source"}

// GuessEngine looks at the folder abs, which the configuration is to call dir.
func GuessEngine(abs, dir string) (Engine, error) {
	name := filepath.Base(abs)
	if slices.Contains(sourceFolders, strings.ToLower(name)) {
		name = filepath.Base(filepath.Dir(abs))
	}
	// Engines in any language keep a makefile for OpenBench. It is the build that they are tested with, so it comes before any other.
	folders := sourceFolders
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
	return Engine{}, errors.New("it holds no " + knownFiles + ", nor does a folder src in it")
}

func (e *Engine) fromAbove(dir, inner string) {
	if strings.HasSuffix(e.Build[0], "make") {
		e.Dir, e.Build, e.Binary = dir, append(e.Build, "-C", inner), path.Join(inner, e.Binary)
	}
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
	code := regexp.MustCompile(`(?i)(makefile|\.(c|cc|cpp|h|hpp|rs|cs|go|zig|mk|toml|txt))$`)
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
