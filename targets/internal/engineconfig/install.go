package engineconfig

// This file lays out a built engine with the files that it needs when it runs. They are no inputs of its build.

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/engine/build"
	"github.com/kingmaker/kingmaker/engine/install"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// InstallPart ends the name of the stage that does so.
const InstallPart = ":files"

// IncludeInstall makes d also write out/engines/NAME.d for the build of that name, if its program alone would not run.
func IncludeInstall(d *plan.Declaration, e Engine, stage string) {
	files := slices.DeleteFunc(slices.Clone(e.Files), func(f givenFile) bool { return !e.besideAtRun(f) })
	// A target that is not set up only marks the place of what another will give, as net does for generations.
	awaited := func(f givenFile) bool {
		target, _, ok := d.TargetOf(f.From)
		return ok && !slices.Contains(d.Plan.AllTargets(), target) && d.Plan.OwnStage(target) == nil
	}
	if len(files)+len(e.beside()) == 0 || slices.ContainsFunc(files, awaited) {
		return
	}
	d.Include(d.Sub(stage+InstallPart, func(d *plan.Declaration) error {
		supply := newSupply(d, e, Use{})
		supply.leavesOutSecrets = true
		for _, f := range files {
			supply.place(f)
		}
		binary := artifacts.Input{Name: build.ProgramName(e.Binary), Stage: stage, Output: "binary"}
		if runtime.GOOS == "windows" && path.Ext(binary.Name) != ".exe" && !engineio.IsInterpreted(binary.Name) {
			binary.Name += ".exe"
		}
		for _, in := range slices.Concat([]artifacts.Input{binary}, e.besideInputs(stage, ""), supply.inputs) {
			in.Role = "engine"
			if isNamed(in) {
				continue // The engine finds it by its whole path.
			}
			d.Stage.Inputs = append(d.Stage.Inputs, in)
		}
		folder := path.Join(plan.OutFolder, "engines", SafeName(strings.TrimPrefix(stage, "engine:"))+".d")
		d.Stage.Outputs, d.Stage.Verbatim = []artifacts.Output{{Name: "folder", Path: folder, Folder: true}}, true
		d.SetRecipe(install.Recipe.With(Table.Section(e.name), install.Params{}))
		return nil
	}))
}

// besideInputs stands for what a build keeps with its binary, if anything.
func (e Engine) besideInputs(stage, role string) []artifacts.Input {
	if e.Path != "" || len(e.beside()) == 0 {
		return nil
	}
	return []artifacts.Input{{Role: role, Name: engineio.BuiltDir, Stage: stage, Output: "beside"}}
}
