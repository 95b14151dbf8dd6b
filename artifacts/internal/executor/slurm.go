package executor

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
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// WorkerName is the name under which nodes run their copy of the program.
const WorkerName = "kingmaker-worker"

// Slurm is an Executor that runs shards as the tasks of job arrays. All stages of a run share one.
type Slurm struct {
	dir      *workspace.Dir
	settings slurm.Settings

	// open sets limits and program. It is called when the first shard has to run, so that a build with nothing to do needs no Slurm.
	open    func() error
	limits  slurm.Limits
	program string
}

// NewSlurm returns an executor that has not yet spoken to the cluster. ctx is the command's, since no one stage owns that.
func NewSlurm(ctx context.Context, dir *workspace.Dir, settings slurm.Settings) *Slurm {
	c := &Slurm{dir: dir, settings: settings}
	c.open = sync.OnceValue(func() (err error) {
		c.limits, err = slurm.ReadLimits(ctx, settings.Clusters())
		if err == nil {
			c.program, err = c.workerProgram(ctx)
		}
		return err
	})
	return c
}

// workerProgram copies the running program to the store. There every node sees
// it, and it stays the same when the original is rebuilt, or removed by Mage.
func (c *Slurm) workerProgram(ctx context.Context) (string, error) {
	if given := c.settings.Program; strings.Contains(given, "/") {
		return c.dir.Abs(given), nil
	} else if given != "" {
		return given, nil
	}
	own, err := os.Executable()
	if err != nil {
		return "", err
	}
	entry, err := c.dir.Hashes.Hash(ctx, own)
	if err != nil {
		return "", fmt.Errorf("copying this program for the nodes: %w; set executor.program to a kingmaker binary", err)
	}
	program := c.dir.Store.Path(path.Join(store.Cluster, "programs", entry.Digest.String(), WorkerName))
	if fspath.Taken(program) {
		return program, nil
	}
	dir, err := c.dir.Store.Scratch()
	if err != nil {
		return "", err
	}
	defer func() { _ = fspath.RemoveAll(dir) }()
	temp := filepath.Join(dir, WorkerName)
	if err := workspace.CopyFile(own, temp); err != nil {
		return "", err
	}
	return program, workspace.Move(temp, program)
}

// arrays names the arrays that have a folder in the store.
func (c *Slurm) arrays() []string {
	var names []string
	for _, name := range c.dir.Store.List(store.Cluster) {
		name = path.Base(name)
		if strings.HasPrefix(name, arrayPrefix) {
			names = append(names, name)
		}
	}
	return names
}

// clustersOf lists the clusters that may hold these arrays.
func (c *Slurm) clustersOf(names []string) (all slurm.Clusters) {
	for _, name := range names {
		var spec jobSpec
		c.arrayFolder(name).Record(specName, &spec) // Without it, the array was never submitted.
		all = all.With(spec.Clusters)
	}
	return all
}

func (c *Slurm) removeArray(name string) {
	_ = fspath.RemoveAll(c.arrayFolder(name).Dir) // What stays is swept up by a later run.
}

// sweepTime bounds the tidying at the end of a run, which a later one can do as well.
const sweepTime = 3 * time.Second

// Sweep removes the folders of arrays that have left the queue, as those
// of a killed run do, and with the last of them the copies of the program.
func (c *Slurm) Sweep() {
	if len(c.dir.Store.OtherRuns()) > 0 {
		return // One of them may have written an array's folder, and be about to submit it.
	}
	if names := c.arrays(); len(names) > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), sweepTime)
		defer cancel()
		queue, err := slurm.Queue(ctx, c.clustersOf(names))
		for _, name := range names {
			if err == nil && !slices.ContainsFunc(queue, func(t slurm.Task) bool { return t.Name == name }) {
				c.removeArray(name)
			}
		}
	}
	if len(c.arrays()) == 0 {
		_ = fspath.RemoveAll(c.dir.Store.Path(store.Cluster))
	}
}
