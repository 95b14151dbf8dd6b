package plan

// This file holds what can be declared.

import (
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/manifest"
)

// An Artifact is a target that is built. Its stage has its name, or "name:instance".
type Artifact struct {
	Name string
	// Aliases are the names of its files.
	Aliases []string
	// Table holds its settings. Each sub-table that is not one of its keys is a named instance.
	Table AnyTable
	// Declare fills in the stage. If it gives no recipe, the target is just what it includes.
	Declare func(*Declaration) error
	// InAll says whether `all` builds the instance. If it is nil, `all` never does.
	InAll func(*Declaration) bool
	// AnyInstance leaves it to declare to refuse an instance that has no table.
	AnyInstance bool
}

// Configured reports whether the user gave any key of the instance's table.
func Configured(d *Declaration) bool { return d.Plan.Config.Sets(d.Target.Table, d.Instance) }

// A Catalog is the artifacts, in the order that `all` builds them, and the names of the commands.
type Catalog struct {
	Artifacts []*Artifact
	Commands  []string
	// FlagWords returns the words of a command line with which a target gets those flags again.
	FlagWords func(target string, flags []manifest.Flag) []string
}

// Named returns the artifact of that name, or nil.
func (c *Catalog) Named(name string) *Artifact {
	if i := slices.IndexFunc(c.Artifacts, func(a *Artifact) bool { return a.Name == name }); i >= 0 {
		return c.Artifacts[i]
	}
	return nil
}

// Find returns the artifact and instance that a target's name or file name stands for.
func (c *Catalog) Find(word string) (a *Artifact, instance string) {
	name, instance, _ := strings.Cut(word, ":")
	if a := c.Named(name); a != nil {
		return a, instance
	}
	for _, a := range c.Artifacts {
		if slices.Contains(a.Aliases, name) {
			return a, instance
		}
	}
	return nil, ""
}

// tables returns every table of the configuration, by name.
func (c *Catalog) tables() map[string]*tableInfo {
	tables := map[string]*tableInfo{}
	for _, t := range []AnyTable{stagesTable, executorTable, cacheTable, storeTable} {
		tables[t.Name()] = t.info()
	}
	for _, a := range c.Artifacts {
		if a.Table != nil {
			tables[a.Table.Name()] = a.Table.info()
		}
	}
	return tables
}

// Qualified returns the name of an instance's stage.
func Qualified(name, instance string) string {
	if instance == "" {
		return name
	}
	return name + ":" + instance
}
