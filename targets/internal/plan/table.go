package plan

// This file declares the tables of kingmaker.toml.

import (
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/settings"
)

type tableKey struct{ table, instance string }

// AnyTable is a Table, whatever its type.
type AnyTable interface {
	Name() string
	Section(instance string) string
	info() *tableInfo
}

type tableInfo struct {
	name string
	// namedOnly tables, such as [engines.NAME], have no default instance; single ones have no other.
	namedOnly, single bool
	// fresh returns a pointer to settings with their defaults.
	fresh func() any
	// defaults returns one such, which nobody may change.
	defaults func() any
	// named is Table.Named.
	named func(c *Config, instance string) (any, bool)
	// limit is what its searches use when no limit is set.
	limit engineio.Limit
}

// Name returns the name of the table.
func (t *tableInfo) Name() string { return t.name }

func (t *tableInfo) info() *tableInfo { return t }

// A Table is a table of kingmaker.toml whose keys are the tagged fields of T.
type Table[T any] struct{ tableInfo }

// NewTable declares [name], and with it the named instances [name.INSTANCE].
func NewTable[T any](name string) *Table[T] {
	fresh := func() any {
		value := new(T)
		settings.Defaults(value)
		return value
	}
	t := &Table[T]{tableInfo{name: name, limit: UsualLimit, fresh: fresh, defaults: sync.OnceValue(fresh)}}
	t.named = func(c *Config, instance string) (any, bool) { return t.Named(c, instance) }
	return t
}

// NamedTables declares [name.INSTANCE] alone.
func NamedTables[T any](name string) *Table[T] {
	t := NewTable[T](name)
	t.namedOnly = true
	return t
}

// SingleTable declares [name] alone.
func SingleTable[T any](name string) *Table[T] {
	t := NewTable[T](name)
	t.single = true
	return t
}

// Of returns the settings of the instance being declared.
func (t *Table[T]) Of(d *Declaration) T {
	value, _ := t.Named(d.Plan.Config, d.Instance)
	return value
}

// Named returns an instance's settings, with fields tagged from:"seed" filled
// in. If the user gave no such table it returns the defaults, and false.
func (t *Table[T]) Named(c *Config, instance string) (T, bool) {
	c.noteRead(tableKey{t.name, instance})
	pointer, given := c.values[tableKey{t.name, instance}]
	if !given {
		pointer = t.defaults()
	}
	value := *pointer.(*T)
	settings.Fill(&value, "seed", c.Seed)
	for _, o := range c.edits {
		if o.table.table == t.name && (o.table.instance == instance || slices.Contains(c.sweeps[o.table], instance)) {
			o.edit(&value)
		}
	}
	return value, given
}

// Edit returns an override that no key can express. change gets a shallow copy of the instance's settings.
func (t *Table[T]) Edit(instance string, change func(*T)) Override {
	return Override{table: tableKey{t.name, instance}, edit: func(value any) { change(value.(*T)) }}
}

// WithLimit gives the table's searches another default than UsualLimit.
func (t *Table[T]) WithLimit(limit engineio.Limit) *Table[T] {
	t.limit = limit
	return t
}

// Section returns the dotted name of an instance's table.
func (t *tableInfo) Section(instance string) string {
	if instance == "" {
		return t.name
	}
	return t.name + "." + instance
}
