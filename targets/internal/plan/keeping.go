package plan

// This file holds what the user says about keeping results: frozen, store and --force.

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/settings"
)

type storeSettings struct {
	MaxCopy string `key:"max_copy" default:"64MB" help:"The size above which the outputs of shuffle, blend, split and convert are not copied into the store."`
}

var storeTable = SingleTable[storeSettings]("store")

// Validate checks the size.
func (s storeSettings) Validate() error {
	if _, err := humanize.ParseBytes(s.MaxCopy); err != nil {
		return fmt.Errorf(`max_copy takes a size such as "64MB" or "2GB", not %q`, s.MaxCopy)
	}
	return nil
}

func (s storeSettings) maxCopy() int64 {
	size, _ := humanize.ParseBytes(s.MaxCopy) // It has been validated.
	return int64(min(size, math.MaxInt64))
}

const copyKey = "store"

// copySettings is the key that every table of a stage has.
type copySettings struct {
	Store *bool `key:"store" help:"Whether the store keeps a copy of the outputs; by default it does, unless they are cheap to make again."`
}

// decodeCopy takes that key out of a table.
func (c *Config) decodeCopy(t *tableInfo, instance string, node *settings.Node) (*settings.Node, error) {
	if !t.ofStage() || node.Get(copyKey) == nil {
		return node, nil
	}
	var s copySettings
	others := slices.DeleteFunc(node.Keys(), func(key string) bool { return key == copyKey })
	err := settings.Decode(node.Without(others), t.Section(instance), &s)
	c.copies[tableKey{t.name, instance}] = s
	return node.Without([]string{copyKey}), err
}

func (t *tableInfo) ofStage() bool {
	return !slices.Contains([]string{storeTable.name, executorTable.name, cacheTable.name}, t.name)
}

// copyChoice is what the stage's table says, or else that of the target which it is a part of.
func (d *Declaration) copyChoice() artifacts.Copy {
	key := tableKey{stagesTable.name, d.Stage.Name}
	if d.Target != nil && d.Target.Table != nil {
		key = tableKey{d.Target.Table.Name(), d.Instance}
	}
	switch store := d.Plan.Config.copies[key].Store; {
	case store != nil && *store:
		return artifacts.CopyAlways
	case store != nil:
		return artifacts.CopyNever
	case d.partOf() != nil:
		return d.partOf().copyChoice()
	}
	return artifacts.CopyByRecipe
}

// partOf returns the stage that this one is a part of, such as book for book:search. An engine that it happened to declare is not one.
func (d *Declaration) partOf() *Declaration {
	if d.Owner != nil && strings.HasPrefix(d.Stage.Name, d.Owner.Stage.Name+":") {
		return d.Owner
	}
	return nil
}

// Within reports whether the stage is one of those named, or a part of one.
func (d *Declaration) Within(stages map[string]bool) bool {
	return stages[d.Stage.Name] || d.partOf() != nil && d.partOf().Within(stages)
}

// FrozenStages names the stages that the key frozen stands for, with their parts.
func (p *Plan) FrozenStages() (names []string, _ error) {
	aside := p.Blank()
	roots := map[string]bool{}
	for _, word := range p.Config.Frozen {
		d, err := aside.Need(word)
		switch {
		case errors.Is(err, ErrUnknownTarget):
			return nil, fmt.Errorf("%s: frozen: %w", p.Config.Where("frozen"), err)
		case err != nil: // It may need flags that this call has, or has not.
			roots[word] = true
		default:
			for _, stage := range d.Stages() {
				roots[stage] = true
			}
		}
	}
	for _, declared := range []map[string]*Declaration{aside.Declared, p.Declared} {
		for name, d := range declared {
			if d.Within(roots) {
				names = append(names, name)
			}
		}
	}
	return slices.AppendSeq(names, maps.Keys(roots)), nil
}

// markStages tells each stage what the user wants of it.
func (p *Plan) markStages() error {
	frozen, err := p.FrozenStages()
	goals, named := map[string]bool{}, map[string]bool{}
	for _, g := range p.Goals {
		goals[g.Stage], named[g.Stage] = true, named[g.Stage] || g.Named
	}
	for _, d := range p.Order {
		d.noteInvocation()
		s := d.Stage
		s.Frozen, s.Copy, s.Asked = slices.Contains(frozen, s.Name), d.copyChoice(), artifacts.Needed
		if d.Within(named) {
			s.Asked = artifacts.Named
		} else if goals[s.Name] {
			s.Asked = artifacts.Wanted
		}
		// Forcing all, or a series, leaves what is frozen in it. Forcing a frozen stage by name is refused.
		s.Force = p.Force && d.Within(goals) && (!s.Frozen || named[s.Name])
	}
	return err
}
