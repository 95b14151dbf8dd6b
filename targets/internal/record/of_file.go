package record

// This file makes a record for an output that has none, from the manifests behind it.

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// OfManifests returns the record of the last of a chain of builds: the one in experiments/, or else one
// made from the chain. That one lacks whatever uncommitted sources have changed since.
func OfManifests(ctx context.Context, now *plan.Plan, chain []*manifest.Manifest) (*Record, error) {
	result := chain[len(chain)-1]
	if r, err := Find(now.Workspace.Root, ID(result)); err == nil {
		return r, nil
	}
	// A manifest need not say how it was asked for. Then the present settings have to do.
	p, err := now.Blank(), error(nil)
	if result.Target != "" {
		p, err = now.Replay(now.Workspace, result.Config, result.Flags, nil)
	}
	if err != nil {
		return nil, err
	}
	target := cmp.Or(result.Target, result.Stage)
	if err := p.Want(target, true); err != nil {
		return nil, fmt.Errorf("with the settings in its manifest: %w", err)
	}
	if _, err := p.Graph(); err != nil {
		return nil, err
	}
	d := p.Declared[result.Stage]
	if d == nil {
		return nil, fmt.Errorf("%s no longer has a stage %s", target, result.Stage)
	}
	recorder := NewRecorder(p, func(string) {})
	recorder.NoteSources(ctx)
	recorder.rewind(chain)
	r, err := recorder.describe(ctx, d, chain)
	if err != nil {
		return nil, err
	}
	r.Rerun.Target, r.Rerun.Flags, r.Rerun.Config = target, d.Stage.Flags, d.Stage.Config()
	return r, nil
}

// rewind puts HEAD, and each branch that was built, back at the commit that the builds' manifests name.
func (r *Recorder) rewind(chain []*manifest.Manifest) {
	commits := map[string]string{}
	for _, m := range chain {
		if m.Engine != nil {
			commits[m.Stage] = m.Engine.Commit
		}
	}
	for _, d := range r.plan.Order {
		for _, use := range d.Engines {
			s, commit := r.snapshots[use.Dir], commits[use.Build]
			if commit == "" || s.checkout.Head == "" {
				continue
			}
			if use.Revision == "" || use.Revision == "HEAD" {
				s.checkout.Head = commit
			}
			for ref := range s.checkout.Refs {
				if strings.HasSuffix(ref, "/"+use.Revision) {
					s.checkout.Refs[ref] = commit
				}
			}
			r.snapshots[use.Dir] = s
		}
	}
}
