package artifacts

// This file takes over what users' programs made under the first release, whose keys held Kingmaker's code.

import (
	"context"
	"maps"
	"reflect"

	"github.com/kingmaker/kingmaker/artifacts/internal/migrate/earlier"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/manifest"
)

const notObserved = "the first release made it, and observed nothing; --force runs it again under watch"

// adoptProgram returns the first release's result of the same program on the same inputs, stored anew under the draft's key.
// A workspace adopts each only once, since afterwards a difference in what is observed is news.
func (n *node) adoptProgram(ctx context.Context, draft *manifest.Manifest) *record.Stage {
	if !n.stage.Recipe.Traits.UserProgram || n.session.Aside != "" || n.session.Store.Has(watchedName(draft)) {
		return nil
	}
	s := n.session.Store
	source := n.earlierSource()
	for _, build := range source.Builds(ctx, draft.Code.Package) {
		if build.Version > 0 {
			continue
		}
		old := source.Load(ctx, build)
		if old == nil {
			continue
		}
		taken, then := earlier.DonePrefix+old.Manifest.Key.String(), n.asMadeBy(draft, old.Manifest)
		if s.Has(taken) || then.Key != old.Manifest.Key {
			continue
		}
		old = n.walk.stored(then.Key)
		if old == nil {
			old = n.fetchStage(ctx, then)
		}
		if old == nil {
			continue
		}
		result := *old
		result.Version, result.Manifest = record.StageVersion, withResults(draft, old.Manifest)
		observed := manifest.Observed{Unseen: []string{notObserved}}
		if draft.Observed != nil {
			observed.Variables = draft.Observed.Variables
		}
		m := result.Manifest
		m.Observed, m.Adopted = &observed, []manifest.Adoption{{Kingmaker: old.Manifest.Kingmaker, Code: old.Manifest.Code.Digest}}
		if m.ComputeKey() != draft.Key || s.PutRecord(store.Name(store.Stages, draft.Key), result) != nil {
			return nil
		}
		_ = s.WriteFile(taken) // The store has just taken a larger file.
		n.outcome.Reason = "adopted from the first release"
		return &result
	}
	return nil
}

// earlierSource returns where the stage may look for what earlier releases stored.
func (n *node) earlierSource() earlier.Source {
	source := earlier.Source{Survey: &n.session.survey, Store: n.session.Store, Stage: n.stage.Name}
	if !n.stage.Private && n.session.cache.Usable() {
		source.Cache = n.session.cache
	}
	return source
}

// asMadeBy returns the draft as the release that wrote old would have had it. That knew no parameter
// which has been added since, so one that still has its default is left out.
func (n *node) asMadeBy(draft, old *manifest.Manifest) *manifest.Manifest {
	defaults := reflect.New(reflect.TypeOf(n.stage.Recipe.Params))
	settings.Defaults(defaults.Interface())
	unset := settings.Flatten(draft.Section, defaults.Elem().Interface())
	then := draft.Unobserved()
	then.Code, then.Params = old.Code, maps.Clone(then.Params)
	maps.DeleteFunc(then.Params, func(name string, value manifest.Value) bool {
		_, known := old.Params[name]
		return !known && string(value) == unset[name]
	})
	then.Key = then.ComputeKey()
	return then
}

// watchedName names the record that the program has been watched on the manifest's declared inputs.
func watchedName(m *manifest.Manifest) string {
	return store.Verdicts + "/watched-" + m.Unobserved().Key.String()
}

// outgrown reports whether a result was adopted unobserved, although it is now known what its program reads.
func (n *node) outgrown(result *record.Stage) bool {
	return result != nil && n.stage.Recipe.Traits.UserProgram && len(result.Manifest.Adopted) > 0 && n.session.Store.Has(watchedName(result.Manifest))
}
