package artifacts

// This file gives recipes their inputs, and notices when one changes under them.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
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

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/observed"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// An inputFile is one input whose digest is known, or soon will be. Its bytes are on disk, in memory or in the store.
type inputFile struct {
	manifest.Input
	store *store.Store

	// madeAt is the declared path of the output that it is, or is part of.
	madeAt string
	onDisk string
	seen   filehash.Entry
	data   []byte
	pieces []piece

	// hashLate is set while the digest is unknown, and is the cache that is to learn it.
	hashLate      *filehash.Cache
	hashing       sync.Mutex
	beganUnhashed bool

	// engine is set for a program with a Probe, and gathers what its processes open.
	engine *observed.Engine

	executable bool
	spill      sync.Once
	spilled    string
	spillErr   error
}

type inputFiles []*inputFile

func (n *node) openInputs(ctx context.Context, previous *manifest.Manifest) (inputFiles, error) {
	lists := make([]inputFiles, len(n.stage.Inputs))
	errs := make([]error, len(n.stage.Inputs))
	n.knownSizes = sync.OnceValue(n.sizesRead)
	var group errgroup.Group
	group.SetLimit(n.session.cores.size)
	for i, in := range n.stage.Inputs {
		group.Go(func() error {
			lists[i], errs[i] = n.openInput(ctx, in, previous)
			return nil
		})
	}
	_ = group.Wait() // Errors are kept by place, so that the first one is always the one reported.
	var files inputFiles
	for i, list := range lists {
		if errs[i] != nil {
			return nil, errs[i]
		}
		files = append(files, list...)
	}
	return files, nil
}

func (n *node) openInput(ctx context.Context, in Input, previous *manifest.Manifest) (inputFiles, error) {
	if in.Stage != "" {
		return n.openOutputs(ctx, in, previous)
	}
	return n.openFile(ctx, in)
}

