package targets

// This file describes the targets to people and to shells.

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kingmaker/kingmaker/internal/sys/code"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

func init() {
	register(command{
		name: "help", args: "[TARGET]", summary: "List the targets, or describe one", example: "kingmaker help model",
		run: func(_ context.Context, c *call) error {
			if err := c.wantArgs(0, 1); err != nil {
				return err
			}
			return c.help(strings.Join(c.args, ""))
		},
	})
	register(command{
		name: "completion", args: "bash|zsh|fish|powershell", summary: "Print a script that completes targets, flags and keys in a shell",
		example: "source <(kingmaker completion bash)", run: printCompletion,
	})
	register(command{name: "version", summary: "Print Kingmaker's version", example: "kingmaker version", run: printVersion})
}

// A description is what help says about a target.
type description struct {
	Name    string   `json:"name"`
	Args    string   `json:"arguments,omitempty"`
	Summary string   `json:"summary"`
	Example string   `json:"example"`
	Aliases []string `json:"aliases,omitempty"`
	Table   string   `json:"table,omitempty"`
	Builds  bool     `json:"builds"`
	// Flags names those that it takes beyond the common ones.
	Flags []string `json:"flags,omitempty"`
	flags []flag
}

func flagNames(flags []flag) (names []string) {
	for _, f := range flags {
		names = append(names, f.name)
	}
	return names
}

func descriptions() []description {
	var all []description
	for _, a := range sortedArtifacts() {
		d := description{a.name, a.args, a.summary, a.example, a.aliases, "", true, flagNames(a.flags), a.flags}
		if a.table != nil {
			d.Table = a.table.info().name
		}
		all = append(all, d)
	}
	for _, name := range slices.Sorted(maps.Keys(knownCommands)) {
		if c := knownCommands[name]; !c.hidden {
			all = append(all, description{c.name, c.args, c.summary, c.example, nil, "", name == allTarget, flagNames(c.flags), c.flags})
		}
	}
	slices.SortStableFunc(all, func(a, b description) int {
		rank := func(d description) int { return slices.Index([]bool{d.Name == allTarget, d.Builds, true}, true) }
		return rank(a) - rank(b)
	})
	return all
}

func (c *call) help(word string) error {
	all := descriptions()
	if word == "" {
		return c.emit(struct {
			Targets []description `json:"targets"`
		}{all}, func() { c.printOverview(all) })
	}
	if a, _ := findArtifact(word); a != nil {
		word = a.name
	}
	var names []string
	for _, d := range all {
		if names = append(names, d.Name); d.Name == word {
			return c.emit(d, func() { c.printDescription(d) })
		}
	}
	if p, err := c.newPlan(); err == nil && p.ownStage(word) != nil {
		d := description{Name: word, Summary: "Run a stage of your own", Example: "kingmaker " + word, Table: "stages." + word, Builds: true}
		return c.emit(d, func() { c.printDescription(d) })
	}
	return usagef("unknown target %q%s", word, suggest.Hint(word, names))
}

func (c *call) printOverview(all []description) {
	c.printf("Kingmaker is make for chess-engine datasets: it rebuilds only what is stale, and records what made each file.\n\n")
	c.printf("Usage: kingmaker [flags] TARGET [arguments]\n\nTargets that build:\n")
	for i, d := range all {
		if !d.Builds && all[i-1].Builds {
			c.printf("\nCommands:\n")
		}
		c.printf("  %-13s %s\n", d.Name, d.Summary)
	}
	c.printFlags("Flags, with one dash or two, before or after the target", commonFlags)
	c.printf("\nStart with `kingmaker init` and `kingmaker all`. `kingmaker help TARGET` describes one.\n")
}

func (c *call) printDescription(d description) {
	c.printf("%s.\n\nUsage: %s\n", strings.TrimSuffix(d.Summary, "."), strings.TrimSpace("kingmaker [flags] "+d.Name+" "+d.Args))
	if len(d.Aliases) > 0 {
		c.printf("Also named: %s\n", strings.Join(d.Aliases, ", "))
	}
	if d.Table != "" {
		c.printf("Settings: the table [%s]; `kingmaker config %s` lists them\n", d.Table, d.Table)
	}
	c.printf("\nExample:\n  %s\n", strings.ReplaceAll(d.Example, "\n", "\n  "))
	c.printFlags("Flags", d.flags)
	c.printFlags("Flags of every target", commonFlags)
}

