package targets

// This file holds the commands that free space: gc and clean.

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
)

var dryRunFlag = flag{name: "dry-run", kind: switchFlag, help: "say what would be removed, and remove nothing"}

func init() {
	register(command{
		name: "gc", summary: "Remove old results from the store, but none that the current outputs need",
		example: "kingmaker gc --max-size 20GB --dry-run", run: collect,
		flags: []flag{
			{name: "max-size", help: "shrink the store to this `SIZE`, such as 20GB; 0 keeps only what is needed"},
			{name: "max-age", help: "remove what has not been used for this `TIME`, such as 7d or 12h; 30d if no limit is given"},
			dryRunFlag,
		},
	})
	register(command{
		name: "clean", args: "[TARGET...]", summary: "Remove outputs that Kingmaker wrote; the store can restore them",
		example: "kingmaker clean training", run: clean, flags: []flag{dryRunFlag},
	})
}

const (
	day        = 24 * time.Hour
	defaultAge = 30 * day
)

func (c *call) limits() (artifacts.Limits, error) {
	limits := artifacts.Limits{Size: -1, Age: -1, DryRun: c.on("dry-run")}
	if c.flags["max-size"] != nil {
		size, err := humanize.ParseBytes(c.flag("max-size"))
		if err != nil {
			return limits, usagef("--max-size takes a size such as 500MB or 20GB, not %q", c.flag("max-size"))
		}
		limits.Size = int64(min(size, math.MaxInt64))
	} else {
		limits.Age = defaultAge
	}
	if text := c.flag("max-age"); c.flags["max-age"] != nil {
		age, err := time.ParseDuration(text)
		if number, inDays := strings.CutSuffix(text, "d"); inDays {
			var days uint64
			days, err = strconv.ParseUint(number, 10, 16)
			age = time.Duration(days) * day
		}
		if err != nil || age < 0 {
			return limits, usagef("--max-age takes a time such as 7d or 12h, not %q", text)
		}
		limits.Age = age
	}
	return limits, nil
}

func (c *call) removedWord() string {
	if c.on("dry-run") {
		return "would remove"
	}
	return "removed"
}

func collect(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	limits, err := c.limits()
	if err != nil {
		return err
	}
	var result artifacts.Collection
	_, err = c.observed(func(w *artifacts.Workspace) (_ []artifacts.Outcome, err error) {
		result, err = w.Collect(ctx, limits)
		return nil, err
	})
	if err != nil {
		return err
	}
	return c.emit(struct {
		artifacts.Collection
		DryRun bool `json:"dry_run"`
	}{result, limits.DryRun}, func() {
		c.printf("%s %s in %s, leaving %s; the current outputs need %s\n", c.removedWord(),
			terminal.Bytes(result.Removed), terminal.Plural(result.RemovedFiles, "file"), terminal.Bytes(result.Kept), terminal.Bytes(result.Needed))
		if spare := result.Kept - result.Needed; spare >= 1<<20 && limits.Size < 0 {
			c.printf("--max-size 0 would free %s more\n", terminal.Bytes(spare))
		}
	})
}

func clean(ctx context.Context, c *call) error {
	p, err := c.plan(c.args...)
	if err != nil {
		return err
	}
	stages := p.ownStages()
	if len(c.args) > 0 {
		stages = nil
		for _, g := range p.goals {
			stages = append(stages, g.stage)
			// A target's parts go with it, such as each generation's net. An engine that it happened to declare does not.
			for name, part := range p.declared {
				if part.owner == p.declared[g.stage] && strings.HasPrefix(name, g.stage+":") {
					stages = append(stages, name)
				}
			}
		}
	}
	chosen := func(m *manifest.Manifest) bool {
		// Files that a command was told to put elsewhere are the user's to keep.
		underOut := !slices.ContainsFunc(m.Outputs, func(out manifest.Output) bool { return out.Path != "" && !strings.HasPrefix(out.Path, outFolder+"/") })
		return slices.Contains(stages, m.Stage) || len(c.args) == 0 && underOut
	}
	var result artifacts.Cleaning
	_, err = c.observed(func(w *artifacts.Workspace) (_ []artifacts.Outcome, err error) {
		result, err = w.Clean(ctx, chosen, c.on("dry-run"))
		return nil, err
	})
	if err != nil {
		return err
	}
	return c.emit(struct {
		artifacts.Cleaning
		DryRun bool `json:"dry_run"`
	}{result, c.on("dry-run")}, func() {
		for _, file := range result.Removed {
			if !strings.HasSuffix(file, manifestSuffix) {
				c.printf("%s %s\n", c.removedWord(), terminal.Clean(file))
			}
		}
		for _, file := range result.Left {
			c.printf("left %s, which was edited\n", terminal.Clean(file))
		}
		if len(result.Removed) == 0 {
			c.printf("there is nothing to remove\n")
		}
	})
}
