package record

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/manifest"
)

// This file keeps the list of each stage's builds.

// A Build is one time that a stage's outputs were put in place.
type Build struct {
	// Number counts the stage's builds from 1.
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	// State is "built" or "restored".
	State    string             `json:"state"`
	Manifest *manifest.Manifest `json:"manifest"`
}

func historyFolder(stage string) string { return store.History + "/" + url.QueryEscape(stage) }

// History yields a stage's builds, latest first.
func History(s *store.Store, stage string) iter.Seq[Build] {
	return func(yield func(Build) bool) {
		for _, name := range slices.Backward(s.List(historyFolder(stage))) {
			var build Build
			if s.Record(name, &build) && build.Manifest != nil && !yield(build) {
				return
			}
		}
	}
}

// LastBuild returns the manifest of a stage's latest build, or nil.
func LastBuild(s *store.Store, stage string) *manifest.Manifest {
	for build := range History(s, stage) {
		return build.Manifest
	}
	return nil
}

// AddBuild adds to the history of the manifest's stage.
func AddBuild(s *store.Store, state string, m *manifest.Manifest) error {
	// Numbers, unlike times, keep their order when the clock is set back.
	build := Build{Number: 1, Time: time.Now().UTC().Truncate(time.Second), State: state, Manifest: m}
	if names := s.List(historyFolder(m.Stage)); len(names) > 0 {
		last, _ := strconv.Atoi(path.Base(names[len(names)-1]))
		build.Number = max(last, len(names)) + 1
	}
	return s.PutRecord(fmt.Sprintf("%s/%08d", historyFolder(m.Stage), build.Number), build)
}

// Maker returns the manifest of a stored build that made an input's content, or nil.
func Maker(s *store.Store, in manifest.Input) *manifest.Manifest {
	for build := range History(s, in.Stage) {
		if slices.ContainsFunc(build.Manifest.Outputs, func(out manifest.Output) bool { return out.Content() == in.Content() }) {
			return build.Manifest
		}
	}
	if result := LoadStage(s, in.Key); result != nil {
		return result.Manifest
	}
	return nil
}

// EverDeclared lists, once each, the outputs that any build has declared. With an error, it lists those that it could read.
func EverDeclared(s *store.Store) ([]manifest.Declared, error) {
	found := map[manifest.Declared]bool{}
	folders, err := s.Entries(store.History)
	errs := []error{err}
	for _, folder := range folders {
		names, err := s.Entries(folder)
		errs = append(errs, err)
		for _, name := range names {
			var build struct {
				Manifest struct {
					Declared []manifest.Declared `json:"declared"`
				} `json:"manifest"`
			}
			if err := s.Examine(name, &build); !errors.Is(err, store.ErrDamaged) {
				errs = append(errs, err)
			}
			for _, declared := range build.Manifest.Declared {
				found[declared] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found)), errors.Join(errs...)
}
