package runner

// This file finds the scripts behind a command before it runs, for the variables and files that they mention.

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// A Script is a file that directs a program.
type Script struct {
	// Path is absolute, or empty for a file that the program gets a copy of.
	Path string
	Text string
}

const (
	largestScript = 1 << 20
	mostScripts   = 200
)

var (
	scriptName = regexp.MustCompile(`(?i)\.(sh|bash|zsh|env|py|pl|pm|rb|r|jl|lua|js|mjs|ts|awk|tcl|mk|cmake|bat|cmd|ps1)$|^(gnu)?makefile$`)
	// pythonImport matches the modules of "import a, b" and the parts of "from a import b".
	pythonImport = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., ]+)?`)
)

// HasScriptName reports whether a path ends as those of scripts do.
func HasScriptName(path string) bool { return scriptName.MatchString(filepath.Base(path)) }

// FindScripts returns the scripts that words name, as seen from dir, and those that they name or import in turn.
func FindScripts(dir string, words []string) []Script {
	f := scriptFinder{dir: dir, tried: map[string]bool{}}
	for _, word := range words {
		for _, name := range pathWords(word) {
			f.add(absolute(dir, name))
		}
	}
	return f.found
}

type scriptFinder struct {
	dir   string
	tried map[string]bool
	found []Script
}

func (f *scriptFinder) add(path string) {
	if f.tried[path] || len(f.found) == mostScripts {
		return
	}
	f.tried[path] = true
	text, ok := readScript(path)
	if !ok {
		return
	}
	f.found = append(f.found, Script{path, text})
	here := filepath.Dir(path)
	if strings.HasSuffix(path, ".py") || strings.Contains(text[:strings.IndexByte(text+"\n", '\n')], "python") {
		f.addImports(here, text)
	}
	for word := range strings.FieldsFuncSeq(text, endsPath) {
		if strings.Contains(word, ".") && scriptName.MatchString(word) {
			// "$(dirname "$0")/lib.sh" and "$HERE/lib.sh" are its neighbours.
			for _, candidate := range []string{absolute(f.dir, word), filepath.Join(here, word), filepath.Join(here, filepath.Base(word))} {
				f.add(candidate)
			}
		}
	}
}

func (f *scriptFinder) addImports(here, text string) {
	for _, match := range pythonImport.FindAllStringSubmatch(text, -1) {
		for _, module := range append(strings.FieldsFunc(match[2], func(r rune) bool { return r == ',' || r == ' ' }), "") {
			stem := filepath.Join(here, strings.ReplaceAll(match[1]+"."+module, ".", "/"))
			if stem != here {
				f.add(stem + ".py")
				f.add(filepath.Join(stem, "__init__.py"))
			}
		}
	}
}

// readScript returns the text of a file that starts with #!, or has a script's name.
func readScript(path string) (_ string, ok bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestScript {
		return "", false
	}
	if !HasScriptName(path) && string(fspath.Head(path, 2)) != "#!" {
		return "", false
	}
	text, err := os.ReadFile(path)
	return string(text), err == nil
}
