package runner

// This file finds the compiled programs behind a command, and the variables that their files mention.

import (
	"bytes"
	"debug/elf"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

// terminalVariables differ from one terminal or login to the next. Libraries mention them for the sake of colours and windows.
var terminalVariables = strings.Fields(`DISPLAY WAYLAND_DISPLAY XAUTHORITY WINDOWID DBUS_* SSH_* TMUX* STY TERM* COLOR* CLICOLOR* NO_COLOR FORCE_COLOR LS_COLORS
	EDITOR VISUAL PAGER LESS* MAIL BROWSER`)

var shellScript = regexp.MustCompile(`^#!.*\b(ba|da|z|k)?sh\b`)

// launchers run one of their arguments.
var launchers = strings.Fields("exec command time env nice nohup timeout stdbuf xargs taskset ionice numactl setsid")

// FindPrograms returns the compiled programs that words and scripts name, as seen from dir, apart from the core utilities.
// A bare name counts only where it is run as a command, since scripts are full of words such as "go".
func FindPrograms(dir string, words []string, scripts []Script) []string {
	names := map[string]bool{}
	addPaths := func(text, here string) {
		for word := range strings.FieldsFuncSeq(text, endsPath) {
			if strings.ContainsAny(word, `/\`) {
				// "$(dirname "$0")/bin/engine" and "$HERE/engine" lie beside the script.
				_, afterFirst, _ := strings.Cut(word, "/")
				names[absolute(dir, word)], names[filepath.Join(here, afterFirst)] = true, true
			}
		}
	}
	addCommands(names, words)
	for i, word := range words {
		names[absolute(dir, word)] = true
		addPaths(word, dir)
		if i > 0 && words[i-1] == "-c" {
			addShellCommands(names, word)
		}
	}
	for _, script := range scripts {
		addPaths(script.Text, filepath.Dir(script.Path))
		if shellScript.MatchString(script.Text) || strings.HasSuffix(script.Path, "sh") {
			addShellCommands(names, script.Text)
		}
	}
	found := map[string]bool{}
	for name := range names {
		if path, err := exec.LookPath(name); err == nil {
			if !isCoreUtility(fspath.Real(path)) && isCompiled(fspath.Head(path, 4)) {
				found[path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// addCommands adds the words of one command line that may be run.
func addCommands(names map[string]bool, words []string) {
	for _, word := range words {
		names[word] = true
		if !slices.Contains(launchers, words[0]) {
			return
		}
	}
}

func addShellCommands(names map[string]bool, text string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return // The shell will say what is wrong with it.
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			var words []string
			for _, word := range call.Args {
				words = append(words, word.Lit())
			}
			addCommands(names, words)
		}
		return true
	})
}

// isCompiled goes by the first bytes of the formats of Linux, Windows and macOS.
func isCompiled(start []byte) bool {
	return slices.ContainsFunc([]string{elf.ELFMAG, "MZ", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}, func(magic string) bool {
		return bytes.HasPrefix(start, []byte(magic))
	})
}

// Mentionable lists the names of our variables that a compiled program gets if its file mentions them.
// Any file has names of two letters in it by chance, and many ordinary words in small letters.
func Mentionable() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(toolchain.Variables())), func(name string) bool {
		return len(name) < 3 || name != strings.ToUpper(name) || isUnkeyed(name) ||
			slices.Contains(setByShell, name) || slices.Contains(searchPaths, name) || listed(terminalVariables, name)
	})
}

// Mentioned returns the names that occur in a compiled program's file. For any other file it returns none.
func Mentioned(program []byte, names []string) []string {
	if !isCompiled(program) {
		return nil
	}
	data := programData(program)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(data, func(section []byte) bool { return mentions(section, name) })
	})
}

// programData leaves out the code, the symbols and the debugging information of an ELF file. Any other is taken whole.
func programData(program []byte) (data [][]byte) {
	if file, err := elf.NewFile(bytes.NewReader(program)); err == nil {
		for _, s := range file.Sections {
			isData := s.Type == elf.SHT_PROGBITS && s.Flags&(elf.SHF_ALLOC|elf.SHF_EXECINSTR) == elf.SHF_ALLOC
			if isData && s.Offset <= uint64(len(program)) && s.FileSize <= uint64(len(program))-s.Offset {
				data = append(data, program[s.Offset:][:s.FileSize])
			}
		}
	}
	if data == nil {
		return [][]byte{program}
	}
	return data
}

// mentions takes a long name wherever it stands, since Go and Rust store strings with nothing between them.
// A short one must not be a part of a longer word in capitals, and must stand among text rather than among a net's weights.
func mentions(data []byte, name string) bool {
	const long = 5
	mayBorder := func(c byte) bool { return c == 0 || c >= ' ' && c <= '~' && c != '_' && (c < 'A' || c > 'Z') }
	for from := 0; ; {
		at := bytes.Index(data[from:], []byte(name))
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(name)
		if len(name) >= long || (start == 0 || mayBorder(data[start-1])) && (end == len(data) || mayBorder(data[end])) {
			return true
		}
		from = start + 1
	}
}
