package plan

// This file reads kingmaker.toml into the tables that the targets declare.

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/internal/sys/word"
)

const ConfigName = "kingmaker.toml"

type rootSettings struct {
	Seed      int64    `key:"seed" default:"1" min:"0" help:"Every random choice follows from this number and the content that it is about."`
	Engine    string   `key:"engine" help:"The engine of every target that names none: by default the only one that is built from a folder, or the only one, or squire."`
	Targets   []string `key:"targets" help:"What the target all builds, in place of the usual ones and whatever else is configured."`
	Frozen    []string `key:"frozen" help:"Stages that keep their present outputs whatever changes; later stages go on from them."`
	EngineLog string   `key:"engine_log" help:"A folder in which to save all that is said to and by each engine process that is started."`
	Secret    []string `key:"secret" help:"Variables, options and flags whose values every manifest hides, beyond those with names such as TOKEN."`
}

// RootKeys lists the keys that belong to no table.
func RootKeys() []string { return settings.KeysOf(&rootSettings{}) }

// A Config is the checked content of kingmaker.toml and the overrides.
type Config struct {
	rootSettings
	// text and overrides are what it was made from.
	text      []byte
	overrides []Override
	tables    map[string]*tableInfo
	edits     []Override
	// typed holds the values that the command line gave.
	typed  []string
	copies map[tableKey]copySettings
	tree   *settings.Node
	// values holds a pointer to the settings of each table and instance that the user gave.
	values map[tableKey]any
	// sweeps lists the instances of each table that has a sweep.
	sweeps map[tableKey][]string
	// parents holds the instance that each one extends, or whose sweep made it.
	parents map[tableKey]string
	// secretNames returns the names that any table calls secret.
	secretNames func() []string
	// written parses the text again, for the tables that manifests quote.
	written func() writtenConfig

	// read gathers the tables that the declaration in progress looks at, if there is one.
	read tableSet
	// onlyFiles, if it is not nil, holds the only files that globs and folders stand for.
	onlyFiles map[string]bool
}

// An Override is a key set on the command line.
type Override struct {
	Where, Key string
	Values     []string
	// edit, if set, takes the place of the rest. It is a function of a pointer to the settings in table.
	edit  func(any)
	table tableKey
}

// Instances lists the named instances of a table, which may be nil. A sweep is listed by its instances.
func (c *Config) Instances(t AnyTable) []string {
	return slices.DeleteFunc(namedIn(c.values, t), func(name string) bool { return c.Sweep(t, name) != nil })
}

// namedIn lists, in order, the named instances of a table that a map holds.
func namedIn[V any](tables map[tableKey]V, t AnyTable) []string {
	var names []string
	for key := range tables {
		if t != nil && key.table == t.Name() && key.instance != "" {
			names = append(names, key.instance)
		}
	}
	slices.Sort(names)
	return names
}

// Sets reports whether the user gave the table of that instance.
func (c *Config) Sets(t AnyTable, instance string) bool {
	if t == nil {
		return false
	}
	c.noteRead(tableKey{t.Name(), instance})
	return c.values[tableKey{t.Name(), instance}] != nil
}

// Where returns the file and line, or the flag, that gave a key. It is "" if the user gave none.
func (c *Config) Where(path ...string) string {
	if node := c.tree.Get(slices.DeleteFunc(path, func(part string) bool { return part == "" })...); node != nil {
		return node.Where
	}
	return ""
}

