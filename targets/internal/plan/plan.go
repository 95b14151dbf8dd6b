// Package plan reads kingmaker.toml, and turns the names of targets into the stages that they need.
// It declares downloads and users' own stages, and knows no other target by name.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

// A Plan is the stages declared so far for one call.
type Plan struct {
	Catalog   *Catalog
	goStages  []GoStage
	Config    *Config
	Workspace *artifacts.Workspace

	Declared map[string]*Declaration
	// Order lists the stages as they were completed, so each comes after those that it needs.
	Order []*Declaration
	// Goals are the stages that were asked for.
	Goals []Goal
	// Engines names those that the stages run.
	Engines []string
	// LeftOut holds the usual targets that `all` went without.
	LeftOut []LeftOut
	// Force computes the goals again, whatever is stored.
	Force bool
	// These list the outputs of the user's stages, of targets under out/, and of targets elsewhere.
	own, usual, placed outputList
	// outlined is made when it is first needed, isOutline marks that plan, and isWhole one that has every target.
	outlined           *Plan
	isOutline, isWhole bool
}

// LeftOut is a target that `all` cannot build, with what it lacks.
type LeftOut struct{ Target, Reason string }

// A Goal is a stage that was asked for.
type Goal struct {
	Stage string
	// Target is nil for a user's own stage.
	Target *Artifact
	// Named means that the user asked for it by name, not through `all`.
	Named bool
}

// New returns a plan with nothing declared.
func New(w *artifacts.Workspace, catalog *Catalog, cfg *Config, goStages []GoStage) (*Plan, error) {
	p := &Plan{Catalog: catalog, goStages: goStages, Config: cfg.forPlan(), Workspace: w, Declared: map[string]*Declaration{}}
	return p, p.checkOwnStages()
}

// Blank returns a plan of the same workspace with nothing declared.
func (p *Plan) Blank() *Plan {
	return &Plan{Catalog: p.Catalog, goStages: p.goStages, Config: p.Config.forPlan(), Workspace: p.Workspace, Declared: map[string]*Declaration{}}
}

// Forbid makes declaring the stage, or anything that needs it, fail with err.
func (p *Plan) Forbid(stage string, err error) {
	p.Declared[stage] = &Declaration{Stage: &artifacts.Stage{}, Err: err, forbidden: true}
}

// Want makes a goal of a target, stage or all. named says that the user asked for it by its own name.
func (p *Plan) Want(word string, named bool) error {
	if word == AllTarget {
		return p.wantAll()
	}
	d, err := p.Need(word)
	if err != nil {
		return err
	}
	target, instance := p.Catalog.Find(word)
	if target != nil && d.Stage.Name != Qualified(target.Name, instance) || d.Owner != nil {
		target = nil // A part of a target has no result of its own to show.
	}
	for _, stage := range d.Stages() {
		if i := slices.IndexFunc(p.Goals, func(g Goal) bool { return g.Stage == stage }); i < 0 {
			p.Goals = append(p.Goals, Goal{stage, target, named})
		} else if named && !p.Goals[i].Named {
			p.Goals[i] = Goal{stage, target, named} // As in "all gate", which must still give the gate's verdict.
		}
	}
	return nil
}

// AllTarget is the name of the target that stands for the others.
const AllTarget = "all"

