package artifacts

// This file adopts engine time that other code stored, if a sample of it comes out the same.
//
// The recipe is given adopted results at once, since none of its output is visible before
// it ends. Only when it has ended are they recorded as the present code's.

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// The sample is the first leastSampled shards, as their number is not known ahead, and beyond
// those that they stand for, one at a seeded place in every sampledOneIn.
const leastSampled, sampledOneIn = 2, 100

var errSampleDiffers = errors.New("a sample of its stored results came out differently with this code")

// An origin is the code that computed an adopted shard.
type origin struct {
	Kingmaker string        `json:"kingmaker"`
	Code      digest.Digest `json:"code"`
	// Sampled means that it was done again, and came out the same.
	Sampled bool `json:"sampled,omitempty"`
}

// An adopter is a job's dealings with other code's results.
type adopter struct {
	mutex sync.Mutex
	// met counts the shards of each code and engine so far.
	met map[string]int
	// adopted holds the keys of those that the recipe has used, and whether each was sampled.
	adopted map[digest.Digest]bool
}

// reuse gives a task a stored result, if that will do, and reports whether it did.
// If not, the task has to run under another key, so that the stored result stays until it is replaced.
func (b *batch) reuse(t *task, stored *shardResult) bool {
	from := stored.Work.Code
	if b.EngineTime != nil && from != b.job.manifest.Code.Digest {
		refused := b.job.session.store.Has(b.refusal(from))
		if refused || b.job.repeatable() && b.sampled(from) {
			t.work.Key = b.job.keyAgain(t.key)
			if !refused {
				t.sampleOf = stored
			}
			stored = b.job.node.walk.storedShard(t.work.Key)
			if stored == nil {
				return false
			}
		}
	}
	t.computed = false
	b.finish(t, stored, nil)
	return true
}

// refusal names the record that other code's results are not to be adopted. Without it,
// a build that was interrupted while replacing them could adopt the rest on a luckier sample.
func (b *batch) refusal(from digest.Digest) string {
	return store.Verdicts + "/refused-" + digest.OfString(fmt.Sprint(from, b.job.manifest.Code.Digest, b.scope)).String()
}

func (b *batch) sampled(from digest.Digest) bool {
	b.job.adopter.mutex.Lock()
	defer b.job.adopter.mutex.Unlock()
	id := b.refusal(from)
	n := b.job.adopter.met[id]
	b.job.adopter.met[id]++
	if n < leastSampled*sampledOneIn {
		return n < leastSampled
	}
	seed := digest.OfString(fmt.Sprint(b.job.manifest.Code.Digest, n/sampledOneIn))
	return uint64(n%sampledOneIn) == binary.LittleEndian.Uint64(seed[:])%sampledOneIn
}

// review judges a finished task's result, and files it under the task's own key.
func (b *batch) review(t *task) error {
	s := b.job.session.store
	switch old := t.sampleOf; {
	case old != nil && (old.Out.Digest != t.result.Out.Digest || old.Out.Size == 0 && old.Side.Digest != t.result.Side.Digest):
		return cmp.Or(s.WriteFile(b.refusal(old.Work.Code)), errSampleDiffers)
	case old != nil:
		b.job.take(t.key, old.origin(true))
	case t.work.Key != t.key:
		return b.refile(t.result, t.key)
	case b.EngineTime != nil && t.Reuse == digest.Digest{} && t.result.Work.Code != b.job.manifest.Code.Digest:
		b.job.take(t.key, t.result.origin(false))
	case t.result.Adopted != nil:
		b.job.noteAdoption(*t.result.Adopted)
	}
	return nil
}

func (r *shardResult) origin(sampled bool) origin {
	if r.Adopted != nil {
		return origin{r.Adopted.Kingmaker, r.Adopted.Code, sampled}
	}
	return origin{r.Work.Kingmaker, r.Work.Code, sampled}
}

func (b *batch) refile(result *shardResult, key digest.Digest) error {
	s, moved := b.job.session.store, *result
	moved.Work.Key = key
	err := s.PutRecord(store.Name(store.Shards, key), moved)
	if err == nil {
		s.Remove(store.Name(store.Shards, result.Work.Key))
	}
	return err
}

// adopt records the results that the recipe used as the present code's, so that they are not sampled again.
func (j *job) adopt() error {
	s := j.session
	for key, sampled := range j.adopter.adopted {
		result := s.shardResult(key)
		if result == nil {
			continue
		}
		result.Adopted, result.Work.Code = new(result.origin(sampled)), j.manifest.Code.Digest
		if err := s.store.PutRecord(store.Name(store.Shards, key), result); err != nil {
			return err
		}
		j.packer.add(key, result)
		if sampled {
			s.store.Remove(store.Name(store.Shards, j.keyAgain(key)))
		}
	}
	return nil
}

// keyAgain is where a shard's result goes while other code's stands under its key.
func (j *job) keyAgain(key digest.Digest) digest.Digest {
	return digest.OfString(fmt.Sprint("again ", key, j.manifest.Code.Digest))
}

func (j *job) repeatable() bool {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.findings.NotRepeatable == ""
}

func (j *job) take(key digest.Digest, from origin) {
	j.noteAdoption(from)
	j.adopter.mutex.Lock()
	defer j.adopter.mutex.Unlock()
	j.adopter.adopted[key] = from.Sampled
}

func (j *job) noteAdoption(from origin) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	i := slices.IndexFunc(j.findings.Adopted, func(a manifest.Adoption) bool { return a.Code == from.Code })
	if i < 0 {
		i = len(j.findings.Adopted)
		j.findings.Adopted = append(j.findings.Adopted, manifest.Adoption{Kingmaker: from.Kingmaker, Code: from.Code})
	}
	j.findings.Adopted[i].Shards++
	if from.Sampled {
		j.findings.Adopted[i].Sampled++
	}
}
