package artifacts

// This file keys a result by what its program was seen to read.
//
// Those files are known only after a run, so the key comes in two steps. The
// declared parts lead to the lists of files that earlier runs read. Each list, with
// what those files hold now, completes a key, under which there may be a result.

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/observed"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/manifest"
)

// observe adds to the node's files and to its draft what nobody declared. It supposes that a program would read what it read last time.
func (n *node) observe(ctx context.Context, draft, previous *manifest.Manifest) error {
	for _, in := range n.stage.Inputs {
		if in.Probe == nil {
			continue
		}
		if err := n.addEngine(ctx, probe{*in.Probe, in.Role}, previous); err != nil {
			return err
		}
	}
	if !n.runsPrograms() {
		return nil
	}
	if previous != nil && previous.Observed != nil {
		draft.Observed = n.recheck(ctx, previous.Observed)
	} else if variables := n.variables(nil); len(variables) > 0 {
		draft.Observed = &manifest.Observed{Variables: variables}
	}
	return nil
}

// runsPrograms reports whether the stage's result depends on what some program is seen to read.
func (n *node) runsPrograms() bool {
	return n.stage.Watch != nil || slices.ContainsFunc(n.stage.Inputs, func(in Input) bool { return in.Probe != nil })
}

// secret lists the names that the user wants hidden, of the stage and of its engines.
func (s *Stage) secret() []string {
	names := slices.Clone(s.Secret)
	for _, in := range s.Inputs {
		if in.Probe != nil {
			names = append(names, in.Probe.Secret...)
		}
	}
	return names
}

// variables returns those that are keyed, in a form that stays the same if the workspace moves.
// An interpreter's search path is not, for a run that was seen whole and without that interpreter.
func (n *node) variables(seen *manifest.Observed) map[string]string {
	if n.stage.Watch == nil {
		return nil
	}
	variables := maps.Clone(n.stage.Watch.Variables)
	for _, name := range n.stage.Watch.Unasked {
		program := runner.Interpreter(name)
		if seen != nil && len(seen.Unseen) == 0 && program != "" &&
			!slices.ContainsFunc(seen.Files, func(f manifest.ObservedFile) bool { return strings.Contains(f.Path, program) }) &&
			!slices.ContainsFunc(n.files, func(f *input.File) bool { return strings.Contains(f.File.Path, program) }) {
			delete(variables, name)
		}
	}
	search := runner.SearchPaths()
	for name, value := range variables {
		if search[name] != "" {
			value = strings.ReplaceAll(value, n.session.Root, "{workspace}")
		}
		variables[name] = runner.Recorded(name, value, n.stage.Secret...)
	}
	return variables
}

func (s *session) newChecker(ignore []string) observed.Checker {
	return observed.Checker{Root: s.Root, Hashes: s.Hashes, Ignore: ignore}
}

// checker is for all the stage's programs together.
func (n *node) checker() observed.Checker {
	c := n.session.newChecker(nil)
	if watch := n.stage.Watch; watch != nil {
		c.Ignore, c.InTree = watch.Ignore, watch.InTree
	}
	for _, engine := range n.files.Engines() {
		c.Ignore, c.Locations = slices.Concat(c.Ignore, engine.Ignore), append(c.Locations, engine.Locations...)
	}
	return c
}

// scope tells a program's declared files, and the stage's outputs, from those that it finds.
func (n *node) scope(declared input.Files) observed.Scope {
	w := n.session.workspace
	scope := observed.Scope{Root: w.Root, Own: []string{filepath.Join(w.Root, StoreName), w.paths().StoreDir()}}
	for _, f := range declared {
		scope.Declare(f.File.Path, f.OnDisk)
	}
	for _, out := range n.stage.placed() {
		scope.Own = append(scope.Own, w.Abs(out.Path), w.Abs(out.ManifestPath()))
	}
	return scope
}

// recheck returns what a run would be seen to depend on now, if it went as the old one did.
func (n *node) recheck(ctx context.Context, old *manifest.Observed) *manifest.Observed {
	now := n.checker().Recheck(ctx, old)
	// Setting observe = false keeps a watched result, but an unwatched one is stale once watching is on.
	now.Variables, now.Off = n.variables(old), old.Off && n.stage.Watch != nil && n.stage.Watch.Off
	return now
}