func (p *Plan) wantAll() error {
	var names []string
	names, p.LeftOut = p.allTargets()
	for _, word := range names {
		if word == AllTarget {
			return fmt.Errorf("%s: targets cannot list all, which it defines", p.Config.Where("targets"))
		}
		if err := p.Want(word, false); errors.Is(err, ErrUnknownTarget) && len(p.Config.Targets) > 0 {
			return fmt.Errorf("%s: %w", p.Config.Where("targets"), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// AllTargets lists what `all` stands for.
func (p *Plan) AllTargets() []string {
	names, _ := p.allTargets()
	return names
}

// allTargets also lists the usual targets that `all` has to go without.
func (p *Plan) allTargets() (names []string, leftOut []LeftOut) {
	if len(p.Config.Targets) > 0 {
		return p.Config.Targets, nil
	}
	for _, a := range p.Catalog.Artifacts {
		for _, instance := range p.InstancesOf(a) {
			d := &Declaration{Plan: p, Target: a, Instance: instance}
			if a.InAll != nil && a.InAll(d) {
				names = append(names, Qualified(a.Name, instance))
			} else if d.lacks != "" {
				leftOut = append(leftOut, LeftOut{Qualified(a.Name, instance), d.lacks})
			}
		}
	}
	return append(names, p.OwnStages()...), leftOut
}

func (p *Plan) InstancesOf(a *Artifact) []string {
	return append([]string{""}, p.Config.Instances(a.Table)...)
}

// TargetNames lists every name that can be built.
func (p *Plan) TargetNames() []string {
	names := slices.Concat(p.OwnStages(), namedIn(p.Config.sweeps, stagesTable), []string{AllTarget})
	for _, a := range p.Catalog.Artifacts {
		for _, instance := range append(p.InstancesOf(a), namedIn(p.Config.sweeps, a.Table)...) {
			names = append(names, Qualified(a.Name, instance))
		}
	}
	return names
}

var ErrUnknownTarget = errors.New("unknown target")

// Need declares a target or one of its stages, unless that has been done.
func (p *Plan) Need(word string) (*Declaration, error) {
	if d := p.Declared[word]; d != nil {
		return d, d.Err
	}
	if declare := p.OwnStage(word); declare != nil {
		d := &Declaration{Plan: p}
		return d, p.Add(d, word, p.orSweep(word, declare))
	}
	a, instance := p.Catalog.Find(word)
	if a == nil {
		return nil, p.unknown(word)
	}
	name := Qualified(a.Name, instance)
	if d := p.Declared[name]; d != nil {
		return d, d.Err
	}
	var refusal error
	if instance == "" || a.AnyInstance || p.Config.Sets(a.Table, instance) {
		d := &Declaration{Plan: p, Target: a, Instance: instance}
		refusal = p.Add(d, name, p.orSweep(name, a.Declare))
		if refusal == nil || instance == "" {
			return d, refusal
		}
		delete(p.Declared, name)
	}
	if part := p.findPart(name); part != nil {
		return part, nil
	}
	return nil, cmp.Or(refusal, p.unknown(word))
}

// findPart looks for a stage that another target declares, such as engine:squire:dump.
func (p *Plan) findPart(name string) *Declaration {
	var owners []string
	for prefix := name; strings.Contains(prefix, ":"); {
		prefix = prefix[:strings.LastIndex(prefix, ":")]
		owners = append(owners, prefix)
	}
	if part := p.wholeOutline().Declared[name]; part != nil {
		for ; part.Owner != nil; part = part.Owner {
			owners = append(owners, part.Owner.Stage.Name)
		}
	}
	for _, owner := range owners {
		if _, err := p.Need(owner); err == nil && p.Declared[name] != nil {
			return p.Declared[name]
		}
	}
	return nil
}

func (p *Plan) unknown(word string) error {
	valid := slices.Concat(p.TargetNames(), slices.Collect(maps.Keys(p.Declared)), p.Catalog.Commands)
	for _, a := range p.Catalog.Artifacts {
		valid = append(valid, a.Aliases...)
	}
	return fmt.Errorf("%w %q%s", ErrUnknownTarget, word, suggest.Hint(word, valid))
}

// Add runs a declaration under a name.
func (p *Plan) Add(d *Declaration, name string, declare func(*Declaration) error) error {
	d.Stage, p.Declared[name] = &artifacts.Stage{Name: name, Secret: slices.Clone(p.Config.Secret)}, d
	d.Fail(p.declareNoting(d, declare))
	if d.Err == nil {
		p.Order = append(p.Order, d)
	}
	return d.Err
}
