package call

// This file tells a target's arguments from further targets.

import (
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Content is a set of kinds of file.
type Content uint8

// The kinds of content. No target reads a program or a page from its arguments, so these have none.
const (
	Records Content = 1 << iota // positions in a binary format
	Lines                       // text with a row on each line
	PGN
	JSON
	Address // what is to be downloaded, which no target writes
	Player  // a net or a tune, whose target's name stands for an engine
)

// Prepare lets the target take its arguments and flags, and leaves the further targets in Args.
func (c *Call) Prepare(t *Target) error {
	if t.Args == "" {
		return t.Prepare(c)
	}
	var own, further []string
	for _, word := range c.Args {
		switch {
		case c.onlyATarget(t, word):
			further = append(further, word)
		case c.onlyAFile(t, word):
			own = append(own, "./"+word)
		default:
			own = append(own, word)
		}
	}
	c.Args = own
	err := t.Prepare(c)
	c.Args = further
	return err
}

// onlyAFile reports whether a word names a file, and a target that writes nothing which the taker reads.
func (c *Call) onlyAFile(taker *Target, word string) bool {
	t, _ := c.Registry.Target(word)
	if t == nil || t.Name != word || t.Writes&taker.Reads != 0 {
		return false
	}
	return fspath.Exists(c.Workspace.Abs(word))
}

// onlyATarget reports whether a word names no file, and a target that writes nothing which the taker reads.
// So `stats positions` describes that target's records, but `stats report` builds both.
func (c *Call) onlyATarget(taker *Target, word string) bool {
	t, _ := c.Registry.Target(word)
	if t == nil && word != plan.AllTarget || strings.Contains(word, "#") {
		return false
	}
	// The configuration is not kept, since the target has yet to add its overrides.
	defer c.Reload()
	p, err := c.NewPlan()
	if err != nil || p.Exists(word) || p.OwnStage(word) != nil {
		return false
	} else if t == nil {
		return true
	}
	// Nothing is declared of a part, such as generations:1:positions, so it counts as data unless it is an engine.
	d, err := p.Need(word)
	return err == nil && t.Writes&taker.Reads == 0 && (d.Owner == nil || d.Stage.Engine != nil)
}
