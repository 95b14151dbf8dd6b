package artifacts

// This file puts the outputs of any stored build back in place.

import (
	"context"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/manifest"
)

// Restore puts back the outputs that a manifest lists, from the store or the shared cache, and computes nothing. The
// manifest needs only its stage, key, outputs and how it was asked for; the rest comes from the stored result.
func (w *Workspace) Restore(ctx context.Context, wanted *manifest.Manifest) (Outcome, error) {
	if outside := workspace.StrayPath(wanted); outside != "" {
		return Outcome{}, fmt.Errorf("%s is outside the workspace, and so is not restored", outside)
	}
	stage := &Stage{Name: wanted.Stage, Outputs: outputsOf(wanted, nil), Engine: wanted.Engine}
	g, err := w.NewGraph([]*Stage{stage})
	if err != nil {
		return Outcome{}, err
	}
	s, err := w.join(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer s.close()
	n := s.newWalk(g, nil).nodes[stage.Name]
	release, _, err := n.lock(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer release()
	n.result = n.walk.stored(wanted.Key)
	if n.result == nil {
		n.result = n.fetchStage(ctx, wanted)
	}
	if n.result == nil {
		return Outcome{}, ErrNotStored
	}
	m := *n.result.Manifest
	m.Stage, m.Declared, m.Target, m.Flags, m.Config = wanted.Stage, wanted.Declared, wanted.Target, wanted.Flags, wanted.Config
	same := slices.EqualFunc(m.Outputs, wanted.Outputs, func(a, b manifest.Output) bool { return a.Content() == b.Content() })
	if !same || n.result.Uncopied && !n.session.HoldsAll(ctx, record.WithResults(&m, &m)) {
		return Outcome{}, ErrNotStored
	}
	err = n.restore(ctx, &m)
	return n.outcome, err
}
