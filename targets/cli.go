package targets

// This file reads the command line.

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

// commonFlags go with every target.
var commonFlags = []flag{
	{name: "directory", help: "work in this `DIR` (also -C)"},
	{name: "jobs", help: "run `N` shards at once, by default one for each core (also -j)"},
	{name: "set", kind: repeatedFlag, help: "override any key of kingmaker.toml, as `KEY=VALUE`"},
	{name: "json", kind: switchFlag, help: "print one JSON object on standard output"},
	{name: "pgn", kind: listFlag, key: "games.pgn", help: "read the games from these `FILES`, folders or globs"},
	{name: "seed", key: "seed", help: "seed every random choice with `N`"},
	{name: "executor", key: "executor.kind", help: "run shards on this `KIND` of executor: local or slurm"},
	{name: "help", kind: switchFlag, help: "describe the target (also -h)"},
}

var shortFlags = map[string]string{"C": "directory", "j": "jobs", "h": "help"}

// flagsOf returns the flags that a target takes.
func flagsOf(word string) []flag {
	if command := knownCommands[word]; command != nil {
		return slices.Concat(command.flags, commonFlags)
	}
	if a, _ := findArtifact(word); a != nil {
		return slices.Concat(a.flags, commonFlags)
	}
	return commonFlags
}

func findFlag(flags []flag, name string) (flag, bool) {
	// Mage's flags are Go names, which cannot hold a dash.
	bare := func(name string) string { return strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "") }
	for _, f := range flags {
		if bare(f.name) == bare(name) {
			return f, true
		}
	}
	return flag{}, false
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
func findTarget(args []string) string {
	isSwitch := func(name string) bool {
		words := slices.Concat(slices.Collect(maps.Keys(knownCommands)), slices.Collect(maps.Keys(knownArtifacts)))
		return name == "version" || slices.ContainsFunc(words, func(word string) bool {
			f, _ := findFlag(flagsOf(word), name)
			return f.kind == switchFlag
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
func (c *call) parse(args []string) error {
	c.word, c.flags = findTarget(args), map[string][]string{}
	c.json = slices.Contains(args, "--json") || slices.Contains(args, "-json") // Known early, so that errors are JSON too.
	flags := flagsOf(c.word)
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
			return c.unknownFlag(word, given.name, flags)
		case !given.hasValue && f.kind == switchFlag:
			given.value = "true"
		case !given.hasValue && len(args) == 0:
			return fmt.Errorf("%s needs a value", word)
		case !given.hasValue:
			given.value, args = args[0], args[1:]
		}
		if err := c.take(f, given.value); err != nil {
			return err
		}
	}
	if len(words) > 0 {
		c.args = words[1:]
	}
	return nil
}

func (c *call) unknownFlag(word, name string, flags []flag) error {
	var names []string
	for _, f := range flags {
		names = append(names, "--"+f.name)
	}
	word, _, _ = strings.Cut(word, "=")
	return fmt.Errorf("%s has no flag %s%s", strings.TrimSpace("kingmaker "+c.word), word, suggest.Hint("--"+name, names))
}

func (c *call) take(f flag, value string) error {
	values := []string{value}
	switch f.kind {
	case switchFlag:
		on, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("--%s takes true or false, not %q", f.name, value)
		}
		values = []string{strconv.FormatBool(on)}
	case listFlag:
		values = splitList(value)
	case valueFlag, repeatedFlag:
	}
	if f.kind == valueFlag || f.kind == switchFlag {
		c.flags[f.name] = nil
	}
	c.flags[f.name] = append(c.flags[f.name], values...)
	if f.name == "set" {
		key, text, ok := strings.Cut(value, "=")
		if !ok {
			return fmt.Errorf("--set takes KEY=VALUE, such as king.plies_before=6, not %q", value)
		}
		c.overrides = append(c.overrides, override{"--set " + key, strings.TrimSpace(key), []string{strings.TrimSpace(text)}})
	} else if f.key != "" {
		c.overrides = append(c.overrides, override{"--" + f.name, c.instanceKey(f.key), slices.Clone(c.flags[f.name])})
	}
	return nil
}

// instanceKey aims a key of the target's table at the instance that was named.
func (c *call) instanceKey(key string) string {
	if a, instance := findArtifact(c.word); a != nil && a.table != nil && instance != "" {
		if rest, ours := strings.CutPrefix(key, a.table.info().name+"."); ours {
			return a.table.info().section(instance) + "." + rest
		}
	}
	return key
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

func (c *call) openWorkspace(args []string) error {
	root, err := filepath.Abs(c.flag("directory"))
	if err != nil {
		return err
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return fmt.Errorf("the workspace %s is not a folder; make it first", c.flag("directory"))
	}
	// Only the target is told to other runs, since arguments may hold secrets.
	c.workspace = &artifacts.Workspace{Root: root, Command: "kingmaker " + findTarget(args)}
	if text, given := c.flag("jobs"), c.flags["jobs"] != nil; given {
		if c.workspace.Jobs, err = strconv.Atoi(text); err != nil || c.workspace.Jobs < 1 || c.workspace.Jobs > mostJobs {
			return fmt.Errorf("--jobs must be a whole number from 1 to %d, not %q", mostJobs, text)
		}
	}
	return nil
}

const mostJobs = 4096

func (c *call) dispatch(ctx context.Context, args []string) error {
	if len(args) > 0 && strings.HasPrefix(args[0], "__complete") {
		return c.complete(args)
	}
	if len(args) == 1 && strings.TrimLeft(args[0], "-") == "version" {
		args = []string{"version"}
	}
	if err := c.parse(args); err != nil {
		return usage(err)
	}
	if c.json = c.on("json"); c.json {
		c.out = c.stderr
	}
	if err := c.openWorkspace(args); err != nil {
		return usage(err)
	}
	if c.word == "" || c.on("help") {
		return c.help(c.word)
	}
	if command := knownCommands[c.word]; command != nil {
		return command.run(ctx, c)
	}
	if a, _ := findArtifact(c.word); a != nil && a.prepare != nil {
		if err := a.prepare(c); err != nil {
			return usage(err)
		}
		if a.args != "" {
			c.args = nil
		}
	}
	return buildTargets(ctx, c)
}
