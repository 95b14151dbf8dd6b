package targets

// This file chooses the two engines that a gate or a suite compares.

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/sourcetree"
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
	name := candidate.name
	if before, _, ok := strings.Cut(name, "@"); ok && !d.exists(name) {
		name = before
	}
	e, err := d.findEngine(name)
	switch {
	case err != nil:
		return candidate, candidate, nil // bothEngines blames the right key.
	case s.Baseline != "":
		baseline, err = d.namedBaseline(s.Baseline, name, e)
	case len(s.CandidateOptions)+len(s.BaselineOptions) > 0:
		baseline = candidate
	default:
		baseline, err = d.earlierSelf(name, e)
	}
	if baseline.options = s.BaselineOptions; err != nil {
		err = d.keyError("baseline", err)
	}
	return candidate, baseline, err
}

// namedBaseline tells an engine from a revision of the candidate. A table's name comes first,
// and a program on PATH last, since many a branch is called test or base.
func (d *declaration) namedBaseline(word, candidate string, e foundEngine) (engineUse, error) {
	if word == squireName || d.config.sets(enginesTable, word) {
		return engineUse{name: word}, nil
	}
	if word == bundledRevision {
		return engineUse{name: squireName, revision: bundledRevision}, nil
	}
	if d.committed(e, word) {
		return engineUse{name: candidate, revision: word}, nil
	}
	_, err := d.findEngine(word)
	switch {
	case err == nil || strings.Contains(word, "@") || d.exists(word):
		return engineUse{name: word}, nil
	case d.inGit(e):
		err = fmt.Errorf("git has no revision %q of %s, and %w", word, e.Dir, err)
	case strings.HasPrefix(word, "HEAD"):
		err = fmt.Errorf("%s has no revision %s, since it is not built from a dir in a git repository", candidate, word)
	}
	return engineUse{name: word}, err
}

// earlierSelf returns the candidate as it was before the user's edits.
func (d *declaration) earlierSelf(candidate string, e foundEngine) (engineUse, error) {
	switch {
	case d.committed(e, "HEAD"):
		return engineUse{name: candidate, revision: "HEAD"}, nil
	case e.Dir != "" && path.Base(e.Binary) == squireName:
		return engineUse{name: squireName, revision: bundledRevision}, nil
	case e.Dir != "":
		return engineUse{}, fmt.Errorf("%s is in no git commit, so %s has no earlier version to meet; "+
			"commit it before editing, or name another engine with --baseline", e.Dir, candidate)
	case e.Path != "":
		return engineUse{}, fmt.Errorf("%s is a ready-made program, with no earlier version to meet; "+
			"name another engine with --baseline, or set baseline_options", candidate)
	}
	return engineUse{name: candidate}, nil // The bundled Squire has only itself, and the stage warns of that.
}

func (d *declaration) committed(e foundEngine, revision string) bool {
	return d.inGit(e) && sourcetree.Tree{Dir: d.workspace.Abs(e.Dir)}.Has(context.Background(), revision)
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
func (d *declaration) bothEngines(candidate, baseline engineUse) (engineio.Settings, engineio.Settings) {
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

// optionsLabel leaves out the folder of a file, which must not enter a key.
func optionsLabel(options map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(options)) {
		parts = append(parts, name+"="+options[name][strings.LastIndexAny(options[name], `/\`)+1:])
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
