package targets

// This file holds the command that measures Kingmaker beside its peers.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/targets/internal/bench"
)

func init() {
	register(command{
		name: "bench", args: "[PGN...]", summary: "Measure Kingmaker beside pgn-extract, notnil/chess, DVC and Snakemake, on any games",
		example: "kingmaker bench 'twic/*.pgn' --only games,training", run: runBench,
		flags: []flag{
			{name: "only", kind: listFlag, help: "measure these `PARTS` of " + strings.Join(bench.Parts, ", ") + "; by default all but the last"},
			{name: "runs", help: "give the best of `N` runs (1)"},
		},
	})
}

func (c *call) benchOptions() (o bench.Options, err error) {
	if o.Parts = c.flags["only"]; o.Parts == nil {
		o.Parts = bench.Parts[:len(bench.Parts)-1]
	}
	for _, part := range o.Parts {
		if !slices.Contains(bench.Parts, part) {
			return o, fmt.Errorf("--only has no part %q%s", part, suggest.Hint(part, bench.Parts))
		}
	}
	if o.Runs, err = strconv.Atoi(cmp.Or(c.flag("runs"), "1")); err != nil || o.Runs < 1 {
		return o, fmt.Errorf("--runs must be a whole number from 1, not %q", c.flag("runs"))
	}
	p, err := c.newPlan()
	if err != nil {
		return o, err
	}
	patterns := c.args
	if configured, _ := gamesTable.named(p.config, ""); len(patterns) == 0 {
		patterns = configured.PGN
	}
	if len(patterns) == 0 {
		o.Sources = append(o.Sources, sample.Source{})
	}
	for _, pattern := range patterns {
		files, err := p.files(pattern)
		if err != nil {
			return o, err
		}
		for _, file := range files {
			o.Sources = append(o.Sources, unpack.Path(c.workspace.Abs(file)))
		}
	}
	return o, nil
}

func runBench(ctx context.Context, c *call) error {
	o, err := c.benchOptions()
	if err != nil {
		return usage(err)
	}
	if o.Program, err = os.Executable(); err != nil {
		return err
	}
	if o.Dir, err = os.MkdirTemp("", "kingmaker-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(o.Dir) }()
	var result struct {
		Rows []bench.Row `json:"rows"`
	}
	c.printf("%-56s %9s %9s %9s  %s\n", "work", "CPU", "wall", "memory", "ratio")
	err = bench.Run(ctx, o, func(row bench.Row) {
		if result.Rows = append(result.Rows, row); row.Skipped != "" {
			c.printf("%-56s not measured: %s\n", row.Work, terminal.Clean(row.Skipped))
			return
		}
		memory, ratio := "", ""
		if row.Peak > 0 {
			memory = terminal.Bytes(row.Peak)
		}
		if row.Unit != "" {
			ratio = fmt.Sprintf("%.3g %s", row.Ratio, row.Unit)
		}
		c.printf("%s\n", strings.TrimSpace(fmt.Sprintf("%-56s %8.3fs %8.3fs %9s  %s", row.Work, row.CPU, row.Wall, memory, ratio)))
	})
	if err != nil {
		return err
	}
	return c.emit(result, func() {})
}
