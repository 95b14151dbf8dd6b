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
)

// ofTheSession differ from one terminal or login to the next. Libraries mention them for the sake of colours and windows.
var ofTheSession = strings.Fields(`DISPLAY WAYLAND_DISPLAY XAUTHORITY WINDOWID DBUS_* SSH_* TMUX* STY TERM* COLOR* CLICOLOR* NO_COLOR FORCE_COLOR LS_COLORS
	EDITOR VISUAL PAGER LESS* MAIL BROWSER`)

var shellScript = regexp.MustCompile(`^#!.*\b(ba|da|z|k)?sh\b`)

// FindPrograms returns the compiled programs that words and scripts name, as seen from dir, apart from the core utilities.
// A bare name counts only where a shell would look it up on PATH.
func FindPrograms(dir string, words []string, scripts []Script) []string {
	found, tried := map[string]bool{}, map[string]bool{}
	try := func(name string) {
		if tried[name] {
			return
		}
		tried[name] = true
		path, err := exec.LookPath(name)
		if err != nil {
			return
		}
		real, _ := filepath.EvalSymlinks(path)
		if !isCoreUtility(real) && isCompiled(firstBytes(path)) {
			found[path] = true
		}
	}
	search := func(text, here string, isShell bool) {
		for word := range strings.FieldsFuncSeq(text, endsPath) {
			if strings.ContainsAny(word, `/\`) {
				// "$(dirname "$0")/bin/engine" and "$HERE/engine" lie beside the script.
				_, afterFirst, _ := strings.Cut(word, "/")
				try(absolute(dir, word))
				try(filepath.Join(here, afterFirst))
			} else if isShell {
				try(word)
			}
		}
	}
	for _, word := range words {
		try(absolute(dir, word))
		search(word, dir, true)
	}
	for _, script := range scripts {
		isShell := shellScript.MatchString(script.Text) || strings.HasSuffix(script.Path, "sh")
		for line := range strings.Lines(script.Text) {
			if !strings.HasPrefix(strings.TrimSpace(line), "#") {
				search(line, filepath.Dir(script.Path), isShell)
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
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
	return slices.DeleteFunc(slices.Sorted(maps.Keys(ours())), func(name string) bool {
		return len(name) < 3 || name != strings.ToUpper(name) || isUnkeyed(name) ||
			slices.Contains(ofTheCaller, name) || slices.Contains(searchPaths, name) || listed(ofTheSession, name)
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
