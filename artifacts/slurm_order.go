package artifacts

// This file is the folder through which a job array gets its work. The array
// has the folder's name, which is all that a later run needs to find it again.
//
//	order      what the tasks have in common
//	N.work     the shards of task N
//	N.fault    why task N stopped, if it knew
//	N.log      what it and Slurm printed
//	objects/   those inputs of the shards that are not in the store
//	tmp/       the tasks' unfinished files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/observed"
	"github.com/kingmaker/kingmaker/artifacts/internal/slurm"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/code"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/manifest"
)

const (
	orderName    = "order"
	orderVersion = 1
	arrayPrefix  = "kingmaker-"
)

// An order is what a worker needs besides its shards.
type order struct {
	Version   int    `json:"version"`
	Kingmaker string `json:"kingmaker"`
	// Store is the submitter's path of the store, which tells a copied workspace that the array is not its own.
	Store string        `json:"store"`
	Stage string        `json:"stage"`
	Code  manifest.Code `json:"code"`
	Files []orderedFile `json:"files,omitempty"`
	// Jobs is how many shards a task runs at once.
	Jobs int `json:"jobs"`
	// Clusters tells a later run, whose settings may differ, where to look for the array.
	Clusters slurm.Clusters `json:"clusters,omitempty"`
}

// An orderedFile is an inputFile that can travel.
type orderedFile struct {
	manifest.Input
	OnDisk     string          `json:"on_disk,omitempty"`
	Data       []byte          `json:"data,omitempty"`
	Pieces     []piece         `json:"pieces,omitempty"`
	Executable bool            `json:"executable,omitempty"`
	Engine     *observed.Setup `json:"engine,omitempty"`
}

// A fault is an error that a worker met. It implements error.
type fault struct {
	Node    string `json:"node"`
	Text    string `json:"text"`
	Damaged bool   `json:"damaged,omitempty"`
}

func (f *fault) Error() string        { return "on " + f.Node + ": " + f.Text }
func (f *fault) Is(target error) bool { return f.Damaged && target == store.ErrDamaged }

func workName(index int) string  { return strconv.Itoa(index) + ".work" }
func faultName(index int) string { return strconv.Itoa(index) + ".fault" }

// newArrayName has the stage in it for those who read squeue.
func newArrayName(stage string) string {
	return arrayPrefix + regexp.MustCompile(`\W+`).ReplaceAllString(stage, "_") + "-" + strings.ToLower(rand.Text()[:12])
}

// arrayFolder opens an array's folder, whose files are written and checked as the store's are.
func (s *session) arrayFolder(name string) *store.Store {
	return &store.Store{Dir: s.store.Path(store.Cluster + "/" + name)}
}

func (b *batch) newOrder() order {
	j := b.job
	o := order{
		Version: orderVersion, Kingmaker: code.Version(), Store: j.session.realStoreDir(),
		Stage: j.node.stage.Name, Code: j.manifest.Code, Jobs: b.taskJobs(),
	}
	for _, f := range b.used {
		data := f.data
		if f.Embedded && data != nil { // It may be text from the configuration.
			data = []byte(secret.Hide("", string(data), j.node.stage.secret()...))
		}
		file := orderedFile{Input: f.Input, OnDisk: f.onDisk, Data: data, Pieces: f.pieces, Executable: f.executable}
		if f.engine != nil {
			file.Engine = &f.engine.Setup
		}
		o.Files = append(o.Files, file)
	}
	return o
}

// secrets returns the variables that let a worker reveal the secrets of its files and tasks, which the array's folder holds only as tokens.
func (o *order) secrets(tasks []*task) map[string]string {
	variables := map[string]string{}
	for _, f := range o.Files {
		maps.Copy(variables, secret.Environment(string(f.Data)))
	}
	for _, t := range tasks {
		maps.Copy(variables, secret.Environment(string(t.work.Args)))
	}
	return variables
}

// realStoreDir is the same by whichever link the workspace was reached.
func (s *session) realStoreDir() string {
	if dir, err := filepath.EvalSymlinks(s.store.Dir); err == nil {
		return dir
	}
	return s.store.Dir
}

// taskJobs returns how many shards a task runs at once. A batch's limit was
// worked out for this machine's cores, as for an engine with several threads.
func (b *batch) taskJobs() int {
	cpus, cores := b.job.session.workspace.Slurm.CPUs, b.job.Jobs()
	if b.Limit == 0 || b.Limit == cores {
		return cpus
	}
	return max(1, min(b.Limit, cpus, cpus*b.Limit/cores))
}

// writeWork writes one task's shards, and their inputs that are only in memory.
func writeWork(folder *store.Store, index int, tasks []*task) error {
	works := make([]shardWork, len(tasks))
	for i, t := range tasks {
		works[i] = t.work
		for _, input := range t.work.Inputs {
			if err := folder.PutObject(input.Digest, input.Data, true); err != nil {
				return err
			}
		}
	}
	return folder.PutRecord(workName(index), works)
}

// check refuses an order that this program would carry out differently from its maker.
func (o *order) check() error {
	own, err := codeOf(o.Code.Package)
	if o.Version == orderVersion && err == nil && own.Digest == o.Code.Digest {
		return nil
	}
	return fmt.Errorf("this worker (Kingmaker %s) is built from other code than the submitter (%s), and refuses its work; "+
		"make executor.program the same build, or unset it", code.Version(), o.Kingmaker)
}

// openFiles finds the order's files, and checks that this node sees what the submitter saw.
func (o *order) openFiles(ctx context.Context, s *store.Store) (inputFiles, error) {
	hashes := filehash.New(nil)
	var files inputFiles
	for _, given := range o.Files {
		f := &inputFile{Input: given.Input, store: s, onDisk: given.OnDisk, data: given.Data, pieces: given.Pieces, executable: given.Executable}
		if f.Embedded && f.data != nil {
			f.data = []byte(secret.Reveal(string(f.data)))
		}
		if f.onDisk != "" {
			var err error
			f.seen, err = hashes.Hash(ctx, f.onDisk)
			if err == nil && f.seen.Digest != f.Digest() {
				err = errors.New(f.onDisk + " differs from the submitter's")
			}
			if err != nil {
				return nil, fmt.Errorf("%w; keep the file where every node sees it", err)
			}
		}
		if given.Engine != nil {
			f.engine = observed.NewEngine(ctx, *given.Engine, hashes)
		}
		files = append(files, f)
	}
	return files, nil
}
