// Package answers remembers slow answers, such as engines' and compilers'. A topic is a
// folder of segments, each written once, so that any number of processes can add to it.
package answers

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/observed"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
)

// mostSegments is how many segments a topic may have before they are merged.
const mostSegments = 64

// A Cache holds the topics that one run of a stage has read. It goes with
// the run, so answers given while an input was changing are not met again.
type Cache struct {
	store *store.Store
	// Fetch, if set, may add to a topic's folder before it is read.
	Fetch func(folder string)
	// Forget starts every topic empty. DropReplaced then removes the old answers that have been given again.
	Forget bool
	mutex  sync.Mutex
	// topics has false for one that is mentioned and has not been read.
	topics map[digest.Digest]bool
	views  map[topicView]*topic
}

// A topicView is a topic as one engine sees it. Two copies of a program have the same topics, but may open different files.
type topicView struct {
	id     digest.Digest
	engine *observed.Engine
}

func viewOf(id digest.Digest, engines observed.Engines) topicView {
	if len(engines) == 0 {
		return topicView{id: id}
	}
	return topicView{id, engines[0]}
}

type topic struct {
	folder string
	// engines gave the answers, which hold only while the files that those opened are unchanged.
	engines observed.Engines
	mutex   sync.RWMutex
	answers map[digest.Digest]string
	// forgotten names the segments that were there when a cache that forgets opened it.
	forgotten []string
}

func (c *Cache) topic(id digest.Digest, engines observed.Engines) *topic {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	view := viewOf(id, engines)
	if c.views[view] != nil {
		return c.views[view]
	}
	t := &topic{folder: record.TopicFolder(id), engines: engines, answers: map[digest.Digest]string{}}
	switch {
	case c.topics[id]: // Another view has seen to it.
	case c.Forget:
		t.forgotten = c.store.List(t.folder)
	case c.Fetch != nil:
		c.Fetch(t.folder)
	}
	if !c.Forget {
		t.load(c.store)
	}
	c.topics[id], c.views[view] = true, t
	return t
}

// Mention adds the topics of a shard that was done elsewhere or earlier, so that they stay with the stage's result.
func (c *Cache) Mention(ids []digest.Digest) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, id := range ids {
		if _, known := c.topics[id]; !known {
			c.topics[id] = false
		}
	}
}

// Topics lists those that were read or mentioned.
func (c *Cache) Topics() []digest.Digest {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return digest.SortedKeys(c.topics)
}

// A segment is a run of: the question's digest, the answer's length as a varint, the answer.
func appendAnswer(segment []byte, question digest.Digest, answer string) []byte {
	return append(binary.AppendUvarint(append(segment, question[:]...), uint64(len(answer))), answer...)
}

func answersIn(segment []byte) iter.Seq2[digest.Digest, string] {
	return func(yield func(digest.Digest, string) bool) {
		const idSize = len(digest.Digest{})
		for rest := segment; len(rest) > idSize; {
			size, n := binary.Uvarint(rest[idSize:])
			if n <= 0 || size > uint64(len(rest)-idSize-n) || !yield(digest.Digest(rest), string(rest[idSize+n:][:size])) {
				return
			}
			rest = rest[idSize+n+int(size):]
		}
	}
}

// DropReplaced takes out of the segments that were forgotten each answer that has been given
// again since. The rest stay, for other stages share an engine's topics.
func (c *Cache) DropReplaced() error {
	for _, t := range c.views {
		if len(t.forgotten) == 0 {
			continue
		}
		renewed := map[digest.Digest]bool{}
		for _, name := range c.store.List(t.folder) {
			if _, old := slices.BinarySearch(t.forgotten, name); !old {
				segment, _ := c.store.Read(name, nil) // A damaged segment is forgotten.
				for question := range answersIn(segment) {
					renewed[question] = question != readsMark
				}
			}
		}
		for _, name := range t.forgotten {
			segment, _ := c.store.Read(name, nil)
			var kept []byte
			for question, answer := range answersIn(segment) {
				if !renewed[question] {
					kept = appendAnswer(kept, question, answer)
				}
			}
			if len(kept) == len(segment) {
				continue
			}
			if err := t.write(c.store, kept); err != nil {
				return err
			}
			c.store.Remove(name)
		}
	}
	return nil
}

// readsMark stands in the place of a question. Its answer is the observed.Reads of those that follow, or empty for none.
var readsMark = digest.OfString("what the engines had opened")

// accepts reports whether the answers after a readsMark still hold.
func (t *topic) accepts(text string) bool {
	var reads observed.Reads
	if text != "" && json.Unmarshal([]byte(text), &reads) != nil {
		return false
	}
	_, holds := t.engines.Check(reads)
	if holds {
		t.engines.Add(reads)
	}
	return holds
}

// withReads returns new answers as a segment.
func (t *topic) withReads(answers []byte) []byte {
	reads := t.engines.Reads()
	if reads == nil {
		return answers
	}
	text, _ := json.Marshal(reads) // It holds only text and digests.
	return append(appendAnswer(nil, readsMark, string(text)), answers...)
}

