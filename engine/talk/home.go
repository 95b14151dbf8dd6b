// The folder that an engine runs in.

package talk

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A home is a private folder, which takes whatever logs the engine writes.
type home struct{ dir, binary string }

// furnish puts the engine's files in dir. The binary runs where it is if it can,
// since it may need libraries or data that are installed beside it.
func furnish(dir string, inputs []recipe.File) (home, error) {
	if len(inputs) == 0 {
		return home{}, errors.New("the stage has no engine among its inputs")
	}
	binary, files := inputs[0], inputs[1:]
	for _, file := range files {
		if err := place(file, dir); err != nil {
			return home{}, fmt.Errorf("placing %s: %w", file.Name(), err)
		}
	}
	path, err := binary.Path()
	if err != nil {
		return home{}, err
	}
	if _, err := exec.LookPath(path); err == nil && !slices.ContainsFunc(files, isBesideBinary) {
		return home{dir, path}, nil
	}
	path = filepath.Join(dir, filepath.Base(binary.Name()))
	if runtime.GOOS == "windows" && filepath.Ext(path) != ".exe" {
		path += ".exe"
	}
	return home{dir, path}, copyFile(binary, path, 0o755)
}

func isBesideBinary(file recipe.File) bool { return !strings.HasPrefix(file.Name(), NamedDir+"/") }

// place copies the file, so that an engine which writes to it harms no input.
func place(file recipe.File, dir string) error {
	name := filepath.FromSlash(file.Name())
	if !filepath.IsLocal(name) {
		return errors.New("the path leaves the engine's folder")
	}
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return copyFile(file, path, 0o644)
}

func copyFile(file recipe.File, path string, mode os.FileMode) error {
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

func (h home) expand(text string) string { return strings.ReplaceAll(text, Home, h.dir) }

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
