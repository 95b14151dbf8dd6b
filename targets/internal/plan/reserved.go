package plan

// This file lets users' names outlive later releases. The first release's names were never
// free, so they still win. Every name added since gives way to a user's. These lists never grow.

import (
	"fmt"
	"slices"
	"strings"
)

var reservedTargets = strings.Fields(`all attest audit bench blend book build clean completion config convert diff doctor
	engine evalnet features fengen fens games gate gc generations graph help init log matched merged model net positions
	preprocessed push release report selfplay shuffle split static stats status suite tool trace training validation
	verify version watch why worker`)

// reservedTables are the keys that hold tables, and so look like named instances.
var reservedTables = strings.Fields(`gate.sprt gate.baseline_options gate.candidate_options suite.baseline_options
	suite.candidate_options generations.gate generations.net generations.positions generations.selfplay positions.rescore
	training.validation`)

// Reserved reports whether a target keeps its name against a user's stage or file.
func Reserved(name string) bool { return slices.Contains(reservedTargets, name) }

// yieldNames takes out of the plan each target whose name a user's stage has.
func (p *Plan) yieldNames() error {
	own := p.OwnStages()
	kept := &Catalog{Commands: p.Catalog.Commands}
	for _, a := range p.Catalog.Artifacts {
		switch {
		case Reserved(a.Name) || !slices.Contains(own, a.Name):
			kept.Artifacts = append(kept.Artifacts, a)
		case a.Table != nil && a.Table.Name() == a.Name && p.Config.Where(a.Name) != "":
			return fmt.Errorf("%s: [%s] sets up Kingmaker's target of that name, which your stage %[2]s hides; rename the stage to use both",
				p.Config.Where(a.Name), a.Name)
		}
	}
	p.Catalog = kept
	return nil
}
