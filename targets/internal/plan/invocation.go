package plan

// This file finds the part of the configuration and of the flags that a stage follows
// from. Manifests keep it, so that the stage can be judged and built again as it was asked for.

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/manifest"
)

// A tableSet holds tables of the configuration, whether or not the user gave them.
type tableSet map[tableKey]bool

// forPlan returns a copy that can note what one plan's declarations read.
func (c *Config) forPlan() *Config {
	own := *c
	own.read = nil
	return &own
}

// noteRead notes that the declaration in progress depends on a table.
func (c *Config) noteRead(key tableKey) {
	// The outputs of all the user's stages are looked through for every path. One that is used notes its own table.
	if c.read != nil && key.table != stagesTable.name {
		c.read[key] = true
	}
}

// tableOf returns the table in which a dotted key lies. It is the zero key for one at the top of the file.
func (c *Config) tableOf(path []string) tableKey {
	if len(path) == 0 || c.tables[path[0]] == nil {
		return tableKey{}
	}
	if len(path) > 1 && c.values[tableKey{path[0], path[1]}] != nil {
		return tableKey{path[0], path[1]}
	}
	return tableKey{path[0], ""}
}

// declareNoting runs a declaration, and notes the tables that it reads, for it and for the one that needs it.
func (p *Plan) declareNoting(d *Declaration, declare func(*Declaration) error) error {
	outer := p.Config.read
	d.read = tableSet{}
	p.Config.read = d.read
	err := declare(d)
	p.Config.read = outer
	if d.Target == nil {
		d.read[tableKey{stagesTable.name, d.Stage.Name}] = true
	} else if d.Target.Table != nil {
		instance, _, _ := strings.Cut(d.Instance, "@")
		d.read[tableKey{d.Target.Table.Name(), instance}] = true
	}
	if outer != nil {
		maps.Copy(outer, d.read)
	}
	return err
}

// askedAs returns the declaration of the target that has to be asked for to get this stage.
func (d *Declaration) askedAs() *Declaration {
	// Whoever first needs an engine declares it, but it can be asked for alone.
	standsAlone := d.Target != nil && d.Target.AnyInstance && d.Instance != "" &&
		strings.HasPrefix(d.Stage.Name, d.Target.Name+":") && strings.Count(d.Stage.Name, ":") == 1
	if d.Owner == nil || standsAlone {
		return d
	}
	return d.Owner.askedAs()
}

// tablesBehind returns the tables that the stage and all before it read, with those that they extend.
func (d *Declaration) tablesBehind() tableSet {
	tables, visited := tableSet{}, map[*Declaration]bool{}
	var visit func(*Declaration)
	visit = func(next *Declaration) {
		if next == nil || visited[next] {
			return
		}
		visited[next] = true
		for key := range next.read {
			for found := true; found && !tables[key]; {
				tables[key] = true
				key.instance, found = d.Plan.Config.parents[key]
			}
		}
		for _, name := range append(next.Stage.Needs(), next.included...) {
			visit(d.Plan.Declared[name])
		}
	}
	visit(d)
	visit(d.askedAs())
	return tables
}

// chainKeys are the keys at the top of the file that can shape a result.
var chainKeys = []string{"engine", "secret", "seed"}

// flags returns those of the call that bear on the stage.
func (d *Declaration) flags() []manifest.Flag {
	c := d.Plan.Config
	if len(c.overrides) == 0 {
		return nil
	}
	var flags []manifest.Flag
	tables := d.tablesBehind()
	for _, o := range c.overrides {
		if o.edit != nil || !tables[c.tableOf(strings.Split(o.Key, "."))] && !slices.Contains(chainKeys, o.Key) {
			continue
		}
		flags = slices.DeleteFunc(flags, func(earlier manifest.Flag) bool { return earlier.Key == o.Key })
		flag := manifest.Flag{Key: o.Key, Values: rewriteFlag(o.Key, o.Values, d.Plan.shareable)}
		if name, isFlag := strings.CutPrefix(o.Where, "--"); isFlag {
			flag.Name, _, _ = strings.Cut(name, " ")
		}
		flags = append(flags, flag)
	}
	return flags
}

// rewriteFlag is settings.Node.Rewrite for the values of a flag, which may spell a list or a table.
func rewriteFlag(key string, values []string, change func(path, texts []string) []string) []string {
	path := strings.Split(key, ".")
	if len(values) == 1 {
		text := settings.FlagText("", values[0])
		if node, err := text.Parsed(key); err == nil && node != text {
			return []string{node.Rewrite(path, change).TOML()}
		}
	}
	return change(path, slices.Clone(values))
}

// A writtenConfig is kingmaker.toml as the user wrote it, without what its tables inherit.
type writtenConfig struct {
	// top has the keys outside any table that can shape a result.
	top    *settings.Node
	tables map[tableKey]*settings.Node
}

func (c *Config) parseAsWritten() writtenConfig {
	file, _ := settings.Parse(ConfigName, c.text) // It has been parsed before.
	others := slices.DeleteFunc(file.Keys(), func(key string) bool { return slices.Contains(chainKeys, key) })
	written := writtenConfig{file.Without(others), map[tableKey]*settings.Node{}}
	for _, name := range others {
		if c.tables[name] == nil {
			continue
		}
		instances, _ := c.tables[name].splitInstances(file.Get(name)) // It has been split before.
		for instance, table := range instances {
			written.tables[tableKey{name, instance}] = table
		}
	}
	return written
}

