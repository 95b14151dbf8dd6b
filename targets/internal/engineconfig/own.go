package engineconfig

// This file chooses the engine for a target that was given none.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// Own returns the workspace's engine: the one that its key engine names, or else its only one, or else Squire.
// Beside an engine that is built from a folder, ready-made programs are taken for opponents and helpers.
func Own(p *plan.Plan) (string, error) { return ownAgainst(p, "") }

// ownAgainst is Own for a match, whose opponent is not the engine meant if there is any other.
func ownAgainst(p *plan.Plan, opponent string) (string, error) {
	if p.Config.Engine != "" {
		return p.Config.Engine, nil
	}
	names := p.Config.Instances(Table)
	// A table that extends another is a variant of that engine.
	written := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return p.Config.Origin(Table, name) != name })
	if len(written) > 0 {
		names = written
	}
	built := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		s, _ := Table.Named(p.Config, name)
		return s.Dir == ""
	})
	if len(built) > 0 {
		names = built
	}
	if len(names) > 1 {
		names = slices.DeleteFunc(names, func(name string) bool { return name == opponent })
	}
	switch len(names) {
	case 0:
		return Squire, nil
	case 1:
		return names[0], nil
	}
	return "", fmt.Errorf("say which engine is meant, %s; engine = %q at the top of %s says so for every target",
		strings.Join(names, " or "), names[0], plan.ConfigName)
}

// OrOwn returns the name of an engine, with the workspace's own in the place of an empty one, as in "" or "@HEAD".
func OrOwn(p *plan.Plan, name string) (string, error) {
	if name != "" && (name[0] != '@' || p.Exists(name)) {
		return name, nil
	}
	own, err := Own(p)
	return own + name, err
}

// IsSquire reports whether a name, which may be empty, stands for Squire or one of its revisions.
func IsSquire(p *plan.Plan, name string) bool {
	name, err := OrOwn(p, name)
	name, _, _ = strings.Cut(untuned(p, name), "@")
	return err == nil && name == Squire
}
