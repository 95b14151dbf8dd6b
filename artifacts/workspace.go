package artifacts

// This file opens a workspace for one command.

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/manifest"
)

// StoreName is the folder of a workspace that holds its store.
const StoreName = ".kingmaker"

// hashesName is the record that holds the cache of file digests.
const hashesName = "hashes"

// A Workspace is a folder with outputs and a store, and how to work in it.
type Workspace struct {
	// Root is an absolute path.
	Root string
	// Jobs is how many shards run at once; 0 means one for each core.
	Jobs int
	// Observer may be nil.
	Observer Observer
	// Command is how a run that has to wait is told of this one.
	Command string
	// Slurm, if not nil, sends shards to a cluster.
	Slurm *Slurm
	// Cache, if it names a remote, is asked before anything is computed.
	Cache Cache

	// aside, if set, is a folder that takes the place of the store and of every output.
	aside string
}

// Abs returns the absolute form of a path that is relative to the workspace.
func (w *Workspace) Abs(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.Root, path)
}

// outputPath returns where an output or manifest is written.
func (w *Workspace) outputPath(path string) string {
	if w.aside == "" {
		return w.Abs(path)
	}
	return filepath.Join(w.aside, "out", w.Abs(path)[len(filepath.VolumeName(w.Abs(path))):])
}

func (w *Workspace) storeDir() string { return filepath.Join(cmp.Or(w.aside, w.Root), StoreName) }

// A session is a workspace that is open for reading, or locked for writing.
type session struct {
	workspace *Workspace
	store     *store.Store
	hashes    *filehash.Cache
	observer  Observer
	// cores holds a token for each shard that is running.
	cores  chan struct{}
	unlock func()

	// ctx is the command's, for work that all stages share. Only a locked session has one.
	ctx     context.Context
	cluster cluster
	shared  sharedCache
}

func (w *Workspace) newSession(readOnly bool) *session {
	s := &session{
		workspace: w,
		store:     &store.Store{Dir: w.storeDir(), ReadOnly: readOnly},
		observer:  w.Observer,
		cores:     make(chan struct{}, cmp.Or(w.Jobs, runtime.GOMAXPROCS(0))),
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

// inspect opens the workspace without its lock. Nothing is written, so there is nothing to close.
func (w *Workspace) inspect() (*session, error) {
	s := w.newSession(true)
	s.loadHashes()
	return s, s.store.Check()
}

// lock opens the workspace for writing, after any other run has finished.
func (w *Workspace) lock(ctx context.Context) (_ *session, err error) {
	s := w.newSession(false)
	s.ctx = ctx
	s.unlock, err = s.store.Lock(ctx, w.Command, func(holder string) {
		s.observer.Notice("", "waiting for "+holder+", which is working in this workspace")
	})
	if err != nil {
		return nil, err
	}
	if err := s.store.Prepare(); err != nil {
		s.unlock()
		return nil, err
	}
	s.loadHashes()
	return s, nil
}

func (s *session) close() {
	if s.workspace.Slurm != nil {
		s.sweepCluster()
	}
	if entries := s.hashes.Changed(); entries != nil {
		_ = s.store.PutRecord(hashesName, entries) // Without it, files are hashed again.
	}
	s.unlock()
}

// holds reports whether an output is in place with the content that a manifest states.
func (s *session) holds(ctx context.Context, out manifest.Output) bool {
	entry, err := s.hashes.Hash(ctx, s.workspace.outputPath(out.Path))
	return err == nil && entry.Digest == out.Digest
}