// LoadConfig reads and checks the workspace's configuration.
func LoadConfig(w *artifacts.Workspace, catalog *Catalog, overrides []Override) (*Config, error) {
	text, err := os.ReadFile(w.Abs(ConfigName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parseConfig(text, catalog, overrides)
}

func parseConfig(text []byte, catalog *Catalog, overrides []Override) (*Config, error) {
	tree, err := settings.Parse(ConfigName, text)
	if err != nil {
		return nil, err
	}
	c := &Config{
		text: text, overrides: overrides, tables: catalog.tables(), tree: tree,
		values: map[tableKey]any{}, copies: map[tableKey]copySettings{}, sweeps: map[tableKey][]string{}, parents: map[tableKey]string{},
	}
	c.secretNames = sync.OnceValue(c.findSecretNames)
	c.written = sync.OnceValue(c.parseAsWritten)
	for _, o := range overrides {
		c.typed = append(c.typed, o.Values...)
		if o.edit != nil {
			c.edits = append(c.edits, o)
		} else if err := c.tree.Set(o.Where, o.Key, o.Values...); err != nil {
			return nil, err
		}
	}
	tables := c.TableNames()
	rootKeys := RootKeys()
	for _, name := range c.tree.Keys() {
		isKey := slices.Contains(rootKeys, name) && (!c.tree.Get(name).IsTable() || catalog.Named(name) == nil)
		if c.tables[name] == nil && !isKey {
			return nil, fmt.Errorf("%s: unknown key %q%s", c.Where(name), name, c.rootHint(catalog.Named(name), name, append(tables, rootKeys...)))
		}
	}
	settings.Defaults(&c.rootSettings)
	if err := settings.Decode(c.tree.Without(tables), "", &c.rootSettings); err != nil {
		return nil, err
	}
	for _, name := range c.tree.Keys() {
		if t := c.tables[name]; t != nil {
			if err := c.decodeTable(t, c.tree.Get(name)); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// rootHint knows that a key may only lack its table, and that a target's table may have another name.
func (c *Config) rootHint(a *Artifact, name string, valid []string) string {
	if a != nil && a.Table != nil {
		return fmt.Sprintf("; did you mean %q?", a.Table.Name())
	}
	for _, table := range c.TableNames() {
		if t := c.tables[table]; !t.namedOnly && slices.Contains(settings.KeysOf(t.fresh()), name) {
			return fmt.Sprintf("; did you mean %q?", table+"."+name)
		}
	}
	return suggest.Hint(name, valid)
}

// isInstanceName keeps names safe in paths, in keys and on the command line.
func isInstanceName(name string) bool {
	return word.IsPlain(name, "_+-") && name[0] != '+' && name[0] != '-'
}

// decodeTable decodes every table of one kind. It leaves in the tree what each has inherited, so that Where finds it.
func (c *Config) decodeTable(t *tableInfo, node *settings.Node) error {
	if !node.IsTable() {
		return fmt.Errorf("%s: %s is a table; set one of its keys, which `kingmaker config` lists", node.Where, t.name)
	}
	if t.single {
		return c.decode(t, "", node)
	}
	written, err := t.splitInstances(node)
	if err != nil {
		return err
	}
	tables, err := c.expand(family{t, written})
	if err != nil {
		return err
	}
	if tables[""] != nil {
		node = tables[""]
	}
	named := maps.Clone(tables)
	delete(named, "")
	c.tree = c.tree.With([]string{t.name}, node.WithAll(named))
	for _, instance := range slices.Sorted(maps.Keys(tables)) {
		if err := c.decode(t, instance, tables[instance]); err != nil {
			return err
		}
	}
	return nil
}

// splitInstances tells the named instances under a table from its own keys, which it returns as the instance "".
func (t *tableInfo) splitInstances(node *settings.Node) (map[string]*settings.Node, error) {
	// A table under a key that cannot hold one, such as [tune.file], is an instance.
	keys := append(settings.TableKeysOf(t.fresh()), sweepKey)
	tables := map[string]*settings.Node{}
	for _, name := range node.Keys() {
		child := node.Get(name)
		switch {
		case t.namedOnly && !child.IsTable():
			return nil, fmt.Errorf("%s: %s.%s must be a table; keys go under [%s.NAME]", child.Where, t.name, name, t.name)
		case !child.IsTable() || !t.namedOnly && slices.Contains(keys, name):
			continue
		case !isInstanceName(name):
			return nil, fmt.Errorf("%s: %q cannot name a table under [%s]; use letters, digits, _, + and -", child.Where, name, t.name)
		}
		tables[name] = child
	}
	own := node.Without(slices.Collect(maps.Keys(tables)))
	if !t.namedOnly && (len(tables) == 0 || len(own.Keys()) > 0) {
		tables[""] = own
	}
	return tables, nil
}

func (c *Config) decode(t *tableInfo, instance string, node *settings.Node) error {
	value := t.fresh()
	c.values[tableKey{t.name, instance}] = value
	node, err := c.decodeCopy(t, instance, node)
	if err != nil {
		return err
	}
	return settings.Decode(node, t.Section(instance), value)
}

// TableNames lists the tables in order.
func (c *Config) TableNames() []string { return slices.Sorted(maps.Keys(c.tables)) }

// Entries describes every key. A table that only has named instances is also shown for the name NAME.
func (c *Config) Entries() []settings.Entry {
	entries := settings.Describe("", c.rootSettings)
	for _, name := range c.TableNames() {
		t, first := c.tables[name], ""
		if t.namedOnly {
			first = "NAME"
		}
		for _, instance := range append([]string{first}, c.Instances(t)...) {
			c.noteRead(tableKey{name, instance})
			entries = append(entries, c.describe(tableKey{name, instance})...)
			if !t.single && instance == first {
				entries = append(entries, settings.Describe(t.Section(instance), inheritanceSettings{})...)
			}
			if t.ofStage() {
				entries = append(entries, settings.Describe(t.Section(instance), c.copies[tableKey{name, instance}])...)
			}
		}
	}
	return entries
}

// describe lists the keys of one table.
func (c *Config) describe(key tableKey) []settings.Entry {
	t := c.tables[key.table]
	value, given := c.values[key]
	if !given {
		value = t.fresh()
	}
	entries := settings.Describe(t.Section(key.instance), reflect.ValueOf(value).Elem().Interface(), c.Secret...)
	showLimits(t.limit, entries)
	return entries
}

// Texts lists every value that the user gave.
func (c *Config) Texts() []string {
	var all []string
	c.tree.Rewrite(nil, func(_, texts []string) []string {
		all = append(all, texts...)
		return texts
	})
	return all
}