// withoutTools is recheck for a machine that has no compiler, and so none of its programs and headers.
func (n *node) withoutTools(ctx context.Context, old *manifest.Observed) *manifest.Observed {
	if old == nil || n.stage.Watch == nil {
		return old
	}
	now := n.recheck(ctx, old)
	for i, file := range old.Files {
		if runner.By(file.By) == runner.OnPath || strings.HasPrefix(file.Path, "/usr/") || strings.HasPrefix(file.Path, "/lib") {
			now.Files[i] = file
		}
	}
	return now
}

// listsTopic is where the lists of files are kept that runs with the same declared parts have read.
func listsTopic(m *manifest.Manifest) digest.Digest {
	return digest.OfString("observed lists 1 " + m.Unobserved().Key.String())
}

// candidates yields the draft, and then the same with each other list of files that a run with the declared parts of like has read.
func (n *node) candidates(ctx context.Context, draft, like *manifest.Manifest) iter.Seq[*manifest.Manifest] {
	return func(yield func(*manifest.Manifest) bool) {
		if !yield(draft) || !n.runsPrograms() {
			return
		}
		id, tried := listsTopic(like), map[digest.Digest]bool{draft.Key: true}
		yieldStored := func() bool {
			for _, list := range append(answers.Recall[manifest.Observed](n.session.Store, id), manifest.Observed{}) {
				candidate := *draft
				candidate.Observed = n.recheck(ctx, &list)
				candidate.Key = candidate.ComputeKey()
				if !tried[candidate.Key] && !yield(&candidate) {
					return false
				}
				tried[candidate.Key] = true
			}
			return true
		}
		if yieldStored() && n.mayFetch() && n.session.cache.FetchTopic(n.stage.Name, record.TopicFolder(id)) {
			yieldStored()
		}
	}
}

// Saw implements recipe.Job.
func (j *job) Saw(seen runner.Seen) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.seen = &seen
}

// addObserved completes a new result, and its key.
func (j *job) addObserved(ctx context.Context, result *record.Stage) error {
	n, m := j.node, result.Manifest
	defer func() { j.findings = m.Findings }()
	var unseen []string
	switch engines := n.files.Engines(); {
	case j.seen != nil && n.stage.Watch != nil:
		m.Observed = n.checker().Record(ctx, n.scope(n.files).Undeclared(*j.seen))
		m.Observed.Variables, m.Observed.Off = n.variables(m.Observed), n.stage.Watch.Off
		unseen = m.Observed.Unseen
	case len(engines) > 0:
		for _, late := range engines.Reads() {
			unseen = append(unseen, late.Unseen...) // The trial has warned of the rest.
		}
		m.Observed = engines.Observed()
		m.NotRepeatable = cmp.Or(m.NotRepeatable, n.unrepeatable, rewrittenFile(m.Observed))
	default:
		return nil
	}
	m.Key = m.ComputeKey()
	n.outcome.Key, result.Private = m.Key, result.Private || m.Observed.CPU != ""
	if len(unseen) > 0 && !m.Observed.Off {
		m.Warnings = append(m.Warnings, unseenWarning(unseen))
	}
	for _, file := range m.Observed.Files {
		if file.Digest == observed.ChangedMeanwhile {
			m.Warnings = append(m.Warnings, file.Path+" changed while the program ran, so this result is stale already; if that file does not matter, list it in ignore")
		}
	}
	if err := ctx.Err(); err != nil {
		return err // Files that were not hashed would pass for absent.
	}
	list := pathsOnly(*m.Observed)
	if j.seen == nil && len(list.Files)+len(list.Absent)+len(list.Ignore) == 0 {
		return nil // Most engines open nothing after their trial, and the empty list is always tried.
	}
	id := listsTopic(m)
	result.Topics = append(result.Topics, id)
	return answers.Remember(j.session.Store, id, list)
}

func unseenWarning(unseen []string) string {
	return "not all that it reads could be watched (" + strings.Join(unseen, "; ") + "), so any file that its settings and scripts do not name may change unnoticed"
}

// pathsOnly leaves only the paths, so that runs which read the same files share one list.
func pathsOnly(o manifest.Observed) manifest.Observed {
	o.Files = slices.DeleteFunc(slices.Clone(o.Files), func(file manifest.ObservedFile) bool { return file.System })
	for i := range o.Files {
		o.Files[i].Digest = digest.Digest{}
	}
	o.Variables = nil
	return o
}
