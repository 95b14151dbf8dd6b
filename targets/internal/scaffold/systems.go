package scaffold

// This file is the table of build systems.

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A system is a way of building, known by a file that it reads.
type system struct {
	// files are globs, of which the first that matches is used.
	files []string
	// guess fills in the engine, and reports whether the file is of use.
	guess func(e *Engine, sources fs.FS, file string, text []byte) bool
}

// systems are tried in order.
var systems = []system{
	{makefiles, guessOpenBench},
	{[]string{"Cargo.toml"}, guessCargo},
	{makefiles, guessMake},
	{[]string{"CMakeLists.txt"}, guessCMake},
	{[]string{"meson.build"}, guessMeson},
	{[]string{"build.zig"}, guessZig},
	{[]string{"go.mod"}, guessGo},
	{[]string{"*.csproj", "*/*.csproj", "*/*/*.csproj"}, guessDotnet},
}

const knownFiles = "Makefile, GNUmakefile, Cargo.toml, CMakeLists.txt, meson.build, build.zig, go.mod or .csproj file"

func (e *Engine) guessBuild(sources fs.FS) bool {
	for _, s := range systems {
		for _, file := range glob(sources, s.files...) {
			if text, err := fs.ReadFile(sources, file); err == nil && s.guess(e, sources, file, text) {
				return true
			}
		}
	}
	return false
}

func glob(sources fs.FS, patterns ...string) (files []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(sources, pattern) // The patterns are well formed.
		files = append(files, found...)
	}
	return files
}

// find returns the group of the first pattern that matches.
func find(text []byte, patterns ...string) string {
	for _, pattern := range patterns {
		if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
			return string(match[1])
		}
	}
	return ""
}

func guessOpenBench(e *Engine, sources fs.FS, _ string, text []byte) bool {
	if !uses(text, "EXE") {
		return false
	}
	e.followOpenBench(sources, text)
	e.avoidProfiling(text)
	return true
}

func guessMake(e *Engine, _ fs.FS, _ string, text []byte) bool {
	e.Build = []string{gnuMake(), "-j4"}
	e.Binary = cmp.Or(find(usualLines(text),
		`(?m)^\s*(?:EXE|TARGET|BINARY|BIN|PROGRAM|PROG|NAME|OUT)\s*[:?]?=\s*([\w./-]*\w)\s*$`,
		`(?m)^\t.*\s-o\s+([\w/-]+)(?:\s|$)`, `(?m)^(?:all|default):\s*([\w/-]+)`, `(?m)^([\w/-]+):\s+\S`), e.Name)
	e.avoidProfiling(text)
	return true
}

func guessCargo(e *Engine, sources fs.FS, _ string, text []byte) bool {
	own, listed := find(text, `(?ms)^\[package\].*?^name\s*=\s*"([^"]+)"`), []string(nil)
	_, err := fs.Stat(sources, "src/main.rs")
	isProgram := err == nil
	for _, table := range strings.Split(string(text), "[[bin]]")[1:] {
		table, _, _ = strings.Cut(table, "\n[")
		name := find([]byte(table), `(?m)^\s*name\s*=\s*"([^"]+)"`)
		listed = append(listed, name)
		if strings.Contains(table, "src/main.rs") {
			own, isProgram = name, true
		}
	}
	for _, file := range glob(sources, "src/bin/*") {
		listed = append(listed, strings.TrimSuffix(path.Base(file), ".rs"))
	}
	if len(listed) > 0 && !isProgram && !slices.Contains(listed, own) {
		own = listed[0]
	}
	e.Build, e.Binary = []string{"cargo", "build", "--release"}, "target/release/"+cmp.Or(own, e.Name)
	if slices.ContainsFunc(listed, func(name string) bool { return name != own }) {
		e.Build, e.Note = append(e.Build, "--bin", own), "The package has other programs too, which --bin leaves out."
	}
	return true
}

