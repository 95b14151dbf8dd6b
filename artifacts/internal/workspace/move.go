package workspace

// This file renames files, also to another file system.

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
)

// Move renames a synced file. To another file system it goes through a hidden
// copy, whose fixed name means that a crash leaves at most one behind.
func Move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if err := busyfile.Rename(from, to); err == nil || errors.Is(err, fs.ErrPermission) { // A copy would be refused too.
		return err
	}
	hidden := filepath.Join(filepath.Dir(to), "."+filepath.Base(to)+".kingmaker-tmp")
	err := CopyFile(from, hidden)
	if err == nil {
		err = busyfile.Rename(hidden, to)
	}
	_, _ = os.Remove(hidden), os.Remove(from)
	return err
}

// CopyFile makes a synced copy, with the same mode and time.
func CopyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}
