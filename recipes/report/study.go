// The king-safety study: the model's coefficients, and how well it predicts.

package report

import (
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
)

type studyView struct {
	Title string
	// last is the study's last built stage, from which the others are found.
	last *stage

	Model, Previous *kingmodel.Model
	Findings        findings
	Axis            axis
	// Terms are the coefficients that the data supports, and Noise the rest.
	Terms, Noise []term
	Typical      []diagram
	Missed       []diagram

	Plots   []*plot
	Balance *balanceView
}

type term struct {
	kingmodel.Feature
	Whisker whisker
	// Ratio is its size as a share of the largest.
	Ratio float64
	// Compared is set if there is a previous model. Change is nil if that lacks the feature.
	Compared bool
	Change   *float64
}

var studyStages = []string{"merged", "features", "matched", "model"}

func addStudies(p *page, w *workspace) {
	stages := w.targets(studyStages...)
	for _, s := range stages {
		later := func(other *stage) bool {
			return other.instance() == s.instance() && slices.Index(studyStages, other.kind()) > slices.Index(studyStages, s.kind())
		}
		if slices.ContainsFunc(stages, later) {
			continue
		}
		v := &studyView{Title: titled("King safety", s), last: s}
		if model := new(kingmodel.Model); s.kind() == "model" && w.load(s, kingmodel.Version, model) {
			v.addModel(model, s, matchedColumns(s, w.source(s)))
			p.Tiles = append(p.Tiles,
				tile{Value: count((model.Rows.Train + model.Rows.Test) / 2), Label: titled("matched pairs", s), Link: "study"}.of(s),
				tile{Value: fmt.Sprintf("%.3f", model.TestAUC), Label: titled("test AUC", s), Link: "study"}.of(s))
		}
		v.addSampling(w)
		p.Studies = append(p.Studies, v)
	}
}

func (v *studyView) addModel(model *kingmodel.Model, s *stage, matched []string) {
	v.Model = model
	v.Previous, _ = kingmodel.Parse(s.Previous) // Without a readable one, there is nothing to compare.
	extent := []float64{0}
	for _, f := range kingmodel.Ranked(model.Features) {
		t := term{Feature: f, Compared: v.Previous != nil, Whisker: whisker{Value: f.Coefficient, Class: "tier-" + string(f.Tier)}}
		t.Matched = slices.Contains(matched, f.Name)
		t.Whisker.Low, t.Whisker.High = f.Interval()
		extent = append(extent, t.Whisker.Low, t.Whisker.High)
		if was, ok := coefficientIn(v.Previous, f.Name); ok {
			t.Whisker.Was, t.Change, extent = &was, new(f.Coefficient-was), append(extent, was)
		}
		if f.Tier == kingmodel.Noise {
			v.Noise = append(v.Noise, t)
		} else {
			v.Terms = append(v.Terms, t)
		}
	}
	v.Axis = newAxis("", 6, extent...)
	for _, terms := range [][]term{v.Terms, v.Noise} {
		for i := range terms {
			terms[i].Whisker.Axis = v.Axis
		}
	}
	v.Findings = find(v)
	v.Plots = append(v.Plots, rocPlot(model, v.Previous), calibrationPlot(model))
	for _, example := range model.Examples {
		if d, ok := newDiagram(example); ok && example.Typical {
			v.Typical = append(v.Typical, d)
		} else if ok {
			v.Missed = append(v.Missed, d)
		}
	}
}

func coefficientIn(model *kingmodel.Model, name string) (float64, bool) {
	if model != nil {
		for _, f := range model.Features {
			if f.Name == name {
				return f.Coefficient, true
			}
		}
	}
	return 0, false
}

func unitPlot(title, caption, x, y string) *plot {
	p := newPlot(title, caption, newAxis(x, 5, 0, 1), newAxis(y, 5, 0, 1))
	p.line("", "guide", point{0, 0}, point{1, 1})
	return p
}

func rocPlot(model, previous *kingmodel.Model) *plot {
	p := unitPlot("ROC curve", fmt.Sprintf("On %s test rows, the AUC is %.3f (95%% interval %.3f to %.3f). Guessing gives the diagonal.",
		count(model.Rows.Test), model.TestAUC, model.TestAUCInterval[0], model.TestAUCInterval[1]), "sound kings flagged", "mated kings flagged")
	curve := func(name, class string, m *kingmodel.Model) {
		var points []point
		for _, at := range m.ROC {
			points = append(points, point{at.Controls, at.Mated})
		}
		p.line(name, class, points...)
	}
	if previous == nil {
		curve("", "first", model)
		return p
	}
	curve(fmt.Sprintf("previous build, %.3f", previous.TestAUC), "former", previous)
	curve(fmt.Sprintf("this build, %.3f", model.TestAUC), "first", model)
	return p
}

func calibrationPlot(model *kingmodel.Model) *plot {
	p := unitPlot("Calibration", fmt.Sprintf("Test rows in groups of like prediction; a true model follows the diagonal. The log loss is %.3f, and guessing gives 0.693.",
		model.TestLogLoss), "predicted share mated", "observed share mated")
	var points []point
	for _, bin := range model.Calibration {
		points = append(points, point{bin.Predicted, bin.Observed})
	}
	p.line("", "first", points...)
	return p
}
