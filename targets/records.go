package targets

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
func (f recordFile) declare(d *declaration, name, usual string) string {
	file := d.relative(f.Output)
	switch packed := string(compression.ForName(f.Output)); {
	case f.Output == "":
		file = d.outPath(usual + f.suffix())
	case packed == "":
		file += f.suffix()
	case f.suffix() != "" && f.suffix() != packed:
		d.fail(d.keyError("compress", fmt.Errorf("%q contradicts the name %s; leave it out", f.Compress, f.Output)))
	}
	d.outputAt(name, file)
	return file
}

// refuseFeedback fails if the next run would read file, which this one writes, and so repeat its rows.
func (d *declaration) refuseFeedback(refs []string, file string) {
	for _, ref := range refs {
		_, _, isTarget := d.targetOf(ref)
		pattern := d.relative(ref)
		matches, _ := doublestar.Match(pattern, file) // A name that is no glob can still be a folder.
		if inside := strings.HasPrefix(file+"/", pattern+"/") || pattern == "." && filepath.IsLocal(file); !isTarget && (matches || inside) {
			d.fail(d.keyError("output", fmt.Errorf("%s would be both written and read, as part of %s; write somewhere else", file, ref)))
		}
	}
}

// recordFlags returns the flags that set a table's keys of the same names.
func recordFlags(table string, flags ...flag) []flag {
	for i, f := range flags {
		if f.key == "" {
			f.key = f.name
		}
		flags[i].key = table + "." + f.key
	}
	return flags
}

var (
	recordOutputFlag   = flag{name: "output", help: "write to this `FILE`; .zst or .gz compresses"}
	recordCompressFlag = flag{name: "compress", help: "compress the output in this `FORMAT`: zst or gz"}
	recordPresetFlag   = flag{name: "preset", help: "start from the filters of this `PRESET`: viri, leorik or none"}
)

// recordRules completes the user's filters from a preset. Viriformat stores whole
// games, so a filter that the user gave for it is refused and not ignored.
func recordRules(d *declaration, given posfilter.Rules, preset string, format records.Format) posfilter.Rules {
	if format != records.Viri {
		return given.Over(preset)
	}
	keys := given.Over("none").Keys()
	if preset != "none" && d.gave("preset") {
		keys = append(keys, "preset")
	}
	if len(keys) > 0 {
		d.fail(d.keyError(keys[0], errors.New("viriformat stores whole games, which its trainers filter as they read; leave this out, or choose another format")))
	}
	return posfilter.Rules{}.Over("none")
}

// gave reports whether the user gave that key of the instance's table.
func (d *declaration) gave(key string) bool {
	return d.config.where(strings.Split(d.section()+"."+key, ".")...) != ""
}

// setOwn overrides a key of the table, or the instance, of the target that was called.
func (c *call) setOwn(key string, values ...string) {
	a, instance := findArtifact(c.word)
	c.set(a.table.info().section(instance)+"."+key, values...)
}

// dataArguments makes a target's arguments its input, if there are any.
func dataArguments(c *call) error {
	if len(c.args) > 0 {
		c.setOwn("data", c.args...)
	}
	return nil
}

// dataInput adds the key data as the input of that role, with input or namedInput.
func (d *declaration) dataInput(add func(role string, refs ...string), refs []string) {
	if len(refs) == 0 {
		d.fail(d.keyError("data", errors.New("name a target or a file to read")))
	}
	add("data", refs...)
}
