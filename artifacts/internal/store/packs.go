package store

// This file finds files in packs, and moves them there. A file of its own wins over
// one in a pack, and a later pack over an earlier one, so writing never has to edit a pack.

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
)

const (
	// largestPacked is the size above which a file is no waste of an inode or of a block.
	largestPacked = 256 << 10
	// fullPack is where a pack is closed. One below smallPack joins the next that is written.
	fullPack, smallPack = 32 << 20, 2 << 20
)

// packIndex is what this process has read of the packs.
type packIndex struct {
	mutex sync.Mutex
	packs []*pack // oldest first
	files map[packedID]packedFile
	// damaged holds the files that failed their check, which a pack cannot drop.
	damaged map[packedFile]bool
}

type pack struct {
	name    string
	size    int64
	entries []packEntry
	touched bool
}

type packedFile struct {
	pack *pack
	packEntry
}

// refresh takes in the packs that any process has written or removed. The caller holds the mutex.
func (s *Store) refresh() {
	x, names := &s.packed, s.List(Packs)
	if slices.EqualFunc(names, x.packs, func(name string, p *pack) bool { return name == p.name }) {
		return
	}
	known := x.packs
	x.packs, x.files = nil, map[packedID]packedFile{}
	for _, name := range names {
		p := &pack{name: name}
		if i, found := slices.BinarySearchFunc(known, name, func(p *pack, name string) int { return strings.Compare(p.name, name) }); found {
			p = known[i]
		} else if file, err := busyfile.Open(s.Path(name)); err == nil {
			p.entries, p.size = readPackList(file)
			_ = file.Close()
		}
		x.packs = append(x.packs, p)
		for _, entry := range p.entries {
			if file := (packedFile{p, entry}); !x.damaged[file] {
				x.files[entry.packedID] = file
			}
		}
	}
}

// findPacked looks at the folder of packs only if it has to, or is told to.
func (s *Store) findPacked(name string, refresh bool) (packedFile, bool) {
	id, ok := packedIDOf(name)
	if !ok {
		return packedFile{}, false
	}
	s.packed.mutex.Lock()
	defer s.packed.mutex.Unlock()
	if _, known := s.packed.files[id]; refresh || !known {
		s.refresh()
	}
	file, ok := s.packed.files[id]
	return file, ok
}

