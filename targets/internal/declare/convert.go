package declare

// This file declares convert, which rewrites records in another format.

import (
	"errors"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/convert"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type convertSettings struct {
	Data   []string       `key:"data" default:"positions" help:"The targets, files, folders or globs whose records to convert."`
	Preset string         `key:"preset" default:"none" oneof:"viri leorik none" help:"The filters to start from; each can be changed by its own key."`
	Syzygy []string       `key:"syzygy" help:"Folders of Syzygy tables, whose results replace those of the positions that they hold."`
	Params convert.Params `key:",inline"`
	File   recordFile     `key:",inline"`
}

var convertTable = plan.NewTable[convertSettings]("convert")

// Convert is the target convert.
var Convert = call.Target{
	Name: "convert", Table: convertTable, InAll: plan.Configured, Declare: declareConvert,
	Args: "[IN [OUT]]", Prepare: prepareConvert,
	Summary: "Rewrite training records in another format, and filter or relabel them if asked",
	Example: "kingmaker convert data.txt data.bullet\nkingmaker convert 'games/*.vf' --format bullet --preset viri",
	Flags: recordFlags("convert", append([]call.Flag{
		{Name: "format", Help: "write this `FORMAT`: " + records.List("records", "scores", "pgn") + "; by default that of OUT's extension"},
		{Name: "from", Help: "read this `FORMAT`; by default it is found from the content"},
		recordPresetFlag, recordOutputFlag, recordCompressFlag,
	}, relabelFlags...)...),
}

// prepareConvert takes a second argument for the output, unless --output has named that.
func prepareConvert(c *call.Call) error {
	if err := replaceLimit(c, "convert.rescore"); err != nil {
		return err
	}
	switch {
	case c.Flags["output"] != nil || len(c.Args) < 2:
		return argumentsAs("data")(c)
	case len(c.Args) > 2:
		return errors.New("convert takes IN and OUT; for several inputs, quote a glob or name the output with --output")
	}
	c.SetOwn("data", c.Args[0])
	c.SetOwn("output", c.Args[1])
	return nil
}

func declareConvert(d *plan.Declaration) error {
	s := convertTable.Of(d)
	p := s.Params
	if p.Format == records.Auto {
		p.Format = records.ForName(s.File.Output)
	}
	if p.Format == records.Auto {
		return d.KeyError("format", errors.New("say what to write, with --format or the output's extension: "+records.List("records", "scores", "pgn")))
	}
	p.Rules = recordRules(d, p.Rules, s.Preset, p.Format)
	dataInput(d, d.Input, s.Data)
	refuseFeedback(d, s.Data, s.File.declare(d, "convert", "convert/positions"+p.Format.Spec().Extension()))
	p.Engine, p.Labels.NetShape = addRescorer(d, p.Rescore.Engine, p.Rescore.Net, &p.Rescore.Limit)
	addSyzygy(d, s.Syzygy...)
	bound := convert.Recipe.With(d.Section(), p)
	if p.Labels.NetShape != nil {
		bound.Traits.Remake = recipe.Dear // A net's scores are only in the shards, which appended records must find.
	}
	d.SetRecipe(bound)
	return nil
}
