// Package report draws what a workspace has built as one HTML page, which needs
// no script, font or network.
//
// Each section has a file here that turns manifests and results into plain
// values, and a template in page/ that lays them out. html/template escapes
// every value, so names from users' files stay text.
package report

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"io"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

// Params set up the page.
type Params struct {
	Title string `key:"title" default:"Kingmaker report" help:"The heading of the page."`
}

// A Stage is what the workspace knows of one stage.
type Stage struct {
	Name string `json:"name"`
	// State is fresh, frozen, stale, restorable or failed, or built for a stage that the configuration does not describe.
	State  string   `json:"state"`
	Reason string   `json:"reason,omitempty"`
	Needs  []string `json:"needs,omitempty"`
	// Manifest is that of the outputs in place, and nil if there are none.
	Manifest *manifest.Manifest `json:"manifest,omitempty"`
	// Placed is when those were put there, which may be long after they were computed.
	Placed time.Time `json:"placed,omitzero"`
	// Applied marks a tune, and its parts, whose patch is now in the engine's sources.
	Applied bool `json:"applied,omitempty"`
	// Summary is the output of that name, if it is kept only in the store.
	Summary json.RawMessage `json:"summary,omitempty"`
	// Previous is the first output of the latest build that gave other bytes.
	Previous json.RawMessage `json:"previous,omitempty"`
}

// Recipe writes the output "report". Each input "stage" is a Stage as JSON, after
// those that it needs, and has an input "lineage" in the same place, a lineage.Record.
// The inputs "result" are files that the manifests name, and "experiments" is an Experiments as JSON.
var Recipe = recipe.New("report", run)

//go:embed page
var templates embed.FS

type page struct {
	Title    string
	Latest   time.Time
	Sources  string
	Outdated []string
	// Problems say which results could not be shown.
	Problems []string
	Tiles    []tile

	Experiments  *experimentsView
	Improvements []improveView
	Studies      []*studyView
	Gates        []gateView
	Tournaments  []tournamentView
	Bisections   []bisectView
	SPSAs        []spsaView
	Tunes        []tuneView
	Losses       []lossView
	Suites       []suiteView
	Books        []bookView
	Nets         []netView
	Generations  []generationsView
	GameSets     []gamesView
	Funnels      []funnel
	Stats        []statsView
	Checks       []check
	Graph        graph
	Built        []*stage
}

// A tile is a headline figure that links to its section.
type tile struct{ Value, Label, Link, Tone string }

func run(ctx context.Context, job recipe.Job, p Params) error {
	view, err := draw(ctx, job, p)
	if err != nil {
		return err
	}
	for _, problem := range view.Problems {
		job.Warn("%s", problem)
	}
	if len(view.Built) == 0 {
		job.Warn("nothing is built yet, so the page shows only the graph: run `kingmaker all` first")
	}
	job.Count("stages", int64(len(view.Graph.Rows)))
	job.Count("built", int64(len(view.Built)))
	job.Count("out_of_date", int64(len(view.Outdated)))
	out, err := job.Create("report")
	if err != nil {
		return err
	}
	return write(out, "page.html", view)
}

// WriteContent writes the heading and the sections, for a page that has its own frame. inputs are as for Recipe.
func WriteContent(ctx context.Context, out io.Writer, inputs recipe.Files, p Params) error {
	view, err := draw(ctx, inputs, p)
	if err != nil {
		return err
	}
	return errors.Join(write(out, "heading", view), write(out, "sections", view))
}

// Style returns the style sheet.
func Style() template.CSS {
	// Both are embedded, and so cannot be missing.
	layout, _ := templates.ReadFile("page/page.css")
	charts, _ := templates.ReadFile("page/charts.css")
	return template.CSS(append(layout, charts...))
}

func draw(ctx context.Context, inputs recipe.Files, p Params) (*page, error) {
	w, err := readWorkspace(inputs)
	if err != nil {
		return nil, err
	}
	view := &page{Title: cmp.Or(p.Title, "Kingmaker report"), Built: w.built(), Graph: drawGraph(w.stages)}
	for _, add := range []func(*page, *workspace){addImprovements, addGames, addStudies, addTunes, addMatches, addRankings, addSPSAs, addNets, addFunnels, addStats, addChecks, addExperiments, addHeading} {
		add(view, w)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	view.Problems = w.problems
	return view, nil
}

func write(out io.Writer, name string, view *page) error {
	layout, err := template.New("").Funcs(formats()).Funcs(template.FuncMap{"style": Style}).ParseFS(templates, "page/*.html")
	if err != nil {
		return err
	}
	return layout.ExecuteTemplate(out, name, view)
}
