package artifacts

// This file makes the private folders of recipes, and keeps those in which a user's program failed.

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
)

// scratchFolders makes folders that are removed together.
type scratchFolders struct {
	store *store.Store
	// prefix, if set, begins the names of folders that outlast a killed run.
	prefix string
	mutex  sync.Mutex
	paths  []string
}

// workPrefix ends in the run's name, by which gc tells a folder that is in use.
func (n *node) workPrefix() string {
	if !n.stage.Recipe.Traits.UserProgram {
		return ""
	}
	return url.QueryEscape(n.stage.Name) + "." + n.session.store.Run + "."
}

func runOfWork(name string) string {
	rest := strings.TrimSuffix(name, path.Ext(name))
	return strings.TrimPrefix(path.Ext(rest), ".")
}

func (s *scratchFolders) add() (dir string, err error) {
	if s.prefix == "" {
		dir, err = s.store.Scratch()
	} else if err = os.MkdirAll(s.store.Path(store.Work), 0o777); err == nil {
		dir, err = os.MkdirTemp(s.store.Path(store.Work), s.prefix)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.paths = append(s.paths, dir)
	return dir, err
}

func (s *scratchFolders) remove() {
	for _, dir := range s.paths {
		_ = store.RemoveAll(dir) // What stays goes with the run's folder, or by gc.
	}
}

// keepScratch leaves the folders of a user's program that failed, and adds to the error where they are.
func (j *job) keepScratch(err error) error {
	if j.scratch.prefix == "" || j.session.workspace.aside != "" {
		return err
	}
	var kept []string
	for _, dir := range j.scratch.paths {
		if dir != "" && os.Remove(dir) != nil { // An empty one is no loss.
			kept = append(kept, j.session.workspace.label(dir))
		}
	}
	j.scratch.paths = nil
	if len(kept) == 0 {
		return err
	}
	return keptScratch{err, fmt.Sprintf("its files are kept in %s, until `kingmaker gc`", inWords(kept))}
}

// keptScratch is an error after which a scratch folder stays.
type keptScratch struct {
	error
	note string
}

func (e keptScratch) Error() string { return e.error.Error() + "\n" + e.note }
func (e keptScratch) Unwrap() error { return e.error }
