package artifacts

// This file makes what an engine reads a part of that engine. A trial run is
// watched once, and is remembered for as long as all that it depended on holds.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/singleflight"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/manifest"
)

// A probe is for the inputs of one role.
type probe struct {
	recipe.Probe
	role string
}

// A probeRecord is what a trial run found.
type probeRecord struct {
	Observed      manifest.Observed `json:"observed"`
	Traits        []string          `json:"traits,omitempty"`
	NotRepeatable string            `json:"not_repeatable,omitempty"`
}

// probing lets the stages that use one engine share one trial.
var probing singleflight.Group

// addProbed adds a probe's findings to the node's files. The draft gets what is recorded and not keyed.
func (n *node) addProbed(ctx context.Context, probe probe, draft, previous *manifest.Manifest) error {
	l := looker{session: n.session, ignore: probe.Ignore}
	record, err := n.findProbed(ctx, probe, l, previous != nil)
	if err != nil {
		return err
	} else if record == nil {
		n.files = append(n.files, n.probedBefore(ctx, probe.role, previous)...)
		return nil
	}
	draft.Observed, n.unrepeatable = cmp.Or(draft.Observed, &manifest.Observed{}), cmp.Or(n.unrepeatable, record.NotRepeatable)
	for _, what := range record.Observed.Unseen {
		if !slices.Contains(draft.Observed.Unseen, what) {
			draft.Observed.Unseen = append(draft.Observed.Unseen, what)
		}
	}
	var inputs []Input
	for _, trait := range record.Traits {
		inputs = append(inputs, Input{Name: trait, Path: trait, Data: []byte(trait)})
	}
	for _, file := range record.Observed.Files {
		switch by := runner.By(file.By); {
		case file.System:
			if !slices.Contains(draft.Observed.Files, file) {
				draft.Observed.Files = append(draft.Observed.Files, file)
			}
		case file.Digest == digest.Digest{} || file.Digest == present:
		case by == runner.Content || by == runner.OnPath:
			if filepath.IsAbs(file.Path) || by == runner.OnPath || strings.HasPrefix(file.Path, "~/") {
				file.Path = l.locate(file)
			}
			inputs = append(inputs, Input{Name: path.Base(filepath.ToSlash(file.Path)), Path: file.Path})
		case by == runner.Names || by == runner.Sizes:
			inputs = append(inputs, Input{Name: "folder", Path: "the list of files in " + file.Path, Data: file.Digest[:]})
		case by == runner.Size:
			inputs = append(inputs, Input{Name: path.Base(file.Path), Path: file.Path, Data: file.Digest[:]})
		}
	}
	slices.SortStableFunc(inputs, func(a, b Input) int { return cmp.Compare(a.Name, b.Name) })
	for _, in := range inputs {
		in.Role, in.Name = probe.role, path.Join(recipe.ObservedDir, in.Name)
		files, err := n.openFile(ctx, in)
		if err != nil {
			return err
		}
		files[0].Observed, n.files = true, append(n.files, files[0])
	}
	return nil
}

// findProbed returns nil if the program is not there to be tried, or if Status has no need to start it.
func (n *node) findProbed(ctx context.Context, probe probe, l looker, builtBefore bool) (*probeRecord, error) {
	s, files := n.session, n.files.with(probe.role)
	question, inPlace := fmt.Sprintf("probe 1 %q %q\n", probe.Question, probe.Ignore), true
	for _, f := range files {
		if f.Stage != "" && n.walk.nodes[f.Stage].outcome.Manifest == nil {
			return nil, nil
		}
		// Where a program lies decides which neighbours it has.
		question += fmt.Sprintf("%q %q %s\n", f.Input.Name, path.Dir(f.File.Path), f.Content())
		inPlace = inPlace && (f.onDisk != "" || f.Embedded)
	}
	id := digest.OfString(question)
	found, err, _ := probing.Do(fmt.Sprintf("%p %s", s, id), func() (any, error) {
		for _, record := range recall[probeRecord](s, id) {
			if now := l.again(ctx, &record.Observed); slices.Equal(now.Files, record.Observed.Files) {
				return &record, nil
			}
		}
		if s.store.ReadOnly && (!inPlace || !builtBefore) {
			return (*probeRecord)(nil), nil
		}
		return n.runProbe(ctx, probe, l, id)
	})
	if err != nil {
		return nil, err
	}
	return found.(*probeRecord), nil
}

func (n *node) runProbe(ctx context.Context, probe probe, l looker, id digest.Digest) (*probeRecord, error) {
	s := n.session
	scratch := scratchFolders{store: s.store}
	if s.store.ReadOnly {
		dir, err := os.MkdirTemp("", "kingmaker-")
		if err != nil {
			return nil, err
		}
		scratch = scratchFolders{store: &store.Store{TempDir: dir}, paths: []string{dir}}
	}
	defer scratch.remove()
	probed, err := probe.Run(ctx, n.files.Inputs(probe.role), scratch.add)
	if err != nil {
		return nil, err
	}
	record := &probeRecord{Traits: probed.Traits, NotRepeatable: probed.NotRepeatable}
	seen := n.undeclared(probed.Seen, n.files.with(probe.role))
	// A file that every process rewrites cannot hold still for a stage, so it cannot be an input.
	seen.Files = slices.DeleteFunc(seen.Files, func(file runner.File) bool {
		if file.Rewritten && !l.ignores(file.Path) {
			record.NotRepeatable = "an engine reads and rewrites " + file.Path
		}
		return file.Rewritten
	})
	record.Observed = *l.record(ctx, seen)
	if ctx.Err() != nil || probed.Failed {
		return record, ctx.Err()
	}
	if unseen := record.Observed.Unseen; len(unseen) > 0 && !slices.Contains(unseen, runner.NotWanted) {
		s.observer.Notice(n.stage.Name, "warning: the engine: "+unseenWarning(unseen))
	}
	_ = remember(s, id, record) // Forgetting is always allowed.
	return record, nil
}

// probedBefore supposes that the engine will read what it read last time, so that other changes can still be explained.
func (n *node) probedBefore(ctx context.Context, role string, previous *manifest.Manifest) (files inputFiles) {
	if previous == nil {
		return nil
	}
	for _, old := range previous.Inputs {
		if old.Observed && old.Role == role {
			if !old.Embedded {
				entry, _ := n.session.hashes.Hash(ctx, n.session.workspace.Abs(old.Path)) // One that is gone has changed.
				old.Digest = entry.Digest
			}
			files = append(files, &inputFile{Input: old})
		}
	}
	return files
}
