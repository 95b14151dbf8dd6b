// Targets that make leaves alone if they exist, since their rules have no prerequisites:
// a network that would otherwise be downloaded, or a submodule's file.
//
// products.go has make redo every target, and the private copy lacks what git ignores, so both have to be told of these.

package build

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// mayHaveStanding spares most builds the question to make.
func (a *attempt) mayHaveStanding() bool {
	// bareRule matches a rule that may have no prerequisites. Its group is the targets.
	bareRule := regexp.MustCompile(`(?m)^([^\s#.=][^=\n]*?|\.\.?/[^=\n]*?):[ \t]*(?:\r?$|[;|#])`)
	for _, script := range a.p.Control.Scripts {
		for _, rule := range bareRule.FindAllStringSubmatch(script.Text, -1) {
			if file, _ := a.p.find(rule[1]); fspath.IsFile(file) || strings.ContainsAny(rule[1], "$./") {
				return true
			}
		}
	}
	return false
}

// dryRuns returns the commands with which make prints its rules and runs none. Where
// a script runs make, its arguments are not known, and each makefile near the top is asked.
func (a *attempt) dryRuns() (commands [][]string) {
	options := []string{"--dry-run", "--print-data-base", "--keep-going", "--jobs=1"}
	makeProgram := regexp.MustCompile(`^(g|gnu|mingw32-)?make$`)
	if makeProgram.MatchString(a.p.program()) {
		return [][]string{append(a.withAbsoluteNet(a.p.command()), options...)}
	}
	makefileName := regexp.MustCompile(`^([^/]+/)?(GNUm|M|m)akefile$`)
	for _, file := range a.sources {
		if makefileName.MatchString(file.Name()) {
			commands = append(commands, append([]string{"make", "-C", path.Dir(file.Name())}, options...))
		}
	}
	return commands
}

// findStanding asks make for those targets, and keeps the ones that the user has.
func (a *attempt) findStanding(ctx context.Context) error {
	if !a.mayHaveStanding() {
		return nil
	}
	if err := a.layOut(); err != nil {
		return err
	}
	for _, command := range a.dryRuns() {
		var printed strings.Builder
		dryRun := runner.Program{Words: command, Dir: a.tree, Stdout: &printed, Control: a.p.Control}
		dryRun.Env, dryRun.Unwatched = append(a.withAbsoluteNet(a.environment()), "MAKEFILES=", "LC_ALL=C"), true
		_, _ = dryRun.Run(ctx) // The build itself reports any trouble.
		for _, target := range bareTargets(printed.String()) {
			if name, ok := fspath.Inside(fspath.Real(a.tree), target); ok {
				a.addStanding(name)
			}
		}
	}
	return ctx.Err()
}

func (a *attempt) addStanding(name string) {
	file, copyable := a.p.find(name)
	info, err := os.Stat(a.path(name))
	if err != nil && copyable {
		info, err = os.Stat(file)
	}
	// A program is what an earlier build left, and would keep every edit from being compiled.
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o100 != 0 || path.Ext(name) == ".exe" {
		return
	}
	a.standing = append(a.standing, name)
	if !fspath.Exists(a.path(name)) && !slices.Contains(a.added, name) {
		a.added = append(a.added, name)
	}
}

// bareTargets reads make's data bases for the paths of the targets that it considered, and that have a recipe and no prerequisites.
func bareTargets(database string) (targets []string) {
	var dir, target string
	var considered bool
	for line := range strings.Lines(database) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case strings.HasPrefix(line, "CURDIR := "):
			dir = strings.TrimPrefix(line, "CURDIR := ")
		case strings.HasPrefix(line, "#  Phony target"):
			target = ""
		case strings.HasPrefix(line, "#  File has been updated"):
			considered = true
		case strings.HasPrefix(line, "#  recipe to execute") && target != "" && considered:
			if !filepath.IsAbs(target) {
				target = filepath.Join(dir, target)
			}
			targets = append(targets, target)
		case !strings.HasPrefix(line, "#"):
			target, considered = "", false
			rule, _, _ := strings.Cut(line, " | ") // What must only come first makes nothing stale.
			if name, bare := strings.CutSuffix(strings.TrimSpace(rule), ":"); bare {
				target = name
			}
		}
	}
	return targets
}

// dateStanding makes those targets as new as placed files, which make takes as they are.
func (a *attempt) dateStanding() error {
	for _, name := range a.standing {
		if err := os.Chtimes(a.path(name), placedDate, placedDate); err != nil && fspath.Exists(a.path(name)) {
			return err
		}
	}
	return nil
}

// reviseRepository reports whether to try again in an empty repository. There `git submodule update` has
// nothing to do, which is right, since the copy holds the submodules' files already.
func (a *attempt) reviseRepository() (again bool) {
	updates := func(script runner.Script) bool { return strings.Contains(script.Text, "submodule") }
	if a.err == nil || a.inRepository || !strings.Contains(string(a.stderr), ".git") || !slices.ContainsFunc(a.p.Control.Scripts, updates) {
		return false
	}
	a.inRepository = true
	return true
}

func (a *attempt) writeRepository() error {
	if !a.inRepository {
		return nil
	}
	return errors.Join(os.MkdirAll(a.path(".git/objects"), 0o755), os.MkdirAll(a.path(".git/refs"), 0o755),
		os.WriteFile(a.path(".git/HEAD"), []byte("ref: refs/heads/main\n"), 0o644))
}
