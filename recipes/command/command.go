// Package command runs a user's own program or Go function as a stage.
//
// It runs in a scratch folder that holds the declared inputs and nothing else,
// so that a file which was not declared shows as a failure and not as a stale
// result. What it reads elsewhere is found by watching it.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/recipes/internal/placeholder"
)

// Params describes the work. The stage's inputs have these roles: "input" and
// "argument" for files, named by their paths in the scratch folder, and
// "program" for the executable, if it is not one of those.
type Params struct {
	Cmd    []string          `key:"cmd" help:"The program and its arguments; no shell reads them. {input}, {inputs}, {output}, {outputs} and {params.NAME} are filled in."`
	Params map[string]string `key:"params" help:"Named values, for {params.NAME} in cmd and env; each is also the variable PARAM_NAME."`
	Env    map[string]string `key:"env" help:"Environment variables. Of yours the program sees only the basic ones, and those that it mentions."`
	// Paths says where in the scratch folder the outputs will be. An output has its path as its name, and a folder ends in a slash.
	Paths []string
	// Control is keyed by the graph.
	Control runner.Control `hash:"-"`
	// Func, if set, takes the place of Cmd. The role "program" holds its code.
	Func func(ctx context.Context, dir string, inputs, outputs []string, report recipe.Reporter) error `hash:"-"`
}

// Recipe runs the command and collects its outputs.
var Recipe = recipe.New("command", run).Having(recipe.Traits{UserProgram: true})

func run(ctx context.Context, job recipe.Job, p Params) error {
	dir, err := job.Kept().WorkDir()
	if err != nil {
		return err
	}
	files := slices.Concat(job.Inputs("input"), job.Inputs("argument"))
	defer removeLargeInputs(dir, files)
	leftovers, err := layOut(dir, files, p.Paths)
	if err != nil {
		return err
	}
	if leftovers {
		job.NotRepeatable("it went on with files that an earlier attempt left")
	}
	var inputs []string
	for _, file := range job.Inputs("input") {
		if !isEmptyFolder(file) {
			inputs = append(inputs, file.Name())
		}
	}
	if p.Func != nil {
		err = p.Func(ctx, dir, inputs, p.Paths, job)
	} else {
		err = execute(ctx, job, dir, inputs, p)
	}
	if err != nil {
		return err
	}
	job.Count("inputs", int64(len(inputs)))
	return collect(job, dir, p.Paths)
}

func execute(ctx context.Context, job recipe.Job, dir string, inputs []string, p Params) error {
	args, err := p.placeholders(inputs).Fill(p.Cmd)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return errors.New("cmd names no program")
	}
	cmd := runner.Program{Words: args, Dir: dir, Control: p.Control, Private: []string{dir}}
	if programs := job.Inputs("program"); len(programs) > 0 {
		if cmd.Words[0], err = programs[0].Path(); err != nil {
			return err
		}
	}
	if cmd.Env, err = p.environment(inputs); err != nil {
		return err
	}
	said := &proc.Tail{Show: job.Standing}
	cmd.Stdout, cmd.Stderr = said, said
	seen, err := cmd.Run(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w%s", p.Cmd[0], err, lastWords(said))
	}
	job.Saw(seen)
	return nil
}

var placeholderPattern = regexp.MustCompile(`\{(inputs?|outputs?)(?:\.(\d+))?\}|\{params\.([^{}]*)\}`)

// placeholders gives the stage's files and params. Only {inputs} and {outputs} stand for several.
func (p Params) placeholders(inputs []string) placeholder.Set {
	values := func(name string, alone bool) ([]string, error) {
		parts := placeholderPattern.FindStringSubmatch(name)
		kind, number, param := parts[1], parts[2], parts[3]
		if kind == "" {
			value, known := p.Params[param]
			if !known {
				return nil, fmt.Errorf("%s is not one of the stage's params", name)
			}
			return []string{value}, nil
		}
		files := slices.Clone(p.Paths)
		if strings.HasPrefix(kind, "input") {
			files = slices.Clone(inputs)
		}
		for i, file := range files {
			files[i] = placeholder.Path(file)
		}
		if strings.HasSuffix(kind, "s") && number == "" {
			if !alone {
				return nil, fmt.Errorf(`%s has to be a whole argument; to use it in a script, write ["sh", "-c", '… "$@" …', "sh", "%[1]s"]`, name)
			}
			return files, nil
		}
		place, _ := strconv.Atoi(cmp.Or(number, "1")) // One that is too large names no file.
		if place < 1 || place > len(files) {
			return nil, fmt.Errorf("%s names no file: the stage has %d, counted from 1", name, len(files))
		}
		return files[place-1 : place], nil
	}
	return placeholder.Set{Pattern: placeholderPattern, Values: values}
}

func (p Params) environment(inputs []string) ([]string, error) {
	env := []string{"LC_ALL=C.UTF-8", "TZ=UTC"}
	for _, name := range slices.Sorted(maps.Keys(p.Params)) {
		env = append(env, "PARAM_"+strings.ToUpper(name)+"="+p.Params[name])
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		words, err := p.placeholders(inputs).Fill([]string{p.Env[name]})
		if err != nil {
			return nil, err
		}
		env = append(env, name+"="+strings.Join(words, string(os.PathListSeparator)))
	}
	return env, nil
}

// lastWords returns the end of a failed program's output, to follow an error.
func lastWords(said *proc.Tail) string {
	lines := said.Lines(60)
	if len(lines) == 0 {
		return ", and it printed nothing"
	}
	return "; it printed:\n" + strings.Join(lines, "\n")
}
