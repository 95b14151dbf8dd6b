package plan

// This file is the vocabulary in which a target describes its stage.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/sourcetree"
)

// A Declaration is one stage being described. Its methods keep the first error,
// which fails the declaration, so that callers need not check each.
type Declaration struct {
	Plan *Plan
	// Target is nil for a user's own stage.
	Target   *Artifact
	Instance string
	// Owner is the declaration that this one is a part of.
	Owner *Declaration
	// Stage may be set directly, for what the methods do not cover.
	Stage *artifacts.Stage
	// OutDir, if set, replaces out/ and the instance's suffix in the paths of outputs.
	OutDir string
	// FolderSuffix, if it is known, ends the name of each file in a folder of outputs.
	FolderSuffix string
	// Last, if set, makes the stage wait for the rest of any build that it is part of, and then gives its inputs.
	Last func(context.Context) ([]artifacts.Input, error)

	// address is set for a download.
	address string

	// Engines lists those that the stage runs.
	Engines []EngineUse

	included []string
	// read holds the tables that declaring it looked at.
	read tableSet
	// forbidden marks what Plan.Forbid made.
	forbidden bool
	lacks     string
	Err       error
}

// An EngineUse is an engine as one stage runs it.
type EngineUse struct {
	// Name is that of its table or its program. Variant says what else it is given: a tune, a net or options.
	Role, Name, Variant string
	// Build is the stage that builds it. It is empty for a ready-made program.
	Build, Revision string
	// Dir is the folder of its sources, as it was configured, and Tree says which files there count. Dir is empty for the bundled Squire.
	Dir  string
	Tree sourcetree.Tree
	// Squire marks that engine, and a copy of it.
	Squire bool
}

func (d *Declaration) Fail(err error) {
	if d.Err == nil {
		d.Err = err
	}
}

// LeaveOut is the answer of an InAll whose target lacks something. The user is told the reason.
func (d *Declaration) LeaveOut(reason string) bool {
	d.lacks = reason
	return false
}

// Section returns the name of the instance's table, such as "training" or "training.twic".
func (d *Declaration) Section() string {
	if d.Target == nil || d.Target.Table == nil {
		return d.Stage.Name
	}
	return d.Target.Table.Section(d.Instance)
}

// KeyError says that a key of the instance's table is wrong, and where it was given.
func (d *Declaration) KeyError(key string, err error) error {
	if where := d.Plan.Config.Where(strings.Split(d.Section()+"."+key, ".")...); where != "" {
		return fmt.Errorf("%s: %s.%s: %w", where, d.Section(), key, err)
	}
	return fmt.Errorf("%s.%s: %w", d.Section(), key, err)
}

func (d *Declaration) SetRecipe(bound recipe.Bound) { d.Stage.Recipe = bound }

func (d *Declaration) isStage() bool { return d.Stage.Recipe.Run != nil }

// Stages names what is built when the target is asked for.
func (d *Declaration) Stages() []string {
	if d.isStage() {
		return append(slices.Clone(d.included), d.Stage.Name)
	}
	return d.included
}

// Include makes asking for this target build another too, without its being an input.
func (d *Declaration) Include(target string) {
	if other := d.use(target); other != nil {
		d.included = append(d.included, other.Stages()...)
	}
}

// use declares another target. If that fails, it fails this one and returns nil.
func (d *Declaration) use(target string) *Declaration {
	other, err := d.Plan.Need(target)
	if err != nil {
		d.Fail(err)
		return nil
	}
	return other
}

// Sub declares a further stage under its full name, once, and returns that name.
// It starts with this one's target, instance and outDir, which declare may change.
func (d *Declaration) Sub(name string, declare func(*Declaration) error) string {
	if other := d.Plan.Declared[name]; other != nil {
		d.Fail(other.Err)
	} else {
		d.Fail(d.Plan.Add(&Declaration{Plan: d.Plan, Target: d.Target, Instance: d.Instance, Owner: d, OutDir: d.OutDir}, name, declare))
	}
	return name
}

// Gave reports whether the user gave that key of the instance's table.
func (d *Declaration) Gave(key string) bool {
	return d.Plan.Config.Where(strings.Split(d.Section()+"."+key, ".")...) != ""
}

// TableError says that keys of the instance's table contradict each other.
func (d *Declaration) TableError(err error) error {
	if d.Target != nil && d.Target.Table != nil {
		if where := d.Plan.Config.Where(d.Target.Table.Name(), d.Instance); where != "" {
			return fmt.Errorf("%s: in [%s], %w", where, d.Section(), err)
		}
	}
	return fmt.Errorf("in [%s], %w", d.Section(), err)
}

// AfterResolve adds a step to the stage's Resolve, which must be set.
func (d *Declaration) AfterResolve(step func(*artifacts.Stage, *artifacts.Resolver)) {
	resolve := d.Stage.Resolve
	d.Stage.Resolve = func(ctx context.Context, stage *artifacts.Stage, r *artifacts.Resolver) error {
		err := resolve(ctx, stage, r)
		if err == nil {
			step(stage, r)
		}
		return err
	}
}
