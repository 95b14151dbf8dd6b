// The private folder of a build.

package build

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// A folder is outside the workspace if it can be, since cargo, go and git take settings from every folder above their own.
type folder struct {
	dir string
	// lock tells other builds that the folder is in use. It is nil for one that the graph removes.
	lock *flock.Flock
}

const (
	folderPrefix = "kingmaker-build-"
	lockName     = "lock"
)

// newFolder prefers the user's own cache, since anybody may put settings in the temporary folder.
func newFolder(job recipe.Job, avoid []string) (folder, error) {
	var parents []string
	if cache, err := os.UserCacheDir(); err == nil && exists(filepath.Dir(cache)) {
		parents = append(parents, filepath.Join(cache, "kingmaker"))
	}
	for _, parent := range append(parents, os.TempDir(), "/tmp", "/var/tmp") {
		if !filepath.IsAbs(parent) || strings.ContainsAny(parent, " \t") || liesIn(parent, avoid) {
			continue
		}
		if f, err := folderIn(parent); err == nil {
			return f, nil
		}
	}
	dir, err := job.Scratch()
	return folder{dir: dir}, err
}

func liesIn(path string, dirs []string) bool {
	for _, dir := range dirs {
		if runner.Within(path, dir) || runner.Within(realPath(path), realPath(dir)) {
			return true
		}
	}
	return false
}

func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func folderIn(parent string) (f folder, err error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return f, err
	}
	sweep(parent)
	if f.dir, err = os.MkdirTemp(realPath(parent), folderPrefix); err != nil {
		return f, err
	}
	f.lock = flock.New(filepath.Join(f.dir, lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o700))
	if _, err = f.lock.TryLock(); err == nil && runtime.GOOS != "windows" {
		_, err = exec.LookPath(f.lock.Path()) // Some file systems let nothing be run.
	}
	if err != nil {
		f.remove()
	}
	return f, err
}

// sweep removes the folders of builds that were killed. A young one may not have its lock yet.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		old := folder{dir: filepath.Join(parent, entry.Name())}
		old.lock = flock.New(filepath.Join(old.dir, lockName), flock.SetFlag(os.O_RDWR))
		if info, err := os.Stat(old.lock.Path()); err == nil && time.Since(info.ModTime()) > time.Minute {
			if free, _ := old.lock.TryLock(); free {
				old.remove()
			}
		}
	}
}

func (f folder) remove() {
	if f.lock != nil {
		_ = removeTree(f.tree())
		_ = f.lock.Close()
		_ = removeTree(f.dir) // A later build sweeps up what stays.
	}
}

// removeTree also removes folders that a build made read-only.
func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = os.Chmod(path, 0o700)
		}
		return err
	})
	return errors.Join(err, os.RemoveAll(dir))
}

// tree returns where the sources go. The path has the same length for nearly every user, in case it ends up in the binary.
func (f folder) tree() string {
	const step = 100
	return filepath.Join(f.dir, strings.Repeat("t", step-(len(f.dir)+1)%step))
}
