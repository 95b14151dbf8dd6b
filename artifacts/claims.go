package artifacts

// This file keeps runs that share a workspace out of each other's way, stage by stage.

import (
	"context"
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
)

// largestPinned is the size up to which an input is read from the store, so that another run may replace its file.
const largestPinned = 16 << 20

// lock waits until no other run builds this stage, uses its outputs or writes its inputs.
func (n *node) lock(ctx context.Context) (release func(), waited bool, err error) {
	w := n.session.workspace
	claims := []store.Claim{store.StageClaim(n.stage.Name)}
	for _, out := range n.stage.placed() {
		claims = append(claims, w.paths().OutputClaim(out.Path, false))
	}
	results := map[string]*record.Stage{}
	for _, f := range n.files {
		if f.MadeAt != "" && !n.pin(f, results) {
			claims = append(claims, w.paths().OutputClaim(f.MadeAt, true))
		}
	}
	release, err = n.session.Store.Hold(ctx, claims, func(claim store.Claim, holder string) {
		_, what, _ := strings.Cut(claim.Name, " ")
		if !waited {
			n.session.observer.Notice(n.stage.Name, fmt.Sprintf("waiting for %s, which is using %s", holder, what))
		}
		waited = true
	})
	return release, waited, err
}

// pin makes a program or a small input independent of its file. So a match
// goes on with the engine that it began with, while another run builds the next.
func (n *node) pin(f *input.File, results map[string]*record.Stage) bool {
	if n.stage.Recipe.Traits.UserProgram || !f.Executable && f.File.Size > largestPinned {
		return false
	}
	if results[f.Stage] == nil {
		results[f.Stage] = record.LoadStage(n.session.Store, f.Key)
	}
	result := results[f.Stage]
	if result == nil || result.Uncopied {
		return false
	}
	for _, out := range result.Manifest.Outputs {
		if out.Digest == f.File.Digest && n.walk.hasPieces(result, out) {
			f.OnDisk, f.Pieces = "", result.Pieces[out.Name]
			return true
		}
	}
	return false
}
