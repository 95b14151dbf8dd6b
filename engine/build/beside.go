package build

// This file keeps the files that a program needs beside it, such as its libraries.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// findBeside reads the files that Beside matches in the binary's folder.
func (p Params) findBeside(binary string) (files []newFile, _ error) {
	dir := filepath.Dir(binary)
	var names []string
	for _, pattern := range p.Beside {
		found, err := doublestar.Glob(os.DirFS(dir), pattern, doublestar.WithFilesOnly())
		if err != nil {
			return nil, fmt.Errorf("beside: %q: %w", pattern, err)
		} else if len(found) == 0 && p.BesideGiven {
			return nil, fmt.Errorf("beside: %q matches nothing in the folder of %s after `%s`", pattern, p.Binary, p.commandLine())
		}
		names = append(names, found...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if path == binary {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, newFile{name, path, content})
	}
	return files, nil
}

// identityOf covers every file, since a launcher stays the same whatever it launches.
func identityOf(program newProgram, tree string) digest.Digest {
	id := identity(program[0].content, tree)
	for _, file := range program[1:] {
		id = digest.OfString(fmt.Sprint(id, file.name, identity(file.content, tree)))
	}
	return id
}

func write(job recipe.Job, output string, file newFile, tree string) error {
	info, err := os.Stat(file.path)
	if err != nil {
		return err
	}
	out, err := job.Create(output)
	if err != nil {
		return err
	}
	if output == "binary" || info.Mode()&0o100 != 0 {
		out.SetExecutable()
	}
	out.SetIdentity(identity(file.content, tree))
	if _, err := out.Write(file.content); err != nil {
		return err
	}
	return out.Close()
}
