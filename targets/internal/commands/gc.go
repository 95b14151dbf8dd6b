package commands

// This file frees space in the store.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// GC is the command gc.
var GC = call.Command{
	Name: "gc", Summary: "Remove old results that are cheap to make again from the store",
	Example: "kingmaker gc --max-size 20GB --dry-run", Run: collect,
	Flags: []call.Flag{
		{Name: "max-size", Help: "shrink the store to this `SIZE`, such as 20GB; 0 removes all that may go"},
		{Name: "max-age", Help: "remove what has not been used for this `TIME`, such as 7d or 12h; 30d if no limit is given"},
		{Name: "engine-time", Kind: call.SwitchFlag, Help: "apply the limits to games, searches and what cannot be repeated too"},
		{Name: "trainings", Kind: call.SwitchFlag, Help: "apply the limits to nets, long runs of your own stages and their checkpoints too"},
		dryRunFlag,
	},
}

const (
	day        = 24 * time.Hour
	defaultAge = 30 * day
)

func gcLimits(c *call.Call) (artifacts.Limits, error) {
	limits := artifacts.Limits{Size: -1, Age: -1, EngineTime: c.On("engine-time"), Trainings: c.On("trainings"), DryRun: c.On("dry-run")}
	if c.Flags["max-size"] != nil {
		size, err := humanize.ParseBytes(c.Flag("max-size"))
		if err != nil {
			return limits, call.Usagef("--max-size takes a size such as 500MB or 20GB, not %q", c.Flag("max-size"))
		}
		limits.Size = int64(min(size, math.MaxInt64))
	} else {
		limits.Age = defaultAge
	}
	if text := c.Flag("max-age"); c.Flags["max-age"] != nil {
		age, err := time.ParseDuration(text)
		if number, inDays := strings.CutSuffix(text, "d"); inDays {
			var days uint64
			days, err = strconv.ParseUint(number, 10, 16)
			age = time.Duration(days) * day
		}
		if err != nil || age < 0 {
			return limits, call.Usagef("--max-age takes a time such as 7d or 12h, not %q", text)
		}
		limits.Age = age
	}
	return limits, nil
}

func collect(ctx context.Context, c *call.Call) error {
	limits, err := gcLimits(c)
	if err != nil {
		return err
	}
	limits.Confirm = func(work artifacts.CostlyWork) error { return confirmLoss(ctx, c, work) }
	result, err := c.Workspace.Collect(ctx, limits)
	if err != nil {
		return err
	}
	return c.Emit(struct {
		artifacts.Collection
		DryRun bool `json:"dry_run"`
	}{result, limits.DryRun}, func() { printCollection(c, limits, result) })
}

// confirmLoss says what is about to go before it does, and asks if there is somebody to answer.
func confirmLoss(ctx context.Context, c *call.Call, work artifacts.CostlyWork) error {
	_, _ = fmt.Fprintf(c.Stderr, "this removes %s\n", describeWork(work))
	if c.On("yes") || !terminal.CanAsk(c.Stderr) {
		return nil
	}
	_, _ = fmt.Fprint(c.Stderr, "Go on? [y/N] ")
	if !terminal.Agrees(ctx) {
		return errors.New("nothing was removed")
	}
	return nil
}

func printCollection(c *call.Call, limits artifacts.Limits, result artifacts.Collection) {
	if limits.DryRun {
		for _, held := range result.Stages {
			c.Printf("%9s  %s\n", terminal.Bytes(held.Bytes), terminal.Clean(held.Stage))
		}
	}
	c.Printf("%s %s in %s, leaving %s; the current outputs need %s\n", removedWord(c),
		terminal.Bytes(result.Removed), terminal.Plural(result.RemovedFiles, "file"), terminal.Bytes(result.Kept), terminal.Bytes(result.Needed))
	if limits.DryRun && result.RemovedWork != (artifacts.CostlyWork{}) {
		c.Printf("that includes %s\n", describeWork(result.RemovedWork))
	}
	if result.SparedWork != (artifacts.CostlyWork{}) {
		c.Printf("kept %s from earlier builds, in %s; only --engine-time and --trainings remove those\n",
			describeWork(result.SparedWork), terminal.Bytes(result.SparedWork.Bytes))
	}
	if spare := result.Kept - result.Needed - result.SparedWork.Bytes; spare >= 1<<20 && limits.Size < 0 {
		c.Printf("--max-size 0 would free %s more\n", terminal.Bytes(spare))
	}
}

func describeWork(work artifacts.CostlyWork) string {
	var parts []string
	if work.EngineSeconds > 0 {
		parts = append(parts, hours(work.EngineSeconds)+" of engine time")
	}
	if work.TrainingSeconds > 0 {
		parts = append(parts, hours(work.TrainingSeconds)+" of training")
	}
	if work.Unfinished > 0 {
		parts = append(parts, "the checkpoints of "+terminal.Plural(work.Unfinished, "unfinished run"))
	}
	return cmp.Or(strings.Join(parts, " and "), "results that cannot be repeated")
}

func hours(seconds float64) string {
	if seconds < time.Hour.Seconds() {
		return call.Seconds(seconds)
	}
	return fmt.Sprintf("%.1f hours", seconds/time.Hour.Seconds())
}
