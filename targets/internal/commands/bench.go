package commands

// This file holds the command that measures Kingmaker beside its peers.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/targets/internal/bench"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/declare"
)

// Bench is the command bench.
var Bench = call.Command{
	Name: "bench", Args: "[PGN...]", Summary: "Measure Kingmaker beside pgn-extract, notnil/chess, DVC and Snakemake, on any games",
	Example: "kingmaker bench 'twic/*.pgn' --only games,training", Run: runBench,
	Flags: []call.Flag{
		{Name: "only", Kind: call.ListFlag, Help: "measure these `PARTS` of " + strings.Join(bench.Parts, ", ") + "; by default all but the last three"},
		{Name: "against", Help: "also time this other `PROGRAM` of Kingmaker, such as an earlier release"},
		{Name: "runs", Help: "give the best of `N` runs (1)"},
	},
}

// BenchFit is what bench times for its part tune.
var BenchFit = call.Command{Name: bench.FitCommand, Args: "POSITIONS PARAMETERS", Hidden: true, Run: func(ctx context.Context, c *call.Call) error {
	var sizes [2]int
	for i, word := range c.Args {
		sizes[i], _ = strconv.Atoi(word)
		if sizes[i] < 100 {
			return call.Usagef("%q is not a number from 100", word)
		}
	}
	return bench.Fit(ctx, c.Workspace.Root, sizes[0], sizes[1])
}}

func benchOptions(c *call.Call) (o bench.Options, err error) {
	o.Parts = c.Flags["only"]
	if o.Parts == nil {
		o.Parts = bench.Parts[:len(bench.Parts)-bench.Large]
	}
	for _, part := range o.Parts {
		if !slices.Contains(bench.Parts, part) {
			return o, fmt.Errorf("--only has no part %q%s", part, suggest.Hint(part, bench.Parts))
		}
	}
	o.Runs, err = strconv.Atoi(cmp.Or(c.Flag("runs"), "1"))
	if err != nil || o.Runs < 1 {
		return o, fmt.Errorf("--runs must be a whole number from 1, not %q", c.Flag("runs"))
	}
	o.Against = c.Flag("against")
	if o.Against != "" {
		if o.Against, err = exec.LookPath(o.Against); err != nil {
			return o, fmt.Errorf("--against: %w", err)
		} else if o.Against, err = filepath.Abs(o.Against); err != nil {
			return o, err
		}
	}
	p, err := c.NewPlan()
	if err != nil {
		return o, err
	}
	patterns := c.Args
	if configured, _ := declare.GamesTable.Named(p.Config, ""); len(patterns) == 0 {
		patterns = configured.PGN
	}
	if len(patterns) == 0 {
		o.Sources = append(o.Sources, sample.Source{})
	}
	for _, pattern := range patterns {
		files, err := p.Files(pattern)
		if err != nil {
			return o, err
		}
		for _, file := range files {
			o.Sources = append(o.Sources, unpack.Path(c.Workspace.Abs(file)))
		}
	}
	return o, nil
}

func runBench(ctx context.Context, c *call.Call) error {
	o, err := benchOptions(c)
	if err != nil {
		return call.Usage(err)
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
	c.Printf("%-56s %9s %9s %9s  %s\n", "work", "CPU", "wall", "memory", "ratio")
	err = bench.Run(ctx, o, func(row bench.Row) {
		result.Rows = append(result.Rows, row)
		if row.Skipped != "" {
			c.Printf("%-56s not measured: %s\n", row.Work, terminal.Clean(row.Skipped))
			return
		}
		memory, ratio := "", ""
		if row.Peak > 0 {
			memory = terminal.Bytes(row.Peak)
		}
		if row.Unit != "" {
			ratio = fmt.Sprintf("%.3g %s", row.Ratio, row.Unit)
		}
		c.Printf("%s\n", strings.TrimSpace(fmt.Sprintf("%-56s %8.3fs %8.3fs %9s  %s", row.Work, row.CPU, row.Wall, memory, ratio)))
	})
	if err != nil {
		return err
	}
	return c.Emit(result, func() {})
}
