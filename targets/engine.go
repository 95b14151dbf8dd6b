package targets

// This file is the target engine.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

func init() {
	register(artifact{
		name: "engine", table: enginesTable, anyInstance: true, declare: declareEngine,
		summary: "Build the engines from their sources, with the variants that the king study uses",
		example: "kingmaker engine --set engines.squire.flags=CFLAGS=-march=native",
		inAll:   func(d *declaration) bool { return d.instance == "" },
	})
}

func declareEngine(d *declaration) error {
	if d.instance == "" {
		d.includeEngines()
		return nil
	}
	name, revision, _ := strings.Cut(d.instance, "@")
	if strings.Contains(revision, ":") || name != squireName && !d.config.sets(enginesTable, name) {
		var valid []string
		for _, other := range append(d.config.instances(enginesTable), squireName) {
			valid = append(valid, qualified("engine", other))
		}
		return fmt.Errorf("%w %q%s", errUnknownTarget, d.stage.Name, suggest.Hint(d.stage.Name, valid))
	}
	e, err := d.findRevision(name, revision)
	if err != nil {
		return err
	}
	if e.Path != "" {
		return fmt.Errorf("there is nothing to build for the engine %s, which is the program %s", name, e.Path)
	}
	return d.declareBuild(e, engineUse{revision: revision})
}

// includeEngines stands for each configured source tree, or else Squire, and for those of their variants that the king study uses.
func (d *declaration) includeEngines() {
	names := slices.DeleteFunc(d.config.instances(enginesTable), d.isReadyMade)
	if len(names) == 0 && !d.isReadyMade(squireName) {
		names = []string{squireName}
	}
	var studied []string
	features := knownArtifacts["features"]
	for _, instance := range d.instancesOf(features) {
		if !features.inAll(&declaration{plan: d.plan, target: features, instance: instance}) {
			continue // Its features come from elsewhere.
		}
		if study, _ := d.need(qualified(features.name, instance)); study != nil { // Trouble with its games is none of the engine's.
			studied = append(studied, study.stage.Needs()...)
		}
	}
	for _, name := range names {
		d.include(qualified("engine", name))
		for _, stage := range studied {
			if strings.HasPrefix(stage, qualified("engine", name)+":") {
				d.include(stage)
			}
		}
	}
}

func (p *plan) isReadyMade(name string) bool {
	s, _ := enginesTable.named(p.config, name)
	return s.Path != "" || s.Definition != ""
}
