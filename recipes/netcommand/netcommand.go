// Package netcommand has an outside program train a network, and checks the file that it leaves.
//
// It reads the roles "data" and, optionally, "validation", and writes the
// outputs "net" and "training", and with Checkpoints the folder "checkpoints" and "log".
package netcommand

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/net/trainer"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/recipes/internal/netdata"
)

// Params describe the command, and the net that it is to make.
type Params struct {
	Net         netdata.Params   `key:",inline"`
	Schedule    trainer.Schedule `key:",inline"`
	Command     []string         `key:"command" help:"An outside trainer to run instead of the built-in one; it reads {data} and writes {out}."`
	Checkpoints []string         `key:"checkpoints" hash:"omitdefault" help:"Globs of the nets that it saves along the way, in {scratch} or the workspace. They are kept with its log, and serve as nets too."`
	// Dir is where the command runs.
	Dir string `from:"workspace" hash:"-"`
	// Env holds its own variables, and Control is keyed by the graph.
	Env     map[string]string `key:"env" help:"Environment variables for the outside trainer. Of yours it sees only the basic ones, and those that it mentions."`
	Control runner.Control    `hash:"-"`
}

// Recipe runs the command.
var Recipe = recipe.New("netcommand", run).Having(recipe.Traits{UserProgram: true, Training: true})

// sampled is how many positions are read to judge the net. The data may be far
// larger than the built-in trainer would take on.
const sampled = 1 << 20

func run(ctx context.Context, job recipe.Job, p Params) error {
	if err := job.Reserve(ctx); err != nil {
		return err
	}
	// Unreadable data should fail now, and not after hours of training.
	set, err := netdata.Load(ctx, job, p.Net, sampled)
	if err != nil {
		return err
	}
	defer func() { _ = set.Close() }()
	if n := job.Counted("labelled_by_result_alone"); set.Data != nil && 2*n > set.Positions && p.Net.ResultWeight < 1 {
		return errors.New("most positions have no score, and an outside trainer would fit the 0 that stands for that; " +
			"rescore them, or have it train on results alone and set result_weight = 1")
	}
	job.NotRepeatable("an outside trainer made the net")
	file, err := train(ctx, job, p, set.Shape.FileName())
	if err != nil {
		return err
	}
	result, _, err := set.Judge(job, file)
	if err != nil {
		return fmt.Errorf("what %s wrote does not fit net.shape and net.hidden: %w", p.Command[0], err)
	}
	if result.HeldOut > 0 {
		result.SeenInTraining = !set.Validated
		job.Count("measured", result.HeldOut)
	}
	return netdata.Write(job, file, result, "check that the trainer saves its weights in this shape's order and scale")
}

// train runs the command and returns the file that it wrote.
func train(ctx context.Context, job recipe.Job, p Params, name string) ([]byte, error) {
	copies, err := job.Scratch()
	if err != nil {
		return nil, err
	}
	scratch, err := job.Kept().WorkDir()
	if err != nil {
		return nil, err
	}
	out, values := filepath.Join(scratch, name), p.values()
	values["out"], values["scratch"], values["jobs"] = []string{out}, []string{scratch}, []string{strconv.Itoa(job.Jobs())}
	for _, role := range []string{"data", "validation", "from"} {
		for i, file := range job.Inputs(role) {
			original, err := file.Path()
			if err != nil {
				return nil, err
			}
			// The trainer gets copies, since some shuffle or trim their data in place.
			path := filepath.Join(copies, role, strconv.Itoa(i), filepath.Base(original))
			if err := filecopy.Like(file, path); err != nil {
				return nil, err
			}
			values[role] = append(values[role], path)
		}
	}
	words, err := expand(p.Command, values)
	if err != nil {
		return nil, err
	}
	wholeLog, err := os.Create(filepath.Join(copies, "log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = wholeLog.Close() }() // Its writes are not buffered.
	// File systems have a coarser clock than ours, so the start is taken from theirs.
	began, err := wholeLog.Stat()
	if err != nil {
		return nil, err
	}
	log := &proc.Tail{Show: job.Standing}
	printed := io.MultiWriter(log, wholeLog)
	cmd := runner.Program{Words: words, Dir: p.Dir, Env: runner.Assignments(p.Env), Stdout: printed, Stderr: printed, Control: p.Control, Private: []string{scratch, copies}}
	seen, err := cmd.Run(ctx)
	if err != nil {
		return nil, fmt.Errorf("net.command: %s: %w%s", words[0], err, lastWords(log))
	}
	job.Saw(seen)
	file, err := os.ReadFile(out)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("net.command: %s ended without writing {out}%s", words[0], lastWords(log))
	}
	if err != nil || len(p.Checkpoints) == 0 {
		return file, err
	}
	return file, errors.Join(keepCheckpoints(job, p, scratch, began.ModTime()), keepLog(job, wholeLog.Name()))
}

// lastWords returns the end of a trainer's output, indented to follow an error.
func lastWords(log *proc.Tail) string {
	return strings.Join(append([]string{""}, log.Lines(15)...), "\n  ")
}
