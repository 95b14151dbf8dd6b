// The folder that an engine runs in.

package engineio

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
)

// A home is a private folder, which takes whatever logs the engine writes.
type home struct {
	dir, binary string
	paths       *strings.Replacer
}

// furnish puts the engine's files in dir. The binary runs where it is if it can,
// since it may need libraries or data that are installed beside it.
func furnish(dir string, inputs []recipe.File) (h home, err error) {
	if len(inputs) == 0 {
		return h, errors.New("the stage has no engine among its inputs")
	}
	binary, files := inputs[0], inputs[1:]
	var paths []string
	for _, file := range files {
		path, err := place(file, dir)
		if err != nil {
			return h, fmt.Errorf("placing %s: %w", file.Name(), err)
		}
		paths = append(paths, Home+"/"+file.Name(), path)
	}
	path, err := binary.Path()
	if err != nil {
		return h, err
	}
	if _, err := exec.LookPath(path); err != nil || slices.ContainsFunc(files, isBesideBinary) {
		path = filepath.Join(dir, filepath.Base(binary.Name()))
		if runtime.GOOS == "windows" && filepath.Ext(path) != ".exe" {
			path += ".exe"
		}
		if err := filecopy.To(binary, path, 0o755); err != nil {
			return h, err
		}
	}
	return home{dir, path, strings.NewReplacer(append(paths, Home, dir)...)}, nil
}

func isBesideBinary(file recipe.File) bool { return !strings.HasPrefix(file.Name(), NamedDir+"/") }

// place returns the path at which the engine finds a file. The last part of that
// path is always the file's name, from which some engines read a network's shape.
func place(file recipe.File, dir string) (string, error) {
	if !isBesideBinary(file) {
		if path, err := file.Path(); err != nil || filepath.Base(path) == filepath.Base(file.Name()) {
			return path, err
		}
	}
	return filecopy.Into(dir, file, 0o644)
}

func (h home) expand(text string) string { return h.paths.Replace(text) }

func (h home) command(s Settings) *exec.Cmd {
	cmd := exec.Command(h.binary)
	cmd.Dir = h.dir
	for _, arg := range s.Args {
		cmd.Args = append(cmd.Args, h.expand(arg))
	}
	cmd.Env = cmd.Environ()
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+h.expand(value))
	}
	return cmd
}
