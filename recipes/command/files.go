package command

// This file moves files into the scratch folder and out of it.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
	"github.com/kingmaker/kingmaker/internal/sys/rawfs"
)

// linkAbove is the size from which an input is linked. Smaller ones are copied,
// so that a script cannot reach its undeclared neighbours or spoil the original.
const linkAbove = 64 << 20

func layOut(dir string, inputs []recipe.File, outputs []string) error {
	for _, name := range outputs {
		if err := os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o777); err != nil {
			return err
		}
	}
	for _, file := range inputs {
		if err := place(filepath.Join(dir, file.Name()), file); err != nil {
			return err
		}
	}
	return nil
}

func place(to string, file recipe.File) error {
	if _, err := os.Lstat(to); err == nil {
		return nil // It was listed twice.
	}
	from, err := file.Path()
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	if file.Size() > linkAbove && os.Symlink(from, to) == nil {
		return nil
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	return filecopy.To(file, to, info.Mode().Perm()|0o600)
}

func collect(job recipe.Job, dir string, outputs []string) error {
	for _, declared := range outputs {
		name, isFolder := strings.CutSuffix(declared, "/")
		info, err := os.Stat(filepath.Join(dir, name))
		switch {
		case err != nil:
			return fmt.Errorf("it ended without writing %s; it runs in a scratch folder, and has to write that path relative to it", name)
		case info.IsDir() && !isFolder:
			return fmt.Errorf("it made %s a folder; declare a folder of outputs with a slash at the end, as %q", name, name+"/")
		case !isFolder:
			err = keep(job, dir, name)
		default:
			err = fs.WalkDir(rawfs.Dir(dir), name, func(file string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				return keep(job, dir, file)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func keep(job recipe.Job, dir, name string) error {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("the output %s is not a regular file", name)
	}
	out, err := job.Create(name)
	if err != nil {
		return err
	}
	if info.Mode()&0o100 != 0 {
		out.SetExecutable()
	}
	file, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	var lines lineCounter
	_, err = io.Copy(io.MultiWriter(out, &lines), file)
	if !lines.binary {
		out.AddRows(lines.count)
	}
	job.Count("outputs", 1)
	return errors.Join(err, file.Close())
}

type lineCounter struct {
	count  int64
	binary bool
}

func (c *lineCounter) Write(data []byte) (int, error) {
	c.count += int64(bytes.Count(data, []byte{'\n'}))
	c.binary = c.binary || bytes.IndexByte(data, 0) >= 0
	return len(data), nil
}
