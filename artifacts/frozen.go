package artifacts

// This file keeps a frozen stage's outputs as they are, whatever has changed.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

// findFrozen finds the stages that are frozen and have a build to keep, and those that
// only they need. The latter are looked at, to say what has changed, and not built.
func (w *walk) findFrozen() {
	w.frozen, w.spared = map[string]bool{}, map[string]bool{}
	for name, n := range w.nodes {
		if n.stage.Frozen && w.session.Aside == "" && n.readManifests() == nil && n.previous() != nil {
			w.frozen[name] = true
		}
	}
	if len(w.frozen) == 0 {
		return
	}
	needed, wanted := map[string]bool{}, map[string]bool{}
	for _, stage := range slices.Backward(w.graph.stages) {
		isWanted := wanted[stage.Name] || stage.Asked != Needed || !needed[stage.Name]
		w.spared[stage.Name] = !isWanted
		for _, name := range stage.Needs() {
			needed[name] = true
			wanted[name] = wanted[name] || isWanted && !w.frozen[stage.Name]
		}
	}
}

func (n *node) keepFrozen(ctx context.Context) error {
	if n.stage.Force {
		return errors.New("it is frozen, so --force leaves it; take it out of frozen first")
	}
	kept := n.previous()
	n.outcome.Key, n.outcome.Previous, n.outcome.Reason = kept.Key, kept, "nothing has changed since"
	draft, err := n.draft(ctx, kept)
	if err != nil {
		n.outcome.Reason = err.Error()
	} else {
		n.outcome.Changes = manifest.Changes(kept, draft)
		if len(n.outcome.Changes) > 0 {
			n.outcome.Reason = explain(kept, draft, n.outcome.Changes, "")
		} else if len(n.outcome.WaitsFor) > 0 {
			n.outcome.Reason = "it was made with " + inWords(n.outcome.WaitsFor) + ", which is not up to date"
		}
	}
	n.outcome.WaitsFor, n.result = nil, record.LoadStage(n.session.Store, kept.Key)
	// Keep the last build's output paths.
	stage := *n.stage
	stage.Outputs = outputsOf(kept, n.stage.Outputs)
	n.stage = &stage
	lost := n.lostOutput(ctx, kept)
	switch {
	case lost == "":
	case n.lookOnly():
		n.outcome.State, n.outcome.Reason = Stale, "it is frozen, but "+lost
		return nil
	default:
		if err := n.recover(ctx, kept, lost); err != nil {
			return err
		}
		n.outcome.Outputs = nil
	}
	n.settle(Frozen, kept)
	return nil
}

// outputsOf returns the outputs that a manifest declares, with the places of their manifests if those are known.
func outputsOf(m *manifest.Manifest, known []Output) (outputs []Output) {
	for _, declared := range m.Declared {
		out := Output{Name: declared.Name, Path: declared.Path, Folder: declared.Folder}
		if i := slices.IndexFunc(known, func(k Output) bool { return k.Path == out.Path }); i >= 0 {
			out.Manifest = known[i].Manifest
		}
		outputs = append(outputs, out)
	}
	return outputs
}

func (n *node) lostOutput(ctx context.Context, m *manifest.Manifest) string {
	for _, out := range m.Outputs {
		switch {
		case out.Path == "" && !n.walk.hasPieces(n.result, out):
			return "the store lacks its results"
		case out.Path != "" && !n.session.Holds(ctx, out):
			return out.Path + " is missing or was modified"
		}
	}
	for _, out := range n.stage.placed() {
		if !fspath.Taken(n.session.OutputPath(out.ManifestPath())) {
			return out.ManifestPath() + " is missing"
		}
	}
	return ""
}

// recover puts a frozen stage's outputs back.
func (n *node) recover(ctx context.Context, kept *manifest.Manifest, lost string) error {
	release, _, err := n.lock(ctx)
	if err != nil {
		return err
	}
	defer release()
	gone := fmt.Errorf("it is frozen, but %s, and the store cannot give it back; take it out of frozen to compute it again", lost)
	if n.result == nil {
		return gone
	}
	err = n.restore(ctx, kept)
	if errors.Is(err, store.ErrDamaged) {
		return gone
	}
	return err
}
