package release

// This file writes archives. They hold no times or owners, so the same commit gives the same bytes.

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"
)

// A member is a file in an archive.
type member struct {
	data []byte
	mode fs.FileMode
}

// epoch is the earliest time that a zip archive can state.
var epoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

func packTar(files map[string]member) ([]byte, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: int64(file.mode), Size: int64(len(file.data)), ModTime: epoch}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(file.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressor.Close())
	return packed.Bytes(), err
}

func packZip(files map[string]member) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(files[name].mode)
		writer, err := archive.CreateHeader(header)
		if err == nil {
			_, err = writer.Write(files[name].data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}
