package commands

// This file is the command status.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Status is the command status.
var Status = call.Command{
	Name: "status", Args: "[TARGET...]", Summary: "Say which stages are fresh, frozen, stale or restorable, why, and at what cost",
	Example: "kingmaker status model --check", Run: showStatus,
	Flags: []call.Flag{{Name: "check", Kind: call.SwitchFlag, Help: "exit with status 1 if anything is stale"}},
}

// askedGraph returns the graph of the call's arguments, by default all.
func askedGraph(c *call.Call) (*plan.Plan, *artifacts.Graph, error) {
	targets := c.Args
	if len(targets) == 0 {
		targets = []string{plan.AllTarget}
	}
	p, err := c.Plan(targets...)
	if err != nil {
		return nil, nil, err
	}
	graph, err := p.Graph()
	return p, graph, call.Usage(err)
}

func askedStatus(ctx context.Context, c *call.Call) (*plan.Plan, []artifacts.Outcome, error) {
	p, graph, err := askedGraph(c)
	if err != nil {
		return nil, nil, err
	}
	outcomes, err := p.Status(ctx, graph)
	return p, outcomes, err
}

func showStatus(ctx context.Context, c *call.Call) error {
	asBuilt, err := statusAsBuilt(ctx, c)
	if err != nil {
		return err
	}
	outcomes := asBuilt.withFlags(c)
	width, stale := 0, 0
	for _, o := range outcomes {
		width = max(width, len(o.Name))
		if !o.State.Current() && !o.Spared {
			stale++
		}
	}
	err = c.Emit(call.BuildReport{Stages: outcomes}, func() {
		for _, o := range outcomes {
			state := terminal.Paint(c.Out, call.StateColours[o.State], fmt.Sprintf("%-10s", call.StateWord(o)))
			c.Printf("%s\n", strings.TrimSpace(fmt.Sprintf("%s %-*s  %s", state, width, o.Name, terminal.Clean(cmp.Or(o.Error, o.Reason)))))
		}
		printCosts(c, outcomes)
	})
	err = errors.Join(err, call.Failures(outcomes))
	if err == nil && stale > 0 && c.On("check") {
		return fmt.Errorf("%d of %d stages are stale", stale, len(outcomes))
	}
	return err
}

// printCosts says how long each stale stage took when it was last built.
func printCosts(c *call.Call, outcomes []artifacts.Outcome) {
	var costs []string
	for _, o := range outcomes {
		if o.Cost > 0 {
			costs = append(costs, o.Name+" "+call.Seconds(o.Cost))
		}
	}
	if len(costs) > 0 {
		c.Printf("%s", "last took"+call.Paragraph("", costs)[len("last took"):])
	}
}
