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
	"slices"
	"strings"
	"sync"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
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
	// ordering lets a save end before the next order is looked at.
	ordering sync.Mutex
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
		if m, _ := s.latestBook(s.newCall().Workspace); m != nil {
			if p, err := s.planOf(m); err == nil {
				*form = formOf(declare.BookSetupOf(p.Config))
			}
		}
	}
	return bookFormView{s.check(*form), ownEngines(cfg)}, nil
}

func (s *server) editBookForm(_ *http.Request, form bookForm) (checkedForm, error) {
	s.book.mutex.Lock()
	s.book.draft = &form
	s.book.mutex.Unlock()
	return s.check(form), nil
}

var errEvaluating = errors.New("a book is being evaluated; stop it first")

func (s *server) isEvaluating() bool {
	return slices.ContainsFunc(s.jobs.snapshot(), func(j job) bool { return j.Target == bookTarget && j.active() })
}

func (s *server) startBook(r *http.Request, form bookForm) (checkedForm, error) {
	s.book.ordering.Lock()
	defer s.book.ordering.Unlock()
	checked, _ := s.editBookForm(r, form)
	if s.isEvaluating() {
		checked.Mistakes.note("form", errEvaluating)
	}
	if len(checked.Mistakes) > 0 {
		return checked, nil
	}
	if err := s.keepForm(form); err != nil {
		return checked, err
	}
	ended := func(failed bool) { s.endEvaluation(checked.words, failed) }
	s.start(s.ctx, job{Target: bookTarget, Engines: len(form.Engines), afterwards: ended}, checked.words)
	return checked, nil
}

// saveBook writes the book that is shown again, with the form's thresholds and folder. It never searches.
func (s *server) saveBook(r *http.Request, form bookForm) (checkedForm, error) {
	s.book.ordering.Lock()
	defer s.book.ordering.Unlock()
	checked, _ := s.editBookForm(r, form)
	shown, _ := s.evaluatedBook()
	if len(checked.Mistakes) > 0 || shown == nil {
		return checked, nil
	}
	ctx, words, err := s.savingRun(r.Context(), shown, checked)
	checked.Mistakes.note("form", err)
	if err != nil {
		return checked, nil
	}
	if j := s.start(ctx, job{Target: bookTarget}, words); j.over != nil {
		<-j.over
	}
	return checked, nil
}

// savingRun returns a run that keeps the searches behind the book that is shown, or why there can be none.
func (s *server) savingRun(ctx context.Context, shown *evaluatedBook, checked checkedForm) (context.Context, []string, error) {
	const evaluate = ", so Save cannot write what is shown. Evaluate and sort is needed; remembered searches are not repeated"
	p, err := s.planOf(shown.manifest)
	if err != nil {
		return nil, nil, err
	}
	searches := p.Workspace.History(bookTarget + ":search")
	switch changed := searchDifference(formOf(declare.BookSetupOf(p.Config)), checked.Form); {
	case s.isEvaluating():
		return nil, nil, errEvaluating
	case changed != "":
		return nil, nil, errors.New("the form has " + changed + evaluate)
	case shown.stopped() && len(s.changesSince(ctx, shown)) > 0:
		return nil, nil, errors.New("the book or an engine has changed since the evaluation was stopped" + evaluate)
	case shown.stopped():
		return stoppedContext(s.ctx), checked.words, nil
	case shown.search() == nil || len(searches) == 0 || searches[0].Manifest.Key != shown.search().Key:
		return nil, nil, errors.New("another search has been made since" + evaluate)
	}
	if _, kept := shown.search().Output("searched"); !kept {
		return nil, nil, errors.New("its search kept no openings" + evaluate)
	}
	return s.ctx, append(checked.words, "--set", "frozen=["+quoted(bookTarget+":search")+"]"), nil
}

// searchDifference says in which of the fields that need a search two forms differ, or returns "".
func searchDifference(searched, now bookForm) string {
	sameEngine := func(a, b engineRow) bool {
		return plan.CleanPath(a.Name) == plan.CleanPath(b.Name) && a.Mode == b.Mode && a.Value == strings.TrimSpace(b.Value)
	}
	switch {
	case plan.CleanPath(searched.Input) != plan.CleanPath(now.Input):
		return "another book"
	case searched.Openings != strings.TrimSpace(now.Openings):
		return "another number of openings"
	case !slices.EqualFunc(searched.Engines, now.Engines, sameEngine):
		return "other engines or limits"
	}
	return ""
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
		program := fspath.Real(s.folders.abs(e.Path))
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
