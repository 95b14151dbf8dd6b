package declare

// This file is the target engine.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/show"
)

// Engine is the target engine.
var Engine = call.Target{
	Name: "engine", Table: engineconfig.Table, AnyInstance: true, Declare: declareEngine, Show: show.Engine,
	Summary: "Build the engines from their sources, with the variants that the king study uses",
	Example: "kingmaker engine --set engines.squire.flags=CFLAGS=-march=native",
	InAll:   func(d *plan.Declaration) bool { return d.Instance == "" },
}

func declareEngine(d *plan.Declaration) error {
	if d.Instance == "" {
		includeEngines(d)
		return nil
	}
	name, revision, _ := strings.Cut(d.Instance, "@")
	if strings.Contains(revision, ":") || name != engineconfig.Squire && !d.Plan.Config.Sets(engineconfig.Table, name) {
		var valid []string
		for _, other := range append(d.Plan.Config.Instances(engineconfig.Table), engineconfig.Squire) {
			valid = append(valid, plan.Qualified("engine", other))
		}
		return fmt.Errorf("%w %q%s", plan.ErrUnknownTarget, d.Stage.Name, suggest.Hint(d.Stage.Name, valid))
	}
	e, err := engineconfig.FindRevision(d.Plan, name, revision)
	if err != nil {
		return err
	}
	if e.Path != "" {
		return fmt.Errorf("there is nothing to build for the engine %s, which is the program %s", name, e.Path)
	}
	engineconfig.DeclareBuild(d, e, engineconfig.Use{Revision: revision})
	engineconfig.IncludeInstall(d, e, d.Stage.Name)
	return nil
}

// includeEngines stands for each configured source tree, or else Squire, and for those of their variants that the king study uses.
func includeEngines(d *plan.Declaration) {
	names := slices.DeleteFunc(d.Plan.Config.Instances(engineconfig.Table), func(name string) bool { return engineconfig.IsReadyMade(d.Plan, name) })
	if len(names) == 0 && engineconfig.IsSquire(d.Plan, "") && !engineconfig.IsReadyMade(d.Plan, engineconfig.Squire) {
		names = []string{engineconfig.Squire}
	}
	var studied []string
	features := d.Plan.Catalog.Named("features")
	for _, instance := range d.Plan.InstancesOf(features) {
		if !features.InAll(&plan.Declaration{Plan: d.Plan, Target: features, Instance: instance}) {
			continue // Its features come from elsewhere.
		}
		if study, _ := d.Plan.Need(plan.Qualified(features.Name, instance)); study != nil { // Trouble with its games is none of the engine's.
			studied = append(studied, study.Stage.Needs()...)
		}
	}
	for _, name := range names {
		d.Include(plan.Qualified("engine", name))
		if e, err := engineconfig.Find(d.Plan, name); err == nil { // Another target may have declared the build alone.
			engineconfig.IncludeInstall(d, e, plan.Qualified("engine", name))
		}
		for _, stage := range studied {
			if strings.HasPrefix(stage, plan.Qualified("engine", name)+":") {
				d.Include(stage)
			}
		}
	}
}
