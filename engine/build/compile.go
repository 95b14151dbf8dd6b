// Running the build command, and reporting its failure in the user's terms.

package build

import (
	"bytes"
	"cmp"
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
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/internal/sys/shell"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

func (p Params) program() string {
	if len(p.Build) == 0 {
		return ""
	}
	return fspath.ProgramName(p.Build[0])
}

// settings lists the build's variables and words, of which later ones win.
func (p Params) settings() []string {
	return slices.Concat(runner.Assignments(p.Env), p.Build, p.Flags)
}

// command appends the flags. Cargo and CMake take no NAME=VALUE argument, so
// they get such a flag through the environment alone.
func (p Params) command() []string {
	program, command := p.program(), slices.Clone(p.Build)
	for _, flag := range p.Flags {
		if !toolchain.IsAssignment(flag) || program != "cargo" && program != "cmake" {
			command = append(command, flag)
		}
	}
	return command
}

// commandLine is the command as a user would type it, but for its secrets.
func (p Params) commandLine() string {
	words := p.command()
	for i, word := range words {
		words[i] = secret.Mask(word) // Once quoted, a secret might not be recognised.
	}
	return shell.Join(words...)
}

func (a *attempt) environment() []string {
	env := []string{fmt.Sprint("SOURCE_DATE_EPOCH=", epoch.Unix()),
		"GIT_CEILING_DIRECTORIES=" + a.folder.dir} // no commit above the copy is among the inputs
	if path := a.remakePath(); path != "" {
		env = append(env, "MAKEFILES="+path)
	}
	env = append(env, runner.Assignments(a.p.Env)...)
	for _, flag := range a.p.Flags {
		if toolchain.IsAssignment(flag) {
			env = append(env, flag)
		}
	}
	return append(env, a.cargoFolders()...)
}

// cargoFolders keeps cargo's work in the private copy, whatever the user's own settings say. In a folder that
// outlasted the copy, every source would look older than its object, and no edit would be compiled.
func (a *attempt) cargoFolders() []string {
	env := []string{"CARGO_BUILD_BUILD_DIR=" + a.path("target")}
	own := slices.ContainsFunc([]string{".cargo/config", ".cargo/config.toml"}, func(name string) bool {
		text, _ := os.ReadFile(a.path(name)) // Most trees have none.
		return bytes.Contains(text, []byte("target-dir"))
	})
	if !own && fspath.IsFile(a.path("Cargo.toml")) {
		env = append(env, "CARGO_BUILD_TARGET_DIR="+a.path("target"))
	}
	return env
}

// cargoSettings lists the files from which cargo takes settings unasked, so that they count where it cannot be watched.
func (a *attempt) cargoSettings() (paths []string) {
	if !slices.ContainsFunc(a.sources, func(file recipe.File) bool { return path.Base(file.Name()) == "Cargo.toml" }) {
		return nil
	}
	home, _ := os.UserHomeDir()
	folders := []string{cmp.Or(a.p.Env["CARGO_HOME"], os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))}
	for dir := a.folder.dir; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		folders = append(folders, filepath.Join(dir, ".cargo"))
	}
	for _, folder := range folders {
		paths = append(paths, folder+"/config", folder+"/config.toml")
	}
	return paths
}

// compile leaves the command's own failure in the attempt.
func (a *attempt) compile(ctx context.Context) error {
	throughCache, err := a.objectSettings(ctx)
	if err != nil {
		return err
	}
	a.stdout, a.stderr = nil, nil
	a.seen, a.err = runner.Program{
		Words: a.withAbsoluteNet(a.p.command()), Dir: a.tree, Env: a.withAbsoluteNet(a.environment()), Stdout: &a.stdout, Stderr: &a.stderr,
		Control: a.p.Control, Private: []string{a.folder.dir}, Told: a.cargoSettings(), Compiles: true, Unkeyed: throughCache,
	}.Run(ctx)
	if a.objects != nil {
		a.account(ctx)
	}
	return ctx.Err()
}

// failure is nil if the command succeeded.
func (a *attempt) failure() error {
	p := a.p
	switch {
	case a.err == nil:
		return nil
	case len(p.Missing) > 0:
		return fmt.Errorf("the compiler %s was not found; %s", p.Missing[0], toolchain.InstallHint(p.Missing[0]))
	case errors.Is(a.err, exec.ErrNotFound):
		return fmt.Errorf("the build program %s was not found; %s", p.Build[0], toolchain.InstallHint(p.Build[0]))
	}
	// Standard output is mostly the echo of commands, but some compilers report there.
	output := string(a.stderr)
	if !compilerError.Match(a.stderr) && compilerError.Match(a.stdout) || len(a.stderr) == 0 {
		output = string(a.stdout) + output
	}
	output = p.withUserPaths(excerpt(output), a.tree, a.sources) + "\n" + a.lackingHint()
	return fmt.Errorf("`%s` failed (%w):\n%s", p.commandLine(), a.err, secret.Mask(strings.TrimSuffix(output, "\n")))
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
	lines = lines[first:]
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("(and %d more lines)", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}

// withUserPaths names files where the user can open them, since the private tree is about to go.
func (p Params) withUserPaths(output, tree string, sources []recipe.File) string {
	output = strings.ReplaceAll(output, tree+string(filepath.Separator), "")
	// mention matches a file's name where compilers give a place: "eval.c:12", "eval.c(12)", "eval.c: In function".
	mention := regexp.MustCompile(`[^\s:'"\[(]+(:[ \d]|\(\d)`)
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