// readPacked returns a packed file as it would lie on disk, or nil if no pack has it.
func (s *Store) readPacked(name string) ([]byte, error) {
	for _, again := range []bool{false, true} { // Another run may have moved it to a new pack.
		found, ok := s.findPacked(name, again)
		if !ok {
			break
		}
		file, err := busyfile.Open(s.Path(found.pack.name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		encoded := make([]byte, found.size)
		_, err = file.ReadAt(encoded, found.offset)
		if errors.Is(err, io.EOF) {
			err = nil // The pack has been cut short, which the file's own check will show.
		}
		return encoded, errors.Join(err, file.Close())
	}
	return nil, nil
}

func (s *Store) forgetPacked(name string) {
	if file, ok := s.findPacked(name, false); ok {
		s.packed.mutex.Lock()
		defer s.packed.mutex.Unlock()
		if s.packed.damaged == nil {
			s.packed.damaged = map[packedFile]bool{}
		}
		s.packed.damaged[file] = true
		delete(s.packed.files, file.packedID)
	}
}

func (s *Store) touchPacked(name string) bool {
	file, ok := s.findPacked(name, false)
	s.packed.mutex.Lock()
	defer s.packed.mutex.Unlock()
	if ok && !file.pack.touched {
		file.pack.touched = true
		_ = os.Chtimes(s.Path(file.pack.name), time.Time{}, time.Now())
	}
	return ok
}

// packsClaim keeps two runs from rewriting the same packs.
var packsClaim = Claim{Name: "packs"}

// Pack moves those of the named objects and shards that are small into a pack.
// It does nothing while another run is packing, since they are as good where they are.
func (s *Store) Pack(names []string) error {
	release, err := s.TryHold(packsClaim)
	if release == nil {
		return err
	}
	defer release()
	r := s.newRepacker(time.Now())
	loose := map[string]os.FileInfo{}
	for _, name := range names {
		id, packable := packedIDOf(name)
		info, err := os.Lstat(s.Path(name))
		if !packable || err != nil || info.Size() > largestPacked || loose[name] != nil {
			continue
		}
		if encoded, err := os.ReadFile(s.Path(name)); err == nil {
			loose[name] = info
			if r.add(id, encoded) != nil {
				return r.err
			}
		}
	}
	if len(loose) == 0 {
		return nil
	}
	for _, p := range r.old {
		if p.size < smallPack && len(p.entries) > 0 {
			r.absorb(p, func(name string) bool { return loose[name] == nil })
		}
	}
	if err := r.finish(); err != nil {
		return err
	}
	for name, was := range loose {
		if now, err := os.Lstat(s.Path(name)); err == nil && os.SameFile(was, now) { // Or else it has been replaced.
			s.Remove(name)
		}
	}
	return nil
}

// A PackedFile is a file within a pack. Used is when any file of that pack was last used.
type PackedFile struct {
	Name string
	Size int64
	Used time.Time
}

// PackedFiles lists what the packs hold. It fails if any cannot be read.
func (s *Store) PackedFiles() (files []PackedFile, _ error) {
	if _, err := s.Entries(Packs); err != nil {
		return nil, err
	}
	for _, p := range s.newRepacker(time.Time{}).old {
		info, err := os.Lstat(s.Path(p.name))
		if errors.Is(err, fs.ErrNotExist) {
			return s.PackedFiles() // Another run has just moved its files to a new pack.
		} else if err != nil || len(p.entries) == 0 {
			return nil, fmt.Errorf("%s cannot be read, is damaged, or %w", s.Path(p.name), ErrTooNew)
		}
		for _, entry := range p.entries {
			files = append(files, PackedFile{entry.name(), entry.size + int64(rowSize), info.ModTime()})
		}
	}
	return files, nil
}

// Prune rewrites the packs that were last used before a time, without the files that keep refuses.
func (s *Store) Prune(before time.Time, keep func(name string) bool) error {
	if s.ReadOnly || !s.Has(Packs) {
		return nil
	}
	release, err := s.TryHold(packsClaim)
	if release == nil {
		return err
	}
	defer release()
	for _, p := range s.newRepacker(before).old {
		info, err := os.Stat(s.Path(p.name))
		if err != nil || !info.ModTime().Before(before) {
			continue
		}
		r := s.newRepacker(info.ModTime())
		if slices.ContainsFunc(p.entries, func(e packEntry) bool { return !keep(e.name()) || !r.counts(p, e) }) {
			r.absorb(p, keep)
		}
		if err := r.finish(); err != nil {
			return err
		}
	}
	return nil
}

// A repacker writes new packs, and then removes the old ones that they have absorbed.
type repacker struct {
	store    *Store
	old      []*pack
	used     time.Time
	number   int
	writer   packWriter
	absorbed []string
	err      error
}

func (s *Store) newRepacker(used time.Time) *repacker {
	s.packed.mutex.Lock()
	defer s.packed.mutex.Unlock()
	s.refresh()
	r := &repacker{store: s, old: s.packed.packs, used: used}
	if len(r.old) > 0 {
		number, _, _ := strings.Cut(path.Base(r.old[len(r.old)-1].name), "-")
		r.number, _ = strconv.Atoi(number)
	}
	return r
}

// counts reports whether an entry is the one that a reader of the packs would get.
func (r *repacker) counts(p *pack, entry packEntry) bool {
	r.store.packed.mutex.Lock()
	defer r.store.packed.mutex.Unlock()
	return r.store.packed.files[entry.packedID] == packedFile{p, entry}
}

func (r *repacker) absorb(p *pack, keep func(name string) bool) {
	data, err := os.ReadFile(r.store.Path(p.name))
	if err != nil || int64(len(data)) != p.size {
		return
	}
	for _, entry := range p.entries {
		if r.counts(p, entry) && keep(entry.name()) {
			_ = r.add(entry.packedID, data[entry.offset:][:entry.size]) // finish reports it.
		}
	}
	r.absorbed = append(r.absorbed, p.name)
}

func (r *repacker) add(id packedID, encoded []byte) error {
	r.writer.add(id, encoded)
	if len(r.writer.body) >= fullPack {
		r.flush()
	}
	return r.err
}

// flush syncs, unlike any other write to the store, because files that were safe are about to be removed.
func (r *repacker) flush() {
	if len(r.writer.list) == 0 || r.err != nil {
		return
	}
	r.number++
	name := fmt.Sprintf("%s/%010d-%s", Packs, r.number, randomName())
	r.err = r.store.writeFile(name, true, r.writer.chunks())
	_ = os.Chtimes(r.store.Path(name), time.Time{}, r.used)
	r.writer = packWriter{}
}

func (r *repacker) finish() error {
	r.flush()
	if r.err != nil {
		return fmt.Errorf("packing small files: %w", r.err)
	}
	for _, name := range r.absorbed {
		r.store.Remove(name)
	}
	r.store.packed.mutex.Lock()
	defer r.store.packed.mutex.Unlock()
	r.store.refresh()
	return nil
}
