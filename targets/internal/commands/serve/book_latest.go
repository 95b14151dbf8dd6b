package serve

// This file finds the latest evaluation of a book, and says whether it still holds.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/lineage"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/declare"
	"github.com/kingmaker/kingmaker/targets/internal/explain"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

type evaluatedBook struct {
	manifest *manifest.Manifest
	origin   lineage.Origin
	summary  bookresult.Summary
	rows     []bookresult.Listed
}

func (b *evaluatedBook) stopped() bool { return b.manifest.Stage != bookTarget }

// search is nil once its record is gone.
func (b *evaluatedBook) search() *manifest.Manifest { return b.origin.Maker(b.manifest, "scores") }

// planOf returns a blank plan with the flags that a book was built with.
func (s *server) planOf(m *manifest.Manifest) (*plan.Plan, error) {
	c := s.newCall()
	c.Overrides = nil // Those that bore on the book are among its flags.
	p, err := c.NewPlan()
	if err != nil {
		return nil, err
	}
	return p.WithFlags(m.Flags)
}

// latestBook returns the manifest of the finished book or of a stopped one, whichever is newer, and when it was made. It is nil if there is neither.
func (s *server) latestBook(w *artifacts.Workspace) (latest *manifest.Manifest, made time.Time) {
	if builds := w.History(bookTarget); len(builds) > 0 {
		latest, made = builds[0].Manifest, builds[0].Time
		// The one in place has the flags of the last run, even if that found the book fresh.
		if placed, err := manifest.Read(w.Abs(latest.Outputs[0].Path + manifest.Suffix)); err == nil && placed.Key == latest.Key {
			latest = placed
		}
	}
	for _, j := range s.jobs.snapshot() {
		if j.Target == bookTarget && j.State == done && j.ended.After(made) {
			made = j.ended // A book that is fresh adds nothing to its history.
		}
	}
	// Finishing a book removes its partial file.
	partial, searches := w.History(bookTarget+":partial"), w.History(bookTarget+":partial:search")
	if len(partial) > 0 && len(searches) > 0 && !searches[0].Manifest.Started.Before(made) {
		if fspath.Exists(w.Abs(partial[0].Manifest.Outputs[0].Path)) {
			latest, made = partial[0].Manifest, searches[0].Manifest.Started
		}
	}
	return latest, made
}

// evaluatedBook reads a book's list once, however often the thresholds move.
func (s *server) evaluatedBook() (*evaluatedBook, error) {
	w := s.newCall().Workspace
	m, _ := s.latestBook(w)
	if m == nil {
		return nil, nil
	}
	s.book.mutex.Lock()
	defer s.book.mutex.Unlock()
	b := s.book.read
	if b.manifest == nil || b.manifest.Key != m.Key {
		b = evaluatedBook{}
		summary, err := w.ReadStored(m, "summary")
		list, listErr := w.ReadStored(m, "list")
		if err = cmp.Or(err, listErr, json.Unmarshal(summary, &b.summary)); err != nil {
			return nil, err
		}
		for decoder := json.NewDecoder(bytes.NewReader(list)); decoder.More(); {
			b.rows = append(b.rows, bookresult.Listed{})
			if err := decoder.Decode(&b.rows[len(b.rows)-1]); err != nil {
				return nil, err
			}
		}
		b.origin = (&explain.Tracer{Workspace: w}).Origin(m)
	}
	b.manifest = m
	s.book.read = b
	return &b, nil
}

// bookNotes gives the search's warnings, and what has changed since. It is apart from the result, which has to be quick.
func (s *server) bookNotes(r *http.Request) ([]string, error) {
	notes := []string{}
	b, err := s.evaluatedBook()
	if err != nil {
		notes = append(notes, fmt.Sprintf("The last evaluation cannot be shown (%v). Evaluate the book again; remembered searches are not repeated.", err))
	}
	if b == nil {
		return notes, nil
	}
	if search := b.search(); search != nil {
		notes = append(notes, search.Warnings...)
	}
	for _, cause := range s.changesSince(r.Context(), b) {
		notes = append(notes, "This result is out of date: "+cause+". Evaluate the book again.")
	}
	if problem := s.fileProblem(b); problem != "" {
		notes = append(notes, b.manifest.Outputs[0].Path+" "+problem+". Save writes it.")
	}
	return notes, nil
}

// fileProblem says how the file on disk differs from the book that is shown, or returns "".
func (s *server) fileProblem(b *evaluatedBook) string {
	out := b.manifest.Outputs[0]
	if _, err := os.Stat(s.folders.abs(out.Path)); err != nil {
		return "is not there"
	}
	if !s.holds(s.folders.abs(out.Path), out.Digest) {
		return "has been edited since"
	}
	return ""
}

// changesSince lists why the searches behind a book no longer hold.
func (s *server) changesSince(ctx context.Context, b *evaluatedBook) []string {
	var causes []explain.Cause
	p, err := s.planOf(b.manifest)
	if err == nil {
		causes, err = declare.BookChanges(ctx, p, b.stopped())
	}
	if err != nil {
		return []string{err.Error()}
	}
	var texts []string
	for _, cause := range causes {
		texts = append(texts, strings.Join(append(cause.Chain[1:], cause.Text), ": "))
	}
	return texts
}
