package declare

// This file declares the report, which shows what is built and builds nothing else.

import (
	"context"
	"encoding/json"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/recipes/report"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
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
	d.Last = true
	// What there is to show is known only once the rest of the build is over.
	d.Stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, _ *artifacts.Resolver) error {
		stages, err := surveyForReport(ctx, d.Plan.Blank())
		if err != nil {
			return err
		}
		var results []string
		for _, s := range stages {
			data, err := json.Marshal(s)
			if err != nil {
				return err
			}
			stage.Inputs = append(stage.Inputs, artifacts.Input{Role: "stage", Name: s.Name, Path: s.Name, Data: data})
			results = append(results, resultFiles(d.Plan.Catalog, s.Manifest)...)
		}
		for _, file := range slices.Compact(slices.Sorted(slices.Values(results))) {
			if d.Plan.Exists(file) {
				stage.Inputs = append(stage.Inputs, artifacts.Input{Role: "result", Path: file})
			}
		}
		return nil
	}
	return nil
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
