package plan

// This file lets a table inherit the keys of another.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

const (
	extendsKey = "extends"
	sweepKey   = "sweep"
)

// inheritanceSettings describes the keys that every table with instances has.
type inheritanceSettings struct {
	Extends string            `key:"extends" help:"Another table of this kind, whose keys this one starts from."`
	Sweep   map[string]string `key:"sweep" help:"A list of values for each of some keys. Every combination becomes an instance, and the table's name stands for them all."`
}

// alternativeKeys are groups of keys of which a table sets one. Setting one replaces whichever was inherited.
var alternativeKeys = [][]string{
	{"nodes", "depth", "movetime", "clock"},
}

// outputKeys name files that a stage writes, which no two instances can share.
var outputKeys = []string{"output", "outputs"}

// A family is the tables of one kind, such as [gate] and [gate.ltc], by instance.
type family struct {
	table *tableInfo
	// written holds each table as the user gave it.
	written map[string]*settings.Node
}

// A variant is a table with all that it inherits.
type variant struct {
	keys *settings.Node
	axes []axis
	// parent is the instance that it extends, or nil.
	parent *string
}

// resolve applies extends and reads sweep. chain lists the instances that are waiting for this one.
func (f family) resolve(instance string, chain []string) (variant, error) {
	node := f.written[instance]
	var v variant
	if extends := node.Get(extendsKey); extends != nil {
		chain = append(chain, instance)
		parent, err := f.parent(extends, chain)
		if err != nil {
			return v, err
		}
		v, err = f.resolve(parent, chain)
		if err != nil {
			return v, err
		}
		v.parent = &parent
	}
	own := node.Without([]string{extendsKey, sweepKey})
	axes, err := readSweep(node.Get(sweepKey), f.table.Section(instance)+"."+sweepKey, nil)
	if err != nil {
		return v, err
	}
	// A flag fixes a key that the table sweeps.
	axes = slices.DeleteFunc(axes, func(a axis) bool {
		given := own.Get(a.path...)
		return given != nil && !given.FromFile(ConfigName)
	})
	replaced := replacedKeys(own, axes)
	v.axes = slices.DeleteFunc(v.axes, func(inherited axis) bool {
		sweptAgain := slices.ContainsFunc(axes, func(a axis) bool { return slices.Equal(a.path, inherited.path) })
		return sweptAgain || own.Get(inherited.path...) != nil || slices.Contains(replaced, inherited.path[0])
	})
	v.axes = append(v.axes, axes...)
	if v.keys != nil {
		own = own.Over(v.keys.Without(replaced))
	}
	v.keys = own
	return v, nil
}

// replacedKeys lists what a table with these keys and axes does not inherit.
func replacedKeys(own *settings.Node, axes []axis) []string {
	given := own.Keys()
	for _, a := range axes {
		given = append(given, a.path[0])
	}
	replaced := slices.Clone(outputKeys)
	for _, group := range alternativeKeys {
		if slices.ContainsFunc(group, func(key string) bool { return slices.Contains(given, key) }) {
			replaced = append(replaced, group...)
		}
	}
	return replaced
}

// parent returns the instance that the last one in chain extends.
func (f family) parent(extends *settings.Node, chain []string) (string, error) {
	child := f.table.Section(chain[len(chain)-1])
	name, isText := extends.Text()
	if !isText {
		return "", fmt.Errorf(`%s: %s.extends must be the name of one table, such as "%s"`, extends.Where, child, f.table.Section("NAME"))
	}
	// A target's name, such as gate:ltc, serves as well as its table's.
	kind, parent, _ := strings.Cut(strings.Replace(name, ":", ".", 1), ".")
	if kind != f.table.name || f.written[parent] == nil {
		return "", fmt.Errorf("%s: [%s] extends %q, but %s", extends.Where, child, name, f.whyUnknown(name, child))
	}
	if start := slices.Index(chain, parent); start >= 0 {
		var cycle []string
		for _, instance := range append(slices.Clone(chain[start:]), parent) {
			cycle = append(cycle, "["+f.table.Section(instance)+"]")
		}
		return "", fmt.Errorf("%s: extends makes a cycle: %s", extends.Where, strings.Join(cycle, " extends "))
	}
	return parent, nil
}

func (f family) whyUnknown(name, child string) string {
	var others []string
	for _, instance := range slices.Sorted(maps.Keys(f.written)) {
		if section := f.table.Section(instance); section != child {
			others = append(others, section)
		}
	}
	if slices.Contains(others, f.table.Section(name)) {
		return fmt.Sprintf("there is no such table; did you mean %q?", f.table.Section(name))
	}
	if hint := suggest.Hint(name, others); hint != "" {
		return "there is no such table" + hint
	}
	if len(others) == 0 {
		return fmt.Sprintf("there is no other table of %s to extend", f.table.name)
	}
	return "it can extend only " + strings.Join(others, ", ")
}

// Origin returns the instance that one was made from by extends and sweep, or else the instance itself.
func (c *Config) Origin(t AnyTable, instance string) string {
	if parent, derived := c.parents[tableKey{t.Name(), instance}]; derived {
		return c.Origin(t, parent)
	}
	return instance
}
