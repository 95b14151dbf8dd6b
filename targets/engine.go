package targets

// This file is the target engine.

import (
	"fmt"
	"slices"
	"strings"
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
		return d.unknown(d.stage.Name)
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

// includeEngines stands for each configured source tree, and for the builds that the king study asks for dumps.
func (d *declaration) includeEngines() {
	names := d.config.instances(enginesTable)
	var variants []string
	if features := knownArtifacts["features"]; features != nil {
		for _, instance := range d.instancesOf(features) {
			study, _ := d.need(qualified(features.name, instance)) // Trouble with its games is none of the engine's.
			for _, stage := range study.stage.Needs() {
				if rest, ok := strings.CutPrefix(stage, "engine:"); ok && d.declared[stage].err == nil {
					name, _, _ := strings.Cut(rest, ":")
					names, variants = append(names, name), append(variants, stage)
				}
			}
		}
	}
	if len(names) == 0 {
		names = []string{squireName}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if s, _ := enginesTable.named(d.config, name); s.Path == "" && s.Definition == "" {
			d.include(qualified("engine", name))
		}
	}
	for _, stage := range variants {
		if !slices.Contains(d.included, stage) {
			d.included = append(d.included, stage)
		}
	}
}
