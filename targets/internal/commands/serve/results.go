package serve

// This file draws the report in memory, so that the page shows what `kingmaker report` would, and no GET writes a file.

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/recipes/report"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

type resultsView struct {
	// Version changes with the content. HTML is left out for a page that has this version already.
	Version string `json:"version"`
	HTML    string `json:"html,omitempty"`
	Problem string `json:"problem,omitempty"`
	Command string `json:"command"`
	// File is the report that has been built, if there is one.
	File string `json:"file,omitempty"`
}

const reportFile = manifest.OutFolder + "/report.html"

// results holds the latest drawing.
type results struct {
	mutex         sync.Mutex
	version, html string
}

func (s *server) report(r *http.Request) (resultsView, error) {
	view := resultsView{Command: call.CommandLine(s.words("report")...)}
	if _, err := s.folders.file(reportFile); err == nil {
		view.File = reportFile
	}
	var inputs []artifacts.Input
	survey, err := s.survey()
	if err == nil {
		inputs, err = survey.ReportInputs(r.Context())
	}
	if err != nil {
		view.Problem = err.Error()
		return view, nil
	}
	// The states and manifests speak for the files that they name.
	sum := digest.NewWriter()
	for _, in := range inputs {
		_, _ = sum.Write(append([]byte(in.Path), in.Data...))
	}
	view.Version = sum.Sum().String()
	if view.Version == r.FormValue("have") {
		return view, nil
	}
	s.results.mutex.Lock()
	defer s.results.mutex.Unlock()
	if s.results.version != view.Version {
		page, err := drawReport(s.ctx, s.newCall().Workspace, inputs)
		if err != nil {
			return view, err
		}
		s.results.version, s.results.html = view.Version, page
	}
	view.HTML = s.results.html
	return view, nil
}

// serveStyle gives every page the report's colours, type and charts.
func serveStyle(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	_, _ = io.WriteString(w, string(report.Style()))
}

func drawReport(ctx context.Context, w *artifacts.Workspace, inputs []artifacts.Input) (string, error) {
	files := recipe.FilesByRole{}
	for _, in := range inputs {
		data := in.Data
		if data == nil {
			var err error
			data, err = os.ReadFile(w.Abs(in.Path))
			if err != nil {
				continue // The report says that it is missing.
			}
		}
		files[in.Role] = append(files[in.Role], recipe.MemoryFile(in.Path, data))
	}
	var page strings.Builder
	err := report.WriteContent(ctx, &page, files, report.Params{Title: "Results"})
	return page.String(), err
}
