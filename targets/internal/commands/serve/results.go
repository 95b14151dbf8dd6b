package serve

// This file runs the report's recipe in memory, so that the page shows what `kingmaker report` would, and no GET writes a file.

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/recipes/report"
)

type resultsView struct {
	// Version changes with the content. HTML is left out for a page that has this version already.
	Version string `json:"version"`
	HTML    string `json:"html,omitempty"`
	Problem string `json:"problem,omitempty"`
	Command string `json:"command"`
}

// results holds the latest drawing.
type results struct {
	mutex         sync.Mutex
	version, html string
}

func (s *server) report(r *http.Request) (resultsView, error) {
	view := resultsView{Command: commandLine(s.words("report"))}
	var inputs []artifacts.Input
	survey, err := s.survey()
	if err == nil {
		inputs, err = survey.ReportInputs()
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
		s.results.version, s.results.html = view.Version, between(page, "<body>", "</body>")
	}
	view.HTML = s.results.html
	return view, nil
}

// serveStyle gives every page the report's colours, type and charts.
func (s *server) serveStyle(w http.ResponseWriter, r *http.Request) {
	page, err := drawReport(r.Context(), nil, nil)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	_, _ = io.WriteString(w, between(page, "<style>", "</style>"))
}

func between(text, from, to string) string {
	_, text, _ = strings.Cut(text, from)
	text, _, _ = strings.Cut(text, to)
	return text
}

func drawReport(ctx context.Context, w *artifacts.Workspace, inputs []artifacts.Input) (string, error) {
	j := &memoryJob{inputs: map[string][]recipe.File{}}
	for _, in := range inputs {
		f := memoryFile{name: in.Path, data: in.Data}
		if in.Data == nil {
			var err error
			if f.data, err = os.ReadFile(w.Abs(in.Path)); err != nil {
				continue // The report says that it is missing.
			}
		}
		f.sum = digest.Of(f.data)
		j.inputs[in.Role] = append(j.inputs[in.Role], f)
	}
	err := report.Recipe.With("report", report.Params{Title: "Results"}).Run(ctx, j)
	return j.page.text.String(), err
}

// A memoryJob has as much of a job as the report uses.
type memoryJob struct {
	recipe.Job
	inputs map[string][]recipe.File
	page   memoryOutput
}

func (j *memoryJob) Inputs(role string) []recipe.File     { return j.inputs[role] }
func (j *memoryJob) Create(string) (recipe.Output, error) { return &j.page, nil }
func (*memoryJob) Count(string, int64)                    {}
func (*memoryJob) Warn(string, ...any)                    {}

type memoryOutput struct {
	recipe.Output
	text strings.Builder
}

func (o *memoryOutput) Write(p []byte) (int, error) { return o.text.Write(p) }

type memoryFile struct {
	name string
	data []byte
	sum  digest.Digest
}

func (f memoryFile) Name() string                 { return f.name }
func (f memoryFile) Size() int64                  { return int64(len(f.data)) }
func (f memoryFile) Digest() digest.Digest        { return f.sum }
func (f memoryFile) Open() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(f.data)), nil }
func (memoryFile) Path() (string, error)          { return "", errors.ErrUnsupported }
