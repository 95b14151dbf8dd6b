package cli

// This file answers shells that complete a command line.

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Completion is the command completion.
var Completion = call.Command{
	Name: "completion", Args: "bash|zsh|fish|powershell", Summary: "Print a script that completes targets, flags and keys in a shell",
	Example: "source <(kingmaker completion bash)", Run: printCompletion,
}

// completer returns a cobra command, which supplies the shells' scripts and answers their questions.
func completer(c *call.Call) *cobra.Command {
	root := &cobra.Command{
		Use: "kingmaker", DisableFlagParsing: true, Args: cobra.ArbitraryArgs, Run: func(*cobra.Command, []string) {},
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		ValidArgsFunction: func(_ *cobra.Command, args []string, partial string) ([]string, cobra.ShellCompDirective) {
			var matches []string
			for _, candidate := range candidates(c, args, partial) {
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
	root.SetOut(c.Stdout)
	root.SetErr(c.Stderr)
	return root
}

func complete(c *call.Call, args []string) error {
	root := completer(c)
	root.SetArgs(args)
	return root.Execute()
}

// candidates lists what may follow args, each with a tab and a description.
func candidates(c *call.Call, args []string, partial string) (list []string) {
	word, last := findTarget(c, args), ""
	if len(args) > 0 {
		last = args[len(args)-1]
	}
	if strings.HasPrefix(partial, "-") {
		for _, f := range flagsOf(c, word) {
			list = append(list, "--"+f.Name+"\t"+strings.ReplaceAll(f.Help, "`", ""))
		}
		return list
	}
	_ = parse(c, args) // A line that is still being typed need not be valid.
	if openWorkspace(c, args) != nil {
		return nil
	}
	p, _ := c.NewPlan()
	if given, isFlag := parseFlag(last); isFlag && !given.hasValue {
		if given.name == "set" && p != nil {
			for _, entry := range p.Config.Entries() {
				list = append(list, entry.Key+"=\t"+entry.Help)
			}
		}
		if f, _ := findFlag(flagsOf(c, word), given.name); f.Kind != call.SwitchFlag {
			return list
		}
	}
	if command := c.Registry.Command(word); word != "" && (command == nil || !strings.Contains(command.Args, "TARGET")) {
		return nil
	}
	for _, d := range descriptions(c) {
		if d.Builds || word == "" || word == "help" {
			list = append(list, d.Name+"\t"+d.Summary)
		}
	}
	if p != nil {
		list = append(list, slices.DeleteFunc(p.TargetNames(), func(name string) bool { return p.Catalog.Named(name) != nil || name == plan.AllTarget })...)
	}
	return list
}

func printCompletion(_ context.Context, c *call.Call) error {
	var script strings.Builder
	var err error
	switch root := completer(c); c.Args[0] {
	case "bash":
		err = root.GenBashCompletionV2(&script, true)
	case "zsh":
		err = root.GenZshCompletion(&script)
	case "fish":
		err = root.GenFishCompletion(&script, true)
	case "powershell":
		err = root.GenPowerShellCompletionWithDesc(&script)
	default:
		err = call.Usagef("there is no completion for %q; choose bash, zsh, fish or powershell", c.Args[0])
	}
	if err != nil {
		return err
	}
	return c.Emit(map[string]string{"script": script.String()}, func() { c.Printf("%s", script.String()) })
}
