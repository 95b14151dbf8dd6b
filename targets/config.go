package targets

// This file reads kingmaker.toml into the tables that the targets declare.

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
)

const configName = "kingmaker.toml"

type rootSettings struct {
	Seed    int64    `key:"seed" default:"1" min:"0" help:"Every random choice follows from this number and the content that it is about."`
	Targets []string `key:"targets" help:"What the target all builds, in place of the usual ones and whatever else is configured."`
}

// A config is the checked content of kingmaker.toml and the overrides.
type config struct {
	rootSettings
	tree *settings.Node
	// values holds a pointer to the settings of each table and instance that the user gave.
	values map[tableKey]any
}

type tableKey struct{ table, instance string }

// An override is a key set on the command line.
type override struct {
	where, key string
	values     []string
}

// anyTable is a tableOf, whatever its type.
type anyTable interface {
	info() *tableInfo
}

type tableInfo struct {
	name string
	// namedOnly tables, such as [engines.NAME], have no default instance; single ones have no other.
	namedOnly, single bool
	// fresh returns a pointer to settings with their defaults.
	fresh func() any
}

func (t *tableInfo) info() *tableInfo { return t }

// A tableOf is a table of kingmaker.toml whose keys are the tagged fields of T.
type tableOf[T any] struct{ tableInfo }

var knownTables = map[string]*tableInfo{}

// table declares [name], and with it the named instances [name.INSTANCE]. An instance inherits nothing.
func table[T any](name string) *tableOf[T] {
	t := &tableOf[T]{tableInfo{name: name, fresh: func() any {
		value := new(T)
		settings.Defaults(value)
		return value
	}}}
	knownTables[name] = &t.tableInfo
	return t
}

// namedTables declares [name.INSTANCE] alone.
func namedTables[T any](name string) *tableOf[T] {
	t := table[T](name)
	t.namedOnly = true
	return t
}

// singleTable declares [name] alone.
func singleTable[T any](name string) *tableOf[T] {
	t := table[T](name)
	t.single = true
	return t
}

// of returns the settings of the instance being declared.
func (t *tableOf[T]) of(d *declaration) T {
	value, _ := t.named(d.config, d.instance)
	return value
}

// named returns an instance's settings, with fields tagged from:"seed" filled
// in. If the user gave no such table it returns the defaults, and false.
func (t *tableOf[T]) named(c *config, instance string) (T, bool) {
	pointer, given := c.values[tableKey{t.name, instance}]
	if !given {
		pointer = t.fresh()
	}
	value := *pointer.(*T)
	settings.Fill(&value, "seed", c.Seed)
	return value, given
}

// instances lists the named instances of a table, which may be nil.
func (c *config) instances(t anyTable) []string {
	var names []string
	for key := range c.values {
		if t != nil && key.table == t.info().name && key.instance != "" {
			names = append(names, key.instance)
		}
	}
	slices.Sort(names)
	return names
}

// sets reports whether the user gave the table of that instance.
func (c *config) sets(t anyTable, instance string) bool {
	return t != nil && c.values[tableKey{t.info().name, instance}] != nil
}

// where returns the file and line, or the flag, that gave a key. It is "" if the user gave none.
func (c *config) where(path ...string) string {
	if node := c.tree.Get(slices.DeleteFunc(path, func(part string) bool { return part == "" })...); node != nil {
		return node.Where
	}
	return ""
}

func loadConfig(w *artifacts.Workspace, overrides []override) (*config, error) {
	c := &config{tree: settings.NewTable(configName), values: map[tableKey]any{}}
	text, err := os.ReadFile(w.Abs(configName))
	if err == nil {
		c.tree, err = settings.Parse(configName, text)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, o := range overrides {
		if err := c.tree.Set(o.where, o.key, o.values...); err != nil {
			return nil, err
		}
	}
	tables := slices.Sorted(maps.Keys(knownTables))
	rootKeys := settings.KeysOf(&c.rootSettings)
	for _, name := range c.tree.Keys() {
		if t := knownTables[name]; t != nil {
			err = c.decodeTable(t, c.tree.Get(name))
		} else if err = nil; !slices.Contains(rootKeys, name) {
			err = fmt.Errorf("%s: unknown key %q%s", c.where(name), name, rootHint(name, append(tables, rootKeys...)))
		}
		if err != nil {
			return nil, err
		}
	}
	settings.Defaults(&c.rootSettings)
	return c, settings.Decode(c.tree.Without(tables), "", &c.rootSettings)
}

// rootHint knows that a key may only lack its table, and that a target's table may have another name.
func rootHint(name string, valid []string) string {
	if a := knownArtifacts[name]; a != nil && a.table != nil {
		return fmt.Sprintf("; did you mean %q?", a.table.info().name)
	}
	for _, table := range slices.Sorted(maps.Keys(knownTables)) {
		if t := knownTables[table]; !t.namedOnly && slices.Contains(settings.KeysOf(t.fresh()), name) {
			return fmt.Sprintf("; did you mean %q?", table+"."+name)
		}
	}
	return suggest.Hint(name, valid)
}

// instanceName keeps names safe in paths, in keys and on the command line.
var instanceName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_+-]*$`)

func (c *config) decodeTable(t *tableInfo, node *settings.Node) error {
	if !node.IsTable() {
		return fmt.Errorf("%s: %s is a table; set one of its keys, which `kingmaker config` lists", node.Where, t.name)
	}
	keys := settings.KeysOf(t.fresh())
	var instances []string
	for _, name := range node.Keys() {
		child := node.Get(name)
		switch {
		case t.namedOnly && !child.IsTable():
			return fmt.Errorf("%s: %s.%s must be a table; keys go under [%s.NAME]", child.Where, t.name, name, t.name)
		case t.single || !child.IsTable() || !t.namedOnly && slices.Contains(keys, name):
			continue
		case !instanceName.MatchString(name):
			return fmt.Errorf("%s: %q cannot name a table under [%s]; use letters, digits, _, + and -", child.Where, name, t.name)
		}
		instances = append(instances, name)
		if err := c.decode(t, name, child); err != nil {
			return err
		}
	}
	if own := node.Without(instances); !t.namedOnly && (len(instances) == 0 || len(own.Keys()) > 0) {
		return c.decode(t, "", own)
	}
	return nil
}

func (c *config) decode(t *tableInfo, instance string, node *settings.Node) error {
	value := t.fresh()
	c.values[tableKey{t.name, instance}] = value
	return settings.Decode(node, t.section(instance), value)
}

// section returns the dotted name of an instance's table.
func (t *tableInfo) section(instance string) string {
	if instance == "" {
		return t.name
	}
	return t.name + "." + instance
}
