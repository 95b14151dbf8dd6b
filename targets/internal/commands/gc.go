package commands

// This file frees space in the store.

import (
	"context"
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
	Name: "gc", Summary: "Remove old results from the store, but none that the current outputs need",
	Example: "kingmaker gc --max-size 20GB --dry-run", Run: collect,
	Flags: []call.Flag{
		{Name: "max-size", Help: "shrink the store to this `SIZE`, such as 20GB; 0 keeps only what is needed"},
		{Name: "max-age", Help: "remove what has not been used for this `TIME`, such as 7d or 12h; 30d if no limit is given"},
		dryRunFlag,
	},
}

const (
	day        = 24 * time.Hour
	defaultAge = 30 * day
)

func gcLimits(c *call.Call) (artifacts.Limits, error) {
	limits := artifacts.Limits{Size: -1, Age: -1, DryRun: c.On("dry-run")}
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
	if err := c.WantArgs(0, 0); err != nil {
		return err
	}
	limits, err := gcLimits(c)
	if err != nil {
		return err
	}
	var result artifacts.Collection
	_, err = c.Observed(func(w *artifacts.Workspace) (_ []artifacts.Outcome, err error) {
		result, err = w.Collect(ctx, limits)
		return nil, err
	})
	if err != nil {
		return err
	}
	return c.Emit(struct {
		artifacts.Collection
		DryRun bool `json:"dry_run"`
	}{result, limits.DryRun}, func() {
		for _, held := range result.Stages {
			if limits.DryRun {
				c.Printf("%9s  %s\n", terminal.Bytes(held.Bytes), terminal.Clean(held.Stage))
			}
		}
		c.Printf("%s %s in %s, leaving %s; the current outputs need %s\n", removedWord(c),
			terminal.Bytes(result.Removed), terminal.Plural(result.RemovedFiles, "file"), terminal.Bytes(result.Kept), terminal.Bytes(result.Needed))
		if spare := result.Kept - result.Needed; spare >= 1<<20 && limits.Size < 0 {
			c.Printf("--max-size 0 would free %s more\n", terminal.Bytes(spare))
		}
	})
}
