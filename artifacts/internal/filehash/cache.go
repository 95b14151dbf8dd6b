// Package filehash remembers the digests of files for as long as the file
// system can vouch that they have not changed.
package filehash

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// ErrChanged means that a file changed while it was being read.
var ErrChanged = errors.New("changed while it was being read")

// A Stamp is what the file system says about one version of a file. Users can
// set the modification time, but every write also sets the change time.
type Stamp struct {
	Size     int64
	Modified int64
	Changed  int64
	Inode    uint64
}

// An Entry is the digest of one version of a file.
type Entry struct {
	Stamp
	Digest digest.Digest
	// racy means that a further write could leave the stamp as it is.
	racy bool
	// seen means that this run has found it true.
	seen bool
}

// A Cache maps absolute paths to entries. It is safe for concurrent use.
type Cache struct {
	mutex   sync.Mutex
	entries map[string]Entry
	dirty   bool
}

// Load returns a cache that starts with what Save returned earlier, or empty if that is nil or cannot be read.
func Load(saved []byte) *Cache {
	c := &Cache{entries: map[string]Entry{}}
	if saved != nil && gob.NewDecoder(bytes.NewReader(saved)).Decode(&c.entries) != nil {
		clear(c.entries)
	}
	return c
}

// Save returns the entries that are still true, or nil if none has been added.
// Every run reads them all, and gob does that more quickly than JSON.
func (c *Cache) Save() []byte {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.dirty {
		return nil
	}
	maps.DeleteFunc(c.entries, func(path string, entry Entry) bool { return !entry.seen && !Unchanged(path, entry) })
	var saved bytes.Buffer
	_ = gob.NewEncoder(&saved).Encode(c.entries) // They hold only text and numbers.
	return saved.Bytes()
}

func (c *Cache) put(path string, entry Entry) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	entry.seen = true
	c.entries[path], c.dirty = entry, true
}

// Two writes within one tick of the file system's clock get the same time.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second
)

// unsettled returns for how much longer a write could go unnoticed.
func (s Stamp) unsettled() time.Duration {
	tick := fineTick
	if s.Changed%int64(10*time.Millisecond) == 0 {
		tick = coarseTick
	}
	return time.Until(time.Unix(0, s.Changed).Add(tick))
}

// Hash returns the entry for the file as it is now.
func (c *Cache) Hash(ctx context.Context, path string) (Entry, error) {
	entry, _, err := c.HashUnless(ctx, path, func(int64) bool { return false })
	return entry, err
}

// HashUnless is Hash, but may leave an unknown file for Learn, if late agrees given its size.
func (c *Cache) HashUnless(ctx context.Context, path string, late func(size int64) bool) (_ Entry, hashed bool, _ error) {
	stamp, err := stat(path)
	if err != nil {
		return Entry{}, false, err
	}
	c.mutex.Lock()
	entry, known := c.entries[path]
	known = known && entry.Stamp == stamp
	if known && !entry.seen {
		entry.seen = true
		c.entries[path] = entry
	}
	c.mutex.Unlock()
	if known {
		return entry, true, nil
	}
	// A short wait makes the stamp good evidence, which saves hashing twice.
	if wait := stamp.unsettled(); wait <= fineTick {
		time.Sleep(wait)
	}
	entry = Entry{Stamp: stamp, racy: stamp.unsettled() > 0}
	if !entry.racy && late(stamp.Size) {
		return entry, false, nil
	}
	if entry.Digest, err = digest.OfFile(ctx, path); err != nil {
		return Entry{}, false, err
	}
	return entry, true, c.Learn(path, entry)
}

// Learn takes an entry whose digest is of what was read since its stamp was taken.
func (c *Cache) Learn(path string, entry Entry) error {
	if after, err := stat(path); err != nil || after != entry.Stamp {
		return fmt.Errorf("%s %w", path, ErrChanged)
	}
	if !entry.racy {
		c.put(path, entry)
	}
	return nil
}

// Unchanged reports whether the file has stayed as it was when Hash returned entry.
func Unchanged(path string, entry Entry) bool {
	if stamp, err := stat(path); err != nil || stamp != entry.Stamp {
		return false
	}
	if entry.racy {
		now, err := digest.OfFile(context.Background(), path)
		return err == nil && now == entry.Digest
	}
	return true
}

// Backdate moves a new file's modification time back by one tick, so that any
// later write must change it. It returns that time, for Wrote.
func Backdate(path string) (int64, error) {
	stamp, err := stat(path)
	if err != nil {
		return 0, err
	}
	// Where times cannot be set, Wrote finds no match and the file is hashed when next needed.
	modified := stamp.Modified - int64(fineTick)
	_ = os.Chtimes(path, time.Time{}, time.Unix(0, modified))
	return modified, nil
}

// Wrote records the digest of a file that was backdated and then renamed to path.
func (c *Cache) Wrote(path string, modified, size int64, sum digest.Digest) {
	if stamp, err := stat(path); err == nil && stamp.Modified == modified && stamp.Size == size {
		c.put(path, Entry{Stamp: stamp, Digest: sum})
	}
}

// ErrNotRegular means that a path is a folder, pipe or device, whose content cannot be read twice.
var ErrNotRegular = errors.New("is not a regular file")
