package serve

// This file keeps the pages to the workspace and the folders of --allow.

import (
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

var errOutside = errors.New("lies outside the workspace and the folders given with --allow")

// folders holds absolute paths with their links resolved, the workspace first.
type folders []string

func allowedFolders(w *artifacts.Workspace, names []string) (allowed folders, _ error) {
	for _, name := range append([]string{"."}, names...) {
		dir, err := filepath.EvalSymlinks(w.Abs(name))
		if err != nil || !fspath.IsFolder(dir) {
			return nil, fmt.Errorf("--allow takes folders, and %s is not one; paths are relative to the workspace", name)
		}
		if !slices.Contains(allowed, dir) {
			allowed = append(allowed, dir)
		}
	}
	return allowed, nil
}

func (f folders) abs(name string) string { return (&artifacts.Workspace{Root: f[0]}).Abs(name) }

// resolve returns where a path leads, if that is allowed. It need not exist yet.
func (f folders) resolve(name string) (string, error) {
	dir, rest := f.abs(name), ""
	for {
		if _, err := os.Lstat(dir); err == nil || dir == filepath.Dir(dir) {
			break
		}
		dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest)
	}
	// A link to nothing is refused too, since writing through it could make a file anywhere.
	if dir, err := filepath.EvalSymlinks(dir); err == nil && f.hold(filepath.Join(dir, rest)) {
		return filepath.Join(dir, rest), nil
	}
	return "", fmt.Errorf("%s %w", name, errOutside)
}

func (f folders) hold(resolved string) bool {
	return slices.ContainsFunc(f, func(dir string) bool {
		_, inside := fspath.Inside(dir, resolved)
		return inside
	})
}

// file is resolve for a file that exists. Opening a pipe or a device could take for ever.
func (f folders) file(name string) (string, error) {
	resolved, err := f.resolve(name)
	if err != nil {
		return "", err
	}
	switch info, err := os.Stat(resolved); {
	case err != nil:
		return "", fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a file", name)
	}
	return resolved, nil
}

// label names a path as a command would: from the workspace if it lies inside.
func (f folders) label(path string) string { return fspath.Label(f[0], path) }

type listing struct {
	Path string `json:"path"`
	// Parent is empty at the top of an allowed folder.
	Parent  string   `json:"parent"`
	Roots   []string `json:"roots"`
	Entries []entry  `json:"entries"`
	More    int      `json:"more"`
}

type entry struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Folder bool   `json:"folder"`
	Size   int64  `json:"size"`
}

const mostEntries = 2000

func (s *server) listFolder(r *http.Request) (listing, error) {
	dir, err := s.folders.resolve(r.FormValue("path"))
	if err != nil {
		return listing{}, err
	}
	if !fspath.IsFolder(dir) {
		return listing{}, fmt.Errorf("%s is not a folder", r.FormValue("path"))
	}
	found, err := os.ReadDir(dir)
	l := listing{Path: s.folders.label(dir), Entries: []entry{}}
	if parent := filepath.Dir(dir); parent != dir && s.folders.hold(parent) {
		l.Parent = s.folders.label(parent)
	}
	for _, root := range s.folders {
		l.Roots = append(l.Roots, s.folders.label(root))
	}
	var plain []entry
	for _, e := range found {
		if info := s.offered(dir, e); info == nil {
			continue
		} else if next := (entry{e.Name(), s.folders.label(filepath.Join(dir, e.Name())), info.IsDir(), info.Size()}); next.Folder {
			l.Entries = append(l.Entries, next)
		} else {
			plain = append(plain, next)
		}
	}
	l.Entries = append(l.Entries, plain...)
	l.Entries, l.More = l.Entries[:min(len(l.Entries), mostEntries)], max(0, len(l.Entries)-mostEntries)
	return l, err
}

// offered returns nil for what cannot be picked, such as a link that leads outside.
func (s *server) offered(dir string, e fs.DirEntry) fs.FileInfo {
	if strings.HasPrefix(e.Name(), ".") || strings.HasSuffix(e.Name(), manifest.Suffix) {
		return nil
	}
	resolved, err := s.folders.resolve(filepath.Join(dir, e.Name()))
	if err != nil {
		return nil
	}
	info, err := os.Stat(resolved)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return nil
	}
	return info
}

// download sends a file to be saved. Shown instead, a page in the workspace could give orders.
func (s *server) download(w http.ResponseWriter, r *http.Request) {
	var file *os.File
	resolved, err := s.folders.file(r.FormValue("path"))
	if err == nil {
		file, err = os.Open(resolved)
	}
	if err != nil {
		http.Error(w, err.Error(), statusOf(err))
		return
	}
	defer func() { _ = file.Close() }()
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filepath.Base(resolved)}))
	http.ServeContent(w, r, "", time.Time{}, file)
}
