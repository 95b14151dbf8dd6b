// Package store keeps objects and records in a folder. Every file is written
// aside and renamed, is read-only, and carries a digest that is checked when it
// is read. So only packs are synced to disk: what a power cut damages is found
// and made again. docs/formats.md describes the layout.
package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
)

// Version is the version of the layout that this package writes.
const Version = 1

// ErrDamaged means that something which the store should hold is missing or corrupt.
var ErrDamaged = errors.New("the store is damaged")

// ErrTooNew follows the name of a file that a later release wrote.
var ErrTooNew = errors.New("is from a later release of Kingmaker")

// The folders of a store.
const (
	Objects     = "objects"     // content, named by its digest
	Stages      = "stages"      // the results of stages, named by key
	Shards      = "shards"      // the results of shards, named by key
	Checkpoints = "checkpoints" // the state of unfinished stages, named by key
	Answers     = "answers"     // a folder of remembered answers for each topic
	History     = "history"     // a folder of earlier builds for each stage
	Edited      = "edited"      // users' files that stood in an output's place
	Cluster     = "cluster"     // work that was handed to Slurm, until it has left the queue
	Corrupt     = "spoilt"      // an empty file for each one that was found damaged in the shared cache
	Packs       = "packs"       // many small objects and shards in each file
	Verdicts    = "verdicts"    // an empty file for each thing that has been settled about other code's results
	Work        = "work"        // the folders of users' programs, which stay after a failure
	Locks       = "locks"       // a file for each claim that is held
	Temp        = "tmp"         // a folder and a lock for each run
)

// A Store is a folder. Its methods are safe for concurrent use, by several processes too.
type Store struct {
	Dir string
	// ReadOnly makes it leave even damaged files and times of use as they are.
	ReadOnly bool
	// TempDir, if set, takes the place of the folder Temp, from which runs sweep what is nobody's.
	TempDir string
	// Run is this process's name among those that have joined.
	Run string

	holder string
	packed packIndex
}

// Check refuses a store that a later release has changed.
func (s *Store) Check() error {
	text, _ := os.ReadFile(filepath.Join(s.Dir, "version")) // A missing version is rewritten by Join.
	if version, _ := strconv.Atoi(strings.TrimSpace(string(text))); version > Version {
		return fmt.Errorf("%s has format version %d, and this Kingmaker reads up to %d; upgrade it", s.Dir, version, Version)
	}
	return nil
}

