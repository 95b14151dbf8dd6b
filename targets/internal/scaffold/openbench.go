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

// openBenchMakefile returns the text of a folder's makefile if that reads EXE, or else nil.
func openBenchMakefile(sources fs.FS) []byte {
	for _, file := range makefiles {
		if text, err := fs.ReadFile(sources, file); err == nil && uses(text, "EXE") {
			return text
		}
	}
	return nil
}

// uses reports whether a makefile reads a variable.
func uses(makefile []byte, variable string) bool {
	return regexp.MustCompile(`(?m)^[^#\n]*\$[({]` + variable + `[)}]`).Match(makefile)
}

// usualValue returns what a makefile first sets a variable to.
func usualValue(makefile []byte, variable string) string {
	match := regexp.MustCompile(`(?m)^[ \t]*` + variable + `[ \t]*[:?]*=([^#\n]*)`).FindSubmatch(usualLines(makefile))
	if match == nil {
		return ""
	}
	return strings.TrimSpace(string(match[1]))
}

var plainFileName = regexp.MustCompile(`^\w[\w.-]*$`)

// followOpenBench names the binary itself, so that nothing about it is left to guess.
func (e *Engine) followOpenBench(sources fs.FS, makefile []byte) {
	e.Binary = usualValue(makefile, "EXE")
	if !plainFileName.MatchString(e.Binary) {
		e.Binary = e.Name
	}
	if info, err := fs.Stat(sources, e.Binary); err == nil && info.IsDir() {
		e.Binary += "-engine"
	}
	e.Build = []string{gnuMake(), "-j4", "EXE=" + e.Binary}
	e.TakesNet = uses(makefile, "EVALFILE")
	if e.TakesNet {
		e.usualNet = usualValue(makefile, "EVALFILE")
	}
}

// findNet returns the one net in root, if the makefile in its folder inner takes a net and has
// none of its own. One that has is left to it, so that each revision is built with its own.
func (e *Engine) findNet(root fs.FS, inner string) string {
	_, err := fs.Stat(root, path.Join(inner, e.usualNet))
	if !e.TakesNet || e.usualNet != "" && (err == nil || strings.Contains(e.usualNet, "$")) {
		return ""
	}
	var nets []string
	for _, pattern := range []string{"*.nnue", "*/*.nnue", "*/*/*.nnue"} {
		found, _ := fs.Glob(root, pattern) // The patterns are well formed.
		nets = append(nets, found...)
	}
	nets = slices.DeleteFunc(nets, func(net string) bool { return net[0] == '.' || strings.HasPrefix(net, "out/") })
	if len(nets) != 1 {
		return ""
	}
	return nets[0]
}
