// The private folder of a build.

package build

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// A folder is outside the workspace if it can be, since cargo, go and git take settings from every folder above their own.
type folder struct {
	dir string
	// lock tells other builds that the folder is in use. It is nil for one that the graph removes.
	lock *flock.Flock
	// lasts means that the next build may have it too, and so the same paths in its objects.
	lasts bool
	// ledger is what the last one wrote as it left, at that time.
	ledger []byte
	left   time.Time
}

const (
	folderPrefix = "kingmaker-build-"
	lockName     = "lock"
	objectsName  = "objects"
	// mostKept is how many folders last.
	mostKept = 16
)

// newFolder prefers the user's own cache, since anybody may put settings in the temporary folder.
// Only there does a folder last, for builds with the same key, which may be empty.
func newFolder(scratch func() (string, error), avoid []string, key string) (folder, error) {
	var own string
	if cache, err := os.UserCacheDir(); err == nil && fspath.Exists(filepath.Dir(cache)) {
		own = filepath.Join(cache, "kingmaker")
	}
	for _, parent := range []string{own, os.TempDir(), "/tmp", "/var/tmp"} {
		if parent != own {
			key = ""
		}
		if !filepath.IsAbs(parent) || strings.ContainsAny(parent, " \t") || liesIn(parent, avoid) {
			continue
		}
		if f, err := folderIn(parent, key); err == nil {
			return f, nil
		}
	}
	dir, err := scratch()
	return folder{dir: dir}, err
}

func liesIn(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return fspath.Within(path, dir) || fspath.Within(fspath.Real(path), fspath.Real(dir))
	})
}

// takeOver returns a folder that an earlier build with this key has left. Its ledger is taken out,
// so that the folder is never used again if this build is killed.
func takeOver(parent, key string) (folder, bool) {
	for _, f := range foldersIn(parent, folderPrefix+key+"-") {
		if free, _ := f.lock.TryLock(); free {
			var err error
			f.ledger, err = os.ReadFile(f.ledgerPath())
			if err == nil && os.Remove(f.ledgerPath()) == nil {
				f.lasts = true
				return f, true
			}
			_ = f.lock.Close()
		}
	}
	return folder{}, false
}

func folderIn(parent, key string) (f folder, err error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return f, err
	}
	parent, prefix := fspath.Real(parent), folderPrefix
	sweep(parent)
	if key != "" {
		if f, ok := takeOver(parent, key); ok {
			return f, nil
		}
		f.lasts, prefix = true, prefix+key+"-"
	}
	if f.dir, err = os.MkdirTemp(parent, prefix); err != nil {
		return f, err
	}
	f.lock = flock.New(filepath.Join(f.dir, lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o700))
	_, err = f.lock.TryLock()
	if err == nil && runtime.GOOS != "windows" {
		_, err = exec.LookPath(f.lock.Path()) // Some file systems let nothing be run.
	}
	if err != nil {
		f.leave(nil)
	}
	return f, err
}

// foldersIn lists those whose names have the prefix, the last to be left first.
func foldersIn(parent, prefix string) (folders []folder) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			f := folder{dir: filepath.Join(parent, entry.Name())}
			f.lock = flock.New(filepath.Join(f.dir, lockName), flock.SetFlag(os.O_RDWR))
			if info, err := os.Stat(f.ledgerPath()); err == nil {
				f.left = info.ModTime()
			}
			folders = append(folders, f)
		}
	}
	slices.SortFunc(folders, func(a, b folder) int { return b.left.Compare(a.left) })
	return folders
}

// sweep removes the folders of builds that were killed, and the oldest of those that were kept. A young one may not have its lock yet.
func sweep(parent string) {
	for i, old := range foldersIn(parent, folderPrefix) {
		info, err := os.Stat(old.lock.Path())
		if err == nil && time.Since(info.ModTime()) > time.Minute && (old.left.IsZero() || i >= mostKept) {
			if free, _ := old.lock.TryLock(); free {
				old.leave(nil)
			}
		}
	}
}

func (f folder) ledgerPath() string { return filepath.Join(f.dir, "ledger.json") }

// leave keeps the folder's objects if it is given their ledger, and otherwise removes it all.
func (f folder) leave(ledger []byte) {
	if f.lock == nil {
		return
	}
	_ = os.Remove(f.ledgerPath())
	kept := fspath.RemoveAll(f.tree()) == nil && ledger != nil && os.WriteFile(f.ledgerPath(), ledger, 0o600) == nil
	_ = f.lock.Close()
	if !kept {
		_ = fspath.RemoveAll(f.dir) // A later build sweeps up what stays.
	}
}

// tree returns where the sources go. The path has the same length for nearly every user, in case it ends up in the binary.
func (f folder) tree() string {
	const step = 100
	return filepath.Join(f.dir, strings.Repeat("t", step-(len(f.dir)+1)%step))
}
