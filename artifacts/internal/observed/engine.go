package observed

// This file follows what an engine opens beyond its trial, such as an endgame file.
//
// Such files are known only once a result exists, so they cannot be in its key. They are stored with it,
// as Ninja stores discovered dependencies. A process may answer from a file that it loaded long ago, and a
// result may come from earlier ones, so each result gets all that the engine has opened in the stage so far.

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Trial is what an engine depended on in a short run, which its keys stand for.
type Trial struct {
	Observed manifest.Observed `json:"observed"`
	// Writable holds the files that it opened for writing too, and left unchanged. A longer run
	// may change them, which no input may suffer, so they are stored with the results instead.
	Writable []runner.File `json:"writable,omitempty"`
}

// NewTrial records the undeclared files of a trial.
func NewTrial(ctx context.Context, c Checker, seen runner.Seen) (trial Trial) {
	seen.Files = slices.DeleteFunc(seen.Files, func(file runner.File) bool {
		if !file.Writable || file.By == runner.Rewritten {
			return false
		}
		trial.Writable = append(trial.Writable, file)
		return true
	})
	trial.Observed = *c.Record(ctx, seen)
	return trial
}

// A Setup is all that a machine needs to know to follow an engine. Ignore and Locations are as in a Checker.
type Setup struct {
	Scope     Scope    `json:"scope"`
	Ignore    []string `json:"ignore,omitempty"`
	Locations []string `json:"locations,omitempty"`
	Trial     Trial    `json:"trial"`
}

// An Engine gathers what the processes of one engine open during one stage. It is safe for concurrent use.
type Engine struct {
	Setup
	checker Checker
	// ctx is the stage's. It ends the hashing of a large file.
	ctx context.Context

	mutex sync.Mutex
	// tried is nil until the first use, since most stages are fresh.
	tried map[fileID]bool
	// running holds each process, with its count of calls when it was last asked what it had opened.
	running map[*runner.Running]int64
	files   map[fileID]lateFile
	// created holds the paths that some process made, which are no input to the others.
	created map[string]bool
	// ignored holds the globs that have left something out.
	ignored, unseen []string
}

type fileID struct {
	path string
	by   runner.By
}

type lateFile struct {
	state    digest.Digest
	writable bool
}

// NewEngine starts with nothing opened.
func NewEngine(ctx context.Context, setup Setup, hashes *filehash.Cache) *Engine {
	return &Engine{
		Setup: setup, ctx: ctx,
		checker: Checker{Root: setup.Scope.Root, Hashes: hashes, Ignore: setup.Ignore, Locations: setup.Locations},
		running: map[*runner.Running]int64{}, files: map[fileID]lateFile{}, created: map[string]bool{},
	}
}

// Watch adds a process that has just been started.
func (e *Engine) Watch(process *runner.Running) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.poll() // An engine may be restarted for each position, and the ended processes must not pile up.
	e.running[process] = 0
}

// poll takes in what the processes have opened since it was last called.
func (e *Engine) poll() {
	if e.tried == nil {
		e.tried = map[fileID]bool{}
		for _, file := range e.Trial.Observed.Files {
			e.tried[fileID{file.Path, runner.By(file.By)}] = !file.System
		}
		for _, name := range e.Trial.Observed.Absent {
			e.tried[fileID{name, runner.Absence}] = true
		}
		e.note(runner.Seen{Files: e.Trial.Writable})
	}
	for process, asked := range e.running {
		ended, calls := process.Ended(), process.Calls()
		e.running[process] = calls
		if calls != asked {
			e.note(e.Scope.Undeclared(process.Seen()))
		}
		if ended {
			delete(e.running, process)
		}
	}
}

func (e *Engine) note(seen runner.Seen) {
	for _, name := range seen.Created {
		e.created[name] = true
	}
	e.unseen = union(e.unseen, seen.Unseen)
	for _, file := range seen.Files {
		if file.System || e.trialCovers(file) || e.leavesOut(file.Path) {
			continue
		}
		id := fileID{file.Path, file.By}
		late, known := e.files[id]
		if file.Changed {
			late.state = ChangedMeanwhile
		} else if !known {
			late.state = e.state(id)
		}
		late.writable = late.writable || file.Writable
		e.files[id] = late
	}
}

