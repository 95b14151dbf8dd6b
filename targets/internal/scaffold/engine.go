package scaffold

// This file lists the ways in which an engine may be built.

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/engine/build"
)

// An Engine is a table under [engines]. Until its build has been tried, Found is empty.
type Engine struct {
	Name, Dir string
	// Build is nil for Squire, whose defaults serve, and empty for a script.
	Build []string
	Flags []string
	build.Found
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

// Candidates returns the builds to try for the folder abs, which the configuration is to call dir.
func Candidates(abs, dir string) (candidates []Engine) {
	name := filepath.Base(abs)
	if slices.Contains(sourceFolders, strings.ToLower(name)) {
		name = filepath.Base(filepath.Dir(abs))
	}
	top := folder{os.DirFS(abs), plainName(name)}
	add := func(inner string, builds func(folder) []Engine) {
		f := folder{os.DirFS(filepath.Join(abs, inner)), top.name}
		for _, e := range builds(f) {
			e.Name, e.Dir, e.Dumps = top.name, path.Join(dir, inner), mentions(f, "KING_DEFECT_DUMP")
			net := e.findNet(top, inner)
			if inner != "." && (net != "" || mentions(f, "../")) { // Its build may reach for files beside that folder.
				e.fromAbove(dir, inner)
			}
			if net != "" || e.TakesNet && e.usualNet == "" { // Even with no net, this says where one is to go.
				e.Flags = []string{"EVALFILE=" + net}
			}
			candidates = append(candidates, e)
		}
	}
	if top.needsNoBuild() {
		add(".", func(folder) []Engine { return []Engine{{Build: []string{}}} })
	}
	for _, s := range systems {
		for _, inner := range sourceFolders {
			if inner == "." || !slices.Equal(s.files, dotnetProjects) { // Those are sought in the folders below anyway.
				add(inner, func(f folder) []Engine { return f.builds([]system{s}) })
			}
		}
	}
	add(".", folder.compilerBuilds)
	add(".", func(f folder) []Engine { return f.builds(projectSystems) })
	if len(candidates) == 0 {
		for _, inner := range top.likeliest(top.projects()) {
			add(inner, func(f folder) []Engine { return append(f.builds(systems), f.cBuilds()...) })
		}
	}
	return candidates
}

// projects lists the folders, down to two below, that have a build of their own.
func (f folder) projects() []string {
	var patterns []string
	for _, s := range systems {
		for _, file := range s.files {
			patterns = append(patterns, "*/"+file, "*/*/"+file)
		}
	}
	return foldersOf(glob(f, patterns...))
}

func (e *Engine) fromAbove(dir, inner string) {
	if strings.HasSuffix(e.Build[0], "make") {
		e.Dir, e.Build = dir, slices.Concat(e.Build, []string{"-C", inner})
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
	_ = fs.WalkDir(sources, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || found || entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "target") {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Size() < 4<<20 && sourceName.MatchString(name) {
			content, _ := fs.ReadFile(sources, name) // What cannot be read mentions nothing.
			found = bytes.Contains(content, []byte(text))
		}
		return nil
	})
	return found
}
