package commands

// This file holds the command that names the game behind a row.

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/trace"
)

// Trace is the command trace.
var Trace = call.Command{
	Name: "trace", Args: "FILE LINE", Summary: "Name the source file, line, players and ply behind a row of a text dataset",
	Example: "kingmaker trace out/training/training.txt 1234", Run: traceRow,
}

func traceRow(ctx context.Context, c *call.Call) error {
	line, err := strconv.ParseInt(c.Args[1], 10, 64)
	if err != nil || line < 1 {
		return call.Usagef("LINE must be a whole number from 1, not %q", c.Args[1])
	}
	tracer := trace.Tracer{Workspace: c.Workspace, Chain: chainOf(c)}
	origin, err := tracer.Line(ctx, outputNamed(c, c.Args[0]), line)
	if err != nil {
		return err
	}
	return c.Emit(origin, func() {
		field := func(name, value string) {
			if value != "" {
				c.Printf("%-8s %s\n", name, terminal.Clean(value))
			}
		}
		field("row", origin.Row)
		for _, step := range origin.Via {
			field("via", step.File+":"+strconv.FormatInt(step.Line, 10))
		}
		field("source", origin.File+":"+strconv.Itoa(origin.Line))
		if origin.White+origin.Black != "" {
			field("players", cmp.Or(origin.White, "?")+" - "+cmp.Or(origin.Black, "?"))
		}
		field("event", strings.TrimSpace(origin.Event+" "+origin.Date))
		field("result", origin.Result)
		field("game_id", origin.GameID)
		if origin.Ply != nil {
			field("ply", strconv.Itoa(*origin.Ply))
		}
	})
}
