package executor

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
	"regexp"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/observed"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/slurm"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/code"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/manifest"
)

const (
	specName    = "order"
	specVersion = 1
	arrayPrefix = "kingmaker-"
)

// A jobSpec is what a worker needs besides its shards.
type jobSpec struct {
	Version   int    `json:"version"`
	Kingmaker string `json:"kingmaker"`
	// Store is the submitter's path of the store, with no link in it, which tells a copied workspace that the array is not its own.
	Store string        `json:"store"`
	Stage string        `json:"stage"`
	Code  manifest.Code `json:"code"`
	Files []specFile    `json:"files,omitempty"`
	// Jobs is how many shards a task runs at once.
	Jobs int `json:"jobs"`
	// Clusters tells a later run, whose settings may differ, where to look for the array.
	Clusters slurm.Clusters `json:"clusters,omitempty"`
}

// A specFile is an input that can travel.
type specFile struct {
	manifest.Input
	OnDisk     string          `json:"on_disk,omitempty"`
	Data       []byte          `json:"data,omitempty"`
	Pieces     []record.Piece  `json:"pieces,omitempty"`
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
func (c *Slurm) arrayFolder(name string) *store.Store {
	return &store.Store{Dir: c.dir.Store.Path(store.Cluster + "/" + name)}
}

func (c *Slurm) newJobSpec(b *Batch) jobSpec {
	spec := jobSpec{
		Version: specVersion, Kingmaker: code.Version(), Store: fspath.Real(c.dir.Store.Dir),
		Stage: b.Stage, Code: b.Code, Jobs: b.taskJobs(c.settings.CPUs),
	}
	for _, f := range b.Used {
		data := f.Data
		if f.Embedded && data != nil { // It may be text from the configuration.
			data = []byte(secret.Hide("", string(data), b.Secret...))
		}
		file := specFile{Input: f.Input, OnDisk: f.OnDisk, Data: data, Pieces: f.Pieces, Executable: f.Executable}
		if f.Engine != nil {
			file.Engine = &f.Engine.Setup
		}
		spec.Files = append(spec.Files, file)
	}
	return spec
}

// secrets returns the variables that let a worker reveal the secrets of its files and tasks, which the array's folder holds only as tokens.
func (spec *jobSpec) secrets(tasks []*Task) map[string]string {
	variables := map[string]string{}
	for _, f := range spec.Files {
		maps.Copy(variables, secret.Environment(string(f.Data)))
	}
	for _, t := range tasks {
		maps.Copy(variables, secret.Environment(string(t.Work.Args)))
	}
	return variables
}

// taskJobs returns how many shards a task runs at once. A batch's limit was
// worked out for this machine's cores, as for an engine with several threads.
func (b *Batch) taskJobs(cpus int) int {
	if b.Limit == 0 || b.Limit == b.Jobs {
		return cpus
	}
	return max(1, min(b.Limit, cpus, cpus*b.Limit/b.Jobs))
}

// writeWork writes one task's shards, and their inputs that are only in memory.
func writeWork(folder *store.Store, index int, tasks []*Task) error {
	works := make([]record.Work, len(tasks))
	for i, t := range tasks {
		works[i] = t.Work
		for _, blob := range t.Work.Inputs {
			if err := folder.PutObject(blob.Digest, blob.Data, true); err != nil {
				return err
			}
		}
	}
	return folder.PutRecord(workName(index), works)
}

// check refuses a spec that this program would carry out differently from its maker.
func (spec *jobSpec) check() error {
	parts, err := code.Of(recipe.PackageOf(spec.Code.Package))
	if spec.Version == specVersion && err == nil && code.Sum(parts) == spec.Code.Digest {
		return nil
	}
	return fmt.Errorf("this worker (Kingmaker %s) is built from other code than the submitter (%s), and refuses its work; "+
		"make executor.program the same build, or unset it", code.Version(), spec.Kingmaker)
}

// openFiles finds the spec's files, and checks that this node sees what the submitter saw.
func (spec *jobSpec) openFiles(ctx context.Context, s *store.Store) (input.Files, error) {
	hashes := filehash.Load(nil)
	var files input.Files
	for _, given := range spec.Files {
		f := &input.File{Input: given.Input, Store: s, OnDisk: given.OnDisk, Data: given.Data, Pieces: given.Pieces, Executable: given.Executable}
		if f.Embedded && f.Data != nil {
			f.Data = []byte(secret.Reveal(string(f.Data)))
		}
		if f.OnDisk != "" {
			var err error
			f.Seen, err = hashes.Hash(ctx, f.OnDisk)
			if err == nil && f.Seen.Digest != f.Digest() {
				err = errors.New(f.OnDisk + " differs from the submitter's")
			}
			if err != nil {
				return nil, fmt.Errorf("%w; keep the file where every node sees it", err)
			}
		}
		if given.Engine != nil {
			f.Engine = observed.NewEngine(ctx, *given.Engine, hashes)
		}
		files = append(files, f)
	}
	return files, nil
}
