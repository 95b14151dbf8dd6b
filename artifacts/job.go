package artifacts

// This file runs one recipe, and is its view of the world.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/manifest"
)

// A job implements recipe.Job.
type job struct {
	session  *session
	node     *node
	manifest *manifest.Manifest
	memos    *memos
	scratch  scratchFolders
	workDir  string
	share    share
	packer   packer
	// replay, if not nil, lists the shards that stand for the tasks, whatever those are.
	replay []digest.Digest

	mutex         sync.Mutex
	findings      manifest.Findings
	outputs       []*output
	refers        []digest.Digest
	shards        ShardCount
	shardKeys     []digest.Digest
	ranOn         []string
	engineSeconds float64
	copies        copies
	seen          *runner.Seen
	// sources tells which shard made an object, and held has the bytes of results that are being handed over.
	sources map[digest.Digest]shardSource
	held    map[digest.Digest][]byte
}

type shardSource struct {
	key  digest.Digest
	pack compression.Format
}

func (n *node) newJob(draft *manifest.Manifest) *job {
	j := &job{
		session: n.session, node: n, manifest: draft, scratch: scratchFolders{store: n.session.store},
		share: share{budget: n.session.cores}, copies: copies{limit: n.copyLimit()},
		packer:  packer{store: n.session.store},
		memos:   n.session.newMemos(draft.Code.Digest.String(), nil),
		sources: map[digest.Digest]shardSource{}, held: map[digest.Digest][]byte{},
	}
	j.memos.book.forget = n.stage.Force
	return j
}

func (j *job) run(ctx context.Context) (*stageResult, error) {
	j.memos.book.fetch = j.fetchTopic
	defer j.packer.flush()
	if err := j.share.hold(ctx, 1); err != nil {
		return nil, err
	}
	err := guarded(func() error { return j.node.stage.Recipe.Run(ctx, j) })
	j.share.drop()
	// A changing input explains any failure, and spoils whatever was learnt from it.
	if changed := j.node.files.unchanged(); changed != nil {
		return nil, changed
	}
	if unread := j.node.completeDraft(ctx, j.manifest); unread != nil {
		return nil, cmp.Or(err, unread)
	}
	if saveErr := j.memos.save(); err == nil {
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

// guarded turns a panic into an error, so that a fault in one recipe fails only its stage.
func guarded(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the recipe panicked, which is a fault in its code: %v\n%s", cause, debug.Stack())
		}
	}()
	return run()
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

func (j *job) collect() (*stageResult, error) {
	m := *j.manifest
	m.Outputs = nil
	result := &stageResult{
		Version: record.StageVersion, Manifest: &m, Pieces: map[string][]piece{}, Refers: j.refers,
		Shards: j.shardKeys, Topics: j.memos.book.ids(), Private: j.node.stage.Private,
	}
	for _, declared := range m.Declared {
		before := len(m.Outputs)
		for _, out := range j.outputs {
			if _, ours := workspace.PathOf(out.Name, declared); !ours {
				continue
			}
			if err := out.Close(); err != nil {
				return nil, err
			}
			m.Outputs, result.Pieces[out.Name] = append(m.Outputs, out.Output), out.pieces
		}
		if len(m.Outputs) == before && !declared.Folder {
			return nil, fmt.Errorf("the recipe did not write its output %s", declared.Name)
		}
	}
	m.Findings, m.Shards, m.RanOn = j.findings, j.shards.Total, j.nodesUsed()
	m.Started, m.Seconds = j.node.began.UTC().Truncate(time.Millisecond), time.Since(j.node.began).Round(time.Millisecond).Seconds()
	m.EngineSeconds = math.Ceil(j.engineSeconds*1000) / 1000
	traits := j.node.stage.Recipe.Traits
	m.Training = traits.Training || traits.UserProgram && m.Seconds >= manifest.LongRunSeconds
	return result, j.settleCopies(result)
}

// temps lists the temporary files by output name.
func (j *job) temps() map[string]string {
	temps := map[string]string{}
	for _, out := range j.outputs {
		if out.file.File != nil {
			temps[out.Name] = out.file.Name()
		}
	}
	return temps
}

func (j *job) cleanUp() {
	for _, out := range j.outputs {
		_ = out.file.close() // It is closed already unless the recipe failed.
	}
	removeTemps(j.temps())
	j.scratch.remove()
	if j.workDir != "" {
		_ = store.RemoveAll(j.workDir) // What stays is for gc.
	}
}

func (j *job) Inputs(role string) []recipe.File { return j.node.files.Inputs(role) }
func (j *job) Scratch() (string, error)         { return j.scratch.add() }

func (j *job) Create(name string) (_ recipe.Output, err error) {
	path, declared := workspace.PathOf(name, j.manifest.Declared...)
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if !declared || slices.ContainsFunc(j.outputs, func(out *output) bool { return out.Name == name }) {
		return nil, fmt.Errorf("the output %q is not declared, or is written twice", name)
	}
	out := &output{job: j, file: &tempFile{sum: digest.NewWriter()}}
	out.Name, out.Path, out.frames.Emit = name, path, out.addPiece
	if !j.node.stage.Verbatim {
		out.frames.Format = compression.ForName(path)
	}
	if path != "" {
		if out.file, err = newTempFile(j.session.store); err != nil {
			return nil, err
		}
	}
	j.outputs = append(j.outputs, out)
	return out, nil
}

func (j *job) Load(blob recipe.Blob) ([]byte, error) {
	if blob.Data != nil {
		return blob.Data, nil
	}
	if data, ok := j.inHand(blob.Digest); ok {
		return bytes.Clone(data), nil // The original's room is about to be reused.
	}
	return j.session.store.Object(blob.Digest, nil)
}

func (j *job) inHand(sum digest.Digest) ([]byte, bool) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	data, ok := j.held[sum]
	return data, ok
}

func (j *job) sourceOf(sum digest.Digest) shardSource {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.sources[sum]
}

func (j *job) Refer(blob recipe.Blob) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.refers = append(j.refers, blob.Digest)
}

func (j *job) Memo(topic string, uses ...string) recipe.Memo {
	return j.memos.open(topic, j.node.files.with(uses...)...)
}

func (j *job) Checkpoint() []byte {
	if j.node.stage.Force {
		return nil
	}
	state, _ := j.session.store.Read(store.Name(store.Checkpoints, j.manifest.Key), nil) // A damaged one is as good as none.
	return state
}

func (j *job) SaveCheckpoint(state []byte) error {
	if err := j.node.files.unchanged(); err != nil {
		return err
	}
	return j.session.store.Write(store.Name(store.Checkpoints, j.manifest.Key), state)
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

func (j *job) LastShards() (shards []recipe.StoredShard) {
	last := j.node.outcome.Previous
	if last == nil || j.node.stage.Force || last.Code.Package != j.manifest.Code.Package {
		return nil
	}
	if result := j.session.stageResult(last.Key); result != nil {
		for _, key := range result.Shards {
			if shard := j.node.walk.storedShard(key); shard != nil {
				// The first release's shards do not name their engine.
				if i := slices.IndexFunc(last.Inputs, func(in manifest.Input) bool { return slices.Contains(shard.Work.Uses, in.Role) }); i >= 0 && result.Version == 0 {
					shard.Work.Engine = last.Inputs[i].Content()
				}
				shards = append(shards, shard.Stored())
			}
		}
	}
	return shards
}

func (j *job) Progress(unit string, done, total int64) {
	j.session.observer.Progress(j.node.stage.Name, unit, done, total)
}

func (j *job) Standing(text string) { j.session.observer.Standing(j.node.stage.Name, text) }
