// The record of results, and the engine's Elo over its commits.

package report

import (
	"fmt"

	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Experiments is the input "experiments": what the workspace's records hold.
type Experiments struct {
	// Results come newest first.
	Results []experiment.Summary `json:"results"`
	// Unreadable says what is wrong with each record that could not be read.
	Unreadable []string `json:"unreadable,omitempty"`
}

type experimentsView struct {
	Rows []experimentRow
	// More counts the older results that the table leaves out.
	More int
	// Commits come oldest first, and Progress plots them.
	Commits  []commitRating
	Progress *plot
}

type experimentRow struct {
	experiment.Summary
	Differences []string
	IsMatch     bool
	// Shown are the first few engines, and MoreEngines counts the rest.
	Shown       []experiment.Engine
	MoreEngines int
}

type commitRating struct {
	experiment.Rating
	Number int
}

func addExperiments(p *page, w *workspace) {
	const maxRows, maxEngines = 200, 4
	var recorded Experiments
	for _, file := range w.inputs.Inputs("experiments") {
		if err := jsonfile.Read(file, &recorded); err != nil {
			w.problems = append(w.problems, fmt.Sprintf("the record of results is not shown: %v", err))
		}
	}
	w.problems = append(w.problems, recorded.Unreadable...)
	if len(recorded.Results) == 0 {
		return
	}
	shown := recorded.Results[:min(len(recorded.Results), maxRows)]
	v := &experimentsView{More: len(recorded.Results) - len(shown)}
	for i, differences := range experiment.Differences(shown) {
		row := experimentRow{Summary: shown[i], Differences: differences}
		_, _, row.IsMatch = row.Match()
		row.Shown, row.MoreEngines = row.Engines[:min(len(row.Engines), maxEngines)], max(0, len(row.Engines)-maxEngines)
		v.Rows = append(v.Rows, row)
	}
	for i, rating := range experiment.Progress(recorded.Results) {
		v.Commits = append(v.Commits, commitRating{rating, i + 1})
	}
	if len(v.Commits) > 0 {
		v.Progress = progressPlot(v.Commits)
	}
	p.Experiments = v
}

func progressPlot(commits []commitRating) *plot {
	var middle, lower, upper []point
	var extent []float64
	for _, c := range commits {
		x := float64(c.Number)
		middle, lower, upper = append(middle, point{x, c.Elo}), append(lower, point{x, c.Elo - c.Error}), append(upper, point{x, c.Elo + c.Error})
		extent = append(extent, c.Elo-c.Error, c.Elo+c.Error)
	}
	p := newPlot("Elo of "+commits[0].Engine.Name+" over its commits",
		"Fitted to all the gates that link these commits, at whatever limits. The dashed lines bound the 95% interval.",
		newAxis("commit", min(len(commits)-1, 6), 1, float64(len(commits))), newAxis("Elo above the first", 4, extent...))
	p.line("", "guide", lower...)
	p.line("", "guide", upper...)
	p.line("", "first", middle...)
	return p
}
