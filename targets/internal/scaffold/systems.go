package scaffold

// This file is the table of build systems.

import (
	"cmp"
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
	// builds returns the commands that may build the engine, the likeliest first.
	builds func(f folder, text []byte) []Engine
}

// A folder is where an engine's build may be, and the name that the engine is to have.
type folder struct {
	fs.FS
	name string
}

// systems are tried in order. Engines in any language keep a makefile for OpenBench, and that is the build which they are tested with.
var systems = []system{
	{makefiles, openBenchBuilds},
	{[]string{"Cargo.toml"}, always("cargo", "build", "--release")},
	{[]string{"go.mod"}, goBuilds},
	{makefiles, makeBuilds},
	{[]string{"CMakeLists.txt"}, always("sh", "-c", "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel 4")},
	{[]string{"meson.build"}, always("sh", "-c", "meson setup build --buildtype=release && meson compile -C build")},
	{[]string{"build.zig"}, zigBuilds},
	{dotnetProjects, dotnetBuilds},
}

// projectSystems fetch a project's libraries, and come after the compilers alone, which are far quicker.
var projectSystems = []system{
	{[]string{"pom.xml"}, always("mvn", "--batch-mode", "--quiet", "-DskipTests", "package")},
	{[]string{"gradlew"}, always("sh", "gradlew", "--no-daemon", "assemble")},
	{[]string{"build.gradle", "build.gradle.kts"}, always("gradle", "--no-daemon", "assemble")},
}

const knownFiles = "Makefile, Cargo.toml, CMakeLists.txt, meson.build, build.zig, go.mod or .csproj file, " +
	"and no program in C, C++, Java, Kotlin, Python or JavaScript"

func (f folder) builds(systems []system) (builds []Engine) {
	for _, s := range systems {
		if files := glob(f, s.files...); len(files) > 0 {
			builds = append(builds, s.builds(f, f.read(files[0]))...)
		}
	}
	return builds
}

func always(command ...string) func(folder, []byte) []Engine {
	return func(folder, []byte) []Engine { return []Engine{{Build: command}} }
}

// read returns nothing for a file that cannot be read, which the build then reports.
func (f folder) read(name string) []byte {
	text, _ := fs.ReadFile(f, name)
	return text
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

// makeBuilds also has the usual goals, for a makefile whose default only prints its help.
func makeBuilds(_ folder, text []byte) []Engine {
	if uses(text, "EXE") {
		return nil // It is OpenBench's.
	}
	return withOtherGoals(Engine{Build: []string{gnuMake(), "-j4"}}, text)
}

func withOtherGoals(plain Engine, makefile []byte) []Engine {
	first := plain
	first.avoidProfiling(makefile)
	builds := []Engine{first}
	for _, goal := range []string{"build", "release", "all"} {
		if hasGoal(makefile, goal) && goal != defaultGoal(makefile) && !slices.Contains(first.Build, goal) {
			other := plain
			other.Build = append(slices.Clone(plain.Build), goal)
			builds = append(builds, other)
		}
	}
	return builds
}

// zigBuilds has both spellings, since which one a build.zig takes depends on Zig's version and on its own options.
func zigBuilds(folder, []byte) []Engine {
	return []Engine{{Build: []string{"zig", "build", "--release=fast"}}, {Build: []string{"zig", "build", "-Doptimize=ReleaseFast"}}}
}

func goBuilds(f folder, _ []byte) (builds []Engine) {
	mains := f.holding(`(?m)^package main\b`, glob(f, "*.go", "cmd/*/*.go", "*/*.go"))
	for _, dir := range f.likeliest(foldersOf(mains)) {
		builds = append(builds, Engine{Build: []string{"go", "build", "-trimpath", "-o", "bin/" + f.name, strings.TrimSuffix("./"+dir, "/.")}})
	}
	return builds
}

var dotnetProjects = []string{"*.csproj", "*/*.csproj", "*/*/*.csproj"}

func dotnetBuilds(f folder, _ []byte) (builds []Engine) {
	projects := f.holding(`<OutputType>\s*Exe`, glob(f, dotnetProjects...))
	for _, dir := range f.likeliest(foldersOf(projects)) {
		project := projects[slices.IndexFunc(projects, func(file string) bool { return path.Dir(file) == dir })]
		// What a build server reads cannot be watched.
		builds = append(builds, Engine{Build: []string{"dotnet", "publish", project, "-c", "Release", "-o", "publish", "--disable-build-servers"}})
	}
	return builds
}

// holding returns those of the files that match a pattern.
func (f folder) holding(pattern string, files []string) []string {
	wanted := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !wanted.Match(f.read(file)) })
}

func foldersOf(files []string) (folders []string) {
	for _, file := range files {
		if !slices.Contains(folders, path.Dir(file)) {
			folders = append(folders, path.Dir(file))
		}
	}
	return folders
}

var (
	speaksProtocol = regexp.MustCompile(`uciok|protover`)
	namesProtocol  = regexp.MustCompile(`(?i)(\b|_)uci|xboard`)
)

// likeliest puts a tree's programs, each a file or a folder, in the order in which to build them, and keeps the first few.
func (f folder) likeliest(programs []string) []string {
	const mostBuilt = 3
	ranks := map[string]int{}
	for _, program := range programs {
		text := slices.Concat([]byte(program+"\n"), f.read(program))
		entries, _ := fs.ReadDir(f, program) // A file has none.
		for _, entry := range entries {
			if sourceName.MatchString(entry.Name()) {
				text = append(text, f.read(path.Join(program, entry.Name()))...)
			}
		}
		if speaksProtocol.Match(text) {
			ranks[program] = 2
		} else if namesProtocol.Match(text) {
			ranks[program] = 1
		}
	}
	slices.SortStableFunc(programs, func(a, b string) int { return cmp.Compare(ranks[b], ranks[a]) })
	return programs[:min(len(programs), mostBuilt)]
}
