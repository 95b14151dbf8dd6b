package scaffold

// This file recognises OpenBench's conventions: `make EXE=PATH`, with `EVALFILE=PATH` for a net.

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

var makefiles = []string{"GNUmakefile", "Makefile", "makefile"}

// uses reports whether a makefile reads a variable.
func uses(makefile []byte, variable string) bool {
	return regexp.MustCompile(`(?m)^[^#\n]*\$[({]` + variable + `[)}]`).Match(makefile)
}

// usualValue returns what a makefile first sets a variable to.
func usualValue(makefile []byte, variable string) string {
	return strings.TrimSpace(find(usualLines(makefile), `(?m)^[ \t]*`+variable+`[ \t]*[:?]*=([^#\n]*)`))
}

var plainFileName = regexp.MustCompile(`^\w[\w.-]*$`)

// openBenchBuilds gives EXE, which such a makefile may have no default for.
func openBenchBuilds(f folder, makefile []byte) []Engine {
	if !uses(makefile, "EXE") {
		return nil
	}
	program := usualValue(makefile, "EXE")
	if !plainFileName.MatchString(program) {
		program = f.name
	}
	if info, err := fs.Stat(f, program); err == nil && info.IsDir() {
		program += "-engine"
	}
	e := Engine{Build: []string{gnuMake(), "-j4", "EXE=" + program}, TakesNet: uses(makefile, "EVALFILE")}
	if e.TakesNet {
		e.usualNet = usualValue(makefile, "EVALFILE")
	}
	return withOtherGoals(e, makefile)
}

// findNet returns the one net in root, if the makefile in its folder inner takes a net and has
// none of its own. One that has is left to it, so that each revision is built with its own.
func (e *Engine) findNet(root fs.FS, inner string) string {
	_, err := fs.Stat(root, path.Join(inner, e.usualNet))
	if !e.TakesNet || e.usualNet != "" && (err == nil || strings.Contains(e.usualNet, "$")) {
		return ""
	}
	nets := glob(root, "*.nnue", "*/*.nnue", "*/*/*.nnue")
	nets = slices.DeleteFunc(nets, func(net string) bool { return net[0] == '.' || strings.HasPrefix(net, "out/") })
	if len(nets) != 1 {
		return ""
	}
	return nets[0]
}
