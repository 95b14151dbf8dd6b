package commands

// This file holds the command that proves where files came from.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/code"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/trace"
)

// Audit is the command audit.
var Audit = call.Command{
	Name: "audit", Args: "[PATH...]", Summary: "Rehash outputs and their sources, and name each that is modified, missing, stale or stray",
	Example: "kingmaker audit out/king/model.json --deep", Run: audit,
	Flags: []call.Flag{{Name: "deep", Kind: call.SwitchFlag, Help: "also replay a sample of rows from their PGN with notnil/chess"}},
}

func chainOf(c *call.Call) *manifest.Chain {
	return &manifest.Chain{Root: c.Workspace.Root, Stored: c.Workspace.Maker}
}

// outputNamed returns the absolute path that a word stands for: a file or
// folder, or else the first output of a target or the one with that file name.
func outputNamed(c *call.Call, word string) string {
	file := c.Workspace.Abs(plan.CleanPath(word))
	if fspath.Taken(file) || strings.ContainsAny(word, `/\`) {
		return file
	}
	p, err := c.Plan(word)
	if err != nil {
		return file
	}
	// A target may include stages whose outputs stay in the store, as tune does its check.
	var paths []string
	for _, g := range p.Goals {
		for _, out := range p.Declared[g.Stage].Stage.Outputs {
			if out.Path != "" {
				paths = append(paths, out.Path)
			}
		}
	}
	if len(paths) > 0 {
		at := slices.IndexFunc(paths, func(path string) bool { return filepath.Base(path) == word })
		return c.Workspace.Abs(paths[max(at, 0)])
	}
	return file
}

type auditReport struct {
	Faults int                `json:"faults"`
	Files  []manifest.Finding `json:"files"`
	Deep   []*trace.Check     `json:"deep,omitempty"`
}

func audit(ctx context.Context, c *call.Call) error {
	var paths []string
	for _, word := range c.Args {
		paths = append(paths, outputNamed(c, word))
	}
	if len(paths) == 0 {
		paths = c.Workspace.Manifests()
		if fspath.Exists(c.Workspace.Abs(plan.OutFolder)) || len(paths) == 0 {
			paths = append(paths, c.Workspace.Abs(plan.OutFolder))
		}
	}
	chain, news := chainOf(c), newInputs(ctx, c)
	options := manifest.Audit{
		Outdated: func(l *manifest.Link) string { return cmp.Or(codeChange(l.Manifest), news[l.Key]) },
		Built:    hasStore,
		Frozen:   frozenStages(ctx, c),
	}
	var report auditReport
	var err error
	if report.Files, err = chain.Audit(ctx, options, paths...); err != nil {
		return err
	}
	for _, finding := range report.Files {
		if finding.Verdict.Fault() {
			report.Faults++
		}
	}
	if c.On("deep") {
		if err := report.deepen(ctx, &trace.Tracer{Workspace: c.Workspace, Chain: chain}); err != nil {
			return err
		}
	}
	if err := c.Emit(report, func() { report.print(c) }); err != nil || report.Faults == 0 {
		return err
	}
	return fmt.Errorf("the audit found %s", terminal.Plural(report.Faults, "fault"))
}

func hasStore(root string) bool {
	return fspath.Exists(filepath.Join(root, artifacts.StoreName))
}

// codeChange says how this program's code differs from that which made a manifest, or returns "".
func codeChange(m *manifest.Manifest) string {
	now := *m
	var err error
	if _, whole := m.Code.Parts["go"]; whole {
		now.Code.Parts, err = code.Of(recipe.PackageOf(m.Code.Package))
	} else {
		now.Code.Parts, err = code.Only(slices.Collect(maps.Keys(m.Code.Parts)))
	}
	if err != nil {
		return "this Kingmaker lacks the recipe that made it"
	}
	if changes := manifest.Changes(m, &now); len(changes) > 0 {
		return changes[0].String()
	}
	return ""
}

// newInputs finds, by key, what manifests cannot tell: a file that has joined a
// stage's inputs since, and a change in what Kingmaker itself supplies. Builds
// with other settings than the configured ones are not thereby stale.
func newInputs(ctx context.Context, c *call.Call) map[manifest.Digest]string {
	news := map[manifest.Digest]string{}
	p, err := c.Plan(plan.AllTarget)
	if err != nil || !hasStore(c.Workspace.Root) {
		return news // An audit needs no configuration.
	}
	outcomes, _ := p.Outcomes(ctx) // Without them there is no news.
	for _, o := range outcomes {
		if o.Previous == nil || slices.ContainsFunc(o.Changes, func(change manifest.Change) bool { return change.New == "" && change.Kind != manifest.KindObserved }) {
			continue
		}
		for _, change := range o.Changes {
			supplied := slices.ContainsFunc(o.Previous.Inputs, func(in manifest.Input) bool { return in.Embedded && in.Label() == change.Name })
			if change.Kind == manifest.KindObserved || change.Kind == manifest.KindInput && change.Stage == "" && (change.Old == "" || supplied) {
				news[o.Previous.Key] = change.String()
			}
		}
	}
	return news
}

// frozenStages tells which stages the configuration freezes, and what has changed since each was built.
func frozenStages(ctx context.Context, c *call.Call) func(*manifest.Link) (string, bool) {
	p, err := c.NewPlan()
	if err != nil || len(p.Config.Frozen) == 0 {
		return nil // An audit needs no configuration.
	}
	frozen, _ := p.FrozenStages()
	for _, word := range p.Config.Frozen {
		_ = p.Want(word, false) // Its manifest may still tell what has changed.
	}
	outcomes, _ := p.Outcomes(ctx)
	return func(l *manifest.Link) (string, bool) {
		return call.OutcomeOf(outcomes, l.Stage).Reason, slices.Contains(frozen, l.Stage)
	}
}

// deepen replays rows of each dataset that the audit found sound.
func (r *auditReport) deepen(ctx context.Context, tracer *trace.Tracer) error {
	sound := map[string]bool{}
	for _, finding := range r.Files {
		sound[tracer.Workspace.Abs(finding.Path)] = finding.Verdict == manifest.OK
	}
	for _, link := range slices.Clone(tracer.Chain.Links) {
		for _, out := range link.Outputs {
			if out.Path == "" || out.Rows == 0 || !sound[link.Abs(out.Path)] {
				continue
			}
			check, err := tracer.Check(ctx, link, out)
			if err != nil {
				return fmt.Errorf("replaying rows of %s: %w", out.Path, err)
			} else if check != nil {
				r.Deep, r.Faults = append(r.Deep, check), r.Faults+len(check.Wrong)
			}
		}
	}
	return nil
}

func (r *auditReport) print(c *call.Call) {
	line := func(colour terminal.Colour, word, path, reason string) {
		c.Printf("%s %s\n", terminal.Paint(c.Out, colour, fmt.Sprintf("%-9s", word)), terminal.Clean(path+": "+reason))
	}
	totals, stages := map[manifest.Verdict]int{}, map[string]bool{}
	for _, finding := range r.Files {
		totals[finding.Verdict]++
		if finding.Stage != "" {
			stages[finding.Stage] = true
		}
		if finding.Verdict.Fault() {
			line(terminal.Red, string(finding.Verdict), finding.Path, finding.Reason)
		} else if finding.Verdict != manifest.OK {
			line(terminal.Dim, string(finding.Verdict), finding.Path, finding.Reason)
		}
	}
	for _, check := range r.Deep {
		text := fmt.Sprintf("notnil/chess agrees on %d of %d sampled rows", check.Agreed, check.Agreed+check.Skipped+len(check.Wrong))
		if check.Skipped > 0 {
			text += fmt.Sprintf("; %d skipped: %s", check.Skipped, check.Why)
		}
		line(terminal.Dim, "replayed", check.Path, text)
		for _, wrong := range check.Wrong {
			line(terminal.Red, "wrong", check.Path, wrong)
		}
	}
	var parts []string
	for _, verdict := range slices.Sorted(maps.Keys(totals)) {
		parts = append(parts, strconv.Itoa(totals[verdict])+" "+string(verdict))
	}
	c.Printf("audited %s of %s: %s\n", terminal.Plural(len(r.Files), "file"), terminal.Plural(len(stages), "stage"), cmp.Or(strings.Join(parts, ", "), "none"))
}
