package declare

// This file finds what a workspace has built, and the state that it is in, for the report.

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/recipes/report"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

var errOwnState = errors.New("the report does not show itself")

// surveyForReport lists the stages that are built or belong to `all`, each after those that it needs.
func surveyForReport(ctx context.Context, p *plan.Plan) ([]report.Stage, error) {
	// This keeps out the report and whatever reads it, whose state would depend on this survey.
	p.Forbid(reportTarget, errOwnState)
	built := builtManifests(p)
	s := reportSurvey{workspace: p.Workspace, catalog: p.Catalog, built: built, stages: map[string]report.Stage{}}
	for _, name := range p.AllTargets() {
		if err := p.Want(name, false); err != nil && !errors.Is(err, errOwnState) {
			s.stages[name] = report.Stage{Name: name, State: string(artifacts.Failed), Reason: err.Error()}
		}
	}
	broken := slices.Sorted(maps.Keys(s.stages))
	for _, name := range slices.Sorted(maps.Keys(built)) {
		_ = p.Want(name, false) // What was built from flags alone cannot be declared now, and is shown as it is.
	}
	var outcomes []artifacts.Outcome
	graph, err := p.Graph()
	if err == nil {
		outcomes, err = p.Workspace.Status(ctx, graph)
	}
	if err != nil {
		return nil, err
	}
	var names []string
	for i, o := range outcomes {
		if built[o.Name] == nil && o.State == artifacts.Fresh {
			built[o.Name] = o.Manifest // It has no file but in the store.
		}
		s.stages[o.Name] = report.Stage{Name: o.Name, State: call.StateWord(o), Reason: cmp.Or(o.Error, o.Reason), Needs: graph.Stages()[i].Needs()}
		names = append(names, o.Name)
	}
	for _, name := range slices.Concat(names, broken, slices.Sorted(maps.Keys(built))) {
		s.add(name)
	}
	return s.ordered, nil
}

// builtManifests returns, by stage, the manifests under out/ and those of targets that wrote elsewhere.
func builtManifests(p *plan.Plan) map[string]*manifest.Manifest {
	built := map[string]*manifest.Manifest{}
	add := func(file string) {
		// A manifest that cannot be read is for audit to report.
		if m, err := manifest.Read(file); err == nil && m.Stage != reportTarget && len(m.Outputs) > 0 && len(m.Declared) > 0 {
			if other := built[m.Stage]; other == nil || m.Started.After(other.Started) {
				built[m.Stage] = m
			}
		}
	}
	_ = fs.WalkDir(os.DirFS(p.Workspace.Abs(plan.OutFolder)), ".", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(name, plan.ManifestSuffix) {
			add(filepath.Join(p.Workspace.Abs(plan.OutFolder), name))
		}
		return nil
	})
	for _, name := range p.TargetNames() {
		if history := p.Workspace.History(name); len(history) > 0 {
			for _, out := range history[0].Manifest.Declared {
				add(p.Workspace.Abs(out.Path + plan.ManifestSuffix))
				add(p.Workspace.Abs(plan.ManifestInside(out.Path, name)))
			}
		}
	}
	return built
}

type reportSurvey struct {
	workspace *artifacts.Workspace
	catalog   *plan.Catalog
	built     map[string]*manifest.Manifest
	// stages holds those that the configuration describes.
	stages  map[string]report.Stage
	seen    []string
	ordered []report.Stage
}

func (s *reportSurvey) add(name string) {
	stage, described := s.stages[name]
	if stage.Manifest = s.built[name]; slices.Contains(s.seen, name) || !described && stage.Manifest == nil {
		return
	}
	s.seen = append(s.seen, name)
	if !described {
		stage.Name, stage.State, stage.Reason = name, string(artifacts.Built), "the configuration does not describe it now"
	}
	if stage.Needs == nil && stage.Manifest != nil {
		for _, in := range stage.Manifest.Inputs {
			if in.Stage != "" && !slices.Contains(stage.Needs, in.Stage) {
				stage.Needs = append(stage.Needs, in.Stage)
			}
		}
	}
	for _, needed := range stage.Needs {
		s.add(needed)
	}
	if target, _ := s.catalog.Find(name); stage.Manifest != nil && target != nil {
		switch target.Name {
		case "model":
			s.addPrevious(&stage)
		case "book":
			stage.Summary, _ = s.workspace.ReadStored(stage.Manifest, "summary") // Without it the page shows the counts.
		}
	}
	s.ordered = append(s.ordered, stage)
}

// addPrevious finds the latest build that gave another result, unless gc has removed it.
func (s *reportSurvey) addPrevious(stage *report.Stage) {
	now := stage.Manifest.Outputs[0]
	for _, build := range s.workspace.History(stage.Name) {
		if was, ok := build.Manifest.Output(now.Name); ok && was.Digest != now.Digest {
			stage.Previous, _ = s.workspace.ReadStored(build.Manifest, now.Name)
			return
		}
	}
}
