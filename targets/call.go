package targets

// This file holds one use of the command line, and how it ends.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
)

// The exit statuses other than success.
const (
	statusFailed      = 1
	statusUsage       = 2
	statusInterrupted = 130
)

var errInterrupted = errors.New("interrupted; finished work is kept, and the next run goes on from it")

// An exitError chooses the exit status. Any other error gives statusFailed.
type exitError struct {
	error
	status int
}

func (e exitError) Unwrap() error { return e.error }

// ExitStatus is also how Mage learns the status.
func (e exitError) ExitStatus() int { return e.status }

// usage marks an error as a wrong call or configuration. It returns nil for nil.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return exitError{err, statusUsage}
}

func usagef(format string, args ...any) error { return usage(fmt.Errorf(format, args...)) }

// A call is a target with its arguments and flags.
type call struct {
	// word is the target as it was typed, and args the words after it.
	word string
	args []string
	// flags holds the values of each flag that was given.
	flags map[string][]string
	json  bool

	// out takes results for people: standard output, or standard error when that is kept for JSON.
	out, stdout, stderr io.Writer
	emitted             bool

	workspace *artifacts.Workspace
	overrides []override
	loaded    *config
	goStages  []Stage
}

// flag returns the last value given for a flag, or "".
func (c *call) flag(name string) string {
	if values := c.flags[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// on reports whether a switch was turned on.
func (c *call) on(name string) bool { return c.flag(name) == "true" }

// set overrides a key. It must come before the first use of config.
func (c *call) set(key string, values ...string) {
	c.overrides = append(c.overrides, override{"the command line", key, values})
}

// setUps adjust the workspace to the configuration, once that is loaded.
var setUps []func(*call, *config) error

func (c *call) config() (*config, error) {
	if c.loaded != nil {
		return c.loaded, nil
	}
	loaded, err := loadConfig(c.workspace, c.overrides)
	for _, setUp := range setUps {
		if err == nil {
			err = setUp(c, loaded)
		}
	}
	if err != nil {
		return nil, usage(err)
	}
	c.loaded = loaded
	return loaded, nil
}

// printf writes for people. A closed pipe is no reason to stop.
func (c *call) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.out, format, args...) }

// emit writes a command's result: value with --json, and otherwise whatever text prints.
func (c *call) emit(value any, text func()) error {
	if !c.json {
		text()
		return nil
	}
	return c.emitJSON(value)
}

func (c *call) emitJSON(value any) error {
	c.emitted = true
	encoder := json.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// wantArgs refuses too few or too many arguments.
func (c *call) wantArgs(least, most int) error {
	if len(c.args) >= least && len(c.args) <= most {
		return nil
	}
	args, example := "", ""
	if command := knownCommands[c.word]; command != nil {
		args, example = command.args, command.example
	} else if a, _ := findArtifact(c.word); a != nil {
		args, example = a.args, a.example
	}
	example, _, _ = strings.Cut(example, "\n")
	if most == 0 {
		return usagef("%s takes no arguments, but got %q; for example: %s", c.word, c.args[0], example)
	}
	return usagef("%s takes %s; for example: %s", c.word, args, example)
}

// conclude gives an error its exit status, and keeps the promise that --json always prints one object.
func (c *call) conclude(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	exit := exitError{err, statusFailed}
	if ctx.Err() != nil {
		exit = exitError{errInterrupted, statusInterrupted}
	} else if inner := (exitError{}); errors.As(err, &inner) {
		exit.status = inner.status
	}
	if c.json && !c.emitted {
		_ = c.emitJSON(buildReport{Stages: []artifacts.Outcome{}, Error: exit.Error()})
	}
	return exit
}