// label gives the store its version, and hides it from git.
func (s *Store) label() error {
	for name, text := range map[string]string{"version": strconv.Itoa(Version) + "\n", ".gitignore": "*\n"} {
		if old, _ := os.ReadFile(filepath.Join(s.Dir, name)); string(old) != text {
			if err := s.WriteFile(name, []byte(text)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Name returns the name within the store of an object or a keyed record.
func Name(folder string, id digest.Digest) string {
	text := id.String()
	return folder + "/" + text[:1] + "/" + text
}

// Path returns where the file of that name lies.
func (s *Store) Path(name string) string { return filepath.Join(s.Dir, filepath.FromSlash(name)) }

// Has reports whether a file exists, without checking it.
func (s *Store) Has(name string) bool {
	if _, err := os.Lstat(s.Path(name)); err == nil {
		return true
	}
	_, packed := s.findPacked(name, false)
	return packed
}

// Entries returns the names of the files in a folder of the store, in order. A missing folder is an empty one.
func (s *Store) Entries(folder string) ([]string, error) {
	entries, err := os.ReadDir(s.Path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = folder + "/" + entry.Name()
	}
	return names, err
}

// List is Entries for a caller that can make again whatever it does not find.
func (s *Store) List(folder string) []string {
	names, _ := s.Entries(folder)
	return names
}

// Remove deletes a file if it can. Whatever stays is harmless.
func (s *Store) Remove(name string) {
	if !s.ReadOnly {
		_ = os.Remove(s.Path(name))
	}
}

// Use is Has for a file that the run is going to rely on. gc drops others first, and leaves it while the run lasts.
func (s *Store) Use(name string) bool {
	if s.ReadOnly {
		return s.Has(name)
	}
	err := os.Chtimes(s.Path(name), time.Time{}, time.Now())
	if errors.Is(err, fs.ErrNotExist) {
		return s.touchPacked(name)
	}
	return err == nil || s.Has(name) // Only its owner may set a file's time.
}

func (s *Store) tempPath() string {
	return filepath.Join(cmp.Or(s.TempDir, s.Path(Temp)), randomName())
}

// CreateTemp makes a new file that is on the store's file system.
func (s *Store) CreateTemp() (*os.File, error) {
	// Unlike os.CreateTemp, this leaves permissions to the umask, as users expect of outputs.
	path := s.tempPath()
	var file *os.File
	err := inFolder(path, func() (err error) {
		file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	return file, err
}

// Scratch makes a new empty folder that is on the store's file system.
func (s *Store) Scratch() (string, error) {
	path := s.tempPath()
	return path, os.MkdirAll(path, 0o777)
}

// inFolder makes the folder of path only when act finds it missing, which is rare.
func inFolder(path string, act func() error) error {
	if err := act(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return act()
}

// WriteFile puts the chunks under name, all at once and as they are.
func (s *Store) WriteFile(name string, chunks ...[]byte) error {
	return s.writeFile(name, false, chunks)
}

func (s *Store) writeFile(name string, sync bool, chunks [][]byte) error {
	if s.ReadOnly {
		return nil
	}
	temp, path := s.tempPath(), s.Path(name)
	err := inFolder(temp, func() error { return writeNew(temp, sync, chunks) })
	if err == nil {
		err = inFolder(path, func() error { return busyfile.Retry(func() error { return replace(temp, path) }) })
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

func writeNew(path string, sync bool, chunks [][]byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return err
	}
	for _, chunk := range chunks {
		if _, err := file.Write(chunk); err != nil {
			return errors.Join(err, file.Close())
		}
	}
	if sync {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// replace unlocks a read-only file, over which Windows will not rename. Removing it would let a reader find it missing.
func replace(from, to string) error {
	err := os.Rename(from, to)
	if errors.Is(err, fs.ErrPermission) && os.Chmod(to, 0o644) == nil {
		return os.Rename(from, to)
	}
	return err
}

// Write stores data under name.
func (s *Store) Write(name string, data []byte) error {
	return s.write(name, digest.Of(data), data, true, nil)
}

func (s *Store) write(name string, sum digest.Digest, data []byte, compress bool, suggested Encoder) error {
	scratch := buffers.Get().(*[]byte)
	defer buffers.Put(scratch)
	header, body := encode(sum, data, compress, suggested, scratch)
	return s.WriteFile(name, header, body)
}

// Read returns what Write stored, reusing the room in buffer. A file that fails
// its check is removed, so that it will be made again.
func (s *Store) Read(name string, buffer []byte) ([]byte, error) {
	file, size, err := s.open(name)
	if err != nil {
		return nil, err
	}
	data, ok := decode(name, file, size, buffer)
	_ = file.Close()
	if !ok {
		return nil, s.discard(name)
	}
	return data, nil
}

// open returns a file as it lies on disk or in a pack, and its size.
func (s *Store) open(name string) (io.ReadCloser, int64, error) {
	file, err := busyfile.Open(s.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		encoded, err := s.readPacked(name)
		if err == nil && encoded == nil {
			err = fmt.Errorf("%w: %s is missing", ErrDamaged, name)
		}
		return io.NopCloser(bytes.NewReader(encoded)), int64(len(encoded)), err
	} else if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, info.Size(), nil
}

func (s *Store) discard(name string) error {
	s.Remove(name)
	s.forgetPacked(name)
	return fmt.Errorf("%w: %s fails its check", ErrDamaged, name)
}

// PutObject stores data, whose digest is sum, unless it is there already.
func (s *Store) PutObject(sum digest.Digest, data []byte, compress bool) error {
	return s.PutObjectWith(sum, data, compress, nil)
}

// PutObjectWith is PutObject for data whose maker knows a quicker way to compress it.
func (s *Store) PutObjectWith(sum digest.Digest, data []byte, compress bool, suggested Encoder) error {
	if len(data) == 0 || s.Use(Name(Objects, sum)) {
		return nil
	}
	return s.write(Name(Objects, sum), sum, data, compress, suggested)
}

// empty is the digest of no bytes, which need no file.
var empty = digest.Of(nil)

// HasObject reports whether the content is present, without checking it.
func (s *Store) HasObject(sum digest.Digest) bool { return sum == empty || s.Has(Name(Objects, sum)) }

// UseObject is Use for content.
func (s *Store) UseObject(sum digest.Digest) bool { return sum == empty || s.Use(Name(Objects, sum)) }

// Object returns the content with that digest, reusing the room in buffer.
func (s *Store) Object(sum digest.Digest, buffer []byte) ([]byte, error) {
	if sum == empty {
		return buffer[:0], nil
	}
	return s.Read(Name(Objects, sum), buffer)
}

// CheckObjects reports whether all the objects are there and sound. It reads
// every one, even after a gap, so that all damaged ones are removed in one go.
func (s *Store) CheckObjects(objects []digest.Digest) bool {
	all := true
	var buffer []byte
	for _, object := range objects {
		if data, err := s.Object(object, buffer); err == nil {
			buffer = data
		} else {
			all = false
		}
	}
	return all
}

// PutRecord stores a value as JSON.
func (s *Store) PutRecord(name string, record any) error {
	text, err := rawjson.Marshal(record, "")
	if err != nil {
		return err
	}
	return s.Write(name, text)
}

// Record reads what PutRecord stored, and reports whether it was there and whole.
func (s *Store) Record(name string, record any) bool {
	text, err := s.Read(name, nil)
	return err == nil && rawjson.Unmarshal(text, record) == nil
}
