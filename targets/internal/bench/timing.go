package bench

// This file times commands.

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/mageargs"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
)

type timing struct {
	cpu, wall float64
	peak      int64
	// withoutChildren is the part of cpu that the program itself took, or 0 if the system does not say.
	withoutChildren float64
}

func (t timing) row(work string) Row { return Row{Work: work, CPU: t.cpu, Wall: t.wall, Peak: t.peak} }

func (t timing) against(work string, ratio float64, unit string) Row {
	row := t.row(work)
	row.Ratio, row.Unit = ratio, unit
	return row
}

// orFaster keeps the least of each time, and the most memory.
func (t timing) orFaster(other timing) timing {
	if t.wall == 0 {
		return other
	}
	return timing{min(t.cpu, other.cpu), min(t.wall, other.wall), max(t.peak, other.peak), min(t.withoutChildren, other.withoutChildren)}
}

func best(runs int, run func() (timing, error)) (least timing, _ error) {
	for range runs {
		t, err := run()
		if err != nil {
			return timing{}, err
		}
		least = least.orFaster(t)
	}
	return least, nil
}

func (b *bench) kingmaker(ctx context.Context, args ...string) (timing, error) {
	return b.withEnv(ctx, nil, args...)
}

func (b *bench) withEnv(ctx context.Context, env []string, args ...string) (timing, error) {
	return timeIn(ctx, b.workspace(), append(env, asBinary...), b.Program, args...)
}

var asBinary = []string{mageargs.AsBinary + "=1"}

// timePeer leaves memory out. A child's peak starts at its parent's size, which would overstate a small program's.
func timePeer(ctx context.Context, dir string, env []string, program string, args ...string) (timing, error) {
	t, err := timeIn(ctx, dir, env, program, args...)
	t.peak = 0
	return t, err
}

func timeIn(ctx context.Context, dir string, env []string, program string, args ...string) (timing, error) {
	// A file, unlike a pipe, needs no reader to share the cores.
	log, err := os.CreateTemp(dir, ".log-")
	if err != nil {
		return timing{}, err
	}
	defer func() { _, _ = log.Close(), os.Remove(log.Name()) }()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), log
	began := time.Now()
	process, err := proc.Start(cmd)
	if err != nil {
		return timing{}, err
	}
	defer context.AfterFunc(ctx, process.Kill)()
	if err := process.Wait(); err != nil {
		said, _ := os.ReadFile(log.Name())
		return timing{}, fmt.Errorf("%w: %s", err, lastComplaint(string(said)))
	}
	state := cmd.ProcessState
	return timing{(state.UserTime() + state.SystemTime()).Seconds(), time.Since(began).Seconds(), peakOf(state), process.OwnCPU().Seconds()}, nil
}

func lastComplaint(log string) (last string) {
	for line := range strings.Lines(log) {
		if text, isError := strings.CutPrefix(line, "error "); isError {
			return strings.TrimSpace(text)
		}
		line = strings.TrimSpace(line)
		if line != "" {
			last = line
		}
	}
	return last
}
