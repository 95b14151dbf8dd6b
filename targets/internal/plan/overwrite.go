package plan

// This file keeps outputs off the user's own files, by whatever path or link they are named.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

func (p *Plan) refuseOverwrites(stages []*artifacts.Stage) error {
	for _, stage := range stages {
		d := p.Declared[stage.Name]
		if d == nil {
			continue
		}
		for _, m := range p.outputsOf(d) {
			if strings.HasPrefix(m.Output.Path, OutFolder+"/") && d.Target != nil && !d.Gave("output") {
				continue
			}
			if what := p.overwrites(d, m); what != "" {
				return fmt.Errorf("%s would write over %s, which Kingmaker never changes; give it another output than %s", stage.Name, what, m.Output.Path)
			}
		}
	}
	return nil
}

// overwrites describes the user's file that stands at an output's place, or returns "".
func (p *Plan) overwrites(d *Declaration, m Made) string {
	place, err := os.Stat(p.Workspace.Abs(m.Output.Path))
	isPlace := func(file string) bool {
		info, _ := os.Stat(p.Workspace.Abs(file))
		return os.SameFile(place, info)
	}
	switch {
	case m.Output.Path == ConfigName || err == nil && isPlace(ConfigName):
		return ConfigName
	case err != nil:
		return ""
	}
	readers := []*Declaration{d}
	// A stage of the user's own is meant to make what others read, even if a copy of that was committed.
	if p.OwnStage(d.Stage.Name) == nil && p.isUsers(m) {
		for _, name := range p.OwnStages() {
			_, _ = p.outline().Need(name) // One that is wrong reads nothing.
		}
		readers = slices.Concat(readers, p.Order, p.wholeOutline().Order)
	}
	for _, reader := range readers {
		for _, in := range reader.Stage.Inputs {
			if in.Stage != "" || in.Data != nil || in.Path == "" || m.Output.Folder && m.Holds(in.Path) {
				continue
			}
			real := fspath.Real(p.Workspace.Abs(in.Path))
			if isPlace(in.Path) || m.Output.Folder && isPlace(filepath.Dir(real)) && p.writer(m)(m.Output.Path+"/"+filepath.Base(real)) {
				return fmt.Sprintf("%s, an input of %s", in.Path, reader.Stage.Name)
			}
		}
	}
	return ""
}
