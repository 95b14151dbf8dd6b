package record

// This file makes the records of a build.

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A Recorder writes the records of one build.
type Recorder struct {
	plan *plan.Plan
	// warn tells the user what a record has to do without.
	warn func(text string)

	once sync.Once
	// snapshots holds each engine's folder, by its Dir.
	snapshots map[string]snapshot
}

// NewRecorder returns one for a plan that is about to be built.
func NewRecorder(p *plan.Plan, warn func(string)) *Recorder { return &Recorder{plan: p, warn: warn} }

// NoteSources looks at the engines' sources, once. It should be called as soon as anything
// is computed, since an author goes on editing and committing during a long match.
func (r *Recorder) NoteSources(ctx context.Context) {
	r.once.Do(func() {
		r.snapshots = map[string]snapshot{}
		for _, d := range r.plan.Order {
			for _, use := range d.Engines {
				if _, taken := r.snapshots[use.Dir]; use.Dir != "" && !taken {
					r.snapshots[use.Dir] = takeSnapshot(ctx, use)
				}
			}
		}
	})
}

// Has reports whether a build has a record already, and one with that note if it is not empty.
func (r *Recorder) Has(m *manifest.Manifest, note string) (bool, error) {
	names, err := experiment.Names(r.plan.Workspace.Root)
	if err != nil {
		return false, err
	}
	results, _ := experiment.Read(r.plan.Workspace.Root, withID(names, ID(m))) // A torn one is as good as none.
	return len(results) > 0 && (note == "" || results[0].HasNote(cleanNote(note))), nil
}

func cleanNote(note string) string {
	return secret.Hide("note", secret.Mask(strings.Join(strings.Fields(note), " ")))
}

// Write records a built stage, and returns the path of the record. built gives the manifest of any stage of the build.
func (r *Recorder) Write(ctx context.Context, stage string, built func(stage string) *manifest.Manifest, h experiment.Headline, note string) (string, error) {
	r.NoteSources(ctx)
	d := r.plan.Declared[stage]
	record, err := r.describe(ctx, d, chainOf(built(stage), built))
	if err != nil {
		return "", err
	}
	record.Headline, record.Note = h, cleanNote(note)
	if record.Figures == nil {
		record.Figures = map[string]float64{}
	}
	record.Rerun.Target, record.Rerun.Flags, record.Rerun.Config = d.Stage.Target, d.Stage.Flags, d.Stage.Config()
	return record.write(r.plan.Workspace.Root)
}

// chainOf lists a build after all that it was made from.
func chainOf(last *manifest.Manifest, built func(string) *manifest.Manifest) []*manifest.Manifest {
	var chain []*manifest.Manifest
	visited := map[string]bool{}
	var visit func(m *manifest.Manifest)
	visit = func(m *manifest.Manifest) {
		visited[m.Stage] = true
		for _, in := range m.Inputs {
			if in.Stage != "" && !visited[in.Stage] && built(in.Stage) != nil {
				visit(built(in.Stage))
			}
		}
		chain = append(chain, m)
	}
	visit(last)
	return chain
}

// describe returns the record of a chain of builds, without its headline and its command.
func (r *Recorder) describe(ctx context.Context, d *plan.Declaration, chain []*manifest.Manifest) (*Record, error) {
	result := chain[len(chain)-1]
	record := &Record{Summary: experiment.Summary{
		Version: experiment.Version, ID: ID(result), Target: result.Stage, Date: time.Now().UTC(),
		Engines: []experiment.Engine{}, Settings: d.Settings(),
	}}
	var uses []plan.EngineUse
	for _, m := range chain {
		record.Rerun.Stages = append(record.Rerun.Stages, brief(r.plan, m))
		if maker := r.plan.Declared[m.Stage]; maker != nil {
			uses = append(uses, maker.Engines...)
		}
	}
	record.Rerun.Measured = r.measurements(chain[:len(chain)-1])
	words := strings.Join(d.Stage.Config(), "\n") + fmt.Sprint(d.Stage.Flags)
	trees := map[string]Tree{}
	for _, use := range uses {
		if _, done := trees[use.Dir]; use.Dir == "" || done {
			continue
		}
		tree, err := r.describeTree(ctx, use, chain, words)
		if err != nil {
			return nil, fmt.Errorf("the sources in %s: %w", use.Dir, err)
		}
		trees[use.Dir], record.Rerun.Trees = tree, append(record.Rerun.Trees, tree)
	}
	if len(d.Engines) > 0 {
		uses = d.Engines
	}
	for _, use := range uses {
		e := r.describeEngine(ctx, use, trees[use.Dir], chain)
		if len(d.Engines) == 0 {
			e.Role = ""
		}
		alike := func(other experiment.Engine) bool { return other.Label() == e.Label() }
		if e.Role == "baseline" || !slices.ContainsFunc(record.Engines, alike) {
			record.Engines = append(record.Engines, e)
		}
	}
	// As settings, the sides would read as HEAD~4, which soon means another commit.
	if _, _, isMatch := record.Match(); isMatch {
		delete(record.Settings, "candidate")
		delete(record.Settings, "baseline")
	}
	return record, nil
}