// findProgram returns the path of the program that a build file declares, or else its namesake in the folder of the sources.
func findProgram(sources fs.FS, file, pattern string) string {
	for _, folder := range sourceFolders {
		text, _ := fs.ReadFile(sources, path.Join(folder, file)) // Most have none.
		if name := find(text, pattern); name != "" {
			return path.Join(folder, name)
		}
	}
	return ""
}

func guessCMake(e *Engine, sources fs.FS, file string, text []byte) bool {
	e.Build = []string{"sh", "-c", "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel 4"}
	e.Binary = "build/" + cmp.Or(findProgram(sources, file, `(?i)add_executable\s*\(\s*([\w.-]+)`), find(text, `(?i)project\s*\(\s*([\w.-]+)`), e.Name)
	return true
}

func guessMeson(e *Engine, sources fs.FS, file string, text []byte) bool {
	e.Build = []string{"sh", "-c", "meson setup build --buildtype=release && meson compile -C build"}
	e.Binary = "build/" + cmp.Or(findProgram(sources, file, `\bexecutable\s*\(\s*'([\w.-]+)'`), find(text, `project\s*\(\s*'([\w.-]+)'`), e.Name)
	return true
}

func guessZig(e *Engine, _ fs.FS, _ string, text []byte) bool {
	e.Build = []string{"zig", "build", "--release=fast"}
	e.Binary = "zig-out/bin/" + cmp.Or(find(text, `(?s)addExecutable\s*\(\s*\.\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*?\.name\s*=\s*"([\w.-]+)"`, `addExecutable\s*\(\s*"([\w.-]+)"`), e.Name)
	return true
}

func guessGo(e *Engine, sources fs.FS, _ string, _ []byte) bool {
	var programs []string
	for _, file := range glob(sources, "*.go", "cmd/*/*.go", "*/*.go") {
		if text, _ := fs.ReadFile(sources, file); find(text, `(?m)^package (\w+)`) == "main" && !slices.Contains(programs, path.Dir(file)) {
			programs = append(programs, path.Dir(file))
		}
	}
	if len(programs) == 0 {
		return false
	}
	e.Binary = "bin/" + e.Name
	e.Build = []string{"go", "build", "-trimpath", "-o", e.Binary, strings.TrimSuffix("./"+e.choose(sources, programs), "/.")}
	return true
}

func guessDotnet(e *Engine, sources fs.FS, _ string, _ []byte) bool {
	var folders []string
	projects := map[string]string{}
	for _, file := range glob(sources, "*.csproj", "*/*.csproj", "*/*/*.csproj") {
		if text, _ := fs.ReadFile(sources, file); find(text, `<OutputType>\s*(\w+)`) == "Exe" {
			folders, projects[path.Dir(file)] = append(folders, path.Dir(file)), file
		}
	}
	if len(folders) == 0 {
		return false
	}
	project := projects[e.choose(sources, folders)]
	text, _ := fs.ReadFile(sources, project) // It was read a moment ago.
	// What a build server reads cannot be watched.
	e.Build = []string{"dotnet", "publish", project, "-c", "Release", "-o", "publish", "--disable-build-servers"}
	e.Binary = "publish/" + cmp.Or(find(text, `<AssemblyName>\s*([\w.-]+)\s*<`), strings.TrimSuffix(path.Base(project), ".csproj"))
	return true
}

// choose takes, of the folders of several programs, the first whose sources speak UCI, and notes the choice.
func (e *Engine) choose(sources fs.FS, folders []string) string {
	if len(folders) == 1 {
		return folders[0]
	}
	i := slices.IndexFunc(folders, func(folder string) bool {
		inner, err := fs.Sub(sources, folder)
		return err == nil && mentions(inner, "uciok")
	})
	chosen := folders[max(i, 0)]
	e.Note = fmt.Sprintf("Of the %d programs here, that in %q was taken for the engine.", len(folders), chosen)
	return chosen
}