func (n *node) openFile(ctx context.Context, in Input) (inputFiles, error) {
	f := &inputFile{store: n.session.store, data: in.Data}
	f.Input = manifest.Input{Role: in.Role, Name: in.Name, Imported: in.Imported, Embedded: in.Data != nil || in.Path == ""}
	f.File = manifest.File{Path: filepath.ToSlash(in.Path), Size: int64(len(in.Data)), Digest: digest.Of(in.Data)}
	if f.Embedded {
		return inputFiles{f}, nil
	}
	f.onDisk = n.session.workspace.Abs(in.Path)
	seen, hashed, err := n.session.hashes.HashUnless(ctx, f.onDisk, func(size int64) bool { return n.surelyNew(in.Role, size) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the input %s does not exist; restore it, or name another file", in.Path)
	} else if !hashed {
		f.hashLate, f.beganUnhashed = n.session.hashes, true
	}
	f.seen, f.File.Size, f.File.Digest = seen, seen.Size, seen.Digest
	return inputFiles{f}, err
}

// openOutputs returns the files of another stage's output.
func (n *node) openOutputs(ctx context.Context, in Input, previous *manifest.Manifest) (inputFiles, error) {
	maker := n.walk.finished(in.Stage)
	if maker == nil {
		return nil, fmt.Errorf("it reads from %s without waiting for it", in.Stage)
	}
	made := maker.outcome.Manifest
	if made == nil {
		return asBefore(in, previous), nil
	}
	if in.Output == "" {
		in.Output = made.Declared[0].Name
	}
	var files inputFiles
	for _, out := range made.Outputs {
		inner, inFolder := strings.CutPrefix(out.Name, in.Output+"/")
		if !inFolder && out.Name != in.Output {
			continue
		}
		emptyFolder := emptyFolderPath(made.Declared, out.Name)
		if emptyFolder != "" && in.Name == "" || in.Glob != "" && !doublestar.MatchUnvalidated(in.Glob, cmp.Or(emptyFolder, out.Path)) {
			continue
		}
		f := &inputFile{store: n.session.store, executable: out.Executable}
		f.Input = manifest.Input{Role: in.Role, Name: in.Name, File: out.File, Stage: in.Stage, Key: made.Key}
		if inFolder && in.Name != "" {
			f.Input.Name = path.Join(in.Name, inner)
		}
		if emptyFolder != "" {
			f.data = []byte{}
		} else if err := f.locate(ctx, maker, out); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	if in.Glob != "" {
		slices.SortFunc(files, func(a, b *inputFile) int { return strings.Compare(a.File.Path, b.File.Path) })
		if len(files) == 0 && !slices.ContainsFunc(n.stage.Inputs, func(other Input) bool { return other.Role == in.Role && other.Stage != in.Stage }) {
			return nil, fmt.Errorf("%s matches none of the files that %s wrote", in.Glob, in.Stage)
		}
	} else if len(files) == 0 {
		return nil, fmt.Errorf("%s has no output named %s, or that folder is empty", in.Stage, in.Output)
	}
	return files, nil
}

// locate finds the bytes of another stage's output.
func (f *inputFile) locate(ctx context.Context, maker *node, out manifest.Output) (err error) {
	if out.Path == "" || maker.outcome.State == Stale {
		f.pieces = maker.result.Pieces[out.Name]
		return nil
	}
	f.onDisk = maker.session.workspace.outputPath(out.Path)
	for _, declared := range maker.outcome.Manifest.Declared {
		if _, ours := workspace.PathOf(out.Name, declared); ours {
			f.madeAt = declared.Path
		}
	}
	f.seen, err = maker.session.hashes.Hash(ctx, f.onDisk)
	if errors.Is(err, fs.ErrNotExist) || err == nil && f.seen.Digest != out.Digest {
		return fmt.Errorf("%s %w", out.Path, filehash.ErrChanged)
	}
	return err
}

// asBefore supposes that a stale stage will give what it gave last time, so that other changes can still be explained.
func asBefore(in Input, previous *manifest.Manifest) inputFiles {
	var files inputFiles
	if previous != nil {
		for _, old := range previous.Inputs {
			if old.Stage == in.Stage && old.Role == in.Role && (old.Name == in.Name || strings.HasPrefix(old.Name, in.Name+"/")) {
				files = append(files, &inputFile{Input: old})
			}
		}
	}
	if len(files) == 0 {
		files = append(files, &inputFile{Input: manifest.Input{Role: in.Role, Name: in.Name, Stage: in.Stage}})
	}
	return files
}

// Inputs implements recipe.Files.
func (files inputFiles) Inputs(role string) []recipe.File {
	var found []recipe.File
	for _, f := range files.with(role) {
		found = append(found, f)
	}
	return found
}

// with returns the files that have one of the roles, in the order of the roles.
func (files inputFiles) with(roles ...string) inputFiles {
	var found inputFiles
	for _, role := range roles {
		for _, f := range files {
			if f.Role == role {
				found = append(found, f)
			}
		}
	}
	return found
}

// describe returns the text by which the files enter the key of a shard or a memo.
func (files inputFiles) describe() string {
	var text strings.Builder
	for _, f := range files {
		fmt.Fprintf(&text, "file %q %q %s\n", f.Role, f.Input.Name, f.Content())
	}
	return text.String()
}

// describeAlone is describe without the roles, whose names do not matter where there is only one.
func (files inputFiles) describeAlone() string {
	if slices.ContainsFunc(files, func(f *inputFile) bool { return f.Role != files[0].Role }) {
		return files.describe()
	}
	var text strings.Builder
	for _, f := range files {
		fmt.Fprintf(&text, "file %q %s\n", f.Input.Name, f.Content())
	}
	return text.String()
}

// unchanged returns an error unless every file is still as it was when it was hashed.
func (files inputFiles) unchanged() error {
	for _, f := range files {
		if f.onDisk != "" && !filehash.Unchanged(f.onDisk, f.seen) {
			return fmt.Errorf("%s %w", f.File.Path, filehash.ErrChanged)
		}
	}
	return nil
}

func (files inputFiles) removeSpills() {
	for _, f := range files {
		if f.spilled != "" {
			_ = store.RemoveAll(filepath.Dir(f.spilled)) // The next run removes what stays.
		}
	}
}

func (f *inputFile) Name() string {
	if f.Input.Name == "" && f.File.Path != "" {
		return f.File.Path
	}
	return f.Input.Name
}

func (f *inputFile) Size() int64 { return f.File.Size }

func (f *inputFile) Digest() digest.Digest {
	_ = f.learn(context.Background(), nil) // completeDraft meets the same error, and nothing is kept before that.
	return f.File.Digest
}

func (f *inputFile) Open() (io.ReadCloser, error) {
	switch {
	case f.Unhashed():
		return f.openHashing()
	case f.onDisk != "":
		return os.Open(f.onDisk)
	case f.Embedded:
		return io.NopCloser(bytes.NewReader(f.data)), nil
	}
	return io.NopCloser(record.NewReader(f.store, f.pieces)), nil
}

func (f *inputFile) read() ([]byte, error) {
	reader, err := f.Open()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(reader)
	return data, errors.Join(err, reader.Close())
}

// Path writes content that has no file to a scratch folder, once.
func (f *inputFile) Path() (string, error) {
	if f.onDisk != "" {
		return f.onDisk, nil
	}
	f.spill.Do(func() {
		var dir string
		var data []byte
		if dir, f.spillErr = f.store.Scratch(); f.spillErr != nil {
			return
		}
		f.spilled = filepath.Join(dir, cmp.Or(f.baseName(), "input"+path.Ext(f.Name())))
		data, f.spillErr = f.read()
		if f.spillErr == nil {
			// A child that is forked while the file is open would keep it from being run.
			syscall.ForkLock.RLock()
			defer syscall.ForkLock.RUnlock()
			f.spillErr = os.WriteFile(f.spilled, data, modeOf(f.executable))
		}
	})
	return f.spilled, f.spillErr
}

// baseName is that of the output that the file is, if any. A program may go by its own name, or a net's.
func (f *inputFile) baseName() string {
	if f.Stage == "" || f.File.Path == "" {
		return ""
	}
	return path.Base(f.File.Path)
}

func modeOf(executable bool) fs.FileMode {
	if executable {
		return 0o777
	}
	return 0o666
}