// measurements returns the outputs of those builds that cannot be repeated and that are a little text.
func (r *Recorder) measurements(chain []*manifest.Manifest) map[string]map[string]string {
	const maxSize = 16 << 10
	measured := map[string]map[string]string{}
	for _, m := range chain {
		if m.NotRepeatable == "" || slices.ContainsFunc(m.Outputs, func(out manifest.Output) bool { return out.Size > maxSize || out.Path != "" }) {
			continue
		}
		texts := map[string]string{}
		for _, out := range m.Outputs {
			if data, err := r.plan.Workspace.ReadStored(m, out.Name); err == nil && utf8.Valid(data) && digest.Of(data) == out.Digest {
				texts[out.Name] = string(data)
			}
		}
		if len(texts) == len(m.Outputs) {
			measured[m.Stage] = texts
		}
	}
	return measured
}

func (r *Recorder) describeEngine(ctx context.Context, use plan.EngineUse, tree Tree, chain []*manifest.Manifest) experiment.Engine {
	e := experiment.Engine{Name: use.Name, Role: use.Role, Variant: use.Variant}
	revision := tree.Head
	if use.Revision == "" {
		e.Changes = tree.fingerprint
	} else if i := slices.IndexFunc(chain, func(m *manifest.Manifest) bool { return m.Stage == use.Build }); i >= 0 && chain[i].Engine != nil {
		revision = chain[i].Engine.Commit
	}
	if revision == "" {
		return e
	}
	e.Commit = revision
	if c, err := use.Tree.LastChange(ctx, revision); err == nil {
		e.Commit, e.Subject, e.Committed = c.ID, c.Subject, c.Time
	}
	if e.Changes != "" {
		e.Dir, e.Sources, e.Exclude = tree.Dir, use.Tree.Sources, use.Tree.Exclude
	}
	return e
}

// isSource reports whether an input is a file of an engine's folder or of a revision of it.
func isSource(in manifest.Input) bool { return in.Role == "sources" && in.Stage == "" }

// brief leaves out of a manifest what is long, what git knows, and what only suits this machine.
func brief(p *plan.Plan, full *manifest.Manifest) *manifest.Manifest {
	m := *full
	m.Target, m.Flags, m.Config, m.Code.Parts, m.RanOn, m.Inputs = "", nil, nil, nil, nil, nil
	m.Findings = manifest.Findings{Counts: manifest.Counts{}, NotRepeatable: full.NotRepeatable}
	sources, size := digest.NewWriter(), int64(0)
	for _, in := range full.Inputs {
		if isSource(in) {
			_, _ = fmt.Fprintln(sources, in.Name, in.Digest)
			size += in.Size
			continue
		}
		in.Path = p.Portable(in.Path)
		m.Inputs = append(m.Inputs, in)
	}
	if size > 0 {
		m.Inputs = append(m.Inputs, manifest.Input{Role: "sources", Name: "its sources", Embedded: true, File: manifest.File{Size: size, Digest: sources.Sum()}})
	}
	if seen := full.Observed; seen != nil {
		m.Observed = &manifest.Observed{Files: briefFiles(seen.Files), Variables: seen.Variables, CPU: seen.CPU}
	}
	return &m
}

// briefFiles keeps the files that go with the workspace. One digest stands for the rest, such as a compiler's hundreds of headers.
func briefFiles(seen []manifest.ObservedFile) []manifest.ObservedFile {
	var kept []manifest.ObservedFile
	others, anyOther := digest.NewWriter(), false
	for _, file := range seen {
		switch {
		case file.System:
		case filepath.IsAbs(plan.CleanPath(file.Path)) || runner.By(file.By) == runner.OnPath:
			_, _ = fmt.Fprintln(others, file.Path, file.Digest)
			anyOther = true
		default:
			kept = append(kept, file)
		}
	}
	if anyOther {
		kept = append(kept, manifest.ObservedFile{Path: "the installed headers, libraries or programs that it read", By: "tree", Digest: others.Sum()})
	}
	return kept
}
