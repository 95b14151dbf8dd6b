package scaffold

// This file builds sources with their compiler alone, and recognises those that need none.

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/shell"
)

var sourceName = regexp.MustCompile(`(?i)(makefile|\.(c|cc|cpp|cxx|h|hpp|rs|cs|go|zig|java|kt|py|[cm]?js|mk|toml|txt))$`)

// files lists those below the folder that end in one of the suffixes.
func (f folder) files(suffixes ...string) (files []string) {
	// notSources matches the folders of tests, of other people's code and of what builds leave.
	notSources := regexp.MustCompile(`^(\..+|tests?|target|node_modules|venv|site-packages)$`)
	_ = fs.WalkDir(f, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() && notSources.MatchString(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(suffixes, path.Ext(name)):
			files = append(files, name)
		}
		return nil
	})
	return files
}

func (f folder) size(suffixes ...string) (size int64) {
	for _, file := range f.files(suffixes...) {
		if info, err := fs.Stat(f, file); err == nil {
			size += info.Size()
		}
	}
	return size
}

// needsNoBuild reports whether a folder is mostly scripts, or holds only compiled Java or .NET. Beside
// other sources, a script is a tool and a jar is left over from a build, which no edit would change.
func (f folder) needsNoBuild() bool {
	compiled := f.size(".c", ".cc", ".cpp", ".cxx", ".rs", ".cs", ".go", ".zig", ".java", ".kt")
	return f.size(".py", ".js", ".mjs", ".cjs") > compiled || compiled == 0 && f.size(".jar", ".class", ".dll") > 0
}

func (f folder) compilerBuilds() []Engine {
	if len(f.files(".kt")) > 0 {
		return f.kotlinBuilds()
	}
	return append(f.javaBuilds(), f.cBuilds()...)
}

// javaBuilds gives javac the main class alone. It finds what that uses, and so leaves out tools that need libraries.
func (f folder) javaBuilds() (builds []Engine) {
	for _, main := range f.likeliest(f.holding(`\bvoid\s+main\s*\(`, f.files(".java"))) {
		inPackage := strings.ReplaceAll(find(f.read(main), `(?m)^\W*package\s+([\w.]+)`), ".", "/")
		root := path.Clean(strings.TrimSuffix(path.Dir(main), inPackage))
		command := []string{"javac", "-nowarn", "-encoding", "UTF-8", "-d", "classes", "-sourcepath", root, main}
		if resources := path.Join(root, "../resources"); len(glob(f, resources)) > 0 {
			command = inTurn(command, []string{"cp", "-R", resources + "/.", "classes"})
		}
		builds = append(builds, Engine{Build: command})
	}
	return builds
}

// kotlinBuilds unpacks the jar, since that starts no class if there are several programs.
func (f folder) kotlinBuilds() []Engine {
	roots := glob(f, "src/main/kotlin", "*/src/main/kotlin")
	if len(roots) == 0 {
		roots = []string{"."}
	}
	// Modules that need a library are tools, if any module does without.
	plain := slices.DeleteFunc(slices.Clone(roots), f.importsLibrary)
	if len(plain) > 0 {
		roots = plain
	}
	compile := slices.Concat([]string{"kotlinc", "-nowarn", "-include-runtime", "-d", "engine.jar"}, roots)
	steps := [][]string{compile, {"mkdir", "-p", "classes"}}
	for _, root := range roots {
		if resources := path.Join(root, "../resources"); len(glob(f, resources)) > 0 {
			steps = append(steps, []string{"cp", "-R", resources + "/.", "classes"})
		}
	}
	return []Engine{{Build: inTurn(append(steps, []string{"cd", "classes"}, []string{"jar", "xf", "../engine.jar"}, []string{"rm", "../engine.jar"})...)}}
}

var kotlinImport = regexp.MustCompile(`(?m)^import\s+(\w+)\.`)

// importsLibrary reports whether the Kotlin below root imports a package that is neither the tree's nor the language's.
func (f folder) importsLibrary(root string) bool {
	files, known := f.files(".kt"), []string{"java", "javax", "kotlin"}
	for _, file := range files {
		known = append(known, find(f.read(file), `(?m)^package\s+(\w+)`))
	}
	return slices.ContainsFunc(files, func(file string) bool {
		return strings.HasPrefix(file, root+"/") &&
			slices.ContainsFunc(kotlinImport.FindAllSubmatch(f.read(file), -1), func(match [][]byte) bool { return !slices.Contains(known, string(match[1])) })
	})
}

// cBuilds compiles each file that has a main function, first with the files that have none, and then alone, in case it includes them.
func (f folder) cBuilds() (builds []Engine) {
	files := glob(f, "*.c", "*.cc", "*.cpp", "*.cxx", "src/*.c", "src/*.cc", "src/*.cpp", "src/*.cxx")
	mains := f.holding(`(?m)^(\w+\s+)?main\s*\(`, files)
	parts := slices.DeleteFunc(files, func(file string) bool { return slices.Contains(mains, file) })
	slices.Reverse(mains) // Of several versions of one program, the last is the latest.
	for _, main := range f.likeliest(mains) {
		compiler := []string{"cc"}
		if path.Ext(main) != ".c" {
			compiler = []string{"c++", "-std=c++20"}
		}
		alone := append(compiler, "-O2", "-pthread", "-o", path.Base(strings.TrimSuffix(main, path.Ext(main))), main)
		if len(parts) > 0 {
			builds = append(builds, Engine{Build: slices.Concat(alone, parts, []string{"-lm"})})
		}
		builds = append(builds, Engine{Build: append(alone, "-lm")})
	}
	return builds
}

// inTurn returns one command that runs several in turn.
func inTurn(commands ...[]string) []string {
	var steps []string
	for _, command := range commands {
		steps = append(steps, shell.Join(command...))
	}
	return []string{"sh", "-c", strings.Join(steps, " && ")}
}
