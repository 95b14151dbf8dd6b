package netcommand

// This file keeps the nets that a trainer saves along the way, and its log.

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

const scratchPrefix = "{scratch}/"

// checkCheckpoints refuses globs that could match nothing.
func (p Params) checkCheckpoints() error {
	for _, glob := range p.Checkpoints {
		if len(p.Command) == 0 {
			return errors.New("checkpoints names the files that an outside trainer leaves, and so needs command")
		} else if glob == "" || !doublestar.ValidatePattern(strings.TrimPrefix(glob, scratchPrefix)) {
			return fmt.Errorf("checkpoints takes globs, and %q is not one", glob)
		}
	}
	return nil
}

// keepCheckpoints writes the files that the globs match, each under its path from where its glob begins to vary.
// They are sought in the trainer's scratch folder, and then among the files that it wrote in the workspace.
func keepCheckpoints(job recipe.Job, p Params, scratch string, began time.Time) error {
	kept := map[string]string{}
	for _, glob := range p.Checkpoints {
		glob, onlyScratch := strings.CutPrefix(filepath.ToSlash(glob), scratchPrefix)
		folder, pattern := doublestar.SplitPattern(glob)
		dir := filepath.Join(scratch, folder)
		names := filesSince(dir, pattern, time.Time{}) // A trainer that goes on after an interruption has older ones there.
		if len(names) == 0 && !onlyScratch {
			dir = folder
			if !filepath.IsAbs(dir) {
				dir = filepath.Join(p.Dir, folder)
			}
			names = filesSince(dir, pattern, began)
		}
		if len(names) == 0 {
			job.Warn("the trainer left no file that matches %s in checkpoints", glob) // The net itself is too dear to fail for that.
		}
		for _, name := range names {
			file := filepath.Join(dir, name)
			if kept[name] == file {
				continue
			}
			for kept[name] != "" { // Two globs have matched files of one name.
				name = path.Join(path.Dir(name), "another-"+path.Base(name))
			}
			kept[name] = file
			if err := copyTo(job, "checkpoints/"+name, file, nil); err != nil {
				return err
			}
		}
	}
	job.Count("checkpoints", int64(len(kept)))
	return nil
}

// filesSince leaves out what an earlier training left in the same place.
func filesSince(dir, pattern string, since time.Time) (names []string) {
	matches, _ := doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithFilesOnly()) // The pattern is valid, and the folder need not exist.
	for _, name := range matches {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.ModTime().Before(since) {
			names = append(names, name)
		}
	}
	return names
}

// keepLog writes all that the trainer printed, without any secret in it.
func keepLog(job recipe.Job, file string) error { return copyTo(job, "log", file, secret.Mask) }

func copyTo(job recipe.Job, output, file string, change func(string) string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	text := string(data)
	if change != nil {
		text = change(text)
	}
	out, err := job.Create(output)
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, text)
	return errors.Join(err, out.Close())
}
