package targets

// This file lists every target. Help, completion and Mage's functions follow from it.

//go:generate go test -run TestMagefileIsUpToDate . -update

import (
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/cli"
	"github.com/kingmaker/kingmaker/targets/internal/commands"
	"github.com/kingmaker/kingmaker/targets/internal/commands/serve"
	"github.com/kingmaker/kingmaker/targets/internal/declare"
)

// everyTarget has the artifacts in the order that all builds them. Each row gives the
// group in which help lists it, what it reads from its arguments, and what it writes.
var everyTarget = call.NewRegistry(
	[]call.Target{
		target(declare.Games, call.Sourcing, nothing, call.JSON),
		target(declare.Engine, call.Sourcing, nothing, nothing),
		target(declare.Merged, call.Studying, nothing, call.Lines),
		target(declare.Features, call.Studying, nothing, call.Lines),
		target(declare.Matched, call.Studying, nothing, call.Lines),
		target(declare.Model, call.Studying, nothing, call.JSON),
		target(declare.Fengen, call.Deriving, nothing, call.Lines),
		target(declare.Training, call.Deriving, nothing, call.Lines),
		target(declare.Bisect, call.Judging, call.Player, call.JSON),
		target(declare.Blend, call.Reworking, anything, rows),
		target(declare.Book, call.Sourcing, call.Lines|call.PGN, call.Lines|call.PGN),
		target(declare.Convert, call.Reworking, rows, rows|call.PGN),
		target(declare.Download, call.Sourcing, call.Address, anything),
		target(declare.FENs, call.Deriving, nothing, call.Lines),
		target(declare.Gate, call.Judging, nothing, call.PGN),
		target(declare.Generations, call.Tuning, nothing, call.JSON|call.Player),
		target(declare.Improve, call.Tuning, call.Player, call.JSON|call.Player),
		target(declare.Loss, call.Judging, nothing, call.JSON),
		target(declare.Net, call.Tuning, nothing, call.Player),
		target(declare.Positions, call.Deriving, nothing, rows),
		target(declare.Preprocessed, call.Deriving, nothing, call.Lines),
		target(declare.Report, call.Viewing, nothing, nothing),
		target(declare.Selfplay, call.Sourcing, nothing, call.PGN|call.Records),
		target(declare.Shuffle, call.Reworking, anything, rows),
		target(declare.Split, call.Reworking, anything, rows),
		target(declare.SPSA, call.Tuning, nothing, call.JSON|call.Player),
		target(declare.Static, call.Deriving, nothing, call.Lines),
		target(declare.Stats, call.Reworking, rows, call.JSON),
		target(declare.Suite, call.Judging, call.Lines, call.JSON),
		target(declare.Tournament, call.Judging, call.Player, call.JSON),
		target(declare.Tune, call.Tuning, nothing, call.JSON|call.Player),
		target(declare.Validation, call.Deriving, nothing, call.Lines),
	},
	[]call.Command{
		destructive(commands.Init, call.Running),
		command(commands.Doctor, call.Running),
		command(commands.Config, call.Running),
		command(commands.All, call.Running),
		command(commands.Build, call.Running),
		command(commands.Watch, call.Running),
		command(commands.Tool, call.Reworking),
		destructive(commands.Apply, call.Tuning),
		command(commands.EvalNet, call.Tuning),
		command(serve.Command(cli.Dispatch), call.Viewing),
		command(commands.Results, call.Viewing),
		command(commands.Log, call.Viewing),
		command(commands.Diff, call.Viewing),
		command(commands.Trace, call.Viewing),
		command(commands.Status, call.Checking),
		command(commands.Why, call.Checking),
		command(commands.Graph, call.Checking),
		command(commands.Audit, call.Checking),
		command(commands.Verify, call.Checking),
		command(commands.Reproduce, call.Checking),
		command(commands.Attest, call.Checking),
		command(commands.Restore, call.Storing),
		destructive(commands.Clean, call.Storing),
		destructive(commands.GC, call.Storing),
		destructive(commands.Push, call.Storing),
		command(cli.Help, call.Itself),
		command(cli.Completion, call.Itself),
		command(commands.Version, call.Itself),
		command(commands.Bench, call.Itself),
		command(commands.Release, call.Itself),
		command(commands.BenchFit, call.Itself),
		command(commands.Worker, call.Itself),
	},
)

const (
	nothing  call.Content = 0
	rows                  = call.Records | call.Lines
	anything              = rows | call.PGN | call.JSON // With --format lines, any text is rows.
)

func target(t call.Target, group call.Group, reads, writes call.Content) call.Target {
	t.Group, t.Reads, t.Writes = group, reads, writes
	return t
}

func command(c call.Command, group call.Group) call.Command {
	c.Group = group
	return c
}

func destructive(c call.Command, group call.Group) call.Command {
	c.Destructive = true
	return command(c, group)
}
