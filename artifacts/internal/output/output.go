// Package output writes what a recipe makes twice over: as temporary files, and as pieces in the store.
package output

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// A tempFile is an output that is not yet visible. Without a file it only keeps the size and digest.
type tempFile struct {
	*os.File
	sum  *digest.Writer
	size int64
	// sent is how much is on its way to the disk.
	sent int64
}

func newTempFile(s *store.Store) (*tempFile, error) {
	file, err := s.CreateTemp()
	return &tempFile{File: file, sum: digest.NewWriter()}, err
}

func (f *tempFile) write(data []byte) error {
	_, _ = f.sum.Write(data)
	f.size += int64(len(data))
	if f.File == nil {
		return nil
	}
	_, err := f.Write(data)
	if err == nil && f.size-f.sent >= 1<<20 {
		startWriteback(f.File, f.sent, f.size-f.sent)
		f.sent = f.size
	}
	return err
}

func (f *tempFile) close() error {
	if f.File == nil {
		return nil
	}
	return f.Close()
}

// An output implements recipe.Output.
type output struct {
	set *Set
	manifest.Output
	file   *tempFile
	frames compression.Framer
	pieces []record.Piece
	closed bool
	// unstored means that pieces wait to learn whether the output is too big to be copied.
	unstored bool

	// loaded holds the object that was last read for appending.
	loaded    []byte
	loadedSum digest.Digest
}

func (o *output) Pack() compression.Format     { return o.frames.Format }
func (o *output) AddRows(n int64)              { o.Rows += n }
func (o *output) SetExecutable()               { o.Executable = true }
func (o *output) SetIdentity(id digest.Digest) { o.Identity = id }

func (o *output) Write(data []byte) (int, error) { return o.frames.Write(data) }

func (o *output) Flush() error { return o.frames.Flush() }

func (o *output) addPiece(data []byte) error {
	if o.Path != "" {
		o.set.wrote(len(data))
	}
	if o.Path != "" && o.set.TooBigToCopy() {
		return o.file.write(data)
	}
	sum := digest.Of(data)
	if o.Path != "" && o.set.copyLimit < math.MaxInt64 {
		o.unstored = true
	} else if err := o.store(sum, data); err != nil {
		return err
	}
	o.pieces = append(o.pieces, record.Piece{Object: sum, End: len(data)})
	return o.file.write(data)
}

func (o *output) store(sum digest.Digest, data []byte) error {
	return o.set.store.PutObject(sum, data, o.Pack() == compression.None)
}

// storePieces reads back from the closed file the pieces that were not stored at once.
func (o *output) storePieces() error {
	if !o.unstored {
		return nil
	}
	file, err := os.Open(o.file.Name())
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var data []byte
	for _, p := range o.pieces {
		data = slices.Grow(data[:0], p.End-p.Start)[:p.End-p.Start]
		if _, err := io.ReadFull(file, data); err != nil {
			return err
		} else if p.Shard != (digest.Digest{}) {
			continue
		}
		if err := o.store(p.Object, data); err != nil {
			return err
		}
	}
	return nil
}

func (o *output) Append(result recipe.Result) error {
	o.Rows += result.Rows
	return o.appendShard(result, 0, int(result.Out.Size))
}

func (o *output) AppendPart(result recipe.Result, start, end int) error {
	if start < 0 || start > end || int64(end) > result.Out.Size {
		return fmt.Errorf("bytes %d to %d are not within a shard of %d", start, end, result.Out.Size)
	}
	return o.appendShard(result, start, end)
}

func (o *output) appendShard(result recipe.Result, start, end int) error {
	if start == end {
		return nil
	}
	data, err := o.load(result.Out.Digest)
	if err != nil {
		return err
	}
	source := o.set.sourceOf(result.Out.Digest)
	if asIs, err := o.frames.Join(source.pack, data[start:end]); !asIs {
		return err
	}
	if o.Path != "" {
		o.set.wrote(end - start)
	}
	if last := len(o.pieces) - 1; last >= 0 && o.pieces[last].Object == result.Out.Digest && o.pieces[last].End == start {
		o.pieces[last].End = end
	} else {
		o.pieces = append(o.pieces, record.Piece{Object: result.Out.Digest, Start: start, End: end, Shard: source.key})
	}
	return o.file.write(data[start:end])
}

func (o *output) load(sum digest.Digest) (_ []byte, err error) {
	if data, ok := o.set.inHand(sum); ok {
		return data, nil
	}
	if sum != o.loadedSum {
		o.loadedSum = digest.Digest{}
		if o.loaded, err = o.set.store.Object(sum, o.loaded); err != nil {
			return nil, err
		}
		o.loadedSum = sum
	}
	return o.loaded, nil
}

// Close completes the output's size and digest. It does nothing the second time.
func (o *output) Close() error {
	if o.closed {
		return nil
	}
	if err := o.frames.Close(); err != nil {
		return err
	}
	o.Size, o.Digest = o.file.size, o.file.sum.Sum()
	o.closed, o.loaded = true, nil
	return o.file.close()
}

// Assemble writes an output from its pieces to a temporary file, and returns that file's path.
func Assemble(ctx context.Context, s *store.Store, out manifest.Output, pieces []record.Piece) (string, error) {
	file, err := newTempFile(s)
	if err != nil {
		return "", err
	}
	reader := record.NewReader(s, pieces)
	for err == nil {
		var data []byte
		data, err = reader.Next()
		if err == nil {
			err = errors.Join(file.write(data), ctx.Err())
		}
	}
	if err == io.EOF {
		err = nil
		if file.sum.Sum() != out.Digest {
			err = fmt.Errorf("%w: the pieces of %s do not add up to it", store.ErrDamaged, out.Path)
		}
	}
	if err = errors.Join(err, file.close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}
