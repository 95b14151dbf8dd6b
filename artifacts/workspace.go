package artifacts

// This file opens a workspace for one command.

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/manifest"
)

// StoreName is the folder of a workspace that holds its store.
const StoreName = workspace.StoreName

// hashesName is the record that holds the cache of file digests.
const hashesName = "hashes"

// A Workspace is a folder with outputs and a store, and how to work in it.
type Workspace struct {
	// Root is an absolute path.
	Root string
	// Jobs is how many cores all stages together may use; 0 means every one.
	Jobs int
	// Observer may be nil.
	Observer Observer
	// Command is how a run that has to wait is told of this one.
	Command string
	// Slurm, if not nil, sends shards to a cluster.
	Slurm *Slurm
	// Cache, if it names a remote, is asked before anything is computed.
	Cache Cache
	// Secret holds every name that the configuration calls secret.
	Secret []string
	// MaxCopy is the size above which outputs that are cheap to make again are not stored; nil means DefaultMaxCopy.
	MaxCopy *int64
	// Confirm, if not nil, is asked before a stage that was not Named redoes more than an hour of work.
	Confirm func(ctx context.Context, stage, reason string, spent time.Duration) bool

	// aside, if set, is a folder that takes the place of the store and of every output.
	aside string
}

func (w *Workspace) paths() workspace.Paths { return workspace.Paths{Root: w.Root, Aside: w.aside} }

// Abs returns the absolute form of a path that is relative to the workspace.
func (w *Workspace) Abs(path string) string { return w.paths().Abs(path) }

func (w *Workspace) label(path string) string      { return w.paths().Label(path) }
func (w *Workspace) outputPath(path string) string { return w.paths().OutputPath(path) }
func (w *Workspace) storeDir() string              { return w.paths().StoreDir() }

// A session is a workspace that is open for reading, or for writing beside other runs.
type session struct {
	workspace *Workspace
	store     *store.Store
	hashes    *filehash.Cache
	observer  Observer
	cores     budget
	leave     func()
	// told holds the notices that are given only once.
	told sync.Map

	// ctx is the command's, for work that all stages share. Only a session that writes has one.
	ctx     context.Context
	cluster cluster
	shared  sharedCache
}

func (w *Workspace) newSession(readOnly bool) *session {
	s := &session{
		workspace: w,
		store:     &store.Store{Dir: w.storeDir(), ReadOnly: readOnly},
		observer:  w.Observer,
		leave:     func() {},
		cores:     newBudget(cmp.Or(w.Jobs, runtime.GOMAXPROCS(0))),
	}
	if s.observer == nil || readOnly {
		s.observer = silent{}
	}
	return s
}

func (s *session) loadHashes() {
	var entries map[string]filehash.Entry
	if !s.store.Record(hashesName, &entries) {
		entries = nil
	}
	s.hashes = filehash.New(entries)
}

// inspect opens the workspace for reading. Nothing is written, so there is nothing to close.
func (w *Workspace) inspect() (*session, error) {
	s := w.newSession(true)
	s.loadHashes()
	return s, s.store.Check()
}

// join opens the workspace for writing. Whatever other runs must not do meanwhile has still to be claimed.
func (w *Workspace) join(ctx context.Context) (_ *session, err error) {
	s := w.newSession(false)
	s.ctx = ctx
	s.leave, err = s.store.Join(ctx, w.Command)
	if err != nil {
		return nil, err
	}
	s.loadHashes()
	s.announce()
	return s, nil
}

func (s *session) close() {
	// Another run may have written an array's folder, and be about to submit it.
	if s.workspace.Slurm != nil && len(s.store.OtherRuns()) == 0 {
		s.sweepCluster()
	}
	if entries := s.hashes.Changed(); entries != nil {
		_ = s.store.PutRecord(hashesName, entries) // Without it, files are hashed again.
	}
	s.leave()
}

func (s *session) dir() *workspace.Dir {
	return &workspace.Dir{Paths: s.workspace.paths(), Store: s.store, Hashes: s.hashes}
}

func (s *session) holds(ctx context.Context, out manifest.Output) bool {
	return s.dir().Holds(ctx, out)
}
