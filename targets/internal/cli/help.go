package cli

// This file describes the targets to people.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Help is the command help.
var Help = call.Command{
	Name: "help", Args: "[TARGET]", Summary: "List the targets, or describe one", Example: "kingmaker help model",
	Run: func(_ context.Context, c *call.Call) error {
		return help(c, cmp.Or(c.Args...))
	},
}

// A description is what help says about a target.
type description struct {
	Name    string     `json:"name"`
	Args    string     `json:"arguments,omitempty"`
	Summary string     `json:"summary"`
	Example string     `json:"example"`
	Aliases []string   `json:"aliases,omitempty"`
	Table   string     `json:"table,omitempty"`
	Builds  bool       `json:"builds"`
	Group   call.Group `json:"group,omitempty"`
	// Flags names those that it takes beyond the common ones.
	Flags []string `json:"flags,omitempty"`
	flags []call.Flag
}

func flagNames(flags []call.Flag) (names []string) {
	for _, f := range flags {
		names = append(names, f.Name)
	}
	return names
}

func descriptions(c *call.Call) []description {
	var all []description
	for _, a := range c.Registry.Targets {
		d := description{a.Name, a.Args, a.Summary, a.Example, a.Aliases, "", true, a.Group, flagNames(a.Flags), a.Flags}
		if a.Table != nil {
			d.Table = a.Table.Name()
		}
		all = append(all, d)
	}
	for _, command := range c.Registry.Commands {
		if !command.Hidden {
			all = append(all, description{
				command.Name, command.Args, command.Summary, command.Example, nil, "", command.Name == plan.AllTarget, command.Group, flagNames(command.Flags), command.Flags,
			})
		}
	}
	slices.SortStableFunc(all, func(a, b description) int {
		rank := func(d description) int { return slices.Index([]bool{d.Name == plan.AllTarget, d.Builds, true}, true) }
		return rank(a) - rank(b)
	})
	return all
}

func help(c *call.Call, word string) error {
	all := descriptions(c)
	if word == "" {
		return c.Emit(struct {
			Targets []description `json:"targets"`
		}{all}, func() { printOverview(c, all) })
	}
	if p, err := c.NewPlan(); err == nil && p.OwnStage(word) != nil {
		d := description{Name: word, Summary: "Run a stage of your own", Example: "kingmaker " + word, Table: "stages." + word, Builds: true}
		return c.Emit(d, func() { printDescription(c, d) })
	}
	if a, _ := c.Registry.Target(word); a != nil {
		word = a.Name
	}
	var names []string
	for _, d := range all {
		names = append(names, d.Name)
		if d.Name == word {
			return c.Emit(d, func() { printDescription(c, d) })
		}
	}
	return call.Usagef("unknown target %q%s", word, suggest.Hint(word, names))
}

func printOverview(c *call.Call, all []description) {
	c.Printf("Kingmaker is make for chess-engine datasets: it rebuilds only what is stale, and records what made each file.\n\n")
	c.Printf("Usage: kingmaker [flags] TARGET [arguments]\n")
	for _, group := range call.Groups {
		c.Printf("\n%s:\n", group)
		for _, d := range all {
			if d.Group == group {
				c.Printf("  %-13s %s\n", d.Name, d.Summary)
			}
		}
	}
	printFlags(c, "Flags, with one dash or two, before or after the target", CommonFlags)
	c.Printf("\nStart with `%s` and `%s`. `%s` describes one.\n", c.Spell("init"), c.Spell("all"), c.Spell("help", "TARGET"))
	if c.Mage {
		c.Printf("Mage takes flags and arguments only as -name=value after the target; `go tool mage -h TARGET` lists them.\n")
	}
}

func printDescription(c *call.Call, d description) {
	c.Printf("%s.\n\nUsage: %s\n", strings.TrimSuffix(d.Summary, "."), strings.TrimSpace("kingmaker [flags] "+d.Name+" "+d.Args))
	if len(d.Aliases) > 0 {
		c.Printf("Also named: %s\n", strings.Join(d.Aliases, ", "))
	}
	if d.Table != "" {
		c.Printf("Settings: the table [%s]; `kingmaker config %s` lists them\n", d.Table, d.Table)
	}
	c.Printf("\nExample:\n  %s\n", strings.ReplaceAll(d.Example, "\n", "\n  "))
	printFlags(c, "Flags", d.flags)
	printFlags(c, "Flags of every target", CommonFlags)
	if c.Mage {
		c.Printf("\nThat is for the binary. `go tool mage -h TARGET` gives Mage's spelling.\n")
	}
}

func printFlags(c *call.Call, title string, flags []call.Flag) {
	if len(flags) > 0 {
		c.Printf("\n%s:\n", title)
	}
	for _, f := range flags {
		name := "--" + f.Name
		if quoted := strings.Split(f.Help, "`"); len(quoted) == 3 && f.Kind != call.SwitchFlag {
			name += " " + quoted[1]
		} else if f.Kind != call.SwitchFlag {
			name += " VALUE"
		}
		c.Printf("  %-22s %s\n", name, strings.ReplaceAll(f.Help, "`", ""))
	}
}
