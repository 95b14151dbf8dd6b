package targets

// This file declares convert, which rewrites records in another format.

import (
	"errors"

	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/recipes/convert"
)

type convertSettings struct {
	Data   []string       `key:"data" default:"positions" help:"The targets, files, folders or globs whose records to convert."`
	Preset string         `key:"preset" default:"none" oneof:"viri leorik none" help:"The filters to start from; each can be changed by its own key."`
	Params convert.Params `key:",inline"`
	File   recordFile     `key:",inline"`
}

var convertTable = table[convertSettings]("convert")

func init() {
	register(artifact{
		name: "convert", table: convertTable, inAll: configured, declare: declareConvert,
		args: "[IN [OUT]]", prepare: prepareConvert,
		summary: "Rewrite training records in another format, and filter them if asked",
		example: "kingmaker convert data.txt data.bullet\nkingmaker convert 'games/*.vf' --format bullet --preset viri",
		flags: recordFlags("convert",
			flag{name: "format", help: "write this `FORMAT`: bullet, marlin, viri, text or texel; by default that of OUT's extension"},
			flag{name: "from", help: "read this `FORMAT`; by default it is found from the content"},
			recordPresetFlag, recordOutputFlag, recordCompressFlag,
		),
	})
}

// prepareConvert takes a second argument for the output, unless --output has named that.
func prepareConvert(c *call) error {
	switch {
	case c.flags["output"] != nil || len(c.args) < 2:
		return dataArguments(c)
	case len(c.args) > 2:
		return errors.New("convert takes IN and OUT; for several inputs, quote a glob or name the output with --output")
	}
	c.setOwn("data", c.args[0])
	c.setOwn("output", c.args[1])
	return nil
}

func declareConvert(d *declaration) error {
	s := convertTable.of(d)
	p := s.Params
	if p.Format == records.Auto {
		p.Format = records.ForName(s.File.Output)
	}
	if p.Format == records.Auto {
		return d.keyError("format", errors.New("say what to write, with --format or the output's extension: bullet, marlin, viri, text or texel"))
	}
	p.Rules = recordRules(d, p.Rules, s.Preset, p.Format)
	d.dataInput(d.input, s.Data)
	d.refuseFeedback(s.Data, s.File.declare(d, "convert", "convert/positions."+string(p.Format)))
	d.recipe(convert.Recipe.With(d.section(), p))
	return nil
}
