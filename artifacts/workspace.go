package artifacts

// This file opens a workspace for one command.

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/executor"
	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/migrate"
	"github.com/kingmaker/kingmaker/artifacts/internal/remote"
	"github.com/kingmaker/kingmaker/artifacts/internal/sharedcache"
	"github.com/kingmaker/kingmaker/artifacts/internal/slurm"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
)

// StoreName is the folder of a workspace that holds its store.
const StoreName = workspace.StoreName

// hashesName is the file of the store that holds the cache of file digests.
const hashesName = "hashes"

// Slurm and Cache hold the keys of the tables [executor] and [cache].
type (
	Slurm = slurm.Settings
	Cache = remote.Settings
)

// WorkerName is the name under which a cluster's nodes run their copy of the program.
const WorkerName = executor.WorkerName

// Work does one task of the job array whose folder is dir. Slurm calls it, through `kingmaker worker`.
func Work(ctx context.Context, dir string, index int) error { return executor.RunTask(ctx, dir, index) }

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

// A session is a workspace that is open for reading, or for writing beside other runs.
type session struct {
	*workspace.Dir
	workspace *Workspace
	observer  Observer
	cores     executor.Budget
	leave     func()
	// told holds the notices that are given only once.
	told sync.Map
	// mentions holds which variables each program mentions, which every stage with that program asks.
	mentions *answers.Cache

	// slurm is nil unless shards go to a cluster, and cache unless there is a shared one to ask.
	slurm *executor.Slurm
	cache *sharedcache.Cache

	survey migrate.Survey
}

func (w *Workspace) newSession(readOnly bool) *session {
	s := &session{
		workspace: w,
		Dir:       &workspace.Dir{Paths: w.paths(), Store: &store.Store{Dir: w.paths().StoreDir(), ReadOnly: readOnly}},
		observer:  w.Observer,
		leave:     func() {},
		cores:     executor.NewBudget(cmp.Or(w.Jobs, runtime.GOMAXPROCS(0))),
	}
	s.mentions = answers.NewCache(s.Store)
	if s.observer == nil || readOnly {
		s.observer = silent{}
	}
	return s
}

func (s *session) loadHashes() {
	saved, _ := s.Store.Read(hashesName, nil) // Without it, files are hashed again.
	s.Hashes = filehash.Load(saved)
}

// inspect opens the workspace for reading. Nothing is written, so there is nothing to close.
func (w *Workspace) inspect() (*session, error) {
	s := w.newSession(true)
	s.loadHashes()
	return s, s.Store.Check()
}

// join opens the workspace for writing. Whatever other runs must not do meanwhile has still to be claimed.
func (w *Workspace) join(ctx context.Context) (_ *session, err error) {
	s := w.newSession(false)
	s.leave, err = s.Store.Join(ctx, w.Command)
	if err != nil {
		return nil, err
	}
	s.loadHashes()
	s.announce()
	// A build that is set aside is meant to compute, and to do it here.
	if w.Slurm != nil && w.aside == "" {
		s.slurm = executor.NewSlurm(ctx, s.Dir, *w.Slurm)
	}
	if w.Cache.Remote != "" && w.aside == "" {
		s.cache = sharedcache.New(ctx, s.Dir, w.Cache, s.observer)
	}
	return s, nil
}

func (s *session) close() {
	if s.slurm != nil {
		s.slurm.Sweep()
	}
	if saved := s.Hashes.Save(); saved != nil {
		_ = s.Store.Write(hashesName, saved) // Without it, files are hashed again.
	}
	s.leave()
}
