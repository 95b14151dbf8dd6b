package commands

// This file finds the files that a tool reads, and keeps its outputs off them.

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/manifest"
)

// Every tool's first argument is what it reads. Its second, if that is a path, is what it writes.
const toolIn, toolOut = 0, 1

func (u toolUse) refuse(arg int, err error) {
	if err != nil {
		u.d.Fail(fmt.Errorf("%s: %w", u.argName(arg), err))
	}
}

func (u toolUse) stat(name string) os.FileInfo {
	info, _ := os.Stat(u.d.Plan.Workspace.Abs(name)) // What cannot be reached is reported when it is used.
	return info
}

func (u toolUse) isFolder(name string) bool {
	return fspath.IsFolder(u.d.Plan.Workspace.Abs(name))
}

// inputs lists the files that the first argument stands for. As in ShallowGuess, those in sub-folders do not count.
func (u toolUse) inputs() []string {
	ref := u.args[toolIn]
	files, err := u.d.Plan.Files(ref)
	if name := u.d.Plan.Relative(ref); ref != "" && u.isFolder(name) {
		files, err = u.d.Plan.Matches(ref, name, "*")
	}
	u.refuse(toolIn, err)
	return files
}

func (u toolUse) oneFile() string {
	files := u.inputs()
	if len(files) != 1 || u.isFolder(u.d.Plan.Relative(u.args[toolIn])) {
		u.refuse(toolIn, fmt.Errorf("%s is not one file; name one", u.args[toolIn]))
		return ""
	}
	return files[0]
}

func (u toolUse) importFiles(role string, files []string) {
	for _, file := range files {
		u.d.Stage.Inputs = append(u.d.Stage.Inputs, artifacts.Input{Role: role, Path: file, Imported: true})
	}
}

func (u toolUse) outputPath() string {
	if u.args[toolOut] == "" {
		u.refuse(toolOut, errors.New("the path is empty; name one"))
	}
	return u.d.Plan.Relative(u.args[toolOut])
}

// fileToFile declares the input and the output of a tool that takes IN and OUT.
func (u toolUse) fileToFile(role, output string) {
	files, out := u.inputs(), u.outputPath()
	if u.isFolder(out) {
		u.refuse(toolOut, fmt.Errorf("%s is a folder; name a file", out))
	}
	for _, file := range files {
		if os.SameFile(u.stat(file), u.stat(out)) {
			u.refuse(toolOut, fmt.Errorf("%s is also the input, which is never changed; name another file", out))
		}
	}
	u.importFiles(role, files)
	u.d.OutputAt(output, out)
}

// folderToFolder declares the output of a tool that takes IN_DIR and OUT_DIR, and returns the files to read.
func (u toolUse) folderToFolder(output string) []string {
	files, out := u.inputs(), u.outputPath()
	if u.d.Plan.Exists(out) && !u.isFolder(out) {
		u.refuse(toolOut, fmt.Errorf("%s is a file; name a folder", out))
	}
	for _, file := range files {
		if os.SameFile(u.stat(path.Dir(file)), u.stat(out)) || os.SameFile(u.stat(file), u.stat(path.Join(out, path.Base(file)))) {
			u.refuse(toolOut, fmt.Errorf("%s holds the input, which is never changed; name another folder", out))
		}
		// files is sorted, so whatever starts with the prefix comes first at its place.
		prefix := partPrefix(file)
		if i, _ := slices.BinarySearch(files, prefix); i < len(files) && isPart(files[i], prefix) {
			u.refuse(toolIn, fmt.Errorf("%s lies beside its own parts, such as %s, so each row would be read twice; "+
				"move it out of the folder", file, path.Base(files[i])))
		}
	}
	u.outputFolder(output, out)
	return files
}

// outputFolder puts the manifest beside the folder, since ShallowGuess's own programs read every file
// within one as data. If another stage has the usual name, this one's is added to it.
func (u toolUse) outputFolder(output, folder string) {
	u.d.OutputFolderAt(output, folder)
	out, workspace := &u.d.Stage.Outputs[len(u.d.Stage.Outputs)-1], u.d.Plan.Workspace
	if below, err := filepath.Rel(workspace.Abs(out.Path), workspace.Root); err == nil && filepath.IsLocal(below) {
		return // Beside the workspace is no place for its files.
	}
	usual, own := out.Path+manifest.Suffix, out.Path+"."+path.Base(out.Manifest)
	if m, err := manifest.Read(workspace.Abs(usual)); err == nil && m.Stage != u.d.Stage.Name || u.stat(own) != nil {
		out.Manifest = own
	} else {
		out.Manifest = usual
	}
}

// partPrefix returns what precedes the number in the names of a file's parts. A compressed file's suffix follows it.
func partPrefix(file string) string {
	return strings.TrimSuffix(file, string(compression.ForName(file))) + "_part_"
}

func isPart(file, prefix string) bool {
	number, ok := strings.CutPrefix(strings.TrimSuffix(file, string(compression.ForName(file))), prefix)
	return ok && number != "" && strings.Trim(number, "0123456789") == ""
}
