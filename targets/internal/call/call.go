// Package call is one use of the command line as targets and commands see it: its
// arguments and flags, its output, and the building of a plan with progress shown.
package call

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A Call is a target with its arguments and flags.
type Call struct {
	// Word is the target as it was typed, and Args the words after it.
	Word string
	Args []string
	// Flags holds the values of each flag that was given.
	Flags map[string][]string
	JSON  bool
	// Program is the binary's name as it was typed, if that is known. Mage means that the call came through Kingmaker's magefile.
	Program string
	Mage    bool

	// Out takes results for people: standard output, or standard error when that is kept for JSON.
	Out, Stdout, Stderr io.Writer
	Emitted             bool
	unwritten           error

	Workspace *artifacts.Workspace
	Overrides []plan.Override
	loaded    *plan.Config
	Registry  *Registry
	GoStages  []plan.GoStage
}

// Flag returns the last value given for a flag, or "".
func (c *Call) Flag(name string) string {
	if values := c.Flags[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// On reports whether a switch was turned on.
func (c *Call) On(name string) bool { return c.Flag(name) == "true" }

// Set overrides a key. It must come before the first use of Config.
func (c *Call) Set(key string, values ...string) {
	c.Override(plan.Override{Where: "the command line", Key: key, Values: values})
}

// Override is Set for any kind of override.
func (c *Call) Override(o plan.Override) { c.Overrides = append(c.Overrides, o) }

// Instance returns the named instance that was called, or "".
func (c *Call) Instance() string {
	_, instance := c.Registry.Target(c.Word)
	return instance
}

// Config loads the configuration once, and adjusts the workspace to it.
func (c *Call) Config() (*plan.Config, error) {
	if c.loaded == nil {
		loaded, err := plan.LoadConfig(c.Workspace, c.Registry.Catalog, c.Overrides)
		if err != nil {
			return nil, Usage(err)
		}
		loaded.ApplyTo(c.Workspace)
		c.loaded = loaded
	}
	return c.loaded, nil
}

// Reload makes the next use of the configuration read it again.
func (c *Call) Reload() { c.loaded = nil }

// Printf writes for people. A closed pipe is no reason to stop.
func (c *Call) Printf(format string, args ...any) { _, _ = fmt.Fprintf(c, format, args...) }

// Write writes for people, and keeps a failure, such as a full disk, for Conclude.
func (c *Call) Write(text []byte) (int, error) {
	n, err := c.Out.Write(text)
	if err != nil && c.Out != c.Stderr && !errors.Is(err, syscall.EPIPE) {
		c.unwritten = err
	}
	return n, err
}

// Emit writes a command's result: value with --json, and otherwise whatever text prints.
func (c *Call) Emit(value any, text func()) error {
	if !c.JSON {
		text()
		return nil
	}
	return c.EmitJSON(value)
}

func (c *Call) EmitJSON(value any) error {
	c.Emitted = true
	encoder := json.NewEncoder(c.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// WantArgs refuses too few or too many arguments.
func (c *Call) WantArgs(least, most int) error {
	if len(c.Args) >= least && len(c.Args) <= most {
		return nil
	}
	args, example := "", ""
	if command := c.Registry.Command(c.Word); command != nil {
		args, example = command.Args, command.Example
	} else if a, _ := c.Registry.Target(c.Word); a != nil {
		args, example = a.Args, a.Example
	}
	example, _, _ = strings.Cut(example, "\n")
	if most == 0 {
		return Usagef("%s takes no arguments, but got %q; for example: %s", c.Word, c.Args[0], example)
	}
	return Usagef("%s takes %s; for example: %s", c.Word, args, example)
}

// InstanceKey aims a key of the target's table at the instance that was named.
func (c *Call) InstanceKey(key string) string {
	if a, instance := c.Registry.Target(c.Word); a != nil && a.Table != nil && instance != "" {
		if rest, ours := strings.CutPrefix(key, a.Table.Name()+"."); ours {
			return a.Table.Section(instance) + "." + rest
		}
	}
	return key
}

const MostJobs = 4096

// NewPlan returns a plan of the call's workspace with nothing declared.
func (c *Call) NewPlan() (*plan.Plan, error) {
	cfg, err := c.Config()
	if err != nil {
		return nil, err
	}
	p, err := plan.New(c.Workspace, c.Registry.Catalog, cfg, c.GoStages)
	return p, Usage(err)
}

// Plan declares targets and makes them the goals.
func (c *Call) Plan(targets ...string) (*plan.Plan, error) {
	p, err := c.NewPlan()
	if err != nil {
		return nil, err
	}
	for _, word := range targets {
		if err := p.Want(word, true); err != nil {
			return nil, Usage(err)
		}
	}
	return p, nil
}

// SetOwn overrides a key of the table, or the instance, of the target that was called.
func (c *Call) SetOwn(key string, values ...string) {
	a, instance := c.Registry.Target(c.Word)
	c.Set(a.Table.Section(instance)+"."+key, values...)
}
