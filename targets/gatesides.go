package targets

// This file chooses the two engines that a gate or a suite compares.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/engine/talk"
)

// sides are the keys that name a candidate and its baseline. A table inlines them.
type sides struct {
	Candidate        string            `key:"candidate" help:"The engine on trial. The default is the one that the workspace builds from a folder, or else squire."`
	Baseline         string            `key:"baseline" help:"Another engine, or a git revision of the candidate. The default is HEAD, or the candidate itself if either side has options."`
	CandidateOptions map[string]string `key:"candidate_options" help:"Engine options for the candidate alone."`
	BaselineOptions  map[string]string `key:"baseline_options" help:"Engine options for the baseline alone."`
}

func sideFlags(table string) []flag {
	return []flag{
		{name: "candidate", key: table + ".candidate", help: "put this `ENGINE` on trial"},
		{name: "baseline", key: table + ".baseline", help: "compare it with this `ENGINE`, or with itself at this git revision"},
	}
}

// chooseSides applies the defaults, and returns what to pass to bothEngines.
func (d *declaration) chooseSides(s sides) (candidate, baseline engineUse, err error) {
	candidate = engineUse{name: s.Candidate, options: s.CandidateOptions}
	if candidate.name == "" {
		if candidate.name, err = d.ownEngine(); err != nil {
			return candidate, baseline, d.keyError("candidate", err)
		}
	}
	baseline = engineUse{name: candidate.name, options: s.BaselineOptions}
	switch {
	case s.Baseline != "":
		baseline.name = s.Baseline
	case len(s.CandidateOptions)+len(s.BaselineOptions) > 0:
	case d.hasRevisions(candidate.name):
		baseline.revision = "HEAD"
	}
	return candidate, baseline, nil
}

// ownEngine returns the engine that the user is working on.
func (d *declaration) ownEngine() (string, error) {
	built := slices.DeleteFunc(d.config.instances(enginesTable), func(name string) bool {
		return d.config.where("engines", name, "dir") == ""
	})
	if len(built) > 1 {
		return "", fmt.Errorf("say which engine is on trial: %s", strings.Join(built, " or "))
	}
	return append(built, "squire")[0], nil
}

// bothEngines adds two engines as the inputs "candidate" and "baseline", under names that tell them apart.
func (d *declaration) bothEngines(candidate, baseline engineUse) (talk.Settings, talk.Settings) {
	candidate.role, baseline.role = "candidate", "baseline"
	a, b := d.engine(candidate), d.engine(baseline)
	if a.Name == b.Name {
		a.Name, b.Name = a.Name+optionsLabel(candidate.options), b.Name+optionsLabel(baseline.options)
	}
	if a.Name == b.Name {
		b.Name += " (baseline)"
	}
	return a, b
}

func optionsLabel(options map[string]string) string {
	var parts []string
	for _, name := range slices.SortedFunc(maps.Keys(options), cmp.Compare) {
		parts = append(parts, name+"="+options[name])
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
