// Running the build command, and reporting its failure in the user's terms.

package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

// command appends the flags. Cargo and CMake take no NAME=VALUE argument, so
// they get such a flag through the environment alone.
func (p Params) command() []string {
	program := strings.TrimSuffix(filepath.Base(p.Build[0]), ".exe")
	command := slices.Clone(p.Build)
	for _, flag := range p.Flags {
		if !toolchain.IsAssignment(flag) || program != "cargo" && program != "cmake" {
			command = append(command, flag)
		}
	}
	return command
}

// commandLine is the command as a user would type it.
func (p Params) commandLine() string {
	words := p.command()
	for i, word := range words {
		if strings.ContainsAny(word, " \t") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func (p Params) environment(inherited []string, tree string) []string {
	// These come from an outer make, or would send the build out of its private tree.
	env := slices.DeleteFunc(inherited, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "CARGO_TARGET_DIR", "GIT_DIR"}, name)
	})
	env = append(env, fmt.Sprint("SOURCE_DATE_EPOCH=", epoch.Unix()),
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(tree)) // the workspace's commit is not among the inputs
	for name, value := range p.Env {
		env = append(env, name+"="+value)
	}
	for _, flag := range p.Flags {
		if toolchain.IsAssignment(flag) {
			env = append(env, flag)
		}
	}
	return env
}

func (p Params) compile(ctx context.Context, tree string, sources []recipe.File) error {
	command := p.command()
	var stdout, stderr transcript
	env := p.environment(append(os.Environ(), "PWD="+tree), tree)
	err := runner.Program{Words: command, Dir: tree, Env: env, Stdout: &stdout, Stderr: &stderr}.Run(ctx)
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case len(p.Missing) > 0:
		return fmt.Errorf("the compiler %s was not found; %s", p.Missing[0], toolchain.InstallHint(p.Missing[0]))
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("the build program %s was not found; %s", command[0], toolchain.InstallHint(command[0]))
	}
	// Standard output is mostly the echo of commands, but some compilers report there.
	output := string(stderr)
	if !compilerError.Match(stderr) && compilerError.Match(stdout) || len(stderr) == 0 {
		output = string(stdout) + output
	}
	return fmt.Errorf("`%s` failed (%w):\n%s", p.commandLine(), err, p.withUserPaths(excerpt(output), tree, sources))
}

// A transcript keeps the start of a build's output.
type transcript []byte

func (t *transcript) Write(data []byte) (int, error) {
	const most = 4 << 20
	*t = append(*t, data[:min(len(data), most-len(*t))]...)
	return len(data), nil
}

var compilerError = regexp.MustCompile(`(?m)(^|[ :])error\b[^=]|undefined reference`)

// excerpt returns the lines around the first error, which is the one to mend.
func excerpt(output string) string {
	const before, most = 3, 40
	lines := strings.Split(strings.TrimSpace(output), "\n")
	first := max(0, len(lines)-most)
	if at := slices.IndexFunc(lines, compilerError.MatchString); at >= 0 {
		first = min(first, max(0, at-before))
	}
	if lines = lines[first:]; len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("(and %d more lines)", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}

// mention matches a file's name where compilers give a place: "eval.c:12", "eval.c(12)", "eval.c: In function".
var mention = regexp.MustCompile(`[^\s:'"\[(]+(:[ \d]|\(\d)`)

// withUserPaths names files where the user can open them, since the private tree is about to go.
func (p Params) withUserPaths(output, tree string, sources []recipe.File) string {
	output = strings.ReplaceAll(output, tree+string(filepath.Separator), "")
	output = mention.ReplaceAllStringFunc(output, func(match string) string {
		name, rest := path.Clean(filepath.ToSlash(match[:len(match)-2])), match[len(match)-2:]
		// A build that changes folder, as `make -C src` does, gives only the end of a path.
		for _, fits := range []func(recipe.File) bool{
			func(f recipe.File) bool { return f.Name() == name },
			func(f recipe.File) bool { return strings.HasSuffix(f.Name(), "/"+name) },
		} {
			if i := slices.IndexFunc(sources, fits); i >= 0 {
				return path.Join(p.Dir, sources[i].Name()) + rest
			}
		}
		return match
	})
	return strings.ReplaceAll(output, tree, p.Dir)
}
