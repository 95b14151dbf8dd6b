package engineconfig

// This file chooses the two engines that a gate or a suite compares.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Sides are the keys that name a candidate and its baseline. A table inlines them.
type Sides struct {
	Candidate        string            `key:"candidate" help:"The engine on trial. The default is the workspace's own."`
	Baseline         string            `key:"baseline" help:"Another engine, or a git revision of the candidate. The default is HEAD, or the candidate itself if either side has options."`
	CandidateOptions map[string]string `key:"candidate_options" help:"Engine options for the candidate alone."`
	BaselineOptions  map[string]string `key:"baseline_options" help:"Engine options for the baseline alone."`
}

// ChooseSides applies the defaults, and returns what to pass to AddBoth.
func ChooseSides(d *plan.Declaration, s Sides) (candidate, baseline Use, err error) {
	candidate = Use{Options: s.CandidateOptions}
	if candidate.Name, err = s.candidate(d.Plan); err != nil {
		return candidate, baseline, d.KeyError("candidate", err)
	}
	name, _ := splitRevision(d.Plan, candidate.Name)
	e, err := Find(d.Plan, name)
	switch {
	case err != nil:
		return candidate, candidate, nil // AddBoth blames the right key.
	case s.Baseline != "":
		baseline, err = namedBaseline(d, s.Baseline, cmp.Or(e.netless, untuned(d.Plan, name)), e)
	case e.net != "":
		baseline = Use{Name: e.netless}
	case len(e.tunings) > 0:
		baseline = Use{Name: e.tunings[len(e.tunings)-1].Engine}
	case len(s.CandidateOptions)+len(s.BaselineOptions) > 0:
		baseline = candidate
	default:
		baseline, err = earlierSelf(d, name, e)
	}
	baseline.Options = s.BaselineOptions
	if err != nil {
		err = d.KeyError("baseline", err)
	}
	return candidate, baseline, err
}

func (s Sides) candidate(p *plan.Plan) (string, error) {
	if s.Candidate != "" {
		return OrOwn(p, s.Candidate)
	}
	own, err := ownAgainst(p, s.Baseline)
	onlyAnOpponent := own == s.Baseline && own != Squire && IsReadyMade(p, own) && len(s.CandidateOptions)+len(s.BaselineOptions) == 0
	if err == nil && onlyAnOpponent {
		err = fmt.Errorf("name the engine that is to meet %s", own)
	}
	return own, err
}

// namedBaseline tells an engine from a revision of the candidate. A table's name comes first,
// and a program on PATH last, since many a branch is called test or base.
func namedBaseline(d *plan.Declaration, word, candidate string, e Engine) (Use, error) {
	if word == Squire || d.Plan.Config.Sets(Table, word) || IsTuned(d.Plan, word) || netNamed(d.Plan, word) != "" {
		return Use{Name: word}, nil
	}
	if word == bundledRevision {
		return Use{Name: Squire, Revision: bundledRevision}, nil
	}
	if committed(d, e, word) {
		return Use{Name: candidate, Revision: word}, nil
	}
	_, err := Find(d.Plan, word)
	switch {
	case relativeToHead(word) && inGit(d.Plan, e):
		err = fmt.Errorf("git has no revision %q of %s", word, e.Dir)
	case relativeToHead(word):
		err = fmt.Errorf("%s has no revision %s, since it is not built from a dir in a git repository", candidate, word)
	case err == nil || strings.Contains(word, "@") || d.Plan.Exists(word):
		return Use{Name: word}, nil
	case inGit(d.Plan, e):
		err = fmt.Errorf("git has no revision %q of %s, and %w", word, e.Dir, err)
	}
	return Use{Name: word}, err
}

// earlierSelf returns the candidate as it was before the user's edits.
func earlierSelf(d *plan.Declaration, candidate string, e Engine) (Use, error) {
	switch {
	case committed(d, e, "HEAD"):
		return Use{Name: candidate, Revision: "HEAD"}, nil
	case e.Dir != "" && path.Base(e.Binary) == Squire:
		return Use{Name: Squire, Revision: bundledRevision}, nil
	case e.Dir != "":
		return Use{}, fmt.Errorf("%s is in no git commit, so %s has no earlier version to meet; "+
			"commit it before editing, or name another engine with --baseline", e.Dir, candidate)
	case e.Path != "":
		return Use{}, fmt.Errorf("%s is a ready-made program, with no earlier version to meet; "+
			"name another engine with --baseline, or set baseline_options", candidate)
	}
	return Use{Name: candidate}, nil // The bundled Squire has only itself, and the stage warns of that.
}

func committed(d *plan.Declaration, e Engine, revision string) bool {
	if !inGit(d.Plan, e) {
		return false
	}
	tree := e.tree(d.Plan.Workspace)
	if tree.Has(context.Background(), revision) {
		return true
	}
	if err := tree.CheckTrust(context.Background()); err != nil {
		d.Fail(keyError(d.Plan, e.name, "dir", err))
	}
	return false
}

// AddBoth adds two engines as the inputs "candidate" and "baseline", under names that tell them apart.
func AddBoth(d *plan.Declaration, candidate, baseline Use) (engineio.Settings, engineio.Settings) {
	candidate.Role, baseline.Role = "candidate", "baseline"
	candidate.onlyMoves, baseline.onlyMoves = true, true
	a, b := Add(d, candidate), Add(d, baseline)
	if a.Name == b.Name {
		a.Name, b.Name = a.Name+optionsLabel(candidate.Options), b.Name+optionsLabel(baseline.Options)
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
