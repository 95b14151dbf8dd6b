package remote

// This file is the cache in a folder, usually on a network file system.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/kingmaker/kingmaker/internal/sys/busyfile"
)

type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

// there tells a cache that lacks a file from one that is not mounted.
func there(dir string) error {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the folder %s does not exist", dir)
	} else if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder", dir)
	}
	return err
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (f folder) Get(ctx context.Context, name string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	info, err := os.Stat(f.path(name))
	if missing(err) || err == nil && (!info.Mode().IsRegular() || info.Size() > largest) {
		if err := there(string(f)); err != nil {
			return nil, err
		}
		return nil, ErrNotFound
	}
	return busyfile.ReadFile(f.path(name))
}

// Put makes the cache's own folder, but none above it: a missing one is likely a disk that is not mounted.
func (f folder) Put(ctx context.Context, name string, data []byte) error {
	path := f.path(name)
	if err := errors.Join(ctx.Err(), there(filepath.Dir(string(f)))); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// Unlike os.CreateTemp, this leaves to the umask who else may read it.
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), "."+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Sync(), file.Close())
	if err == nil {
		err = busyfile.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

func (f folder) List(ctx context.Context, dir string) (map[string]int64, error) {
	if err := errors.Join(ctx.Err(), there(filepath.Dir(string(f)))); err != nil {
		return nil, err
	}
	sizes := map[string]int64{}
	err := fs.WalkDir(os.DirFS(string(f)), dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			var info fs.FileInfo
			info, err = entry.Info()
			if err == nil {
				sizes[name] = info.Size()
			}
		}
		if missing(err) {
			err = nil
		}
		return errors.Join(err, ctx.Err())
	})
	return sizes, err
}
