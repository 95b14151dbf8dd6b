package declare

// This file holds what the targets that read and write records have in common.

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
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

// recordRules completes the user's filters from a preset. Viriformat stores whole
// games, so a filter that the user gave for it is refused and not ignored.
func recordRules(d *plan.Declaration, given posfilter.Rules, preset string, format records.Format) posfilter.Rules {
	if !format.Spec().WholeGames {
		return given.Over(preset)
	}
	keys := given.Over("none").Keys()
	if preset != "none" && d.Gave("preset") {
		keys = append(keys, "preset")
	}
	if len(keys) > 0 {
		d.Fail(d.KeyError(keys[0], fmt.Errorf("%s stores whole games, which its trainers filter as they read; leave this out, or choose another format", format.Spec())))
	}
	return posfilter.Rules{}.Over("none")
}

// dataInput adds the key data as the input of that role, with input or namedInput.
func dataInput(d *plan.Declaration, add func(role string, refs ...string), refs []string) {
	if len(refs) == 0 {
		d.Fail(d.KeyError("data", errors.New("name a target or a file to read")))
	}
	add("data", refs...)
}
