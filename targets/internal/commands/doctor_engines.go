package commands

// This file is how doctor builds an engine and tries its commands.

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/declare"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// An examination says what an engine can do.
type examination struct {
	Name string `json:"name"`
	// Title is the name that it gives itself.
	Title     string             `json:"title"`
	Protocol  string             `json:"protocol"`
	Options   []string           `json:"options"`
	Abilities []engineio.Ability `json:"abilities"`
}

// enginesInUse names those with a table, and any others that the declared stages run.
func enginesInUse(p *plan.Plan) []string {
	names := slices.Concat(p.Config.Instances(engineconfig.Table), p.Engines)
	slices.Sort(names)
	return slices.Compact(names)
}

var enginePrefix = regexp.MustCompile(`^engine [^:]*: `)

// checkEngine returns an error only if doctor cannot go on.
func (d *diagnosis) checkEngine(ctx context.Context, c *call.Call, name string) error {
	p, err := c.NewPlan()
	if err != nil {
		return err
	}
	// The study's engine is tried in the build that the study would use.
	use, label := engineconfig.Use{Name: name, Key: "engine", Dump: true, Eval: true}, "engine "+name
	study, chosen := declare.KingTable.Named(p.Config, "")
	if study.Engine == name || study.Engine == "" && name == engineconfig.Squire {
		use.Variant, use.Flags = "dump", study.EngineFlags
	}
	if _, err := engineconfig.Find(p, name); err != nil {
		d.add(label, recipe.Fail, err.Error())
		return nil
	}
	found := examination{Name: name}
	if err := p.Add(&plan.Declaration{Plan: p}, "doctor", func(stage *plan.Declaration) error { return declareExamination(stage, use, &found) }); err != nil {
		d.add(label, recipe.Fail, err.Error())
		return nil
	}
	p.Goals = []plan.Goal{{Stage: "doctor"}}
	outcomes, err := d.buildEngine(ctx, c, p, label)
	if err != nil || len(outcomes) == 0 {
		return err
	}
	for _, o := range outcomes {
		if o.Error != "" {
			d.add(label, recipe.Fail, enginePrefix.ReplaceAllString(o.Error, ""))
			return nil
		} else if o.Manifest != nil && o.Manifest.Engine != nil && o.Manifest.Engine.Compiler != "" {
			d.add("compiler", recipe.Pass, o.Manifest.Engine.Compiler)
		}
	}
	d.Engines = append(d.Engines, found)
	if !slices.ContainsFunc(found.Abilities, func(a engineio.Ability) bool { return a.Broken }) {
		d.add(label, recipe.Pass, fmt.Sprintf("%s speaks %s", cmp.Or(found.Title, name), found.Protocol))
	}
	for _, a := range found.Abilities {
		switch studied := chosen && study.Engine == name && a.Name == engineio.AbilityDump; {
		case a.Broken, studied && a.Stops:
			d.add(label, recipe.Fail, a.Name+": "+a.Detail)
		case a.Name == engineio.AbilityScores && !a.Has:
			d.add(label, recipe.Warn, a.Name+": "+a.Detail)
		case studied && !a.Has:
			d.add(label, recipe.Fail, fmt.Sprintf("king.engine is %s, which gives no dump; add the command, or describe its own in [engines.%[1]s.dump]", name))
		case studied:
			if err := declare.KingColumns(study).Check("the dump of "+name, a.Columns); err != nil {
				d.add(label, recipe.Warn, err.Error())
			}
		}
	}
	return nil
}

// buildEngine gives no outcomes for an engine that waits for a stage such as net, which is too slow for a check-up.
func (d *diagnosis) buildEngine(ctx context.Context, c *call.Call, p *plan.Plan, label string) ([]artifacts.Outcome, error) {
	graph, err := p.Graph()
	if err != nil {
		d.add(label, recipe.Fail, err.Error())
		return nil, nil
	}
	outcomes, err := c.Workspace.Status(ctx, graph)
	if err != nil {
		return nil, err
	}
	for _, o := range slices.Backward(outcomes) {
		if o.Name != "doctor" && !strings.HasPrefix(o.Name, "engine:") && !o.State.Current() {
			d.add(label, recipe.Warn, fmt.Sprintf("it needs %s, and so was not tried; run `kingmaker %[1]s` first", o.Name))
			return nil, nil
		}
	}
	return call.Observed(c, func(w *artifacts.Workspace) ([]artifacts.Outcome, error) {
		w.Observer = progressOnly{w.Observer}
		return w.Build(ctx, graph)
	})
}

// progressOnly shows that an engine is compiling, and leaves the results to doctor.
type progressOnly struct{ artifacts.Observer }

func (o progressOnly) Started(stage, reason string) {
	if stage != "doctor" {
		o.Observer.Started(stage, reason)
	}
}

func (o progressOnly) Finished(outcome artifacts.Outcome) {
	if n, ok := o.Observer.(call.Narrator); ok {
		n.Stop(outcome.Name)
	}
}

func declareExamination(d *plan.Declaration, use engineconfig.Use, found *examination) error {
	declareSession(d, engineconfig.Add(d, use), func(ctx context.Context, session *engineio.Session) error {
		about, abilities, err := session.Examine(ctx)
		found.Title, found.Protocol, found.Options, found.Abilities = about.Name, about.Protocol, about.Options, abilities
		return err
	})
	return nil
}

// declareSession makes a stage with no outputs that talks to an engine, which so gets its files just as in any other.
func declareSession(d *plan.Declaration, settings engineio.Settings, talk func(context.Context, *engineio.Session) error) {
	d.Stage.Volatile = true
	d.SetRecipe(recipe.Bound{Package: reflect.TypeFor[engineio.Session]().PkgPath(), Run: func(ctx context.Context, job recipe.Job) error {
		session := engineio.New(settings, job, job.Scratch)
		defer func() { _ = session.Close() }()
		return talk(ctx, session)
	}})
}
