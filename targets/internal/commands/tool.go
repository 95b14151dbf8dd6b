package commands

// This file runs ShallowGuess's seven tools, with their own arguments, each as a cached stage.

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/recipes/blend"
	"github.com/kingmaker/kingmaker/recipes/filterpgn"
	"github.com/kingmaker/kingmaker/recipes/pick"
	"github.com/kingmaker/kingmaker/recipes/refine"
	"github.com/kingmaker/kingmaker/recipes/split"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A tool is one of ShallowGuess's programs.
type tool struct {
	name, args, example string
	declare             func(toolUse)
}

var tools = []tool{
	{"filter_pgn", "IN OUT FILTERS", "all.pgn strong.pgn 'WhiteElo>2500;BlackElo>2500'", declareFilterTool},
	{"preprocess_fen_data", "IN_DIR OUT_DIR SKIP MAX", "fens preprocessed 10 200", declarePreprocessTool},
	{"filter_fen_data", "IN_DIR OUT_DIR BATCH THREADS", "preprocessed static 10000 4", threadedTool("static")},
	{"gen_training_data", "IN_DIR OUT_DIR BATCH THREADS", "static training 10000 4", threadedTool("training")},
	{"build_validation_dataset", "IN OUT COUNT DRAW_RATIO", "training/all.txt validation.txt 10000 0.3", declareSampleTool},
	{"blend_data", "IN_DIR OUT_DIR N", "training blended 8", declareBlendTool},
	{"split_large_data", "IN LINES", "training/all.txt 1000000", declareSplitTool},
}

const requireTagsFlag = "filter-if-missing-tag"

// Tool is the command tool.
var Tool = call.Command{
	Name: "tool", Args: "NAME [ARGUMENTS...]", CountsArgs: true, Run: runTool,
	Summary: "Run one of ShallowGuess's data tools, with its own arguments, as a cached stage",
	Example: toolExamples(),
	Flags:   []call.Flag{{Name: requireTagsFlag, Kind: call.SwitchFlag, Help: "make filter_pgn drop a game that lacks a filtered tag"}},
}

func toolExamples() string {
	var usages []string
	for _, t := range tools {
		usages = append(usages, fmt.Sprintf("kingmaker tool %s %s", t.name, t.example))
	}
	return strings.Join(usages, "\n")
}

func runTool(ctx context.Context, c *call.Call) error {
	t, err := chooseTool(c)
	if err != nil {
		return err
	}
	stage := "tool:" + t.name
	if t.name == "split_large_data" {
		// A stage removes its earlier files from its folder, and one folder may hold the parts of several inputs.
		stage += ":" + path.Base(plan.CleanPath(c.Args[1]))
	}
	return c.BuildStage(ctx, stage, func(d *plan.Declaration) error {
		t.declare(toolUse{d: d, tool: t, args: c.Args[1:], requireTags: c.On(requireTagsFlag), jobsGiven: c.Flags["jobs"] != nil})
		return nil
	})
}

func chooseTool(c *call.Call) (tool, error) {
	var names []string
	list := "the tools are:"
	for _, t := range tools {
		names, list = append(names, t.name), list+"\n  "+t.name+" "+t.args
	}
	if len(c.Args) == 0 {
		return tool{}, call.Usagef("tool needs the name of one; %s", list)
	}
	i := slices.Index(names, strings.ReplaceAll(c.Args[0], "-", "_"))
	if i < 0 {
		return tool{}, call.Usagef("unknown tool %q; %s", c.Args[0], list)
	}
	t := tools[i]
	if len(c.Args)-1 != len(strings.Fields(t.args)) {
		return t, call.Usagef("%s takes %s; for example: kingmaker tool %s %s", t.name, t.args, t.name, t.example)
	}
	if c.Flags[requireTagsFlag] != nil && t.name != "filter_pgn" {
		return t, call.Usagef("--%s goes with filter_pgn, not %s", requireTagsFlag, t.name)
	}
	return t, nil
}

// A toolUse is a tool's stage being declared, with the arguments that were typed.
type toolUse struct {
	d    *plan.Declaration
	tool tool
	args []string
	// requireTags and jobsGiven tell of flags.
	requireTags, jobsGiven bool
}

// argName returns the name that the usage gives an argument.
func (u toolUse) argName(i int) string { return strings.Fields(u.tool.args)[i] }

// decode fills in parameters, taking the given keys from the last arguments.
func (u toolUse) decode(params any, keys ...string) {
	node := settings.NewTable("the command line")
	for i, key := range keys {
		at := len(u.args) - len(keys) + i
		u.d.Fail(node.Set(u.argName(at), key, u.args[at]))
	}
	settings.Defaults(params)
	settings.Fill(params, "seed", u.d.Plan.Config.Seed)
	u.d.Fail(settings.Decode(node, u.tool.name, params))
}

func declareFilterTool(u toolUse) {
	var p filterpgn.Params
	u.decode(&p, "filter")
	p.RequireTags = u.requireTags
	u.fileToFile("pgn", "filtered")
	u.d.SetRecipe(filterpgn.Recipe.With(u.tool.name, p))
}

func declarePreprocessTool(u toolUse) {
	p := refine.Params{To: "preprocessed"}
	u.decode(&p, "skip", "max")
	u.refine(p)
}

// threadedTool takes BATCH only to check it: output is buffered anyway.
func threadedTool(form string) func(toolUse) {
	return func(u toolUse) {
		var run struct {
			Batch   int64 `key:"batch" min:"0"`
			Threads int   `key:"threads" min:"0"`
		}
		u.decode(&run, "batch", "threads")
		if !u.jobsGiven {
			u.d.Plan.Workspace.Jobs = min(max(run.Threads, 1), call.MostJobs)
		}
		u.refine(refine.Params{To: form})
	}
}

func (u toolUse) refine(p refine.Params) {
	for _, file := range u.folderToFolder("refined") {
		u.d.Stage.Inputs = append(u.d.Stage.Inputs, artifacts.Input{Role: "files", Name: path.Base(file), Path: file, Imported: true})
	}
	u.d.SetRecipe(refine.Recipe.With(u.tool.name, p))
}

func declareSampleTool(u toolUse) {
	var p pick.Params
	u.decode(&p, "count", "draw_ratio")
	u.fileToFile("data", "sample")
	u.d.SetRecipe(pick.Recipe.With(u.tool.name, p))
}

func declareBlendTool(u toolUse) {
	var p blend.Params
	u.decode(&p, "parts")
	u.importFiles("data", u.folderToFolder("parts"))
	u.d.SetRecipe(blend.Recipe.With(u.tool.name, p))
}

func declareSplitTool(u toolUse) {
	var p split.Params
	u.decode(&p, "rows")
	file := u.oneFile()
	p.Prefix, p.Suffix = partPrefix(path.Base(file)), string(compression.ForName(file))
	u.importFiles("data", []string{file})
	u.outputFolder("parts", path.Dir(file))
	u.d.SetRecipe(split.Recipe.With(u.tool.name, p))
}
