// Package fspath holds the small questions about a path, and the small operations on one, that several packages need.
package fspath

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Taken reports whether anything stands at a path, if only a link that leads nowhere.
func Taken(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsFile reports whether a path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Real follows every link in a path. One that leads nowhere is returned as it is.
func Real(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// Abs returns the clean absolute form of a path, which may have slashes, and is taken from dir if it is relative.
func Abs(dir, path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Inside returns a path as seen from dir, with slashes, and whether it is dir or lies below it.
func Inside(dir, path string) (name string, ok bool) {
	name, err := filepath.Rel(dir, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// Label writes a path with slashes, and relative to root if it lies inside.
func Label(root, path string) string {
	if name, ok := Inside(root, path); ok {
		return name
	}
	return filepath.ToSlash(path)
}

// Within reports whether a clean path is one of dirs, or lies below one. It only compares text, so it suits long lists of paths.
func Within(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		rest, ok := strings.CutPrefix(path, dir)
		return ok && (rest == "" || os.IsPathSeparator(rest[0]) || dir != "" && os.IsPathSeparator(dir[len(dir)-1]))
	})
}

// ProgramName returns the last part of a path, without Windows's .exe.
func ProgramName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".exe") }

// ExpandHome puts the user's home folder, if there is one, in place of a leading ~/.
func ExpandHome(path string) string {
	rest, inHome := strings.CutPrefix(filepath.ToSlash(path), "~/")
	if home, err := os.UserHomeDir(); inHome && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}

// Head returns up to size bytes from the start of a file, and none if it cannot be read.
func Head(path string, size int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return head
}

// Copy copies a file to a path where there is none yet, and makes the folders that lead there. The copy has the
// original's permissions, and its owner can write to it. A failure leaves no part that could later pass for the whole.
func Copy(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err := errors.Join(err, target.Close()); err != nil {
		return errors.Join(err, os.Remove(to))
	}
	return nil
}

// RemoveAll removes a folder even if a tool left parts of it read-only.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
