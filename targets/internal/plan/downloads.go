package plan

// This file makes a stage of each input that is given by its address.

import (
	"errors"
	"path"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/recipes/download"
)

// DownloadTarget starts the name of each such stage.
const DownloadTarget = "download"

// Download declares the stage that fetches an address, and returns the input that reads the file.
func (d *Declaration) Download(ref string) (artifacts.Input, error) {
	params, err := download.Parse(ref)
	if err != nil {
		return artifacts.Input{}, err
	}
	file, id := params.Names()
	name, place := Qualified(DownloadTarget, file+"-"+id), path.Join(OutFolder, "downloads", id, file)
	params.Earlier = d.Plan.Workspace.Abs(place)
	if other := d.Plan.Declared[name]; other != nil {
		if first, _ := other.Stage.Recipe.Params.(download.Params); first.SHA256 != params.SHA256 {
			return artifacts.Input{}, errors.New(params.Address + " is given twice, and not with the same #sha256=; write it alike in both places")
		}
	}
	d.Sub(name, func(d *Declaration) error {
		d.address, d.Stage.Verbatim = ref, true
		d.OutputAt("file", place)
		d.SetRecipe(download.Recipe.With(DownloadTarget, params))
		return nil
	})
	return artifacts.Input{Stage: name, Output: "file"}, nil
}

// Addresses lists those that any target or stage reads.
func (p *Plan) Addresses() (addresses []string) {
	if p.isOutline {
		return nil // It is what is being searched.
	}
	for _, d := range p.wholeOutline().Declared {
		if d.address != "" {
			addresses = append(addresses, d.address)
		}
	}
	slices.Sort(addresses)
	return addresses
}
