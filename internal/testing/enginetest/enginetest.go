// Package enginetest gives tests real engines: Squire, and one that misbehaves on request.
package enginetest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/kingmaker/kingmaker/engine"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

// Squire returns the path of Squire's plain build.
func Squire(t testing.TB) string {
	t.Helper()
	return must(t, plain)
}

// SquireDump returns the path of Squire built with KING_DEFECT_DUMP=1.
func SquireDump(t testing.TB) string {
	t.Helper()
	return must(t, dump)
}

// Rogue returns the path of the misbehaving engine. Its arguments are listed in
// the folder rogue.
func Rogue(t testing.TB) string {
	t.Helper()
	return must(t, rogue)
}

func must(t testing.TB, build func() (string, error)) string {
	t.Helper()
	path, err := build()
	if errors.Is(err, exec.ErrNotFound) {
		// So much depends on it that a skip would be a pass of almost nothing.
		t.Fatalf("the tests need a C compiler and make, as Squire does: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var (
	plain = sync.OnceValues(func() (string, error) { return buildSquire() })
	dump  = sync.OnceValues(func() (string, error) { return buildSquire("KING_DEFECT_DUMP=1") })
	rogue = sync.OnceValues(func() (string, error) {
		// The go command leaves a binary alone if it is up to date.
		return inCache("rogue "+testkit.Root(), "rogue", func(binary string) error {
			return run(testkit.Root(), "go", "build", "-buildvcs=false", "-o", binary, "./internal/testing/enginetest/rogue")
		})
	})
)

func buildSquire(flags ...string) (string, error) {
	key := fmt.Sprint(flags)
	err := fs.WalkDir(engine.Squire(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = fs.ReadFile(engine.Squire(), name)
			key += name + digest.Of(text).String()
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return inCache(key, "squire", func(binary string) error {
		if _, err := os.Stat(binary); err == nil {
			return nil
		}
		tree := filepath.Join(filepath.Dir(binary), "tree")
		if err := errors.Join(os.RemoveAll(tree), os.CopyFS(tree, engine.Squire())); err != nil {
			return err
		}
		if err := run(tree, "make", flags...); err != nil {
			return err
		}
		return errors.Join(os.Rename(filepath.Join(tree, filepath.Base(binary)), binary), os.RemoveAll(tree))
	})
}

// inCache builds in a folder that the tests of every package share, one at a time.
func inCache(key, name string, build func(binary string) error) (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprint("kingmaker-test-engines-", os.Getuid()), digest.OfString(key).String())
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	binary := filepath.Join(dir, name)
	return binary, errors.Join(build(binary), lock.Unlock())
}

func run(dir, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// A Worker is a recipe.Worker for tests of code that talks to engines.
type Worker struct {
	t      testing.TB
	inputs map[string][]recipe.File
	kept   map[string]io.Closer
	memos  map[string]memo
}

// NewWorker returns a worker with the binary as its input "engine". What it keeps
// is closed when the test ends.
func NewWorker(t testing.TB, binary string) *Worker {
	w := &Worker{t: t, inputs: map[string][]recipe.File{}, kept: map[string]io.Closer{}, memos: map[string]memo{}}
	w.Add("engine", filepath.Base(binary), binary)
	return w
}

// Add appends a file to the input of that role.
func (w *Worker) Add(role, name, path string) {
	w.inputs[role] = append(w.inputs[role], file{name, path})
}

// Files returns the worker itself.
func (w *Worker) Files() recipe.Files { return w }

// Inputs returns what Add gave.
func (w *Worker) Inputs(role string) []recipe.File { return w.inputs[role] }

// Scratch makes a temporary folder.
func (w *Worker) Scratch() (string, error) {
	dir := w.t.TempDir()
	w.t.Cleanup(w.EndBatch) // runs before the folder is removed
	return dir, nil
}

// Keep opens each name once.
func (w *Worker) Keep(name string, open func() (io.Closer, error)) (io.Closer, error) {
	if w.kept[name] == nil {
		opened, err := open()
		if err != nil {
			return nil, err
		}
		w.kept[name] = opened
	}
	return w.kept[name], nil
}

// EndBatch closes all that is kept. Remembered answers stay.
func (w *Worker) EndBatch() {
	for name, kept := range w.kept {
		if err := kept.Close(); err != nil {
			w.t.Error(err)
		}
		delete(w.kept, name)
	}
}

// Answers remembers for as long as the worker lasts.
func (w *Worker) Answers(topic, role string) recipe.Memo {
	topic += role
	if w.memos[topic] == nil {
		w.memos[topic] = memo{}
	}
	return w.memos[topic]
}

type memo map[string]string

func (m memo) Get(question string) (string, bool) {
	answer, ok := m[question]
	return answer, ok
}

func (m memo) Put(question, answer string) { m[question] = answer }

type file struct{ name, path string }

func (f file) Name() string                 { return f.name }
func (f file) Size() int64                  { return int64(len(f.content())) }
func (f file) Digest() digest.Digest        { return digest.Of(f.content()) }
func (f file) Open() (io.ReadCloser, error) { return os.Open(f.path) }
func (f file) Path() (string, error)        { return f.path, nil }

func (f file) content() []byte {
	content, _ := os.ReadFile(f.path) // Open reports a missing file
	return content
}
