package targets

// This file lists every target.

import (
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/cli"
	"github.com/kingmaker/kingmaker/targets/internal/commands"
	"github.com/kingmaker/kingmaker/targets/internal/commands/serve"
	"github.com/kingmaker/kingmaker/targets/internal/declare"
)

// everyTarget has the artifacts in the order that all builds them and help lists them.
var everyTarget = call.NewRegistry(
	[]call.Target{
		declare.Games,
		declare.Engine,
		declare.Merged,
		declare.Features,
		declare.Matched,
		declare.Model,
		declare.Fengen,
		declare.Training,
		declare.Blend,
		declare.Book,
		declare.Convert,
		declare.FENs,
		declare.Gate,
		declare.Generations,
		declare.Loss,
		declare.Net,
		declare.Positions,
		declare.Preprocessed,
		declare.Report,
		declare.Selfplay,
		declare.Shuffle,
		declare.Split,
		declare.SPSA,
		declare.Static,
		declare.Stats,
		declare.Suite,
		declare.Tune,
		declare.Validation,
	},
	[]call.Command{
		commands.All,
		commands.Apply,
		commands.Attest,
		commands.Audit,
		commands.Bench,
		commands.BenchFit,
		commands.Build,
		commands.Clean,
		cli.Completion,
		commands.Config,
		commands.Diff,
		commands.Doctor,
		commands.EvalNet,
		commands.GC,
		commands.Graph,
		cli.Help,
		commands.Init,
		commands.Log,
		commands.Push,
		commands.Release,
		serve.Command(cli.Dispatch),
		commands.Status,
		commands.Tool,
		commands.Trace,
		commands.Verify,
		commands.Version,
		commands.Watch,
		commands.Why,
		commands.Worker,
	},
)
