package call

// This file tells a target's arguments from further targets.

import (
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Prepare lets the target take its arguments and flags, and leaves the further targets in Args.
func (c *Call) Prepare(t *Target) error {
	if t.Args == "" {
		return t.Prepare(c)
	}
	var own, further []string
	for _, word := range c.Args {
		if c.onlyATarget(t, word) {
			further = append(further, word)
		} else {
			own = append(own, word)
		}
	}
	c.Args = own
	err := t.Prepare(c)
	c.Args = further
	return err
}

// onlyATarget reports whether a word names no file, and a target whose result the taker cannot read.
// So `stats positions` describes that target's records, but `stats report` builds both.
func (c *Call) onlyATarget(taker *Target, word string) bool {
	if t, _ := c.Registry.Target(word); t == nil && word != plan.AllTarget || strings.Contains(word, "#") {
		return false
	}
	// The configuration is not kept, since the target has yet to add its overrides.
	defer c.Reload()
	p, err := c.NewPlan()
	if err != nil || p.Exists(word) {
		return false
	} else if word == plan.AllTarget {
		return true
	}
	d, err := p.Need(word)
	if err != nil {
		return false
	}
	unreadable := []string{".html", ".json"}
	if taker.MovesLines {
		unreadable = []string{".html"}
	} else if strings.Contains(taker.Args, "EPD") || strings.Contains(taker.Args, "DATA") {
		unreadable = append(unreadable, ".pgn")
	}
	return !slices.ContainsFunc(d.Stages(), func(name string) bool {
		stage := p.Declared[name].Stage
		return stage.Engine == nil && len(stage.Outputs) > 0 && !slices.Contains(unreadable, path.Ext(stage.Outputs[0].Path))
	})
}
