// What a source tree and its settings say about the compilers that will run.

package toolchain

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// A Survey looks over a build's files.
type Survey struct {
	// Settings are the build's variables and arguments, of which later ones win.
	Settings []string

	kinds  []string // the files' extensions
	named  []string // the compilers that build files mention
	native bool
}

var (
	buildFile = regexp.MustCompile(`(?i)^((gnu|bsd)?makefile.*|.*\.(mk|cmake|sh)|cmakelists\.txt|meson\.build|config(\.toml)?)$`)
	// native matches the ways to tune a build to the machine that runs it.
	native   = regexp.MustCompile(`(?i)^[^#]*(arch|cpu|tune)[ \t?:]*=[ \t]*"?native`)
	compiler = regexp.MustCompile(`^(/\S*/)?([\w.]+-)*(cc|gcc|clang|[cg]\+\+|clang\+\+|tcc|icx|icpx)(-[\d.]+)?$`)
)

var otherBuildFile = regexp.MustCompile(`(?i)\.(py|pl|bash|bat|cmd|ps1|csproj|props)$|^(build\.(rs|zig)|Cargo\.toml|configure|justfile)$`)

// Directions returns the part of a source file that directs the build, if any. It calls read only for a file that may have one.
func Directions(name string, executable bool, read func() []byte) string {
	switch base := path.Base(name); {
	case buildFile.MatchString(base) || otherBuildFile.MatchString(base):
		return string(read())
	case path.Ext(base) == ".rs": // Its macros read variables.
		var lines []byte
		for line := range bytes.Lines(read()) {
			if bytes.Contains(line, []byte("env!")) {
				lines = append(lines, line...)
			}
		}
		return string(lines)
	case executable && path.Ext(base) == "":
		if text := read(); bytes.HasPrefix(text, []byte("#!")) {
			return string(text)
		}
	}
	return ""
}

// Add takes in a file. It calls read only for one that directs the build.
func (s *Survey) Add(name string, read func() []byte) {
	if kind := path.Ext(name); !slices.Contains(s.kinds, kind) {
		s.kinds = append(s.kinds, kind)
	}
	if !buildFile.MatchString(path.Base(name)) {
		return
	}
	for line := range bytes.Lines(read()) {
		s.native = s.native || bytes.Contains(line, []byte("native")) && native.Match(line)
		line, _, _ = bytes.Cut(line, []byte("#"))
		s.named = appendCompilers(s.named, string(line))
	}
}

func appendCompilers(found []string, text string) []string {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`="'@;(),`, r) }) {
		// The first test spares the expression nearly every word of a long makefile.
		likely := strings.Contains(word, "cc") || strings.Contains(word, "clang") || strings.Contains(word, "++") || strings.HasSuffix(word, "x")
		if likely && compiler.MatchString(word) && !slices.Contains(found, word) {
			found = append(found, word)
		}
	}
	return found
}

// Tools returns the compilers that the files call for, each as a command, and
// any others that the build mentions, which count if they are installed.
func (s *Survey) Tools() (needed, possible []string) {
	chosen, mentioned := map[string]string{}, slices.Clone(s.named)
	for _, setting := range s.Settings {
		name, value, _ := strings.Cut(setting, "=")
		chosen[name], mentioned = strings.TrimSpace(value), appendCompilers(mentioned, setting)
	}
	has := func(kinds ...string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return slices.Contains(s.kinds, kind) })
	}
	if has(".rs") {
		needed = append(needed, cmp.Or(chosen["RUSTC"], "rustc"))
	}
	if has(".c", ".rs") { // rustc links with it
		needed = append(needed, cmp.Or(chosen["CC"], "cc"))
	}
	if has(".cc", ".cpp", ".cxx") {
		needed = append(needed, cmp.Or(chosen["CXX"], "c++"))
	}
	if has(".go") && has(".mod") {
		needed = append(needed, "go")
	}
	if has(".zig") {
		needed = append(needed, "zig")
	}
	if has(".csproj") {
		needed = append(needed, "dotnet")
	}
	return needed, slices.DeleteFunc(mentioned, func(tool string) bool { return slices.Contains(needed, tool) })
}

// CPU describes this machine's processor if the build may be tuned to it, and is otherwise empty.
func (s *Survey) CPU() string {
	if !s.native && !slices.ContainsFunc(s.Settings, native.MatchString) {
		return ""
	}
	return CPU()
}

// CPU describes this machine's processor.
func CPU() string {
	return fmt.Sprintf("%s (family %d, model %d)", cpuid.CPU.BrandName, cpuid.CPU.Family, cpuid.CPU.Model)
}
