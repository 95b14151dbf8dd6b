package declare

// This file declares the report, which shows what is built and builds nothing else.

import (
	"context"
	"encoding/json"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/lineage"
	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/recipes/report"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/explain"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
	"github.com/kingmaker/kingmaker/targets/internal/record"
)

const reportTarget = "report"

var reportTable = plan.SingleTable[report.Params](reportTarget)

// Report is the target report.
var Report = call.Target{
	Name: reportTarget, Aliases: []string{"report.html"}, Table: reportTable,
	Summary: "Show what the workspace has built as one web page",
	Example: "kingmaker all report",
	Flags:   []call.Flag{{Name: "title", Key: "report.title", Help: "head the page with this `TEXT`"}},
	Declare: declareReport, InAll: plan.Configured,
}

func declareReport(d *plan.Declaration) error {
	d.Output("report", "report.html")
	d.SetRecipe(report.Recipe.With(d.Section(), reportTable.Of(d)))
	d.Last = func(ctx context.Context) ([]artifacts.Input, error) {
		survey, err := TakeSurvey(ctx, d.Plan.Blank())
		if err != nil {
			return nil, err
		}
		return survey.ReportInputs(ctx)
	}
	return nil
}

// ReportInputs returns all that the report's recipe reads.
func (s *Survey) ReportInputs(ctx context.Context) ([]artifacts.Input, error) {
	recorded, err := s.experiments(ctx)
	if err != nil {
		return nil, err
	}
	inputs := []artifacts.Input{{Role: "experiments", Path: experiment.Folder, Data: recorded}}
	var results []string
	tracer := s.Tracer()
	for _, stage := range s.Stages {
		if stage.Manifest != nil {
			stage.Lineage.Origin = tracer.Origin(stage.Manifest)
			stage.Placed = tracer.Placed(stage.Manifest)
			s.addStored(&stage, tracer)
		}
		state, err := json.Marshal(stage.Stage)
		if err != nil {
			return nil, err
		}
		behind, err := json.Marshal(stage.Lineage)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs,
			artifacts.Input{Role: "stage", Name: stage.Name, Path: stage.Name, Data: state},
			artifacts.Input{Role: "lineage", Name: stage.Name, Path: stage.Name, Data: behind})
		results = append(results, resultFiles(s.plan.Catalog, stage.Manifest)...)
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(results))) {
		if s.plan.Exists(file) {
			inputs = append(inputs, artifacts.Input{Role: "result", Path: file})
		}
	}
	return inputs, nil
}

func (s *Survey) experiments(ctx context.Context) ([]byte, error) {
	results, problems, err := record.List(ctx, s.plan.Workspace)
	if err != nil {
		return nil, err
	}
	recorded := report.Experiments{Results: results}
	for _, problem := range problems {
		recorded.Unreadable = append(recorded.Unreadable, problem.Error())
	}
	return json.Marshal(recorded)
}

// addStored adds what the report needs of a stage that only the store has. The page does without what gc has removed.
func (s *Survey) addStored(stage *SurveyedStage, tracer *explain.Tracer) {
	w := s.plan.Workspace
	switch target, _ := s.plan.Catalog.Find(stage.Name); {
	case target == nil:
	case target.Name == "book":
		stage.Summary, _ = w.ReadStored(stage.Manifest, "summary")
	case target.Name == "model":
		now := stage.Manifest.Outputs[0]
		for _, build := range w.History(stage.Name) {
			if was, ok := build.Manifest.Output(now.Name); ok && was.Digest != now.Digest {
				stage.Previous, _ = w.ReadStored(build.Manifest, now.Name)
				stage.Lineage.Previous = &lineage.Previous{Started: build.Manifest.Started, Changes: tracer.Differences(build.Manifest, stage.Manifest)}
				return
			}
		}
	}
}

// resultFiles lists the files that the report may draw from: the results of Kingmaker's own recipes, and the study's rows.
func resultFiles(catalog *plan.Catalog, m *manifest.Manifest) (files []string) {
	if m == nil {
		return nil
	}
	target, _ := catalog.Find(m.Stage)
	ofStudy := target != nil && target.Table == plan.AnyTable(KingTable)
	for _, out := range m.Outputs {
		if ofStudy || target != nil && path.Ext(out.Path) == ".json" {
			files = append(files, out.Path)
		}
	}
	for _, in := range m.Inputs {
		if ofStudy && in.Imported {
			files = append(files, in.Path)
		}
	}
	return files
}
