package targets

// This file declares the report, which shows what is built and builds nothing else.

import (
	"context"
	"encoding/json"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/recipes/report"
)

const reportTarget = "report"

var reportTable = singleTable[report.Params](reportTarget)

func init() {
	register(artifact{
		name: reportTarget, aliases: []string{"report.html"}, table: reportTable,
		summary: "Show what the workspace has built as one web page",
		example: "kingmaker all report",
		flags:   []flag{{name: "title", key: "report.title", help: "head the page with this `TEXT`"}},
		declare: declareReport, inAll: configured,
	})
}

func declareReport(d *declaration) error {
	d.output("report", "report.html")
	d.recipe(report.Recipe.With(d.section(), reportTable.of(d)))
	d.last = true
	// What there is to show is known only once the rest of the build is over.
	d.stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, _ *artifacts.Resolver) error {
		stages, err := d.call.surveyForReport(ctx)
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
			results = append(results, resultFiles(s.Manifest)...)
		}
		for _, file := range slices.Compact(slices.Sorted(slices.Values(results))) {
			if d.exists(file) {
				stage.Inputs = append(stage.Inputs, artifacts.Input{Role: "result", Path: file})
			}
		}
		return nil
	}
	return nil
}

// resultFiles lists the files that the report may draw from: the results of Kingmaker's own recipes, and the study's rows.
func resultFiles(m *manifest.Manifest) (files []string) {
	if m == nil {
		return nil
	}
	target, _ := findArtifact(m.Stage)
	ofStudy := target != nil && target.table == anyTable(kingTable)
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
