package cli

// This file reads the command line.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/mageargs"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// CommonFlags go with every target.
var CommonFlags = []call.Flag{
	{Name: "directory", Help: "work in this `DIR` (also -C)"},
	{Name: "jobs", Help: "run `N` shards at once, by default one for each core (also -j)"},
	{Name: "set", Kind: call.RepeatedFlag, Help: "override any key of kingmaker.toml, as `KEY=VALUE`"},
	{Name: "json", Kind: call.SwitchFlag, Help: "print one JSON object on standard output"},
	{Name: "pgn", Kind: call.ListFlag, Key: "games.pgn", Help: "read the games from these `FILES`, folders or globs"},
	{Name: "seed", Key: "seed", Help: "seed every random choice with `N`"},
	{Name: "executor", Key: "executor.kind", Help: "run shards on this `KIND` of executor: local or slurm"},
	{Name: "note", Help: "say in the record of the result what was being tried, as `TEXT`"},
	{Name: "force", Kind: call.SwitchFlag, Help: "compute the named targets again, and replace what is stored or remembered of them"},
	{Name: "yes", Kind: call.SwitchFlag, Help: "do not ask before redoing more than an hour of engine time"},
	{Name: "help", Kind: call.SwitchFlag, Help: "describe the target (also -h)"},
}

var shortFlags = map[string]string{"C": "directory", "j": "jobs", "h": "help"}

// flagsOf returns the flags that a target takes.
func flagsOf(c *call.Call, word string) []call.Flag {
	if command := c.Registry.Command(word); command != nil {
		return slices.Concat(command.Flags, CommonFlags)
	}
	if a, _ := c.Registry.Target(word); a != nil {
		return slices.Concat(a.Flags, CommonFlags)
	}
	return CommonFlags
}

func findFlag(flags []call.Flag, name string) (call.Flag, bool) {
	// Mage's flags are Go names, which cannot hold a dash.
	bare := func(name string) string { return strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "") }
	for _, f := range flags {
		if bare(f.Name) == bare(name) {
			return f, true
		}
	}
	return call.Flag{}, false
}

// A givenFlag is a flag as it was typed.
type givenFlag struct {
	name, value string
	hasValue    bool
}

var (
	flagWord  = regexp.MustCompile(`^--?([A-Za-z][\w-]*)(=(?s:.*))?$`)
	gluedJobs = regexp.MustCompile(`^-j\d+$`)
)

func parseFlag(word string) (givenFlag, bool) {
	if gluedJobs.MatchString(word) {
		return givenFlag{"jobs", word[2:], true}, true
	}
	parts := flagWord.FindStringSubmatch(word)
	if parts == nil {
		return givenFlag{}, false
	}
	if long, ok := shortFlags[parts[1]]; ok {
		parts[1] = long
	}
	return givenFlag{parts[1], strings.TrimPrefix(parts[2], "="), parts[2] != ""}, true
}

// findTarget returns the first word that is no flag or flag's value. Until the
// target is known, a flag is a switch if any target has such a switch.
func findTarget(c *call.Call, args []string) string {
	isSwitch := func(name string) bool {
		if f, isCommon := findFlag(CommonFlags, name); isCommon {
			return f.Kind == call.SwitchFlag
		}
		words := slices.Clone(c.Registry.Catalog.Commands)
		for _, t := range c.Registry.Targets {
			words = append(words, t.Name)
		}
		return name == "version" || slices.ContainsFunc(words, func(word string) bool {
			f, _ := findFlag(flagsOf(c, word), name)
			return f.Kind == call.SwitchFlag
		})
	}
	for i := 0; i < len(args); i++ {
		given, isFlag := parseFlag(args[i])
		if !isFlag && args[i] != "--" {
			return args[i]
		}
		if isFlag && !given.hasValue && !isSwitch(given.name) {
			i++
		}
	}
	return ""
}

// parse takes -name value, -name=value and the same with two dashes, before or
// after the target. No flag library allows all of those together with
// targets that come from the configuration.
func parse(c *call.Call, args []string) error {
	c.Word, c.Flags = findTarget(c, args), map[string][]string{}
	c.JSON = slices.Contains(args, "--json") || slices.Contains(args, "-json") // Known early, so that errors are JSON too.
	flags := flagsOf(c, c.Word)
	var words []string
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		if word == "--" {
			words = append(words, args...)
			break
		}
		given, isFlag := parseFlag(word)
		if !isFlag {
			words = append(words, word)
			continue
		}
		f, known := findFlag(flags, given.name)
		switch {
		case !known:
			return unknownFlag(c, word, given.name, flags)
		case !given.hasValue && f.Kind == call.SwitchFlag:
			given.value = "true"
		case !given.hasValue && len(args) == 0:
			return fmt.Errorf("%s needs a value", word)
		case !given.hasValue:
			given.value, args = args[0], args[1:]
		}
		if err := take(c, f, given.value); err != nil {
			return err
		}
	}
	if len(words) > 0 {
		c.Args = words[1:]
	}
	return nil
}

func unknownFlag(c *call.Call, word, name string, flags []call.Flag) error {
	var names []string
	for _, f := range flags {
		names = append(names, "--"+f.Name)
	}
	word, _, _ = strings.Cut(word, "=")
	return fmt.Errorf("%s has no flag %s%s", strings.TrimSpace("kingmaker "+c.Word), word, suggest.Hint("--"+name, names))
}

func take(c *call.Call, f call.Flag, value string) error {
	values := []string{value}
	switch f.Kind {
	case call.SwitchFlag:
		on, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("--%s takes true or false, not %q", f.Name, value)
		}
		values = []string{strconv.FormatBool(on)}
	case call.ListFlag:
		values = splitList(value)
	case call.ValueFlag, call.RepeatedFlag:
	}
	if f.Name == "set" && c.Mage {
		values = mageargs.SplitSettings(value, plan.RootKeys())
	}
	if f.Kind == call.ValueFlag || f.Kind == call.SwitchFlag {
		c.Flags[f.Name] = nil
	}
	c.Flags[f.Name] = append(c.Flags[f.Name], values...)
	if f.Name == "set" {
		return setKeys(c, values)
	}
	if f.Key != "" {
		c.Override(plan.Override{Where: "--" + f.Name, Key: c.InstanceKey(f.Key), Values: slices.Clone(c.Flags[f.Name])})
	}
	return nil
}

func setKeys(c *call.Call, assignments []string) error {
	for _, assignment := range assignments {
		key, text, ok := strings.Cut(assignment, "=")
		if !ok {
			return fmt.Errorf("--set takes KEY=VALUE, such as king.plies_before=6, not %q", assignment)
		}
		c.Override(plan.Override{Where: "--set " + key, Key: strings.TrimSpace(key), Values: []string{strings.TrimSpace(text)}})
	}
	return nil
}

// splitList splits at the commas that are not within a glob's braces.
func splitList(text string) []string {
	var items []string
	depth, start := 0, 0
	for i, r := range text + "," {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case r == ',' && (depth == 0 || i == len(text)):
			items, start = append(items, text[start:i]), i+1
		}
	}
	return items
}
