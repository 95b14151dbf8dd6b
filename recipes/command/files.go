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

// unfinishedDir takes what an earlier attempt left of the declared outputs. In
// their places those would be appended to, or pass for this attempt's.
const unfinishedDir = ".unfinished"

// layOut gives the program its own copy of each input, which is what keeps it from changing the
// original or reaching its undeclared neighbours. It reports whether an earlier attempt left other files.
func layOut(dir string, inputs []recipe.File, outputs []string) (leftovers bool, err error) {
	for _, name := range outputs {
		if err := setAside(dir, name); err != nil {
			return false, err
		}
	}
	for _, file := range inputs {
		if err := os.RemoveAll(filepath.Join(dir, file.Name())); err != nil {
			return false, err
		}
	}
	leftovers = hasFiles(dir)
	for _, name := range outputs {
		if err := os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o777); err != nil {
			return false, err
		}
	}
	for _, file := range inputs {
		to := filepath.Join(dir, file.Name())
		if isEmptyFolder(file) {
			err = os.MkdirAll(filepath.Dir(to), 0o777)
		} else {
			err = filecopy.Like(file, to)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) { // It may be listed twice.
			return false, err
		}
	}
	return leftovers, nil
}

func isEmptyFolder(file recipe.File) bool { return path.Base(file.Name()) == recipe.EmptyFolder }

func setAside(dir, output string) error {
	from, to := filepath.Join(dir, output), filepath.Join(dir, unfinishedDir, output)
	if !hasFiles(from) {
		return nil
	}
	if err := errors.Join(os.RemoveAll(to), os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// hasFiles reports whether a path is a file, or a folder with one below it that has not been set aside.
func hasFiles(root string) (found bool) {
	_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil
		case entry.Name() == unfinishedDir:
			return fs.SkipDir
		case !entry.IsDir():
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// largeInput is the size from which the copy of an input is not worth keeping after a failure.
const largeInput = 1 << 20

func removeLargeInputs(dir string, inputs []recipe.File) {
	for _, file := range inputs {
		if file.Size() >= largeInput {
			_ = os.Remove(filepath.Join(dir, file.Name())) // The program may have removed it.
		}
	}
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
				switch {
				case err != nil || file == name:
					return err
				case entry.IsDir():
					return keepIfEmpty(job, dir, file)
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

func keepIfEmpty(job recipe.Job, dir, folder string) error {
	entries, err := os.ReadDir(filepath.Join(dir, folder))
	if err == nil && len(entries) == 0 {
		_, err = job.Create(path.Join(folder, recipe.EmptyFolder))
	}
	return err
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
