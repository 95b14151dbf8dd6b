package declare

// This file declares the tune by games.

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/spsa"
	spsarecipe "github.com/kingmaker/kingmaker/recipes/spsa"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

type spsaSettings struct {
	What  plan.Tunable `key:",inline"`
	Lines []string     `key:"params" help:"Lines of name, int or float, value, min, max, c_end, r_end, or a file of them. Alone they name options; beside tables or file they give ranges and steps."`
	matchKeys
	Params spsarecipe.Params `key:",inline"`
}

// Tunes makes the target's name stand for the tuned engine.
func (s spsaSettings) Tunes() (what plan.Tunable, part string, ok bool) {
	if !s.What.Choice.Named() && len(s.Lines) > 0 {
		s.What.Choice.Options = []string{"*"} // The lines name them.
	}
	return s.What, "", true
}

var spsaTable = plan.NewTable[spsaSettings]("spsa")

// SPSA is the target spsa.
var SPSA = call.Target{
	Name: "spsa", Aliases: []string{"spsa.json"}, Table: spsaTable,
	Summary: "Tune the numbers that only games can judge, such as search margins",
	Example: "kingmaker spsa --params margins.txt --iterations 2000 --clock 10+0.1",
	Flags: slices.Concat([]call.Flag{
		{Name: "engine", Key: "spsa.engine", Help: "tune this `ENGINE`"},
		{Name: "tables", Kind: call.ListFlag, Key: "spsa.tables", Help: "tune these `CONSTANTS`, each as FILE:NAME"},
		{Name: "options", Kind: call.ListFlag, Key: "spsa.options", Help: "tune the options with these `NAMES`"},
		{Name: "params", Kind: call.RepeatedFlag, Key: "spsa.params", Help: "take ranges and steps from this `FILE`, or line, in OpenBench's form"},
		{Name: "iterations", Key: "spsa.iterations", Help: "move the values `N` times"},
		{Name: "pairs", Key: "spsa.pairs", Help: "play `N` openings with both colours in each iteration"},
	}, playFlags("spsa")),
	Prepare: func(c *call.Call) error { return replaceLimit(c, "spsa") },
	Declare: declareSPSA, InAll: plan.Configured, Show: show.SPSA, Headline: show.SPSAHeadline,
}

func declareSPSA(d *plan.Declaration) (err error) {
	s := spsaTable.Of(d)
	p, choice := &s.Params, &s.What.Choice
	if p.Lines, err = spsaLines(d, s.Lines); err != nil {
		return d.KeyError("params", err)
	}
	if choice.Kind() == params.Options || !choice.Named() && len(p.Lines) > 0 {
		choice.Options = slices.Clone(choice.Options)
		for _, line := range p.Lines {
			choice.Options = append(choice.Options, line.Name)
		}
	}
	if err := p.Conditions.Check(len(s.Book) > 0); err != nil {
		return d.TableError(err)
	}
	p.Conditions.Limit, p.Scaled = s.limit(d, p.Conditions.Limit)
	p.Engine = engineconfig.AddTunable(d, d.Stage.Name, s.What, params.Search, engineconfig.Use{Limit: p.Conditions.Limit})
	if choice.Named() && choice.Kind() != params.Options && d.Err == nil {
		_, err := engineconfig.FindTunable(d.Plan, &s.What)
		d.Fail(err)
		d.StageInput("survey", declareWeights(d, d.Stage.Name, s.What, ""), "survey")
	}
	s.addInputs(d)
	d.Output("result", "spsa/spsa.json")
	engineconfig.TunedOutputs(d, *choice, "spsa/spsa")
	d.SetRecipe(spsarecipe.Recipe.With(d.Section(), *p))
	return nil
}

// spsaLines reads the entries of params. Files are read now, as their names choose the options to tune.
func spsaLines(d *plan.Declaration, entries []string) (lines []spsa.Line, _ error) {
	var errs []error
	for _, entry := range entries {
		var some []spsa.Line
		var err error
		if file := plan.CleanPath(entry); !strings.ContainsAny(entry, ",;\t") || d.Plan.Exists(file) {
			some, err = spsaFile(d, file)
		} else if strings.ContainsAny(entry, "\r\n") { // pasted into one long string
			some, err = spsa.ParseFile("line", entry)
		} else {
			some = make([]spsa.Line, 1)
			some[0], err = spsa.ParseLine(entry)
		}
		lines, errs = append(lines, some...), append(errs, err)
	}
	named := map[string]bool{}
	for _, line := range lines {
		if line.Name != "" && named[line.Name] {
			errs = append(errs, fmt.Errorf("%s has two lines", line.Name))
		}
		named[line.Name] = true
	}
	return lines, errors.Join(errs...)
}

func spsaFile(d *plan.Declaration, pattern string) (lines []spsa.Line, _ error) {
	files, err := d.Plan.Files(pattern)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := readText(d.Plan.Workspace.Abs(file))
		if err != nil {
			return nil, err
		}
		some, err := spsa.ParseFile(file, text)
		if err != nil {
			return nil, err
		}
		d.Input("params", plan.AsPath(file))
		lines = append(lines, some...)
	}
	return lines, nil
}

// readText returns a file's text, in whatever encoding it was saved.
func readText(file string) (string, error) {
	reader, err := unpack.OpenText(unpack.Path(file))
	if err != nil {
		return "", err
	}
	const largest = 16 << 20
	text, err := io.ReadAll(io.LimitReader(reader, largest+1))
	if len(text) > largest {
		err = fmt.Errorf("%s holds more than %d MiB, so it is no list of parameters", file, largest>>20)
	}
	return unpack.String(text), errors.Join(err, reader.Close())
}
