package artifacts

// This file remembers slow answers. A topic is a folder of segments, each
// written once, so that any number of processes can add to it.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// mostSegments is how many segments a topic may have before they are merged.
const mostSegments = 64

// An answerBook holds the topics that one run of a stage has read. It goes with
// the run, so answers given while an input was changing are not met again.
type answerBook struct {
	store *store.Store
	// fetch, if set, may add to a topic's folder before it is read.
	fetch func(folder string)
	// forget starts every topic empty, and removes what it held.
	forget bool
	mutex  sync.Mutex
	// topics has nil for one that is mentioned and has not been read.
	topics map[digest.Digest]*topic
}

type topic struct {
	folder  string
	mutex   sync.RWMutex
	answers map[digest.Digest]string
}

func topicFolder(id digest.Digest) string { return store.Answers + "/" + id.String() }

func (b *answerBook) topic(id digest.Digest) *topic {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.topics[id] == nil {
		t := &topic{folder: topicFolder(id), answers: map[digest.Digest]string{}}
		if b.forget {
			for _, name := range b.store.List(t.folder) {
				b.store.Remove(name)
			}
		} else {
			if b.fetch != nil {
				b.fetch(t.folder)
			}
			t.load(b.store)
		}
		b.topics[id] = t
	}
	return b.topics[id]
}

// mention adds the topics of a shard that was done elsewhere or earlier, so that they stay with the stage's result.
func (b *answerBook) mention(ids []digest.Digest) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, id := range ids {
		if _, known := b.topics[id]; !known {
			b.topics[id] = nil
		}
	}
}

func (b *answerBook) ids() []digest.Digest {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return sortedDigests(b.topics)
}

func sortedDigests[V any](set map[digest.Digest]V) []digest.Digest {
	return slices.SortedFunc(maps.Keys(set), compareDigests)
}

func compareDigests(x, y digest.Digest) int { return slices.Compare(x[:], y[:]) }

// A segment is a run of: the question's digest, the answer's length as a varint, the answer.
func appendAnswer(segment []byte, question digest.Digest, answer string) []byte {
	return append(binary.AppendUvarint(append(segment, question[:]...), uint64(len(answer))), answer...)
}

func (t *topic) load(s *store.Store) {
	names := s.List(t.folder)
	var merged []byte
	for _, name := range names {
		segment, _ := s.Read(name, nil) // A damaged segment is forgotten.
		for rest, idSize := segment, len(digest.Digest{}); len(rest) > idSize; {
			size, n := binary.Uvarint(rest[idSize:])
			if n <= 0 || size > uint64(len(rest)-idSize-n) {
				break
			}
			t.answers[digest.Digest(rest)] = string(rest[idSize+n:][:size])
			rest = rest[idSize+n+int(size):]
		}
		if len(names) > mostSegments {
			merged = append(merged, segment...)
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

// memos is one worker's view of an answerBook: what it adds is written when it saves.
type memos struct {
	book *answerBook
	// scope is the code and files that the answers depend on.
	scope  string
	mutex  sync.Mutex
	opened map[digest.Digest]*memo
}

func (s *session) newAnswerBook() *answerBook {
	return &answerBook{store: s.store, topics: map[digest.Digest]*topic{}}
}

// newMemos opens a view. With a nil book it has one of its own.
func (s *session) newMemos(scope string, book *answerBook) *memos {
	if book == nil {
		book = s.newAnswerBook()
	}
	return &memos{book: book, scope: scope, opened: map[digest.Digest]*memo{}}
}

func topicID(scope, name, files string) digest.Digest {
	return digest.OfString(fmt.Sprintf("topic %q %q\n%s", scope, name, files))
}

func (m *memos) open(name string, uses ...*inputFile) *memo {
	id := topicID(m.scope, name, inputFiles(uses).describeAlone())
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.opened[id] == nil {
		m.opened[id] = &memo{topic: m.book.topic(id)}
	}
	return m.opened[id]
}

func (m *memos) ids() []digest.Digest {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return sortedDigests(m.opened)
}

func (m *memos) save() error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	var errs []error
	for _, opened := range m.opened {
		opened.mutex.Lock()
		segment := opened.unsaved
		opened.unsaved = nil
		opened.mutex.Unlock()
		if len(segment) > 0 {
			errs = append(errs, opened.write(m.book.store, segment))
		}
	}
	return errors.Join(errs...)
}

// A memo implements recipe.Memo.
type memo struct {
	*topic
	unsaved []byte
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
