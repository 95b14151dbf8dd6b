// Package programs takes over what users' own stages and trainers made under an earlier release's keys.
package programs

// This file is migration 1. The keys of commit 3151854 held Kingmaker's code, and nothing that was observed.

import (
	"context"
	"maps"
	"reflect"

	"github.com/kingmaker/kingmaker/artifacts/internal/migrate"
	"github.com/kingmaker/kingmaker/artifacts/internal/migrate/earlier"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Stage is one that runs a user's program, and that lacks a result under its present key. A nil Stage takes over nothing.
type Stage struct {
	Dir    *workspace.Dir
	Source earlier.Source
	Params any
	Secret []string
	// Previous is the manifest of its last build, or nil. LookOnly forbids any change to the store.
	Previous *manifest.Manifest
	LookOnly bool
	// Find returns the whole result under a draft's key, from the store or the shared cache, or nil.
	Find func(context.Context, *manifest.Manifest) *record.Stage
}

const notObserved = "an earlier release made it, and observed nothing; --force runs it again under watch"

// AdoptUnwatched returns that release's result of the same program on the same inputs, stored anew under the draft's key.
// A workspace adopts each only once, since afterwards a difference in what is observed is news.
func (s *Stage) AdoptUnwatched(ctx context.Context, draft *manifest.Manifest) *record.Stage {
	if s == nil || s.Dir.Aside != "" || s.Dir.Store.Has(watchedMark(draft)) {
		return nil
	}
	for _, build := range s.Source.Builds(ctx, draft.Code.Package) {
		takenMark := earlier.DonePrefix + build.Key.String()
		if build.Version > 0 || s.Dir.Store.Has(takenMark) {
			continue
		}
		old := s.Source.Load(ctx, build)
		if old == nil {
			continue
		}
		if then := s.asMadeBy(draft, old.Manifest); then.Key == build.Key {
			if result := s.adopt(draft, s.Find(ctx, then)); result != nil {
				_ = s.Dir.Store.WriteFile(takenMark) // The store has just taken a larger file.
				return result
			}
		}
	}
	return nil
}

func (s *Stage) adopt(draft *manifest.Manifest, old *record.Stage) *record.Stage {
	if old == nil {
		return nil
	}
	m := record.WithResults(draft, migrate.WithCosts(old.Manifest))
	m.Observed = &manifest.Observed{Unseen: []string{notObserved}}
	if draft.Observed != nil {
		m.Observed.Variables = draft.Observed.Variables
	}
	m.Adopted = []manifest.Adoption{{Kingmaker: old.Manifest.Kingmaker, Code: old.Manifest.Code.Digest}}
	result := *old
	result.Version, result.Manifest = record.StageVersion, m
	if m.ComputeKey() != draft.Key || s.Dir.Store.PutRecord(store.Name(store.Stages, draft.Key), result) != nil {
		return nil
	}
	return &result
}

// asMadeBy returns the draft as the release that wrote old would have had it. That knew no parameter
// which has been added since, so one that still has its default is left out.
func (s *Stage) asMadeBy(draft, old *manifest.Manifest) *manifest.Manifest {
	defaults := reflect.New(reflect.TypeOf(s.Params))
	settings.Defaults(defaults.Interface())
	unset := settings.Flatten(draft.Section, defaults.Elem().Interface())
	then := draft.Unobserved()
	then.Code, then.Params = old.Code, maps.Clone(then.Params)
	maps.DeleteFunc(then.Params, func(name string, value manifest.Value) bool {
		_, known := old.Params[name]
		return !known && string(value) == unset[name]
	})
	return migrate.WithEarlierSecrets(then, s.Secret)
}

func watchedMark(m *manifest.Manifest) string {
	return store.Verdicts + "/watched-" + m.Unobserved().Key.String()
}

// Watched notes that the program has now been watched on the draft's declared inputs.
func (s *Stage) Watched(draft *manifest.Manifest) {
	if s != nil {
		_ = s.Dir.Store.WriteFile(watchedMark(draft)) // The store has just taken a larger file.
	}
}

// Outgrown reports whether a result was adopted unobserved, although it is now known what its program reads.
func (s *Stage) Outgrown(result *record.Stage) bool {
	return s != nil && result != nil && len(result.Manifest.Adopted) > 0 && s.Dir.Store.Has(watchedMark(result.Manifest))
}
