package call

// This file suggests what to run next.

import (
	"cmp"
	"slices"
	"strings"
)

// A Step is a command that is worth running next.
type Step struct {
	Target string
	// Flag, if there is one, is a name, and Value is its value as a shell needs it.
	Flag, Value string
	Purpose     string
}

// Spell writes a step as the user would type it, for Mage or the binary.
func (c *Call) Spell(s Step) string {
	line, dashes, joint := cmp.Or(c.Program, "kingmaker")+" "+s.Target, " --", " "
	if c.Mage {
		line, dashes, joint = "go tool mage "+s.Target, " -", "="
		if strings.Contains(s.Target, ":") {
			line = "go tool mage build -target=" + s.Target
		}
	}
	if s.Flag != "" {
		line += dashes + s.Flag + joint + s.Value
	}
	return line
}

// printSteps does not repeat the call's own flags, whose values may be secret.
func (c *Call) printSteps(steps []Step) {
	if len(steps) == 0 {
		return
	}
	if len(c.Overrides) > 0 || c.Flags["directory"] != nil {
		c.Printf("\nNext, with the same flags:\n")
	} else {
		c.Printf("\nNext:\n")
	}
	width := 0
	for _, s := range steps {
		width = max(width, len(c.Spell(s)))
	}
	for i, s := range steps {
		if !slices.Contains(steps[:i], s) {
			c.Printf("  %-*s  %s\n", width, c.Spell(s), s.Purpose)
		}
	}
}
