// Programs that hand their work to another, which can change while they do not.

package toolchain

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// launchers run the compiler that their first argument names, or else the one whose name they are linked under.
var launchers = []string{"ccache", "sccache", "distcc", "icecc"}

// dispatch describes whatever decides which compiler a program runs, beyond its
// own content. If that cannot be known, the program has to be asked every time.
func dispatch(program, dir string, env []string) (choice string, known bool) {
	target, _ := filepath.EvalSymlinks(program)
	switch name := fspath.ProgramName(target); {
	case runtime.GOOS == "darwin" && strings.HasPrefix(program, "/usr/bin/"):
		return "", false
	case slices.Contains(launchers, name):
		return "", fspath.ProgramName(program) == name
	case isRustup(program):
		return rustupChoice(dir, env), true
	}
	return "", !slices.Contains([]string{"rustup", "go", "dotnet", "mise"}, fspath.ProgramName(target)) && !isScript(program)
}

// PlainCompilers returns the usual names of C compilers and those of the tools, if they lead straight to one on PATH.
func PlainCompilers(tools []string) []string {
	names := slices.Compact(slices.Sorted(slices.Values(append(strings.Fields("cc c++ gcc g++ clang clang++"), tools...))))
	return slices.DeleteFunc(names, func(name string) bool {
		program, err := exec.LookPath(name)
		target, _ := filepath.EvalSymlinks(program)
		return err != nil || strings.Contains(name, "/") || !compiler.MatchString(name) || slices.Contains(launchers, fspath.ProgramName(target)) || isScript(program)
	})
}

// isScript takes a program that cannot be read for one.
func isScript(program string) bool {
	start := string(fspath.Head(program, 2))
	return start == "" || start == "#!" || slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(filepath.Ext(program)))
}

// isRustup reports whether a program is one of rustup's stand-ins, which are links to it or copies beside it.
func isRustup(program string) bool {
	own, err := os.Stat(program)
	rustup, missing := os.Stat(filepath.Join(filepath.Dir(program), "rustup"+filepath.Ext(program)))
	return err == nil && missing == nil && own.Size() == rustup.Size()
}

// rustupChoice describes all that rustup consults, and each compiler that it has.
func rustupChoice(dir string, env []string) string {
	env = append(os.Environ(), env...)
	home, _ := os.UserHomeDir()
	home = cmp.Or(ValueIn(env, "RUSTUP_HOME"), filepath.Join(home, ".rustup"))
	var choice strings.Builder
	fmt.Fprintln(&choice, dir, ValueIn(env, "RUSTUP_TOOLCHAIN"))
	files := []string{filepath.Join(home, "settings.toml")}
	for above := ""; dir != above; dir, above = filepath.Dir(dir), dir {
		files = append(files, filepath.Join(dir, "rust-toolchain"), filepath.Join(dir, "rust-toolchain.toml"))
	}
	for _, file := range files {
		text, _ := os.ReadFile(file) // Most do not exist.
		fmt.Fprintf(&choice, "%q\n", text)
	}
	installed, _ := os.ReadDir(filepath.Join(home, "toolchains"))
	for _, entry := range installed {
		// An update replaces the files in this folder, and so changes its time.
		if info, err := os.Stat(filepath.Join(home, "toolchains", entry.Name(), "bin")); err == nil {
			fmt.Fprintln(&choice, entry.Name(), info.ModTime().UnixNano())
		}
	}
	return choice.String()
}
