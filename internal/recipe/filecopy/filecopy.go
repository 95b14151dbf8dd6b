// Package filecopy gives a program its own copies of a stage's inputs, so that
// it can harm none of them. It also copies inputs to outputs.
package filecopy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// Into copies a file to the place under dir that its name gives, and returns that path.
func Into(dir string, file recipe.File, mode os.FileMode) (string, error) {
	name := filepath.FromSlash(file.Name())
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s would lie outside the private folder", file.Name())
	}
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	return path, To(file, path, mode)
}

// Like copies a file to a path where there is none yet, with its permissions, and makes the folders that lead there.
// The copy shares the original's blocks on file systems that can, such as XFS and Btrfs.
func Like(file recipe.File, path string) error {
	original, err := file.Path()
	if err != nil {
		return err
	}
	info, err := os.Stat(original)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return To(file, path, info.Mode().Perm()|0o600)
}

// To copies a file to a path where there is none yet.
func To(file recipe.File, path string, mode os.FileMode) error {
	from, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// ToOutput copies a file to the job's output of that name, and closes that.
func ToOutput(job recipe.Job, name string, file recipe.File, executable bool) error {
	from, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	out, err := job.Create(name)
	if err != nil {
		return err
	}
	if executable {
		out.SetExecutable()
	}
	_, err = io.Copy(out, from)
	return errors.Join(err, out.Close())
}
