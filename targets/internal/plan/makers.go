package plan

// This file finds the stage that writes a file.

import (
	"path"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
)

// makerIn returns the input that reads a file from the stage among outputs that writes it.
func makerIn(stage string, outputs []artifacts.Output, file string) artifacts.Input {
	for _, out := range outputs {
		if inner, inside := strings.CutPrefix(file+"/", out.Path+"/"); out.Path != "" && inside && (out.Folder || inner == "") {
			return artifacts.Input{Stage: stage, Output: path.Join(out.Name, inner)}
		}
	}
	return artifacts.Input{}
}

func (p *Plan) builtInMaker(file string) artifacts.Input {
	if strings.HasPrefix(file, OutFolder+"/") {
		for _, other := range p.everything().Order {
			// A target that is new since the user chose the path has no claim to it until it is set up.
			claims := other.Target != nil && (Reserved(other.Target.Name) || Configured(other))
			if maker := makerIn(other.Stage.Name, other.Stage.Outputs, file); maker.Stage != "" && claims {
				return maker
			}
		}
	}
	return artifacts.Input{}
}

// ownMaker returns the input that reads a file from the user's stage that writes it, if there is one.
func (p *Plan) ownMaker(file string) artifacts.Input {
	for _, name := range p.OwnStages() {
		s, _ := p.ownSettings(name)
		var outputs []artifacts.Output
		for _, output := range s.Outputs {
			outputs = append(outputs, artifacts.Output{Name: p.Relative(output), Path: p.Relative(output), Folder: strings.HasSuffix(output, "/")})
		}
		if maker := makerIn(name, outputs, file); maker.Stage != "" {
			return maker
		}
	}
	return artifacts.Input{}
}

// Maker declares the stage that writes a file, if there is one.
func (d *Declaration) Maker(file string) artifacts.Input {
	maker := d.Plan.ownMaker(file)
	if maker.Stage == "" {
		maker = d.Plan.builtInMaker(file)
	}
	if maker.Stage != "" {
		d.use(maker.Stage)
	}
	return maker
}
