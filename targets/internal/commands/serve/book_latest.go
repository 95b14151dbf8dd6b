package serve

// This file finds the latest evaluation of a book, and says whether it still holds.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/lineage"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/explain"
)

type evaluatedBook struct {
	manifest *manifest.Manifest
	origin   lineage.Origin
	summary  bookresult.Summary
	rows     []bookresult.Listed
	// fromPage means that the page's latest order made it.
	fromPage bool
}

func (b *evaluatedBook) stopped() bool { return b.manifest.Stage != bookTarget }

// search is nil once its record is gone.
func (b *evaluatedBook) search() *manifest.Manifest { return b.origin.Maker(b.manifest, "scores") }

// latestBook returns the manifest of the finished book or of a stopped one, whichever is newer, or nil.
func (s *server) latestBook(w *artifacts.Workspace) (latest *manifest.Manifest, fromPage bool) {
	var made time.Time
	if builds := w.History(bookTarget); len(builds) > 0 {
		latest, made = builds[0].Manifest, builds[0].Time
	}
	var last job
	for _, j := range s.jobs.snapshot() {
		if j.Target != bookTarget {
			continue
		}
		last = j
		if j.State == done && j.ended.After(made) {
			made = j.ended // A book that is fresh adds nothing to its history.
		}
	}
	// Finishing a book removes its partial file.
	partial, searches := w.History(bookTarget+":partial"), w.History(bookTarget+":partial:search")
	if len(partial) > 0 && len(searches) > 0 && !searches[0].Manifest.Started.Before(made) {
		if _, err := os.Stat(w.Abs(partial[0].Manifest.Outputs[0].Path)); err == nil {
			latest, made = partial[0].Manifest, searches[0].Manifest.Started
		}
	}
	return latest, last.form != nil && !made.Before(last.began) && !made.After(last.ended)
}

// evaluatedBook reads a book's list once, however often the thresholds move.
func (s *server) evaluatedBook() (*evaluatedBook, error) {
	w := s.newCall().Workspace
	m, fromPage := s.latestBook(w)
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
	b.manifest, b.fromPage = m, fromPage
	s.book.read = b
	return &b, nil
}

// bookNotes gives the search's warnings, and what has changed since. It is apart from the result, which has to be quick.
func (s *server) bookNotes(*http.Request) ([]string, error) {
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
	for _, cause := range s.changesSince(b) {
		notes = append(notes, "This result is out of date: "+cause+". Evaluate the book again.")
	}
	return notes, nil
}

func (s *server) changesSince(b *evaluatedBook) (causes []string) {
	for _, file := range b.origin.Files {
		if file.Embedded || file.Observed {
			continue
		}
		// Only a file that has been written since is worth reading.
		path := s.folders.abs(file.Path)
		if info, err := os.Stat(path); err != nil || info.Size() != file.Size || info.ModTime().After(b.manifest.Started) && !s.holds(path, file.Digest) {
			causes = append(causes, file.Path+" changed")
		}
	}
	survey, err := s.survey()
	if err != nil {
		return causes
	}
	for _, engine := range b.origin.Engines() {
		stage, _ := survey.Stage(engine.Manifest.Stage)
		sameProgram := func(out manifest.Output) bool { return out.Content() == engine.Manifest.Outputs[0].Content() }
		causes = append(causes, stage.Lineage.Causes...)
		if stage.Manifest != nil && !slices.ContainsFunc(stage.Manifest.Outputs, sameProgram) {
			causes = append(causes, stage.Name+" has been built again")
		}
	}
	return causes
}
