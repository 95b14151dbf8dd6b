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

// ExpandHome puts the user's home folder, if there is one, in place of a leading ~/.
func ExpandHome(path string) string {
	rest, inHome := strings.CutPrefix(filepath.ToSlash(path), "~/")
	if home, err := os.UserHomeDir(); inHome && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
