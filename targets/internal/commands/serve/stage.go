package serve

// This file describes one stage: its files, where they came from, and its earlier builds.

import (
	"net/http"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/lineage"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

type stageView struct {
	// Manifest is nil if the stage has no files in place.
	Manifest *manifest.Manifest `json:"manifest"`
	// Earlier is set if the manifest is that of a build which has been replaced since.
	Earlier bool           `json:"earlier,omitempty"`
	Figures []string       `json:"figures"`
	Outputs []outputView   `json:"outputs"`
	Origin  lineage.Origin `json:"origin"`
	Builds  []pastBuild    `json:"builds"`
	// Log is the command that lists the builds.
	Log string `json:"log"`
}

type outputView struct {
	manifest.Output
	// Offered means that it can be downloaded.
	Offered bool         `json:"offered"`
	First   []previewRow `json:"first"`
}

type pastBuild struct {
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	State  string    `json:"state"`
	Took   string    `json:"took"`
	// After says what had changed since the build before.
	After []string `json:"after"`
}

// A folder of outputs may have thousands of files, and a stage as many builds.
const mostOutputs, mostPreviews, mostBuilds = 100, 4, 30

func (s *server) stage(r *http.Request) (stageView, error) {
	name, w := r.FormValue("name"), s.newCall().Workspace
	view := stageView{Outputs: []outputView{}, Builds: []pastBuild{}, Log: call.CommandLine(s.words("log", name)...)}
	survey, err := s.survey()
	if err != nil {
		return view, err
	}
	stage, known := survey.Stage(name)
	if !known {
		return view, nil
	}
	history, m, tracer := w.History(name), stage.Manifest, survey.Tracer()
	if key := r.FormValue("key"); key != "" {
		m, view.Earlier = earlierBuild(history, key, r.FormValue("commit")), true
	}
	if m != nil {
		view.Manifest, view.Figures, view.Origin = m, call.Figures(m.Findings), tracer.Origin(m)
		for i, out := range m.Outputs[:min(len(m.Outputs), mostOutputs)] {
			file, err := s.folders.file(out.Path)
			shown := outputView{Output: out, Offered: err == nil && !view.Earlier}
			if shown.Offered && i < mostPreviews && !out.Executable {
				shown.First = preview(file)
			}
			view.Outputs = append(view.Outputs, shown)
		}
	}
	for i, build := range history[:min(len(history), mostBuilds)] {
		past := pastBuild{Number: build.Number, Time: build.Time, State: build.State, Took: call.Seconds(build.Manifest.Seconds)}
		if i+1 < len(history) {
			past.After = tracer.Differences(history[i+1].Manifest, build.Manifest)
		}
		view.Builds = append(view.Builds, past)
	}
	return view, nil
}

// earlierBuild returns the build with a key, or nil. Builds of an engine may differ in their commit alone.
func earlierBuild(history []artifacts.PastBuild, key, commit string) *manifest.Manifest {
	for _, build := range history {
		if m := build.Manifest; m.Key.String() == key && (m.Engine == nil || m.Engine.Commit == commit) {
			return m
		}
	}
	return nil
}

type printed struct {
	Command string `json:"command"`
	Text    string `json:"text"`
}

func (s *server) diff(r *http.Request) (printed, error) {
	words := s.words("diff", "--", r.FormValue("name"), r.FormValue("from"), r.FormValue("to"))
	var text strings.Builder
	if err := s.execute(r.Context(), words, &text, &text); err != nil {
		text.WriteString(err.Error())
	}
	return printed{call.CommandLine(words...), text.String()}, nil
}
