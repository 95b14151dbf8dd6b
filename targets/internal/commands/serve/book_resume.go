package serve

// This file lets an evaluation outlive its server. Its form is kept on disk while it runs, so that
// after a kill the next server can show it with what had been found.

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/wholefile"
)

const keptFormVersion = 1

type keptForm struct {
	Version int      `json:"version"`
	Form    bookForm `json:"form"`
}

func (s *server) keptFormPath() string { return s.folders.abs(artifacts.StoreName + "/book-form.json") }

func (s *server) keepForm(form bookForm) error {
	text, err := json.Marshal(keptForm{keptFormVersion, form})
	if err != nil {
		return err
	}
	return wholefile.Write(s.keptFormPath(), text)
}

// endEvaluation runs when the page's search has ended, in whatever way.
func (s *server) endEvaluation(words []string, searchFailed bool) {
	if searchFailed {
		s.savePartial(words)
	}
	if s.ctx.Err() == nil {
		_ = os.Remove(s.keptFormPath()) // One that stays is ignored once there is a later result.
	}
}

// savePartial writes the openings that have been answered so far. A run that is stopped from the start does just that.
func (s *server) savePartial(words []string) {
	_ = s.execute(stoppedContext(s.ctx), words, io.Discard, io.Discard) // It always says that it was interrupted.
}

func stoppedContext(parent context.Context) context.Context {
	ctx, stop := context.WithCancel(parent)
	stop()
	return ctx
}

// resumeBook brings back the form of an evaluation that its server did not see to the end.
func (s *server) resumeBook() {
	var kept keptForm
	text, _ := os.ReadFile(s.keptFormPath()) // There is usually none.
	info, err := os.Stat(s.keptFormPath())
	if err != nil || json.Unmarshal(text, &kept) != nil || kept.Version != keptFormVersion {
		return
	}
	if _, made := s.latestBook(s.newCall().Workspace); made.Before(info.ModTime()) {
		s.book.draft = &kept.Form
		if checked := s.check(kept.Form); len(checked.Mistakes) == 0 {
			s.savePartial(checked.words)
		}
	}
}
