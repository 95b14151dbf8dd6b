// The private copy of the sources.

package build

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

var (
	// epoch is the date of every source file, and what __DATE__ gives.
	epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	// placedDate is that of a file which make must take as it is. Whatever came from an earlier file of that name is then redone.
	placedDate = epoch.AddDate(0, 0, 1)
)

// An attempt is one run of the build command. One run may show that the copy has to be laid out otherwise for another.
type attempt struct {
	p       Params
	job     recipe.Job
	sources []recipe.File
	folder  folder
	tree    string
	// objects is nil for a build without ccache.
	objects *objectCache

	// kept and dropped name sources that are products of the build: see products.go.
	kept, dropped []string
	keepAll       bool
	// standing names the targets that make is to leave alone, and inRepository gives the copy an empty .git: see standing.go.
	standing     []string
	inRepository bool
	// added names what is copied from the user's tree although it is no source: see lacking.go.
	added   []string
	addedAt map[string]time.Time

	seen           runner.Seen
	stdout, stderr transcript
	err            error
}

func (a *attempt) path(name string) string { return filepath.Join(a.tree, filepath.FromSlash(name)) }

// largeCopy is the size of a source tree past which it probably holds data.
const largeCopy = 100 << 20

func (a *attempt) layOut() error {
	if len(a.sources) == 0 {
		return fmt.Errorf("%s holds no source files; check dir, sources and exclude", a.p.Dir)
	}
	if err := fspath.RemoveAll(a.tree); err != nil {
		return err
	}
	var size int64
	for i, file := range slices.Concat(a.sources, a.job.Inputs("files")) {
		date := epoch
		switch {
		case i >= len(a.sources) || slices.Contains(a.kept, file.Name()):
			date = placedDate
		case slices.Contains(a.dropped, file.Name()):
			continue
		default:
			size += file.Size()
		}
		path, err := filecopy.Into(a.tree, file, a.p.modeOf(file))
		if err = errors.Join(err, os.Chtimes(path, date, date)); err != nil {
			return err
		}
	}
	if size > largeCopy {
		largest := slices.MaxFunc(a.sources, func(a, b recipe.File) int { return cmp.Compare(a.Size(), b.Size()) })
		a.job.Warn("each build copies %d MB from %s, the largest file being %s; list what it does not need in exclude",
			size>>20, a.p.Dir, largest.Name())
	}
	return errors.Join(a.copyAdded(), a.dateStanding(), a.writeRepository(), a.writeRemake())
}

// modeOf returns the permissions of a file's copy.
func (p Params) modeOf(file recipe.File) os.FileMode {
	if slices.Contains(p.Executable, file.Name()) {
		return 0o755
	}
	return 0o644
}
