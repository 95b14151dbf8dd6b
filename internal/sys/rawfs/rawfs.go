// Package rawfs opens a folder as an fs.FS that, unlike os.DirFS, takes names that are not UTF-8.
package rawfs

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A Dir is the folder at a path.
type Dir string

func (d Dir) path(name string) string { return filepath.Join(string(d), filepath.FromSlash(name)) }

// Open implements fs.FS.
func (d Dir) Open(name string) (fs.File, error) {
	file, err := os.Open(d.path(name))
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Stat implements fs.StatFS.
func (d Dir) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.path(name)) }

// ReadDir implements fs.ReadDirFS.
func (d Dir) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.path(name)) }