func (t *topic) load(s *store.Store) {
	names := s.List(t.folder)
	var merged []byte
	accepted := map[string]bool{}
	for _, name := range names {
		segment, _ := s.Read(name, nil) // A damaged segment is forgotten.
		holds := true
		for question, answer := range answersIn(segment) {
			if question == readsMark {
				if _, checked := accepted[answer]; !checked {
					accepted[answer] = t.accepts(answer)
				}
				holds = accepted[answer]
			} else if holds {
				t.answers[question] = answer
			}
		}
		if len(names) > mostSegments {
			merged = append(appendAnswer(merged, readsMark, ""), segment...)
		}
	}
	if len(merged) > 0 && t.write(s, merged) == nil {
		for _, name := range names {
			if name != t.segmentName(merged) {
				s.Remove(name)
			}
		}
	}
}

func (t *topic) segmentName(segment []byte) string {
	return t.folder + "/" + digest.Of(segment).String()
}

func (t *topic) write(s *store.Store, segment []byte) error {
	return s.Write(t.segmentName(segment), segment)
}

// Memos is one worker's view of a Cache: what it adds is written when it saves.
type Memos struct {
	cache *Cache
	// scope is the code and files that the answers depend on.
	scope  string
	mutex  sync.Mutex
	opened map[topicView]*memo
}

// NewCache returns a cache that has read nothing yet.
func NewCache(s *store.Store) *Cache {
	return &Cache{store: s, topics: map[digest.Digest]bool{}, views: map[topicView]*topic{}}
}

// Memos opens a view for one worker. scope is the code that its answers depend on.
func (c *Cache) Memos(scope string) *Memos {
	return &Memos{cache: c, scope: scope, opened: map[topicView]*memo{}}
}

// TopicID names the answers of some code about some files.
func TopicID(scope, name, files string) digest.Digest {
	return digest.OfString(fmt.Sprintf("topic %q %q\n%s", scope, name, files))
}

// Open returns the answers under a name about the present content of some files.
func (m *Memos) Open(name string, uses input.Files) recipe.Memo { return m.open(m.scope, name, uses) }

// engineScope stands in place of a recipe's code in the IDs of engines' answers.
const engineScope = "engine"

// OfEngine is Open for an engine's answers, which depend on its files and on no code.
func (m *Memos) OfEngine(name string, engine input.Files) recipe.Memo {
	return m.open(engineScope, name, engine)
}

// CopyToEngine adds the answers of another topic to an engine's, where those have none.
func (m *Memos) CopyToEngine(from digest.Digest, name string, engine input.Files) {
	source := NewCache(m.cache.store)
	source.Fetch = m.cache.Fetch
	to, answers := m.open(engineScope, name, engine), source.topic(from, nil).answers
	to.mutex.Lock()
	defer to.mutex.Unlock()
	for _, question := range digest.SortedKeys(answers) {
		if _, known := to.answers[question]; !known {
			to.answers[question], to.unsaved = answers[question], appendAnswer(to.unsaved, question, answers[question])
		}
	}
}

func (m *Memos) open(scope, name string, uses input.Files) *memo {
	id := TopicID(scope, name, uses.Describe())
	engines := uses.Engines()
	view := viewOf(id, engines)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.opened[view] == nil {
		m.opened[view] = &memo{topic: m.cache.topic(id, engines), ofEngine: scope == engineScope}
	}
	return m.opened[view]
}

// Topics lists those that the worker opened.
func (m *Memos) Topics() []digest.Digest {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	ids := map[digest.Digest]bool{}
	for view := range m.opened {
		ids[view.id] = true
	}
	return digest.SortedKeys(ids)
}

// Save writes what has been added since the last time.
func (m *Memos) Save() error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var errs []error
	for _, opened := range m.opened {
		opened.mutex.Lock()
		segment := opened.unsaved
		opened.unsaved = nil
		opened.mutex.Unlock()
		if len(segment) == 0 {
			continue
		}
		if mark := record.EngineTimeMark(opened.folder); opened.ofEngine && !m.cache.store.Has(mark) {
			errs = append(errs, m.cache.store.WriteFile(mark))
		}
		errs = append(errs, opened.write(m.cache.store, opened.withReads(segment)))
	}
	return errors.Join(errs...)
}

// A memo implements recipe.Memo.
type memo struct {
	*topic
	unsaved []byte
	// ofEngine means that the answers are engine time.
	ofEngine bool
}

func (m *memo) Get(question string) (string, bool) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	answer, ok := m.answers[digest.OfString(question)]
	return answer, ok
}

func (m *memo) Put(question, answer string) {
	id := digest.OfString(question)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if old, known := m.answers[id]; !known || old != answer {
		m.answers[id] = answer
		m.unsaved = appendAnswer(m.unsaved, id, answer)
	}
}

// Remember adds a value to the set that a topic holds.
func Remember(s *store.Store, id digest.Digest, value any) error {
	data, err := rawjson.Marshal(value, "")
	if err != nil {
		return err
	}
	t := topic{folder: record.TopicFolder(id)}
	return t.write(s, appendAnswer(nil, digest.Of(data), string(data)))
}

// Recall returns the values that were remembered under a topic.
func Recall[T any](s *store.Store, id digest.Digest) (values []T) {
	answers := NewCache(s).topic(id, nil).answers
	for _, question := range digest.SortedKeys(answers) {
		var value T
		if rawjson.Unmarshal([]byte(answers[question]), &value) == nil {
			values = append(values, value)
		}
	}
	return values
}
