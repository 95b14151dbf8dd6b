package artifacts

// This file makes what an engine reads a part of that engine.
//
// What it reads in a short trial enters every key, by name and content. A trial is remembered for as long as all
// that it depended on holds. What any of its processes opens beyond that is stored with the results: see observed.Engine.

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

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/observed"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/manifest"
)

// A probe is for the inputs of one role.
type probe struct {
	recipe.Probe
	role string
}

// A trialRecord is what a trial run found.
type trialRecord struct {
	observed.Trial
	Traits        []string `json:"traits,omitempty"`
	NotRepeatable string   `json:"not_repeatable,omitempty"`
}

// probing lets the stages that use one engine share one trial.
var probing singleflight.Group

// addEngine adds a trial's findings to the node's files, and has the program watched from then on.
func (n *node) addEngine(ctx context.Context, probe probe, previous *manifest.Manifest) error {
	declared, checker := n.files.With(probe.role), n.session.newChecker(probe.Ignore)
	var record *trialRecord
	var err error
	// A program that a stale stage has yet to build cannot be tried.
	if !slices.ContainsFunc(declared, func(f *input.File) bool { return f.Stage != "" && n.walk.nodes[f.Stage].outcome.Manifest == nil }) {
		if err := n.addMentioned(ctx, probe, declared[0]); err != nil {
			return err
		}
		if record, err = n.findTrial(ctx, probe, checker, previous != nil); err != nil {
			return err
		}
	}
	setup := observed.Setup{Scope: n.scope(declared), Ignore: probe.Ignore}
	for _, f := range declared {
		if folder := path.Dir(f.File.Path); f.Stage == "" && !f.Embedded && !slices.Contains(setup.Locations, folder) {
			setup.Locations = append(setup.Locations, folder)
		}
	}
	if record == nil {
		n.files = append(n.files, n.lastObservedInputs(ctx, probe.role, previous)...)
	} else {
		setup.Trial, n.unrepeatable = record.Trial, cmp.Or(n.unrepeatable, record.NotRepeatable)
		err = n.addTried(ctx, probe.role, record, checker)
	}
	declared[0].Engine = observed.NewEngine(ctx, setup, n.session.Hashes)
	return err
}

// addTried adds the inputs that a trial found.
func (n *node) addTried(ctx context.Context, role string, record *trialRecord, checker observed.Checker) error {
	var inputs []Input
	for _, trait := range record.Traits {
		inputs = append(inputs, Input{Name: trait, Path: trait, Data: []byte(trait)})
	}
	for _, file := range record.Observed.Files {
		switch by := runner.By(file.By); {
		case file.System || file.Digest == digest.Digest{} || file.Digest == observed.Present:
		case by == runner.Content || by == runner.OnPath:
			if filepath.IsAbs(file.Path) || by == runner.OnPath || strings.HasPrefix(file.Path, "~/") {
				file.Path = checker.Locate(file)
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
		if err := n.addObservedInput(ctx, role, in); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) addObservedInput(ctx context.Context, role string, in Input) error {
	in.Role, in.Name = role, path.Join(recipe.ObservedDir, in.Name)
	f, err := n.openFile(ctx, in)
	if err != nil {
		return err
	}
	f.Observed = true
	n.files = append(n.files, f)
	return nil
}

// findTrial returns nil if Status has no need to start the program.
func (n *node) findTrial(ctx context.Context, probe probe, checker observed.Checker, builtBefore bool) (*trialRecord, error) {
	s, files := n.session, n.files.With(probe.role)
	question, inPlace := fmt.Sprintf("probe 2 %q %q\n", probe.Question, probe.Ignore), true
	for _, f := range files {
		// Where a program lies decides which neighbours it has.
		question += fmt.Sprintf("%q %q %s\n", f.Input.Name, path.Dir(f.File.Path), f.Content())
		inPlace = inPlace && (f.OnDisk != "" || f.Embedded)
	}
	id := digest.OfString(question)
	found, err, _ := probing.Do(fmt.Sprintf("%p %s", s, id), func() (any, error) {
		for _, record := range answers.Recall[trialRecord](s.Store, id) {
			if observed.Same(&record.Observed, checker.Recheck(ctx, &record.Observed)) {
				return &record, nil
			}
		}
		if s.Store.ReadOnly && (!inPlace || !builtBefore) {
			return (*trialRecord)(nil), nil
		}
		return n.runTrial(ctx, probe, checker, id)
	})
	if err != nil {
		return nil, err
	}
	return found.(*trialRecord), nil
}

func (n *node) runTrial(ctx context.Context, probe probe, checker observed.Checker, id digest.Digest) (*trialRecord, error) {
	s := n.session
	scratch := store.Scratches{Store: s.Store}
	if s.Store.ReadOnly {
		dir, err := os.MkdirTemp("", "kingmaker-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = fspath.RemoveAll(dir) }()
		scratch.Store = &store.Store{TempDir: dir}
	}
	defer scratch.Remove()
	probed, err := probe.Run(ctx, n.files.Inputs(probe.role), scratch.Add)
	if err != nil {
		return nil, err
	}
	seen := n.scope(n.files.With(probe.role)).Undeclared(probed.Seen)
	record := &trialRecord{Trial: observed.NewTrial(ctx, checker, seen), Traits: probed.Traits, NotRepeatable: probed.NotRepeatable}
	if ctx.Err() != nil || probed.Failed {
		return record, ctx.Err()
	}
	if unseen := record.Observed.Unseen; len(unseen) > 0 && !slices.Contains(unseen, runner.NotWanted) {
		s.observer.Notice(n.stage.Name, "warning: the engine: "+unseenWarning(unseen))
	}
	_ = answers.Remember(s.Store, id, record) // Forgetting is always allowed.
	return record, nil
}

// lastObservedInputs supposes that the engine will read what it read last time, so that other changes can still be explained.
func (n *node) lastObservedInputs(ctx context.Context, role string, previous *manifest.Manifest) (files input.Files) {
	if previous == nil {
		return nil
	}
	for _, old := range previous.Inputs {
		added := slices.ContainsFunc(n.files, func(f *input.File) bool { return f.Role == role && f.Input.Name == old.Name })
		if old.Observed && old.Role == role && !added {
			if !old.Embedded {
				entry, _ := n.session.Hashes.Hash(ctx, n.session.Abs(old.Path)) // One that is gone has changed.
				old.Digest = entry.Digest
			}
			files = append(files, &input.File{Input: old})
		}
	}
	return files
}

// rewrittenFile says why an engine that learns into a file is not repeatable, or is empty.
func rewrittenFile(o *manifest.Observed) string {
	for _, file := range o.Files {
		if runner.By(file.By) == runner.Rewritten {
			return "an engine reads and rewrites " + file.Path
		}
	}
	return ""
}
