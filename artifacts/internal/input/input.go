// Package input gives recipes their input files, and notices when one changes under them.
package input

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/observed"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/manifest"
)

// A File is one input whose digest is known, or soon will be. Its bytes are on disk, in memory or in the store.
type File struct {
	manifest.Input
	Store *store.Store

	// MadeAt is the declared path of the output that it is, or is part of.
	MadeAt string
	OnDisk string
	Seen   filehash.Entry
	Data   []byte
	Pieces []record.Piece

	// HashLate is set while the digest is unknown, and is the cache that is to learn it.
	HashLate *filehash.Cache
	hashing  sync.Mutex

	// Engine is set for a program with a Probe, and gathers what its processes open.
	Engine *observed.Engine

	Executable bool
	spill      sync.Once
	spilled    string
	spillErr   error
}

// Files are inputs, in the order of their declaration.
type Files []*File

// Inputs implements recipe.Files.
func (files Files) Inputs(role string) []recipe.File {
	var found []recipe.File
	for _, f := range files.With(role) {
		found = append(found, f)
	}
	return found
}

// With returns the files that have one of the roles, in the order of the roles.
func (files Files) With(roles ...string) Files {
	var found Files
	for _, role := range roles {
		for _, f := range files {
			if f.Role == role {
				found = append(found, f)
			}
		}
	}
	return found
}

// Describe returns the text by which the files enter the key of a memo. Roles are named only if there are several.
func (files Files) Describe() string {
	severalRoles := slices.ContainsFunc(files, func(f *File) bool { return f.Role != files[0].Role })
	var text strings.Builder
	for _, f := range files {
		text.WriteString("file ")
		if severalRoles {
			fmt.Fprintf(&text, "%q ", f.Role)
		}
		fmt.Fprintf(&text, "%q %s\n", f.Input.Name, f.Content())
	}
	return text.String()
}

// Unchanged returns an error unless every file is still as it was when it was hashed.
func (files Files) Unchanged() error {
	for _, f := range files {
		if f.OnDisk != "" && !filehash.Unchanged(f.OnDisk, f.Seen) {
			return fmt.Errorf("%s %w", f.File.Path, filehash.ErrChanged)
		}
	}
	return nil
}

// RemoveSpills removes the files that Path has written.
func (files Files) RemoveSpills() {
	for _, f := range files {
		if f.spilled != "" {
			_ = fspath.RemoveAll(filepath.Dir(f.spilled)) // The next run removes what stays.
		}
	}
}

func (f *File) Name() string {
	if f.Input.Name == "" && f.File.Path != "" {
		return f.File.Path
	}
	return f.Input.Name
}

func (f *File) Size() int64 { return f.File.Size }

func (f *File) Digest() digest.Digest {
	_ = f.Learn(context.Background(), nil) // completeDraft meets the same error, and nothing is kept before that.
	return f.File.Digest
}

func (f *File) Open() (io.ReadCloser, error) {
	switch {
	case f.Unhashed():
		return f.openHashing()
	case f.OnDisk != "":
		return os.Open(f.OnDisk)
	case f.Embedded:
		return io.NopCloser(bytes.NewReader(f.Data)), nil
	}
	return io.NopCloser(record.NewReader(f.Store, f.Pieces)), nil
}

// ReadAll returns the content.
func (f *File) ReadAll() ([]byte, error) { return recipe.ReadAll(f) }

// Path writes content that has no file to a scratch folder, once.
func (f *File) Path() (string, error) {
	if f.OnDisk != "" {
		return f.OnDisk, nil
	}
	f.spill.Do(func() { f.spillErr = f.writeSpill() })
	return f.spilled, f.spillErr
}

func (f *File) writeSpill() error {
	dir, err := f.Store.Scratch()
	if err != nil {
		return err
	}
	f.spilled = filepath.Join(dir, "input"+path.Ext(f.Name()))
	if f.Stage != "" && f.File.Path != "" { // A program may go by its own name, or a net's.
		f.spilled = filepath.Join(dir, path.Base(f.File.Path))
	}
	data, err := f.ReadAll()
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if f.Executable {
		mode = 0o777
	}
	// A child that is forked while the file is open would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(f.spilled, data, mode)
}

// Watch implements recipe.WatchedFile.
func (f *File) Watch(process *runner.Running) {
	if f.Engine != nil {
		f.Engine.Watch(process)
	}
}

// Opened implements recipe.WatchedFile.
func (f *File) Opened() map[string]digest.Digest {
	if f.Engine == nil {
		return nil
	}
	return f.Engine.Opened()
}

// Engines returns those among the files, in order.
func (files Files) Engines() (engines observed.Engines) {
	for _, f := range files {
		if f.Engine != nil {
			engines = append(engines, f.Engine)
		}
	}
	return engines
}