func (e *Engine) trialCovers(file runner.File) bool {
	tried := func(name string, by runner.By) bool { return e.tried[fileID{name, by}] }
	switch file.By {
	case runner.OwnNames:
		return true
	case runner.Names:
		return tried(file.Path, runner.Names) || tried(file.Path, runner.OwnNames) || tried(file.Path, runner.Sizes)
	case runner.Size, runner.Absence:
		// A folder of tablebases counts as a whole.
		return tried(file.Path, file.By) || tried(path.Dir(file.Path), runner.Sizes)
	}
	return tried(file.Path, file.By) || tried(file.Path, runner.Rewritten)
}

// leavesOut reports whether the user ignores a path. If so, results depend on that glob instead.
func (e *Engine) leavesOut(name string) bool {
	for _, glob := range e.Ignore {
		if e.checker.matches(glob, name) {
			e.ignored = union(e.ignored, []string{glob})
			return true
		}
	}
	return false
}

func (e *Engine) state(id fileID) digest.Digest {
	return e.checker.state(e.ctx, manifest.ObservedFile{Path: id.path, By: string(id.by)})
}

// add takes in the record of a result that was stored earlier, or made on another machine.
func (e *Engine) add(record manifest.Observed) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.ignored, e.unseen = union(e.ignored, record.Ignore), union(e.unseen, record.Unseen)
	add := func(id fileID, state digest.Digest) {
		if id.by == runner.Location || e.leavesOut(id.path) {
			return
		}
		late, known := e.files[id]
		if known && late.state != state {
			state = ChangedMeanwhile
		}
		e.files[id] = lateFile{state, late.writable}
	}
	for _, file := range record.Files {
		add(fileID{file.Path, runner.By(file.By)}, file.Digest)
	}
	for _, name := range record.Absent {
		add(fileID{name, runner.Absence}, digest.Digest{})
	}
}

// record returns all that the engine has opened beyond its trial.
func (e *Engine) record() manifest.Observed {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.poll()
	e.findChanges()
	record := manifest.Observed{Ignore: e.ignored}
	record.Unseen = slices.DeleteFunc(slices.Clone(e.unseen), func(what string) bool { return slices.Contains(e.Trial.Observed.Unseen, what) })
	for id, late := range e.files {
		_, rewritten := e.files[fileID{id.path, runner.Rewritten}]
		switch {
		case e.created[id.path] || rewritten && id.by != runner.Rewritten:
		case id.by == runner.Absence:
			record.Absent = append(record.Absent, id.path)
		default:
			record.Files = append(record.Files, manifest.ObservedFile{Path: id.path, By: string(id.by), Digest: late.state})
		}
	}
	// The same program in another folder would have opened other files.
	if len(record.Files)+len(record.Absent) > 0 {
		for _, folder := range e.Locations {
			record.Files = append(record.Files, manifest.ObservedFile{Path: folder, By: string(runner.Location), Digest: Present})
		}
	}
	slices.SortFunc(record.Files, compareFiles)
	slices.Sort(record.Absent)
	return record
}

// findChanges looks at each file again, since one that is open can change with no call to show it.
func (e *Engine) findChanges() {
	for id, late := range maps.Clone(e.files) {
		switch {
		case id.by == runner.Absence || e.state(id) == late.state:
		case late.writable:
			delete(e.files, id)
			e.files[fileID{id.path, runner.Rewritten}] = lateFile{state: Present}
		default:
			e.files[id] = lateFile{state: ChangedMeanwhile}
		}
	}
}

func compareFiles(a, b manifest.ObservedFile) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.By, b.By), slices.Compare(a.Digest[:], b.Digest[:]))
}

// union returns a new sorted list.
func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
