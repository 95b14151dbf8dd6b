package targets

// This file holds the command that names the game behind a row.

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/trace"
)

func init() {
	register(command{
		name: "trace", args: "FILE LINE", summary: "Name the source file, line, players and ply behind a row of a text dataset",
		example: "kingmaker trace out/training/training.txt 1234", run: traceRow,
	})
}

func traceRow(ctx context.Context, c *call) error {
	if err := c.wantArgs(2, 2); err != nil {
		return err
	}
	line, err := strconv.ParseInt(c.args[1], 10, 64)
	if err != nil || line < 1 {
		return usagef("LINE must be a whole number from 1, not %q", c.args[1])
	}
	tracer := trace.Tracer{Workspace: c.workspace, Chain: c.chain()}
	origin, err := tracer.Line(ctx, c.outputNamed(c.args[0]), line)
	if err != nil {
		return err
	}
	return c.emit(origin, func() {
		field := func(name, value string) {
			if value != "" {
				c.printf("%-8s %s\n", name, terminal.Clean(value))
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
