// The archives that have their index at the end, and so are opened by path.

package unpack

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"os"
	"path"

	"github.com/bodgit/sevenzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz/lzma"
)

const errPassword = refusal("it needs a password")

func (w walker) walkArchive(format string) error {
	name, err := w.source.Path()
	if err != nil {
		return err
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	w.budget.packed.Store(info.Size())
	if format == "zip" {
		return w.walkZip(name)
	}
	return orPassword(w.walk7z(name))
}

func (w walker) walkZip(name string) error {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	for _, file := range archive.File {
		if !file.Mode().IsRegular() || notData.MatchString(file.Name) {
			continue
		}
		r, err := openZipped(file)
		if err != nil {
			return err
		}
		if err := errors.Join(w.walk(r, path.Clean("/"+file.Name), 1), r.Close()); err != nil {
			return err
		}
	}
	return nil
}

// The numbers of zip's methods, beyond those of the standard library.
const (
	zipDeflate64 = 9
	zipBzip2     = 12
	zipLZMA      = 14
	zipZstd      = 93
	zipXZ        = 95
)

func openZipped(file *zip.File) (io.ReadCloser, error) {
	if file.Flags&1 != 0 {
		return nil, errPassword
	}
	if file.Method == zip.Store || file.Method == zip.Deflate {
		return file.Open()
	}
	raw, err := file.OpenRaw()
	if err != nil {
		return nil, err
	}
	var r io.Reader
	switch packed := bufio.NewReader(raw); file.Method {
	case zipBzip2:
		r = bzip2.NewReader(packed)
	case zipLZMA:
		r, err = openZippedLZMA(file, packed)
	case zipXZ:
		r, err = openXZ(packed)
	case zipZstd:
		r, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1)) // With no goroutines, it needs no closing.
	case zipDeflate64:
		err = refusal("it is packed by Deflate64, which is not read")
	default:
		err = refusal(fmt.Sprintf("it is packed by zip's method %d, which is not read", file.Method))
	}
	return io.NopCloser(&checked{r, crc32.NewIEEE(), file.CRC32}), err
}

// openZippedLZMA turns zip's header into that of an .lzma file, which has the size after the properties.
func openZippedLZMA(file *zip.File, packed io.Reader) (io.Reader, error) {
	const versionAndLength, properties, hasEndMark = 4, 5, 2
	header := make([]byte, versionAndLength+properties)
	if _, err := io.ReadFull(packed, header); err != nil {
		return nil, err
	}
	size := file.UncompressedSize64
	if file.Flags&hasEndMark != 0 {
		size = ^uint64(0)
	}
	header = binary.LittleEndian.AppendUint64(header[versionAndLength:], size)
	return lzma.NewReader(bufio.NewReader(io.MultiReader(bytes.NewReader(header), packed)))
}

func (w walker) walk7z(name string) error {
	archive, err := sevenzip.OpenReader(name)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	for _, file := range archive.File {
		if !file.Mode().IsRegular() || notData.MatchString(file.Name) {
			continue
		}
		r, err := file.Open()
		if err != nil {
			return err
		}
		var content io.Reader = r
		if file.CRC32 != 0 { // The format allows a file to have none.
			content = &checked{r, crc32.NewIEEE(), file.CRC32}
		}
		if err := errors.Join(w.walk(content, path.Clean("/"+file.Name), 1), r.Close()); err != nil {
			return err
		}
	}
	return nil
}

func orPassword(err error) error {
	if read, ok := errors.AsType[*sevenzip.ReadError](err); ok && read.Encrypted {
		return errPassword
	}
	return err
}

// checked compares a file's checksum at its end, which these decoders leave to their caller.
type checked struct {
	io.Reader
	sum  hash.Hash32
	want uint32
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	_, _ = c.sum.Write(p[:n])
	if err == io.EOF && c.sum.Sum32() != c.want {
		err = errors.New("a checksum is wrong")
	}
	return n, err
}
