package artifacts

// This file builds a graph from nothing, aside, and compares the bytes.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Comparison says whether an output equals the same one built from nothing.
type Comparison struct {
	Stage string `json:"stage"`
	Path  string `json:"path"`
	Same  bool   `json:"same"`
	// Excused marks a difference that a stage which is not repeatable explains.
	Excused bool   `json:"excused,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// Aside calls use with a workspace like this one that has an empty store, and that writes every output to
// a scratch folder. use may add to that folder, and may give the workspace another Root to read from.
func (w *Workspace) Aside(ctx context.Context, use func(scratch string, apart *Workspace) error) error {
	apart := *w
	s, err := w.join(ctx)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		// Someone else's workspace, or an archived one, can be checked too.
		apart.aside, err = os.MkdirTemp("", "kingmaker-aside-")
	} else if err == nil {
		defer s.close()
		apart.aside, err = s.Store.Scratch()
	}
	if err != nil {
		return err
	}
	defer func() { _ = fspath.RemoveAll(apart.aside) }() // The next run removes what stays.
	return use(apart.aside, &apart)
}

// Verify builds the graph with an empty store in a scratch folder, and compares
// the outputs with those in the workspace, which it leaves as they are.
func (w *Workspace) Verify(ctx context.Context, g *Graph) ([]Outcome, []Comparison, error) {
	var before, outcomes []Outcome
	err := w.Aside(ctx, func(_ string, apart *Workspace) (err error) {
		before, err = w.Status(ctx, g)
		if err != nil {
			return err
		}
		outcomes, err = apart.Build(ctx, g)
		return err
	})
	if err != nil {
		return outcomes, nil, err
	}
	comparisons, excuses := []Comparison{}, map[string]string{}
	for i, stage := range g.stages {
		made := outcomes[i].Manifest
		if made == nil || stage.Volatile {
			continue
		}
		for _, needed := range stage.Needs() {
			if excuses[needed] != "" {
				excuses[stage.Name] = "it reads " + needed + ", which came out differently"
			}
		}
		found := w.compareStage(ctx, made, before[i], excuses[stage.Name])
		excuses[stage.Name] = ""
		if slices.ContainsFunc(found, func(c Comparison) bool { return c.Excused }) {
			excuses[stage.Name] = "differs"
		}
		comparisons = append(comparisons, found...)
	}
	return outcomes, comparisons, ctx.Err()
}

func (w *Workspace) compareStage(ctx context.Context, made *manifest.Manifest, before Outcome, excuse string) (found []Comparison) {
	if made.NotRepeatable != "" {
		excuse = "not repeatable: " + made.NotRepeatable
	}
	for _, out := range made.Outputs {
		if out.Path == "" {
			continue // The stages that read it show any difference.
		}
		c := Comparison{Stage: made.Stage, Path: out.Path}
		sum, err := digest.OfFile(ctx, w.Abs(out.Path))
		recorded, isRecorded := manifest.Output{}, false
		if before.State == Fresh {
			recorded, isRecorded = before.Manifest.Output(out.Name)
			isRecorded = isRecorded && recorded.Digest == sum
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			c.Reason = "it is missing"
		case err != nil:
			c.Reason = err.Error()
		case sum == out.Digest:
			c.Same = true
		case isRecorded && recorded.Content() == out.Content():
			c.Same, c.Reason = true, "apart from what cannot affect its behaviour, such as debugging information"
		case !isRecorded:
			c.Reason = fmt.Sprintf("%s is stale: %s", made.Stage, before.Reason)
		case excuse != "":
			c.Excused, c.Reason = true, excuse
		default:
			c.Reason = "the same inputs, parameters and code gave other bytes"
		}
		found = append(found, c)
	}
	return found
}
