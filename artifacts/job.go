package artifacts

// This file runs one recipe, and is its view of the world.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/answers"
	"github.com/kingmaker/kingmaker/artifacts/internal/executor"
	"github.com/kingmaker/kingmaker/artifacts/internal/migrate"
	"github.com/kingmaker/kingmaker/artifacts/internal/output"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/manifest"
)

// A job implements recipe.Job and recipe.Kept.
type job struct {
	session  *session
	node     *node
	manifest *manifest.Manifest
	answered *answers.Cache
	memos    *answers.Memos
	scratch  store.Scratches
	workDir  string
	share    executor.Share
	outputs  *output.Set
	packer   record.Packer
	// migration is nil unless stored engine time may serve the job.
	migration *migrate.Job
	// replay, if not nil, lists the shards that stand for the tasks, whatever those are.
	replay []digest.Digest

	mutex         sync.Mutex
	findings      manifest.Findings
	refers        []digest.Digest
	shards        ShardCount
	shardKeys     []digest.Digest
	ranOn         []string
	engineSeconds float64
	seen          *runner.Seen
	// computedShards lists those, other than engine time, that this job has stored.
	computedShards []digest.Digest
}

func (n *node) newJob(draft *manifest.Manifest) *job {
	s := n.session
	answered := answers.NewCache(s.Store)
	answered.Forget = n.stage.Force
	answered.Fetch = func(folder string) {
		if len(s.Store.List(folder)) == 0 {
			s.cache.FetchTopic(n.stage.Name, folder)
		}
	}
	return &job{
		session: s, node: n, manifest: draft, answered: answered, memos: answered.Memos(draft.Code.Digest.String()),
		scratch: store.Scratches{Store: s.Store}, share: executor.Share{Budget: s.cores},
		outputs: output.NewSet(s.Store, n.copyLimit()), packer: record.Packer{Store: s.Store},
	}
}

func (j *job) run(ctx context.Context) (*record.Stage, error) {
	defer j.packer.Flush()
	if err := j.share.Hold(ctx, 1); err != nil {
		return nil, err
	}
	err := j.migrate(ctx)
	if err == nil {
		err = executor.Guarded(func() error { return j.node.stage.Recipe.Run(ctx, j) })
	}
	j.share.Drop()
	// A changing input explains any failure, and spoils whatever was learnt from it.
	if changed := j.node.files.Unchanged(); changed != nil {
		return nil, changed
	}
	if unread := j.node.completeDraft(ctx, j.manifest); unread != nil {
		return nil, cmp.Or(err, unread)
	}
	if saveErr := errors.Join(j.memos.Save(), j.answered.DropReplaced()); err == nil {
		err = errors.Join(ctx.Err(), saveErr, j.failedChecks())
	}
	if err != nil {
		return nil, err
	}
	result, err := j.collect()
	if err == nil {
		err = j.addObserved(ctx, result)
	}
	return result, err
}

func (j *job) failedChecks() error {
	var errs []error
	for _, check := range j.findings.Checks {
		if check.Status == string(recipe.Fail) {
			errs = append(errs, fmt.Errorf("the check %q failed: %s", check.Name, check.Detail))
		}
	}
	return errors.Join(errs...)
}

func (j *job) collect() (*record.Stage, error) {
	m := *j.manifest
	result := &record.Stage{
		Version: record.StageVersion, Manifest: &m, Refers: j.refers,
		Shards: j.shardKeys, Topics: j.answered.Topics(), Private: j.node.stage.Private,
	}
	if err := j.outputs.Finish(result); err != nil {
		return nil, err
	}
	if result.Uncopied {
		j.forgetCopiedShards(result)
	}
	m.Findings, m.Shards, m.RanOn = j.findings, j.shards.Total, j.nodesUsed()
	m.Started, m.Seconds = j.node.began.UTC().Truncate(time.Millisecond), time.Since(j.node.began).Round(time.Millisecond).Seconds()
	m.EngineSeconds = math.Ceil(j.engineSeconds*1000) / 1000
	traits := j.node.stage.Recipe.Traits
	m.Training = traits.Training || traits.UserProgram && m.Seconds >= manifest.LongRunSeconds
	return result, nil
}

