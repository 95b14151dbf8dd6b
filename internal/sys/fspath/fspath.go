// Package fspath answers the small questions about a path that several packages have.
package fspath

import (
	"os"
	"path/filepath"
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

// Label writes a path with slashes, and relative to root if it lies inside.
func Label(root, path string) string {
	if inside, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(inside) {
		path = inside
	}
	return filepath.ToSlash(path)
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
