package declare

// This file holds what the targets that read and write records have in common.

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A recordFile says where a stage's one file goes.
type recordFile struct {
	Output   string `key:"output" help:"Write to this path and not under out/; a name that ends in .zst or .gz is compressed."`
	Compress string `key:"compress" default:"none" oneof:"none zst gz" help:"Compress the output, and add this to its name."`
}

// suffix returns what compression adds to a name.
func (f recordFile) suffix() string {
	if f.Compress == "none" || f.Compress == "" {
		return ""
	}
	return "." + f.Compress
}

// declare adds the output and returns its path, which is usual, under out/, unless the user named one.
func (f recordFile) declare(d *plan.Declaration, name, usual string) string {
	file := d.Plan.Relative(f.Output)
	switch packed := string(compression.ForName(f.Output)); {
	case f.Output == "":
		file = d.OutPath(usual + f.suffix())
	case packed == "":
		file += f.suffix()
	case f.suffix() != "" && f.suffix() != packed:
		d.Fail(d.KeyError("compress", fmt.Errorf("%q contradicts the name %s; leave it out", f.Compress, f.Output)))
	}
	d.OutputAt(name, file)
	return file
}

// refuseFeedback fails if the next run would read file, which this one writes, and so repeat its rows.
func refuseFeedback(d *plan.Declaration, refs []string, file string) {
	for _, ref := range refs {
		_, _, isTarget := d.TargetOf(ref)
		pattern := d.Plan.Relative(ref)
		matches, _ := doublestar.Match(pattern, file) // A name that is no glob can still be a folder.
		if inside := strings.HasPrefix(file+"/", pattern+"/") || pattern == "." && filepath.IsLocal(file); !isTarget && (matches || inside) {
			d.Fail(d.KeyError("output", fmt.Errorf("%s would be both written and read, as part of %s; write somewhere else", file, ref)))
		}
	}
}

// recordRules completes the user's filters from a preset. A format of whole games has no preset unless the user
// gives one. Unless it can mark positions to skip, a filter for it is refused and not ignored.
func recordRules(d *plan.Declaration, given posfilter.Rules, preset string, format records.Format) posfilter.Rules {
	spec := format.Spec()
	if !spec.WholeGames {
		return given.Over(preset)
	}
	keys := slices.DeleteFunc(given.Over("none").Keys(), func(key string) bool { return key == "drop_repeated" })
	if !d.Gave("preset") {
		preset = "none"
	} else if preset != "none" {
		keys = append(keys, "preset")
	}
	rules := given.Over(preset)
	switch {
	case len(keys) > 0 && !spec.MarksSkips:
		d.Fail(d.KeyError(keys[0], fmt.Errorf("%s stores whole games, which its trainers filter as they read; leave this out, or choose another format", spec)))
	case *rules.QuietLeaf:
		d.Fail(d.KeyError("quiet_leaf", fmt.Errorf("%s stores whole games, in which a position cannot be replaced by its leaf; set this to false", spec)))
	}
	return rules
}

// relabelFlags ask for new scores. Their target must call replaceLimit.
var relabelFlags = []call.Flag{
	{Name: "rescore", Key: "rescore.engine", Help: "score each position afresh with this `ENGINE`"},
	{Name: "nodes", Key: "rescore.nodes", Help: "rescore with `N` nodes a position (5000)"},
	{Name: "depth", Key: "rescore.depth", Help: "rescore `N` plies deep"},
}

// addRescorer adds the engine or the net that gives new scores, if one is named, and completes the limit.
func addRescorer(d *plan.Declaration, engine, net string, limit *engineio.Limit) (*engineio.Settings, *nnue.Shape) {
	if engine != "" {
		*limit = limit.Or(plan.UsualLimit)
		return new(engineconfig.Add(d, engineconfig.Use{Name: engine, Key: "rescore.engine", Limit: *limit})), nil
	}
	if net == "" {
		return nil, nil
	}
	shape, err := NetShape(d, addOne(d, "net", "rescore.net", net))
	if err == nil && shape.Family == nnue.Custom {
		err = errors.New("only an engine can evaluate a net of a custom shape; name one in rescore.engine")
	}
	if err != nil {
		d.Fail(d.KeyError("rescore.net", err))
	}
	return nil, &shape
}

// dataInput adds the key data as the input of that role, with input or namedInput.
func dataInput(d *plan.Declaration, add func(role string, refs ...string), refs []string) {
	if len(refs) == 0 {
		d.Fail(d.KeyError("data", errors.New("name a target or a file to read")))
	}
	add("data", refs...)
}

// addOne adds the one file or target in a key as the input of a role, and returns that input.
func addOne(d *plan.Declaration, role, key, ref string) artifacts.Input {
	before := len(d.Stage.Inputs)
	d.Input(role, ref)
	if len(d.Stage.Inputs) != before+1 {
		d.Fail(d.KeyError(key, fmt.Errorf("%s stands for %d files; name one", ref, len(d.Stage.Inputs)-before)))
		return artifacts.Input{}
	}
	return d.Stage.Inputs[before]
}