func (j *job) cleanUp() {
	j.outputs.Discard()
	j.scratch.Remove()
	if j.workDir != "" {
		_ = fspath.RemoveAll(j.workDir) // What stays is for gc.
	}
}

func (j *job) Inputs(role string) []recipe.File { return j.node.files.Inputs(role) }
func (j *job) Scratch() (string, error)         { return j.scratch.Add() }

func (j *job) Create(name string) (recipe.Output, error) {
	path, declared := workspace.PathOf(name, j.manifest.Declared...)
	if !declared {
		return nil, fmt.Errorf("the output %q is not declared", name)
	}
	if j.node.stage.Verbatim {
		return j.outputs.Create(name, path, compression.None)
	}
	return j.outputs.Create(name, path, compression.ForName(path))
}

func (j *job) Load(blob recipe.Blob) ([]byte, error) { return j.outputs.Load(blob) }
func (j *job) Jobs() int                             { return j.session.cores.Size }
func (j *job) Reserve(ctx context.Context) error     { return j.share.Hold(ctx, j.Jobs()) }

func (j *job) Kept() recipe.Kept { return j }

func (j *job) Refer(blob recipe.Blob) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.refers = append(j.refers, blob.Digest)
}

func (j *job) Memo(topic string, uses ...string) recipe.Memo {
	return j.memos.Open(topic, j.node.files.With(uses...))
}

func (j *job) Answers(topic, role string) recipe.Memo {
	return j.memos.OfEngine(topic, j.node.files.With(role))
}

func (j *job) Checkpoint() []byte {
	if j.node.stage.Force {
		return nil
	}
	state, _ := j.session.Store.Read(store.Name(store.Checkpoints, j.manifest.Key), nil) // A damaged one is as good as none.
	return state
}

func (j *job) SaveCheckpoint(state []byte) error {
	if err := j.node.files.Unchanged(); err != nil {
		return err
	}
	return j.session.Store.Write(store.Name(store.Checkpoints, j.manifest.Key), state)
}

func (j *job) Count(name string, n int64) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if i := slices.IndexFunc(j.findings.Counts, func(c manifest.Count) bool { return c.Name == name }); i >= 0 {
		j.findings.Counts[i].N += n
	} else {
		j.findings.Counts = append(j.findings.Counts, manifest.Count{Name: name, N: n})
	}
}

func (j *job) Counted(name string) int64 {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.findings.Counts.Get(name)
}

func (j *job) Metric(name string, value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return // JSON cannot hold it.
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.findings.Metrics == nil {
		j.findings.Metrics = map[string]float64{}
	}
	j.findings.Metrics[name] = value
}

func (j *job) Check(name string, status recipe.Status, detail string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.findings.Checks = append(j.findings.Checks, manifest.Check{Name: name, Status: string(status), Detail: detail})
}

func (j *job) Warn(format string, args ...any) {
	text := strings.TrimSpace(fmt.Sprintf(format, args...))
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if !slices.Contains(j.findings.Warnings, text) {
		j.findings.Warnings = append(j.findings.Warnings, text)
	}
}

func (j *job) NotRepeatable(reason string) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.findings.NotRepeatable = reason
}

func (j *job) Credit(first, last int64, name string, engine digest.Digest) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	credits := j.findings.PlayedBy
	if i := len(credits) - 1; i >= 0 && credits[i].Engine == engine && credits[i].Name == name && credits[i].Last+1 == first {
		credits[i].Last = last
	} else {
		j.findings.PlayedBy = append(credits, manifest.Credit{First: first, Last: last, Name: name, Engine: engine})
	}
}

func (j *job) Progress(unit string, done, total int64) {
	j.session.observer.Progress(j.node.stage.Name, unit, done, total)
}

func (j *job) Standing(text string) { j.session.observer.Standing(j.node.stage.Name, text) }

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
