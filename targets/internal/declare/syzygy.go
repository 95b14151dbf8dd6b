package declare

// This file gives a stage the Syzygy tables that its key syzygy names.

import (
	"fmt"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/chess/syzygy"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// addSyzygy adds the win-draw-loss tables in some folders, files or globs as the input "syzygy".
// They go by their base names, so that moving them makes nothing stale.
func addSyzygy(d *plan.Declaration, places ...string) {
	for _, place := range places {
		files, err := d.Plan.Files(place)
		files = slices.DeleteFunc(files, func(file string) bool { return path.Ext(file) != syzygy.Extension })
		if err == nil && len(files) == 0 {
			err = fmt.Errorf("%s holds no win-draw-loss table, such as KQvK%s", place, syzygy.Extension)
		}
		if err != nil {
			d.Fail(d.KeyError("syzygy", err))
		}
		for _, file := range files {
			// A set that is spread over folders often repeats the small tables.
			in := artifacts.Input{Role: "syzygy", Name: path.Base(file), Path: file}
			if !slices.ContainsFunc(d.Stage.Inputs, func(other artifacts.Input) bool { return other.Role == in.Role && other.Name == in.Name }) {
				d.Stage.Inputs = append(d.Stage.Inputs, in)
			}
		}
	}
}
