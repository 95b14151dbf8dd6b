// EVALFILE, by which OpenBench and most Makefiles name the network to build in.

package build

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

const netSetting = "EVALFILE="

// relativeNet returns the EVALFILE in force, if it is a path in the tree.
func (p Params) relativeNet() (name string, ok bool) {
	name = toolchain.ValueIn(p.settings(), "EVALFILE")
	return path.Clean(name), filepath.IsLocal(name)
}

// withAbsoluteNet gives the net by its whole path, since a build may change folder before it reads it.
func (a *attempt) withAbsoluteNet(settings []string) []string {
	settings = slices.Clone(settings)
	for i, setting := range settings {
		if name, ok := strings.CutPrefix(setting, netSetting); ok && filepath.IsLocal(name) && fspath.IsFile(a.path(name)) {
			settings[i] = netSetting + filepath.ToSlash(a.path(name))
		}
	}
	return settings
}

// checkNetExists fails if EVALFILE names a file that is nowhere, not even downloaded or made by the build.
func (a *attempt) checkNetExists() error {
	name, ok := a.p.relativeNet()
	if !ok || !strings.ContainsAny(name, "./") {
		return nil
	}
	found := false
	_ = filepath.WalkDir(a.tree, func(file string, _ fs.DirEntry, _ error) error {
		found = found || strings.HasSuffix(filepath.ToSlash(file), "/"+name)
		return nil
	})
	if found {
		return nil
	}
	return fmt.Errorf("EVALFILE is %s, which is no target, and no file in %s or the workspace, so the engine would have no net", name, a.p.Dir)
}
