package call

// This file suggests what to run next.

import (
	"cmp"
	"slices"
	"strings"
)

// A Step is a command that is worth running next.
type Step struct{ Command, Purpose string }

// Spell writes a command as the user would type it, for Mage or the binary. The words are
// the binary's, quoted for a shell: flags with their values, or the name of another target.
func (c *Call) Spell(target string, words ...string) string {
	if !c.Mage {
		return strings.Join(append([]string{cmp.Or(c.Program, "kingmaker"), target}, words...), " ")
	}
	line := "go tool mage " + target
	if strings.Contains(target, ":") {
		line = "go tool mage build -target=" + target
	}
	flag := "--target"
	for _, word := range words {
		if strings.HasPrefix(word, "--") {
			flag = word
		} else {
			line, flag = line+" -"+strings.ReplaceAll(flag, "-", "")+"="+word, "--target"
		}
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
		width = max(width, len(s.Command))
	}
	for i, s := range steps {
		if !slices.Contains(steps[:i], s) {
			c.Printf("  %-*s  %s\n", width, s.Command, s.Purpose)
		}
	}
}
