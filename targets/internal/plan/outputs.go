package plan

// This file says where a stage writes.

import (
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/manifest"
)

const OutFolder = manifest.OutFolder

// OutPath returns where "training/training.txt" goes: under out/training/, or out/training-NAME/ for an instance.
func (d *Declaration) OutPath(name string) string {
	if d.OutDir != "" {
		return path.Join(d.OutDir, name)
	}
	if folder, rest, _ := strings.Cut(name, "/"); d.Instance != "" {
		name = path.Join(folder+"-"+d.Instance, rest)
	}
	return path.Join(OutFolder, name)
}

// Output declares a file under out/. The first output is the one that other stages read by default.
func (d *Declaration) Output(name, file string) { d.OutputAt(name, d.OutPath(file)) }

// OutputFolder declares a folder under out/, whose files the recipe chooses.
func (d *Declaration) OutputFolder(name, folder string) {
	d.Stage.Outputs = append(d.Stage.Outputs, artifacts.Output{Name: name, Path: d.OutPath(folder), Folder: true})
}

// OutputAt declares a file at a path that the user named.
func (d *Declaration) OutputAt(name, file string) {
	d.Stage.Outputs = append(d.Stage.Outputs, artifacts.Output{Name: name, Path: CleanPath(file)})
}

// OutputFolderAt declares a folder that the user named. Its manifest goes inside, and other files there are left alone.
func (d *Declaration) OutputFolderAt(name, folder string) {
	out := artifacts.Output{Name: name, Path: CleanPath(folder), Folder: true}
	out.Manifest = ManifestInside(out.Path, d.Stage.Name)
	d.Stage.Outputs = append(d.Stage.Outputs, out)
}

func ManifestInside(folder, stage string) string {
	return path.Join(folder, strings.ReplaceAll(stage, ":", "-")+manifest.Suffix)
}

// StoredOutput declares an output that stays in the store.
func (d *Declaration) StoredOutput(name string) {
	d.Stage.Outputs = append(d.Stage.Outputs, artifacts.Output{Name: name})
}
