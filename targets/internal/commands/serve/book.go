package serve

// This file takes the orders of the book's page.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/declare"
	"github.com/kingmaker/kingmaker/targets/internal/engineconfig"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

const bookTarget = "book"

// bookPage is kept here and not in the browser, so that a reload or another tab finds it.
type bookPage struct {
	mutex sync.Mutex
	// draft is the form as it stands, or nil at first.
	draft *bookForm
	read  evaluatedBook
}

type bookFormView struct {
	checkedForm
	// Own names the workspace's engines.
	Own []string `json:"own"`
}

func (s *server) bookForm(*http.Request) (view bookFormView, _ error) {
	cfg, err := s.newCall().Config()
	if err != nil {
		return view, err
	}
	s.book.mutex.Lock()
	form := s.book.draft
	s.book.mutex.Unlock()
	if form == nil {
		form = new(formOf(declare.BookSetupOf(cfg)))
	}
	return bookFormView{s.check(*form), ownEngines(cfg)}, nil
}

func (s *server) editBookForm(_ *http.Request, form bookForm) (checkedForm, error) {
	s.book.mutex.Lock()
	s.book.draft = &form
	s.book.mutex.Unlock()
	return s.check(form), nil
}

func (s *server) startBook(r *http.Request, form bookForm) (checkedForm, error) {
	_, _ = s.editBookForm(r, form)
	// Saving takes a moment, and its result is on the page before it has ended.
	for _, j := range s.jobs.snapshot() {
		if j.form != nil && j.Engines == 0 {
			<-j.over
		}
	}
	return s.runBook(s.ctx, job{form: &form, Engines: len(form.Engines)}), nil
}

// saveBook writes the last run's book again with other thresholds. For one that was
// stopped, it is a run that is stopped from the start, which saves without searching.
func (s *server) saveBook(_ *http.Request, t thresholds) (checkedForm, error) {
	shown, _ := s.evaluatedBook()
	var form bookForm
	for _, j := range s.jobs.snapshot() {
		if j.form != nil {
			form = *j.form
		}
	}
	if shown == nil || !shown.fromPage {
		return checkedForm{Mistakes: mistakes{"form": "the latest book was not evaluated from this page; evaluate it again"}}, nil
	}
	ctx := s.ctx
	form.thresholds = t
	if shown.stopped() {
		var stop context.CancelFunc
		ctx, stop = context.WithCancel(ctx)
		stop()
	}
	return s.runBook(ctx, job{form: &form}), nil
}

func (s *server) runBook(ctx context.Context, asked job) checkedForm {
	checked := s.check(*asked.form)
	s.book.mutex.Lock()
	defer s.book.mutex.Unlock()
	if slices.ContainsFunc(s.jobs.snapshot(), func(j job) bool { return j.Target == bookTarget && j.active() }) {
		checked.Mistakes.note("form", errors.New("a book is being evaluated; stop it first"))
	}
	if len(checked.Mistakes) == 0 {
		asked.Target = bookTarget
		s.start(ctx, asked, checked.words)
	}
	return checked
}

type engineOrder struct {
	Name string `json:"name"`
	// Others are in the list already.
	Others []string `json:"others"`
}

// A triedEngine has a row, or else a reason why it will not do.
type triedEngine struct {
	Row     *engineRow `json:"row,omitempty"`
	Title   string     `json:"title,omitempty"`
	Mistake string     `json:"mistake,omitempty"`
}

func (s *server) tryEngine(r *http.Request, o engineOrder) (tried triedEngine, _ error) {
	p, err := s.newCall().NewPlan()
	if err == nil {
		err = s.checkEngine(p, o.Name)
	}
	if err == nil {
		err = s.refuseDuplicate(p, o)
	}
	if err == nil && !slices.Contains(ownEngines(p.Config), o.Name) {
		tried.Title, err = s.examine(r.Context(), o.Name)
	}
	if err != nil {
		return triedEngine{Mistake: err.Error()}, nil
	}
	tried.Row = new(rowOf(declare.BookSearcher{Name: o.Name, Limit: declare.BookSetupOf(p.Config).Limit}))
	return tried, nil
}

// refuseDuplicate lets two definitions share a program, as they do with other nets or options.
func (s *server) refuseDuplicate(p *plan.Plan, o engineOrder) error {
	identity := func(name string) string {
		e, err := engineconfig.Find(p, name)
		if err != nil || e.Path == "" {
			return name
		}
		program := s.folders.abs(e.Path)
		if resolved, err := filepath.EvalSymlinks(program); err == nil {
			program = resolved
		}
		return fmt.Sprint(program, e.Args, e.Options, e.Env)
	}
	for _, other := range o.Others {
		if other == o.Name {
			return fmt.Errorf("%s is in the list already", o.Name)
		} else if s.checkEngine(p, other) == nil && identity(other) == identity(o.Name) {
			return fmt.Errorf("%s is in the list already, as %s", o.Name, other)
		}
	}
	return nil
}

// examine has doctor start the engine, and returns the name that it gives itself.
func (s *server) examine(ctx context.Context, name string) (string, error) {
	var out bytes.Buffer
	err := s.execute(ctx, s.words("doctor", "--json", "--", name), &out, io.Discard)
	var found struct {
		Checks  []manifest.Check
		Engines []struct{ Title string }
	}
	if json.Unmarshal(out.Bytes(), &found) == nil && len(found.Engines) > 0 {
		return found.Engines[0].Title, nil
	}
	for _, check := range found.Checks {
		if check.Status == string(recipe.Fail) {
			err = fmt.Errorf("%s: %s", name, strings.TrimSpace(check.Detail))
		}
	}
	return "", err
}
