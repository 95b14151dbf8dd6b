// Package unpack opens users' files as they come. It recognises zstd, gzip,
// bzip2, xz, zip, 7z and tar by content, whatever the file is called.
package unpack

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

// A Source is a file that can be read. Every recipe.File is one.
type Source interface {
	Name() string
	Open() (io.ReadCloser, error)
	// Path is asked only of a zip or 7z archive, which cannot be read as a stream.
	Path() (string, error)
}

// Path is the Source at a path.
type Path string

// Name returns the path.
func (p Path) Name() string { return string(p) }

// Open opens the file.
func (p Path) Open() (io.ReadCloser, error) { return os.Open(string(p)) }

// Path returns the path.
func (p Path) Path() (string, error) { return string(p), nil }

// A Member is the unpacked content of a file, or of one file in an archive.
// Errors from reading it name the file.
type Member struct {
	io.Reader
	// Inner is "" for a plain file, and "/" and a path for a file in an archive.
	Inner string
}

const (
	// maxLayers allows a compressed tar of compressed files, and stops an archive that holds itself.
	maxLayers = 4
	// maxWindow is the window of zstd --long=31.
	maxWindow = 1 << 31
)

var errStopped = errors.New("the caller wants no more members")

// Members yields what a source holds, in stored order. Each member can be read
// until the next is asked for. An archive's read-me files and system litter are left out.
func Members(source Source) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		file, err := source.Open()
		if err != nil {
			yield(Member{}, err)
			return
		}
		defer func() { _ = file.Close() }()
		w := walker{source, yield, new(budget)}
		if err := w.walk(packedReader{file, w.budget}, "", 0); err != nil && !errors.Is(err, errStopped) {
			yield(Member{}, describe(source.Name(), err))
		}
	}
}

type walker struct {
	source Source
	yield  func(Member, error) bool
	budget *budget
}

// buffers cost more to make than a small file does to read.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// walk takes one layer off r.
func (w walker) walk(r io.Reader, inner string, layer int) error {
	if layer > maxLayers {
		return refusal("it is packed in too many layers")
	}
	buffered := buffers.Get().(*bufio.Reader)
	defer buffers.Put(buffered)
	defer buffered.Reset(nil)
	buffered.Reset(r)
	head, err := buffered.Peek(512)
	if err != nil && err != io.EOF {
		return err
	}
	switch format := recognise(head); format {
	case "":
		if !w.yield(Member{memberReader{buffered, w.source.Name() + inner, w.budget}, inner}, nil) {
			return errStopped
		}
		return nil
	case "zstd":
		decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderLowmem(false))
		if err != nil {
			return err
		}
		defer decoder.Close()
		return w.walk(decoder, inner, layer+1)
	case "gzip":
		decoder, err := gzip.NewReader(buffered)
		if err != nil {
			return err
		}
		return w.walk(decoder, inner, layer+1)
	case "bzip2":
		return w.walk(bzip2.NewReader(buffered), inner, layer+1)
	case "xz":
		decoder, err := openXZ(buffered)
		if err != nil {
			return err
		}
		return w.walk(decoder, inner, layer+1)
	case "tar":
		return w.walkTar(buffered, inner, layer)
	case "zip", "7z":
		if layer > 0 {
			return refusal("it holds a " + format + " archive, which can only be read as a file of its own")
		}
		if err := w.walkArchive(format); err != nil {
			return err
		}
		// Like every other source, this one is read to its end, for callers that verify what they read.
		_, err := io.Copy(io.Discard, buffered)
		return err
	default:
		return refusal(format + " archives are not read")
	}
}

func recognise(head []byte) string {
	has := func(offset int, magic string) bool {
		return len(head) >= offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case has(0, "\x28\xb5\x2f\xfd"), has(1, "\x2a\x4d\x18") && head[0]>>4 == 5: // pzstd starts with a skippable frame
		return "zstd"
	case has(0, "\x1f\x8b\x08"):
		return "gzip"
	case has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17rE8P\x90")):
		return "bzip2"
	case has(0, "PK\x03\x04"), has(0, "PK\x05\x06"):
		return "zip"
	case has(257, "ustar\x0000"), has(257, "ustar  \x00"):
		return "tar"
	case has(0, "\xfd7zXZ\x00"):
		return "xz"
	case has(0, "7z\xbc\xaf\x27\x1c"):
		return "7z"
	case has(0, "Rar!\x1a\x07"):
		return "rar"
	case has(0, "\x04\x22\x4d\x18"):
		return "lz4"
	case has(0, "LZIP\x01"):
		return "lzip"
	}
	return ""
}

func (w walker) walkTar(r io.Reader, inner string, layer int) error {
	archive := tar.NewReader(r)
	for {
		header, err := archive.Next()
		if err == io.EOF {
			// A compressed archive's checksum comes after the last member.
			_, err = io.Copy(io.Discard, r)
			return err
		}
		if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeReg && !notData.MatchString(header.Name) {
			if err := w.walk(archive, inner+path.Clean("/"+header.Name), layer+1); err != nil {
				return err
			}
		}
	}
}

// notData matches the files that people and their systems put in an archive beside the data.
var notData = regexp.MustCompile(`(?i)(^|/)(__MACOSX/|\._|\.DS_Store$|Thumbs\.db$|(read_?me|licen[cs]e|copying)(\.(txt|md))?$)|\.(manifest\.json|html?|pdf)$`)

// A refusal is about a file that is sound, but not of a kind that is read.
type refusal string

func (r refusal) Error() string { return string(r) + ": unpack it first" }

// describe adds the file's name to an error, and a remedy to a decoder's.
func describe(name string, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, errBlank) || errors.As(err, new(refusal)) || errors.As(err, new(*fs.PathError)) {
		return fmt.Errorf("%s: %w", name, err)
	}
	// The decoder of 7z has no error value for a method that it lacks.
	if errors.Is(err, xz.ErrOptions) || strings.Contains(err.Error(), "unsupported algorithm") {
		return fmt.Errorf("%s: %w", name, refusal("it is packed by a method that is not read"))
	}
	return fmt.Errorf("%s is truncated or corrupt (%w): fetch or pack it again", name, err)
}

// A memberReader is what every reader of a user's file reads from.
type memberReader struct {
	io.Reader
	name   string
	budget *budget
}

func (r memberReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if refused := r.budget.spend(p[:n]); refused != nil {
		err = refused
	}
	if err != nil && err != io.EOF {
		err = describe(r.name, err)
	}
	return n, err
}
