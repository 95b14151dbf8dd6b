package commands

// This file holds the command that builds from nothing and compares.

import (
	"context"
	"errors"
	"fmt"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Verify is the command verify.
var Verify = call.Command{
	Name: "verify", Args: "[TARGET...]", Summary: "Compute a target again from nothing, aside, and compare the bytes",
	Example: "kingmaker verify model", Run: verify,
}

func verify(ctx context.Context, c *call.Call) error {
	p, graph, err := askedGraph(c)
	if err == nil {
		err = p.Survey(ctx, graph)
	}
	if err != nil {
		return err
	}
	var files []artifacts.Comparison
	outcomes, err := call.Observed(c, func(w *artifacts.Workspace) (outcomes []artifacts.Outcome, err error) {
		w.Observer = verifier{w.Observer}
		outcomes, files, err = w.Verify(ctx, graph)
		return outcomes, err
	})
	if err != nil {
		return err
	}
	different := 0
	for _, file := range files {
		if !file.Same && !file.Excused {
			different++
		}
	}
	err = c.Emit(struct {
		Different int                    `json:"different"`
		Files     []artifacts.Comparison `json:"files"`
		Stages    []artifacts.Outcome    `json:"stages"`
	}{different, files, outcomes}, func() {
		for _, file := range files {
			printSameness(c, file.Path, file.Same, file.Reason)
		}
	})
	if different > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %s did not come out the same", different, terminal.Plural(len(files), "file")))
	}
	return errors.Join(err, call.Failures(outcomes))
}

// printSameness says whether a file or a stage came out as it did before.
func printSameness(c *call.Call, name string, same bool, reason string) {
	word := terminal.Paint(c.Out, terminal.Red, "differs")
	if same {
		word = terminal.Paint(c.Out, terminal.Green, "same   ")
	}
	if reason != "" {
		name += " (" + reason + ")"
	}
	c.Printf("%s   %s\n", word, terminal.Clean(name))
}

// A verifier tells of a build whose files the user will never see.
type verifier struct{ artifacts.Observer }

func (v verifier) Started(stage, _ string) { v.Observer.Started(stage, "from nothing, aside") }

func (v verifier) Finished(o artifacts.Outcome) {
	brief := artifacts.Outcome{Name: o.Name, State: o.State, Shards: o.Shards, Seconds: o.Seconds, Error: o.Error, Reason: o.Reason}
	if o.State != artifacts.Failed {
		brief.Reason = "aside"
	}
	v.Observer.Finished(brief)
}
