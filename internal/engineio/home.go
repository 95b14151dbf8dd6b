// The folder that an engine runs in.

package engineio

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

// A home is a private folder, which takes whatever logs the engine writes.
type home struct {
	dir, binary string
	paths       *strings.Replacer
	// keepsState means that its trial found it to need a new process for each game.
	keepsState bool
	// watched is told of each process. It is nil for a binary that is no input of a stage.
	watched recipe.WatchedFile
	scripts []runner.Script
	// copies tells where each file that the engine is given in place is to be copied, should it write to that.
	copies map[string]string
	// variables are those of ours that the engine gets without its settings asking for them.
	variables map[string]string
}

// prepareHome makes the session's home, unless it has one.
func (s *Session) prepareHome() error {
	if s.home.dir != "" {
		return nil
	}
	if err := secret.Check(s.settings.Fingerprint()); err != nil {
		return err
	}
	dir, err := s.scratch()
	if err != nil {
		return err
	}
	h, err := newHome(dir, s.files.Inputs(s.settings.Role))
	if err != nil {
		return err
	}
	h.scripts = runner.FindScripts(dir, h.program(s.settings).Words)
	s.home = h
	return nil
}

// newHome puts the engine's files in dir. The binary runs where it is if it can,
// since it may need libraries or data that are installed beside it.
func newHome(dir string, inputs []recipe.File) (h home, err error) {
	if len(inputs) == 0 {
		return h, errors.New("the stage has no engine among its inputs")
	}
	h.keepsState = slices.ContainsFunc(inputs, func(file recipe.File) bool { return file.Name() == recipe.ObservedDir+"/"+keepsState })
	if h.variables, err = variablesIn(inputs); err != nil {
		return h, err
	}
	placed := Placed(inputs)
	binary, files := placed[0], placed[1:]
	var paths []string
	h.copies = map[string]string{}
	for _, file := range files {
		path, err := place(file, dir)
		if err != nil {
			return h, fmt.Errorf("placing %s: %w", file.Name(), err)
		}
		paths = append(paths, Home+"/"+file.Name(), path)
		if original, err := filepath.EvalSymlinks(path); err == nil && !fspath.Within(path, dir) {
			h.copies[original] = filepath.Join(dir, filepath.FromSlash(file.Name()))
		}
	}
	path, err := binary.Path()
	if err != nil {
		return h, err
	}
	_, err = exec.LookPath(path)
	runnable := err == nil
	if IsInterpreted(binary.Name()) {
		runnable = filepath.Ext(path) == filepath.Ext(binary.Name())
	}
	if !runnable || slices.ContainsFunc(files, isBesideBinary) {
		path = filepath.Join(dir, filepath.Base(binary.Name()))
		if runtime.GOOS == "windows" && filepath.Ext(path) != ".exe" && !IsInterpreted(path) {
			path += ".exe"
		}
		if err := filecopy.To(binary, path, 0o755); err != nil {
			return h, err
		}
	}
	h.dir, h.binary, h.paths = dir, path, strings.NewReplacer(append(paths, Home, dir)...)
	h.watched, _ = binary.(recipe.WatchedFile)
	return h, nil
}

// variablesIn returns the variables that the engine's files mention, and the search paths of
// libraries. The latter are in no key, since the libraries that they lead to are.
func variablesIn(inputs []recipe.File) (map[string]string, error) {
	variables := runner.SearchPaths()
	for _, file := range inputs {
		name, isVariable := strings.CutPrefix(file.Name(), recipe.ObservedDir+"/"+recipe.VariableMark)
		if !isVariable {
			continue
		}
		value, err := recipe.ReadAll(file)
		if err := errors.Join(err, secret.Check(string(value))); err != nil {
			return nil, err
		}
		variables[name] = secret.Reveal(string(value))
	}
	return variables, nil
}

// Placed returns an engine's binary, and then the files that it must be given, by their names under Home.
func Placed(inputs []recipe.File) []recipe.File {
	files := inputs[:1:1]
	for _, file := range inputs[1:] {
		name, built := strings.CutPrefix(file.Name(), BuiltDir+"/")
		isBinary := built && strings.TrimSuffix(name, ".exe") == strings.TrimSuffix(inputs[0].Name(), ".exe")
		if !isBinary && !isIn(file, recipe.ObservedDir) { // The engine finds observed files by itself.
			files = append(files, recipe.Renamed(file, name))
		}
	}
	return files
}

func isIn(file recipe.File, dir string) bool { return strings.HasPrefix(file.Name(), dir+"/") }

func isBesideBinary(file recipe.File) bool { return !isIn(file, NamedDir) && !isIn(file, CopiedDir) }

// place returns the path at which the engine finds a file. The last part of that
// path is always the file's name, from which some engines read a network's shape.
func place(file recipe.File, dir string) (string, error) {
	if isIn(file, NamedDir) {
		if path, err := file.Path(); err != nil || filepath.Base(path) == filepath.Base(file.Name()) {
			return path, err
		}
	}
	return filecopy.Into(dir, file, 0o755) // It may be a program that the engine runs.
}

// expand returns a setting as the engine is to have it, with its secrets and the real paths of its files.
func (h home) expand(text string) string { return h.paths.Replace(secret.Reveal(text)) }

func (h home) program(s Settings) runner.Program {
	p := runner.Program{
		Words: Command(h.binary), Dir: h.dir, Private: []string{h.dir}, Copies: h.copies, ManyProcesses: true,
		Control: runner.Control{Unwatched: s.Unwatched, Passed: h.variables, Scripts: h.scripts},
	}
	expanded := func(texts []string) (all []string) {
		for _, text := range texts {
			all = append(all, h.expand(text))
		}
		return all
	}
	p.Words, p.Env = append(p.Words, expanded(s.Args)...), expanded(runner.Assignments(s.Env))
	p.Told = expanded(slices.Concat(runner.Assignments(s.Options), s.Startup))
	return p
}

// startProcess starts the engine under watch. prepare gives the command its streams, and any more arguments.
func (s *Session) startProcess(prepare func(*exec.Cmd)) (*proc.Process, error) {
	program := s.home.program(s.settings)
	program.SkipNamed = !s.onTrial
	cmd := program.Command()
	prepare(cmd)
	running, err := program.Start(cmd)
	switch {
	case err != nil:
		return nil, err
	case s.onTrial:
		s.tried = append(s.tried, running)
	case s.home.watched != nil:
		s.home.watched.Watch(running)
	}
	return running.Process, nil
}