func (c *call) printFlags(title string, flags []flag) {
	if len(flags) > 0 {
		c.printf("\n%s:\n", title)
	}
	for _, f := range flags {
		name := "--" + f.name
		if quoted := strings.Split(f.help, "`"); len(quoted) == 3 && f.kind != switchFlag {
			name += " " + quoted[1]
		} else if f.kind != switchFlag {
			name += " VALUE"
		}
		c.printf("  %-22s %s\n", name, strings.ReplaceAll(f.help, "`", ""))
	}
}

func printVersion(_ context.Context, c *call) error {
	version := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{code.Version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return c.emit(version, func() { c.printf("kingmaker %s, %s, %s\n", version.Version, version.Go, version.Platform) })
}

// completer returns a cobra command, which supplies the shells' scripts and answers their questions.
func (c *call) completer() *cobra.Command {
	root := &cobra.Command{
		Use: "kingmaker", DisableFlagParsing: true, Args: cobra.ArbitraryArgs, Run: func(*cobra.Command, []string) {},
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		ValidArgsFunction: func(_ *cobra.Command, args []string, partial string) ([]string, cobra.ShellCompDirective) {
			var matches []string
			for _, candidate := range c.candidates(args, partial) {
				if strings.HasPrefix(candidate, partial) {
					matches = append(matches, candidate)
				}
			}
			if len(args) > 0 && strings.TrimLeft(args[len(args)-1], "-") == "set" {
				return matches, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
			}
			return matches, cobra.ShellCompDirectiveDefault
		},
	}
	root.SetHelpCommand(&cobra.Command{Hidden: true})
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	return root
}

func (c *call) complete(args []string) error {
	root := c.completer()
	root.SetArgs(args)
	return root.Execute()
}

// candidates lists what may follow args, each with a tab and a description.
func (c *call) candidates(args []string, partial string) (list []string) {
	word, last := findTarget(args), ""
	if len(args) > 0 {
		last = args[len(args)-1]
	}
	if strings.HasPrefix(partial, "-") {
		for _, f := range flagsOf(word) {
			list = append(list, "--"+f.name+"\t"+strings.ReplaceAll(f.help, "`", ""))
		}
		return list
	}
	_ = c.parse(args) // A line that is still being typed need not be valid.
	if c.openWorkspace(args) != nil {
		return nil
	}
	p, _ := c.newPlan()
	if given, isFlag := parseFlag(last); isFlag && !given.hasValue {
		if given.name == "set" && p != nil {
			for _, entry := range p.config.entries() {
				list = append(list, entry.Key+"=\t"+entry.Help)
			}
		}
		if f, _ := findFlag(flagsOf(word), given.name); f.kind != switchFlag {
			return list
		}
	}
	if command := knownCommands[word]; word != "" && (command == nil || !strings.Contains(command.args, "TARGET")) {
		return nil
	}
	for _, d := range descriptions() {
		if d.Builds || word == "" || word == "help" {
			list = append(list, d.Name+"\t"+d.Summary)
		}
	}
	if p != nil {
		list = append(list, slices.DeleteFunc(p.targetNames(), func(name string) bool { return knownArtifacts[name] != nil || name == allTarget })...)
	}
	return list
}

func printCompletion(_ context.Context, c *call) error {
	if err := c.wantArgs(1, 1); err != nil {
		return err
	}
	var script strings.Builder
	var err error
	switch root := c.completer(); c.args[0] {
	case "bash":
		err = root.GenBashCompletionV2(&script, true)
	case "zsh":
		err = root.GenZshCompletion(&script)
	case "fish":
		err = root.GenFishCompletion(&script, true)
	case "powershell":
		err = root.GenPowerShellCompletionWithDesc(&script)
	default:
		err = usagef("there is no completion for %q; choose bash, zsh, fish or powershell", c.args[0])
	}
	if err != nil {
		return err
	}
	return c.emit(map[string]string{"script": script.String()}, func() { c.printf("%s", script.String()) })
}
