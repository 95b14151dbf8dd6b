// Package migrate holds all that is known of what earlier releases stored. Each stored version has a
// migration, in the files that bear its number, which is the Version of that release's stage records.
//
// A stored key cannot be turned into the present one without the stage that asks for it, and a shared cache may
// hold any amount. So a migration does not run when the store is opened, but when a stage misses its
// result. It runs once for each old result, which it then marks in the store's folder of verdicts, or moves.
package migrate

import (
	"context"
	"iter"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/sharedcache"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/manifest"
)

// A migration takes over what one release stored.
type migration interface {
	// completeManifest adds what that release did not record.
	completeManifest(m *manifest.Manifest)
	// findResult returns what a user's program gave under that release's key, stored anew under the draft's, or nil.
	// It may change what the draft has observed.
	findResult(ctx context.Context, s *Stage, draft *manifest.Manifest) *record.Stage
	// convertShards gives a build's engine time the form of the next version.
	convertShards(c *conversion, shards iter.Seq[shard]) iter.Seq[shard]
}

// migrations lists them, the oldest first. Version 1 was never released.
var migrations = []migration{version0{}, version2{}}

// Manifest returns a manifest of any release as the present one would have written it.
func Manifest(old *manifest.Manifest) *manifest.Manifest {
	m := *old
	for _, step := range migrations {
		step.completeManifest(&m)
	}
	return &m
}

// A Stage is one of the present graph, for which migrations look for results.
type Stage struct {
	*workspace.Dir
	Survey *Survey
	// Cache is nil unless the stage may use a shared one.
	Cache  *sharedcache.Cache
	Name   string
	Recipe recipe.Bound
	Secret []string
	// Previous is the manifest of its last build, or nil. LookOnly forbids any change to the store.
	Previous *manifest.Manifest
	LookOnly bool
	// Find returns the whole result under a draft's key, from the store or the shared cache, or nil.
	Find func(context.Context, *manifest.Manifest) *record.Stage
	// Candidates yields a draft, and then the same with each list of files that a run with the declared parts of like has read.
	Candidates func(ctx context.Context, draft, like *manifest.Manifest) iter.Seq[*manifest.Manifest]
}

// Result returns the latest release's result for a draft that has none under its present key, or nil.
// Only users' programs can have one, since the keys of other stages hold Kingmaker's code.
func (s *Stage) Result(ctx context.Context, draft *manifest.Manifest) *record.Stage {
	if !s.Recipe.Traits.UserProgram {
		return nil
	}
	for _, step := range slices.Backward(migrations) {
		if result := step.findResult(ctx, s, draft); result != nil {
			return result
		}
	}
	return nil
}
