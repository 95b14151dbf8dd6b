package artifacts

// This file keeps the folder in which a user's program failed for its next attempt.

import (
	"errors"
	"fmt"
	"os"

	"github.com/kingmaker/kingmaker/artifacts/internal/filehash"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// WorkDir needs no lock of its own, since a run holds the stage's while it computes.
func (j *job) WorkDir() (string, error) {
	j.workDir = j.session.Store.Path(store.WorkName(j.node.stage.Name, j.manifest.Key))
	if j.node.stage.Force {
		if err := fspath.RemoveAll(j.workDir); err != nil {
			return "", err
		}
	}
	if fspath.Taken(j.workDir) {
		j.session.observer.Notice(j.node.stage.Name, "going on with the files of its last attempt; --force starts from nothing")
	}
	return j.workDir, os.MkdirAll(j.workDir, 0o777)
}

// keepWorkDir leaves the folder of a user's program that failed, and adds to the error where it is.
func (j *job) keepWorkDir(err error) error {
	dir := j.workDir
	j.workDir = ""
	if dir == "" || j.session.Aside != "" || os.Remove(dir) == nil { // Only an empty one goes.
		return err
	}
	purpose := " for the next attempt"
	if errors.Is(err, filehash.ErrChanged) {
		// Its checkpoints come from other bytes than the key stands for, so no attempt may go on from them.
		changed := dir + ".changed"
		if moveErr := errors.Join(fspath.RemoveAll(changed), os.Rename(dir, changed)); moveErr != nil {
			return errors.Join(err, moveErr)
		}
		dir, purpose = changed, ""
	}
	return keptWorkDir{err, fmt.Sprintf("its files are kept in %s%s", j.session.Label(dir), purpose)}
}

// keptWorkDir is an error after which a program's folder stays.
type keptWorkDir struct {
	error
	note string
}

func (e keptWorkDir) Error() string { return e.error.Error() + "\n" + e.note }
func (e keptWorkDir) Unwrap() error { return e.error }
