package artifacts

// This file gathers what a stage depends on into a manifest that lacks only the results.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/code"
	"github.com/kingmaker/kingmaker/manifest"
)

// draft returns the stage's manifest and key. Inputs that only a stale stage
// could tell are taken from previous, and that stage is listed in WaitsFor.
func (n *node) draft(ctx context.Context, previous *manifest.Manifest) (*manifest.Manifest, error) {
	for _, name := range n.stage.Needs() {
		if n.walk.nodes[name].outcome.Manifest == nil {
			n.outcome.WaitsFor = append(n.outcome.WaitsFor, name)
		}
	}
	if n.stage.Resolve != nil {
		mayResolve := len(n.outcome.WaitsFor) == 0 || len(n.stage.After) == 0 // Or else what it would consult is not there yet.
		if mayResolve {
			if err := n.resolve(ctx); err != nil {
				return nil, err
			}
		} else if previous != nil {
			return previous, nil
		}
	}
	m := &manifest.Manifest{
		Version: manifest.Version, Stage: n.stage.Name, Kingmaker: code.Version(), Engine: n.stage.Engine,
		Target: n.stage.Target, Flags: n.stage.Flags,
		Section: n.stage.Recipe.Section, Params: map[string]manifest.Value{}, Inputs: []manifest.Input{},
	}
	for name, value := range settings.Flatten(m.Section, n.stage.Recipe.Params, n.stage.secret()...) {
		var canonical manifest.Value
		if err := canonical.UnmarshalJSON([]byte(value)); err != nil {
			return nil, fmt.Errorf("parameter %s: %w", name, err)
		}
		m.Params[name] = canonical
	}
	for _, out := range n.stage.Outputs {
		m.Declared = append(m.Declared, manifest.Declared{Name: out.Name, Path: filepath.ToSlash(out.Path), Folder: out.Folder})
	}
	var err error
	if m.Code, err = codeFor(n.stage.Recipe); err != nil {
		return nil, err
	}
	if n.files, err = n.openInputs(ctx, previous); err != nil {
		return nil, err
	}
	if err := n.observe(ctx, m, previous); err != nil {
		return nil, err
	}
	for _, file := range n.files {
		m.Inputs = append(m.Inputs, file.Input)
	}
	n.adoptUnknown(ctx, m, previous)
	m.Key = m.ComputeKey()
	return m, nil
}

func (n *node) resolve(ctx context.Context) error {
	stage := *n.stage
	stage.Inputs = slices.Clone(stage.Inputs)
	resolver := &Resolver{node: n, memos: answers.NewCache(n.session.Store).Memos(n.stage.Name)}
	if err := stage.Resolve(ctx, &stage, resolver); err != nil {
		return err
	}
	_ = resolver.memos.Save() // Forgetting is always allowed.
	n.stage = &stage
	return nil
}

func codeFor(r recipe.Bound) (c manifest.Code, err error) {
	if r.Traits.UserProgram || r.Traits.Code != nil {
		c.Parts, err = code.Only(r.Traits.Code)
	} else {
		c.Parts, err = code.Of(r.Package)
	}
	c.Package, c.Digest = cmp.Or(r.ID, r.Package), code.Sum(c.Parts)
	return c, err
}

// adoptUnknown gives m the unknown parameters of the latest build that agrees with it in all else.
func (n *node) adoptUnknown(ctx context.Context, m, previous *manifest.Manifest) {
	if len(n.stage.Unknown) == 0 {
		return
	}
	unknown := func(name string, _ manifest.Value) bool {
		own := strings.TrimPrefix(name, m.Section+".")
		return slices.ContainsFunc(n.stage.Unknown, func(prefix string) bool {
			prefix = strings.TrimPrefix(prefix, m.Section+".")
			return own == prefix || strings.HasPrefix(own, prefix+".") || strings.HasPrefix(own, prefix+"[")
		})
	}
	adopt := func(old *manifest.Manifest) bool {
		trial := *m
		trial.Params, trial.Engine, trial.Observed = maps.Clone(m.Params), old.Engine, n.withoutTools(ctx, old.Observed)
		maps.DeleteFunc(trial.Params, unknown)
		for name, value := range old.Params {
			if unknown(name, value) {
				trial.Params[name] = value
			}
		}
		if trial.ComputeKey() != old.Key {
			return false
		}
		*m = trial
		n.notice(n.stage.UnknownNote)
		return true
	}
	if previous != nil && adopt(previous) {
		return
	}
	for build := range n.session.history(n.stage.Name) {
		if adopt(build.Manifest) {
			return
		}
	}
}

// A Resolver gives a stage's Resolve function what only the build knows.
type Resolver struct {
	node  *node
	memos *answers.Memos
}

// Manifest returns the manifest of a stage that this one waits for, directly or
// not. For Status it is nil if that stage is stale, but never for one in After.
func (r *Resolver) Manifest(stage string) *manifest.Manifest {
	if other := r.node.walk.finished(stage); other != nil {
		return other.outcome.Manifest
	}
	return nil
}

// ReadOutput returns a small output of a stage whose Manifest is known. An empty name means its first.
func (r *Resolver) ReadOutput(ctx context.Context, stage, name string) ([]byte, error) {
	files, err := r.node.openOutputs(ctx, Input{Stage: stage, Output: name}, nil)
	if err != nil {
		return nil, err
	}
	if len(files) != 1 {
		return nil, fmt.Errorf("output %q of %s is not one file", name, stage)
	}
	return files[0].ReadAll()
}

// Digest returns the digest of a file, from the cache where that is safe.
func (r *Resolver) Digest(ctx context.Context, path string) (manifest.Digest, error) {
	entry, err := r.node.session.Hashes.Hash(ctx, r.node.session.Abs(path))
	return entry.Digest, err
}

// Remember returns what compute gave when it was last asked this question,
// which must therefore hold everything that the answer depends on.
func (r *Resolver) Remember(question string, compute func() (string, error)) (string, error) {
	memo := r.memos.Open("resolve", nil)
	if answer, ok := memo.Get(question); ok {
		return answer, nil
	}
	answer, err := compute()
	if err == nil {
		memo.Put(question, answer)
	}
	return answer, err
}

// finished returns the node of a stage that has been visited, or nil.
func (w *walk) finished(stage string) *node {
	if n := w.nodes[stage]; n != nil {
		select {
		case <-n.done:
			return n
		default:
		}
	}
	return nil
}