// configLines returns the tables of kingmaker.toml that bear on the stage, as lines of TOML.
func (d *Declaration) configLines() []string {
	written := d.Plan.Config.written()
	lines := written.top.Rewrite(nil, d.Plan.shareable).Lines()
	byName := func(a, b tableKey) int {
		return cmp.Or(cmp.Compare(a.table, b.table), cmp.Compare(a.instance, b.instance))
	}
	for _, key := range slices.SortedFunc(maps.Keys(d.tablesBehind()), byName) {
		table := written.tables[key]
		if table == nil {
			continue
		}
		path, heading := []string{key.table}, key.table
		if key.instance != "" {
			path, heading = append(path, key.instance), key.table+"."+settings.QuoteKey(key.instance)
		}
		lines = append(append(lines, "["+heading+"]"), table.Rewrite(path, d.Plan.shareable).Lines()...)
	}
	return lines
}

// verbatimKeys hold words that a user's program gets as they are, so that a path in them cannot be spelt otherwise.
var verbatimKeys = []string{"args", "build", "cmd", "command", "env", "flags", "options", "params", "startup"}

// shareable makes the values of a key fit to leave this machine: it hides secrets, and shortens absolute paths.
func (p *Plan) shareable(path, texts []string) []string {
	texts = p.Config.hideSecrets(path, texts)
	if slices.ContainsFunc(path[1:], func(key string) bool { return slices.Contains(verbatimKeys, key) }) {
		return texts
	}
	for i, text := range texts {
		if short := p.Portable(text); short != text && !strings.HasPrefix(short, "~") && !strings.Contains(short, "/") {
			texts[i] = AsPath(short)
		} else {
			texts[i] = short
		}
	}
	return texts
}

// Portable returns an absolute path as seen from the workspace or from the home folder, if it lies in either.
func (p *Plan) Portable(name string) string {
	if !filepath.IsAbs(name) {
		return name
	}
	if inside := p.Relative(name); !filepath.IsAbs(inside) {
		return inside
	}
	home, err := os.UserHomeDir()
	if err != nil || filepath.Dir(home) == home {
		return name
	}
	if inside, ok := fspath.Inside(home, name); ok {
		return "~/" + inside
	}
	return name
}

// namesSecrets reports whether a key is the list of names whose values are secret, and not a variable called secret.
func namesSecrets(path []string) bool {
	last := len(path) - 1
	return path[last] == "secret" && (last == 0 || !slices.Contains(verbatimKeys, path[last-1]) && !strings.HasSuffix(path[last-1], "_options"))
}

func (c *Config) hideSecrets(path, texts []string) []string {
	if namesSecrets(path) {
		return texts
	}
	key := path[len(path)-1]
	if key != "text" {
		return secret.HideList(key, texts, c.secretNames()...)
	}
	for i, text := range texts {
		texts[i] = secret.HideFile(text, c.secretNames()...)
	}
	return texts
}

// findSecretNames gathers the names that any table calls secret.
func (c *Config) findSecretNames() []string {
	var names []string
	c.tree.Rewrite(nil, func(path, texts []string) []string {
		if namesSecrets(path) {
			names = append(names, listedWords(texts)...)
		}
		return texts
	})
	return names
}

// listedWords returns the words of a list that a flag may have spelt as one text.
func listedWords(texts []string) []string {
	var words []string
	rewriteFlag("secret", texts, func(_, listed []string) []string {
		words = append(words, listed...)
		return listed
	})
	return words
}

// Settings returns the keys behind a stage that are not at their defaults. Those of its own table have no prefix,
// so that two instances can be compared.
func (d *Declaration) Settings() map[string]string {
	c, given := d.Plan.Config, map[string]string{}
	if c.Where("seed") != "" {
		given["seed"], _ = c.tree.Get("seed").Text()
	}
	tables := d.tablesBehind()
	inherited := tableSet{}
	for key := range tables {
		if parent, derived := c.parents[key]; derived {
			inherited[tableKey{key.table, parent}] = true
		}
	}
	for key := range tables {
		if c.values[key] == nil || inherited[key] {
			continue
		}
		section := c.tables[key.table].Section(key.instance)
		for _, entry := range c.describe(key) {
			path := strings.Split(entry.Key, ".")
			node := c.tree.Get(path...)
			if entry.Value == entry.Default || node == nil {
				continue
			}
			if section == d.Section() {
				entry.Key = strings.TrimPrefix(entry.Key, section+".")
			}
			given[entry.Key] = d.Plan.plainText(path, node)
		}
	}
	return given
}

// plainText writes a value for people, in the same way whether the file or a flag gave it.
func (p *Plan) plainText(path []string, node *settings.Node) string {
	if parsed, err := node.Parsed(""); err == nil {
		node = parsed
	}
	node = node.Rewrite(path, p.shareable)
	items, isList := node.Items()
	if !isList {
		items = []*settings.Node{node}
	}
	var words []string
	for _, item := range items {
		word, isSingle := item.Text()
		if !isSingle {
			word = item.TOML()
		}
		words = append(words, word)
	}
	return strings.Join(words, ",")
}

// noteInvocation tells the stage how it was asked for.
func (d *Declaration) noteInvocation() {
	d.Stage.Target, d.Stage.Flags, d.Stage.Config = d.askedAs().Stage.Name, d.flags(), d.configLines
}
