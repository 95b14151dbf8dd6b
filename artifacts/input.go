package artifacts

// This file finds the files that a stage declares as its inputs.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/input"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

func (n *node) openInputs(ctx context.Context, previous *manifest.Manifest) (input.Files, error) {
	lists := make([]input.Files, len(n.stage.Inputs))
	errs := make([]error, len(n.stage.Inputs))
	n.knownSizes = sync.OnceValue(n.sizesRead)
	places := make(chan int, len(lists))
	for i := range lists {
		places <- i
	}
	close(places)
	var group sync.WaitGroup
	for range min(n.session.cores.Size, len(lists)) {
		group.Go(func() {
			for i := range places {
				lists[i], errs[i] = n.openInput(ctx, n.stage.Inputs[i], previous)
			}
		})
	}
	group.Wait()
	// Errors are kept by place, so that the first one is always the one reported.
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return slices.Concat(lists...), nil
}

func (n *node) openInput(ctx context.Context, in Input, previous *manifest.Manifest) (input.Files, error) {
	if in.Stage != "" {
		return n.openOutputs(ctx, in, previous)
	}
	f, err := n.openFile(ctx, in)
	return input.Files{f}, err
}

func (n *node) openFile(ctx context.Context, in Input) (*input.File, error) {
	f := &input.File{Store: n.session.Store, Data: in.Data}
	f.Input = manifest.Input{Role: in.Role, Name: in.Name, Imported: in.Imported, Embedded: in.Data != nil || in.Path == ""}
	f.File = manifest.File{Path: filepath.ToSlash(in.Path), Size: int64(len(in.Data)), Digest: digest.Of(in.Data)}
	if f.Embedded {
		return f, nil
	}
	f.OnDisk = n.session.Abs(in.Path)
	seen, hashed, err := n.session.Hashes.HashUnless(ctx, f.OnDisk, func(size int64) bool { return n.surelyNew(in.Role, size) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the input %s does not exist; restore it, or name another file", in.Path)
	} else if !hashed {
		f.HashLate = n.session.Hashes
	}
	f.Seen, f.File.Size, f.File.Digest = seen, seen.Size, seen.Digest
	return f, err
}

// openOutputs returns the files of another stage's output.
func (n *node) openOutputs(ctx context.Context, in Input, previous *manifest.Manifest) (input.Files, error) {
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
	var files input.Files
	for _, out := range made.Outputs {
		inner, inFolder := strings.CutPrefix(out.Name, in.Output+"/")
		if !inFolder && out.Name != in.Output {
			continue
		}
		emptyFolder := workspace.EmptyFolderPath(made.Declared, out.Name)
		if emptyFolder != "" && in.Name == "" || in.Glob != "" && !doublestar.MatchUnvalidated(in.Glob, cmp.Or(emptyFolder, out.Path)) {
			continue
		}
		f := &input.File{Store: n.session.Store, Executable: out.Executable}
		f.Input = manifest.Input{Role: in.Role, Name: in.Name, File: out.File, Stage: in.Stage, Key: made.Key}
		if inFolder && in.Name != "" {
			f.Input.Name = path.Join(in.Name, inner)
		}
		if emptyFolder != "" {
			f.Data = []byte{}
		} else if err := maker.locate(ctx, f, out); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	if in.Glob != "" {
		slices.SortFunc(files, func(a, b *input.File) int { return strings.Compare(a.File.Path, b.File.Path) })
		if len(files) == 0 && !slices.ContainsFunc(n.stage.Inputs, func(other Input) bool { return other.Role == in.Role && other.Stage != in.Stage }) {
			return nil, fmt.Errorf("%s matches none of the files that %s wrote", in.Glob, in.Stage)
		}
	} else if len(files) == 0 {
		return nil, fmt.Errorf("%s has no output named %s, or that folder is empty", in.Stage, in.Output)
	}
	return files, nil
}

// locate finds the bytes of one of the node's outputs.
func (n *node) locate(ctx context.Context, f *input.File, out manifest.Output) (err error) {
	if out.Path == "" || n.outcome.State == Stale {
		f.Pieces = n.result.Pieces[out.Name]
		return nil
	}
	f.OnDisk = n.session.OutputPath(out.Path)
	for _, declared := range n.outcome.Manifest.Declared {
		if _, ours := workspace.PathOf(out.Name, declared); ours {
			f.MadeAt = declared.Path
		}
	}
	f.Seen, err = n.session.Hashes.Hash(ctx, f.OnDisk)
	if errors.Is(err, fs.ErrNotExist) || err == nil && f.Seen.Digest != out.Digest {
		return fmt.Errorf("%s %w", out.Path, filehash.ErrChanged)
	}
	return err
}

// asBefore supposes that a stale stage will give what it gave last time, so that other changes can still be explained.
func asBefore(in Input, previous *manifest.Manifest) input.Files {
	var files input.Files
	if previous != nil {
		for _, old := range previous.Inputs {
			if old.Stage == in.Stage && old.Role == in.Role && (old.Name == in.Name || strings.HasPrefix(old.Name, in.Name+"/")) {
				files = append(files, &input.File{Input: old})
			}
		}
	}
	if len(files) == 0 {
		files = append(files, &input.File{Input: manifest.Input{Role: in.Role, Name: in.Name, Stage: in.Stage}})
	}
	return files
}
