package artifacts

// This file holds what all stages of a run share on Slurm, and tidies up after them.

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/slurm"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// Slurm holds the keys of the table [executor].
type Slurm = slurm.Settings

// WorkerName is the name under which nodes run their copy of the program.
const WorkerName = "kingmaker-worker"

// A cluster is opened when the first shard has to run, so that a build with nothing to do needs no Slurm.
type cluster struct {
	once    sync.Once
	err     error
	limits  slurm.Limits
	program string
}

func (s *session) openCluster() error {
	c := &s.cluster
	c.once.Do(func() {
		c.limits, c.err = slurm.ReadLimits(s.ctx, s.workspace.Slurm.Clusters())
		if c.err == nil {
			c.program, c.err = s.workerProgram(s.ctx)
		}
	})
	return c.err
}

// workerProgram copies the running program to the store. There every node sees
// it, and it stays the same when the original is rebuilt, or removed by Mage.
func (s *session) workerProgram(ctx context.Context) (string, error) {
	if given := s.workspace.Slurm.Program; strings.Contains(given, "/") {
		return s.workspace.Abs(given), nil
	} else if given != "" {
		return given, nil
	}
	own, err := os.Executable()
	if err != nil {
		return "", err
	}
	entry, err := s.hashes.Hash(ctx, own)
	if err != nil {
		return "", fmt.Errorf("copying this program for the nodes: %w; set executor.program to a kingmaker binary", err)
	}
	return s.copyProgram(own, entry.Digest)
}

func (s *session) copyProgram(own string, sum digest.Digest) (string, error) {
	program := s.store.Path(path.Join(store.Cluster, "programs", sum.String(), WorkerName))
	if exists(program) {
		return program, nil
	}
	dir, err := s.store.Scratch()
	if err != nil {
		return "", err
	}
	defer func() { _ = store.RemoveAll(dir) }()
	temp := filepath.Join(dir, WorkerName)
	if err := copyFile(own, temp); err != nil {
		return "", err
	}
	return program, move(temp, program)
}

// nodesUsed lists the nodes that did the stage's shards, and those of inputs that have no manifest file to say so.
func (j *job) nodesUsed() []string {
	used := j.ranOn
	for _, name := range j.node.stage.Needs() {
		if maker := j.node.walk.nodes[name].outcome; len(maker.Outputs) == 0 && maker.Manifest != nil {
			used = append(used, maker.Manifest.RanOn...)
		}
	}
	slices.Sort(used)
	return slices.Compact(used)
}

// arrays names the arrays that have a folder in the store.
func (s *session) arrays() []string {
	var names []string
	for _, name := range s.store.List(store.Cluster) {
		name = path.Base(name)
		if strings.HasPrefix(name, arrayPrefix) {
			names = append(names, name)
		}
	}
	return names
}

// clustersOf lists the clusters that may hold these arrays.
func (s *session) clustersOf(names []string) (all slurm.Clusters) {
	for _, name := range names {
		var o order
		s.arrayFolder(name).Record(orderName, &o) // Without it, the array was never submitted.
		all = all.With(o.Clusters)
	}
	return all
}

func (s *session) removeArray(name string) {
	_ = store.RemoveAll(s.arrayFolder(name).Dir) // What stays is swept up by a later run.
}

// sweepTime bounds the tidying at the end of a run, which a later one can do as well.
const sweepTime = 3 * time.Second

// sweepCluster removes the folders of arrays that have left the queue, as those
// of a killed run do, and with the last of them the copies of the program.
func (s *session) sweepCluster() {
	if names := s.arrays(); len(names) > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), sweepTime)
		defer cancel()
		queue, err := slurm.Queue(ctx, s.clustersOf(names))
		for _, name := range names {
			if err == nil && !slices.ContainsFunc(queue, func(t slurm.Task) bool { return t.Name == name }) {
				s.removeArray(name)
			}
		}
	}
	if len(s.arrays()) == 0 {
		_ = store.RemoveAll(s.store.Path(store.Cluster))
	}
}
