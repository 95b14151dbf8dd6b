package commands

// This file decides whether a patch has earned its place in the sources.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// checkEarned fails unless the tuner's result is fresh, and the engine with it has passed a gate against the engine without.
func checkEarned(ctx context.Context, c *call.Call, tuner string) error {
	p, err := c.NewPlan()
	if err != nil {
		return err
	}
	what, stage, _ := p.Tuning(tuner)
	if err := p.Want(stage, false); err != nil {
		return err
	}
	tuning := slices.Clone(p.Goals)
	var sides []artifacts.Input
	if !what.Gated {
		sides, err = wantSides(p, tuner)
		if err != nil {
			return err
		}
	}
	outcomes, err := p.Outcomes(ctx)
	if err != nil {
		return err
	}
	for _, goal := range tuning {
		if o := call.OutcomeOf(outcomes, goal.Stage); o.State != artifacts.Fresh {
			return fmt.Errorf("%s is %s (%s%s); run `%s` again", o.Name, o.State, o.Reason, o.Error, c.Spell(tuner))
		}
	}
	if what.Gated {
		return nil
	}
	return checkGated(ctx, c, p, tuner, sides, outcomes)
}

// wantSides returns the files of the two engines that the tuner's gate would play, and makes goals of their stages.
func wantSides(p *plan.Plan, tuner string) ([]artifacts.Input, error) {
	holder := &plan.Declaration{Plan: p, Stage: &artifacts.Stage{Name: "apply"}}
	candidate, baseline, err := engineconfig.ChooseSides(holder, engineconfig.Sides{Candidate: tuner})
	if err != nil {
		return nil, err
	}
	engineconfig.AddBoth(holder, candidate, baseline)
	for _, in := range holder.Stage.Inputs {
		if in.Stage != "" {
			holder.Fail(p.Want(in.Stage, false))
		}
	}
	return holder.Stage.Inputs, holder.Err
}

// checkGated looks at the last match of each gate. It goes by their manifests, since a gate is often run with flags.
func checkGated(ctx context.Context, c *call.Call, p *plan.Plan, tuner string, sides []artifacts.Input, outcomes []artifacts.Outcome) error {
	refusal := fmt.Errorf("%s, as it is now, has not been through the gate; run `%s`", tuner, c.Spell("gate", "--candidate", tuner))
	for _, instance := range append(p.InstancesOf(p.Catalog.Named("gate")), "") {
		result := c.Workspace.Abs((&plan.Declaration{Instance: instance}).OutPath("gate/gate.json"))
		made, err := manifest.Read(result + manifest.Suffix)
		if err != nil || slices.ContainsFunc(sides, func(in artifacts.Input) bool { return !wasRead(ctx, c, made, in, outcomes) }) {
			continue
		}
		text, err := os.ReadFile(result)
		if out, _ := made.Output("result"); err != nil || out.Digest != digest.Of(text) {
			continue
		}
		match, err := elo.ReadMatch(text)
		if err != nil || match.Passed {
			return err
		}
		refusal = errors.New(tuner + " did not pass the gate: " + match.Reason)
	}
	return refusal
}

// wasRead reports whether a build read the present content of an input, under its role.
func wasRead(ctx context.Context, c *call.Call, build *manifest.Manifest, in artifacts.Input, outcomes []artifacts.Outcome) bool {
	read := func(content manifest.Digest) bool {
		return slices.ContainsFunc(build.Inputs, func(old manifest.Input) bool { return old.Role == in.Role && old.Content() == content })
	}
	switch {
	case in.Stage == "" && in.Data != nil:
		return read(digest.Of(in.Data))
	case in.Stage == "":
		content, err := digest.OfFile(ctx, c.Workspace.Abs(in.Path))
		return err == nil && read(content)
	}
	maker := call.OutcomeOf(outcomes, in.Stage)
	if maker.State != artifacts.Fresh {
		return false
	}
	wanted := cmp.Or(in.Output, maker.Manifest.Declared[0].Name)
	return !slices.ContainsFunc(maker.Manifest.Outputs, func(out manifest.Output) bool {
		return strings.HasPrefix(out.Name+"/", wanted+"/") && !read(out.Content())
	})
}
