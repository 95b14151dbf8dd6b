package plan

// This file turns a table with a sweep into an instance for each combination of values.

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/internal/sys/word"
)

// maxSweep is the most instances that one table may make.
const maxSweep = 1000

// An axis is a key that a sweep varies.
type axis struct {
	path   []string
	values []*settings.Node
}

// readSweep lists the axes in the table sweep, or in the table at a path within it. key is the node's dotted name.
func readSweep(node *settings.Node, key string, within []string) ([]axis, error) {
	if node == nil {
		return nil, nil
	}
	node, err := node.Parsed(key)
	if err != nil {
		return nil, err
	}
	if values, isList := node.Items(); isList && len(values) > 0 && len(within) > 0 {
		return []axis{{within, values}}, nil
	}
	switch {
	case !node.IsTable() && len(within) == 0:
		return nil, fmt.Errorf("%s: %s must be a table of lists, such as { hidden = [32, 64] }", node.Where, key)
	case !node.IsTable():
		return nil, fmt.Errorf("%s: %s must be a list of the values to try, such as [32, 64]", node.Where, key)
	}
	var axes []axis
	for _, name := range node.Keys() {
		steps := []string{name}
		if len(within) == 0 {
			steps = strings.Split(name, ".") // "sprt.elo1" in quotes means what it does without them.
		}
		inner, err := readSweep(node.Get(name), key+"."+name, slices.Concat(within, steps))
		if err != nil {
			return nil, err
		}
		axes = append(axes, inner...)
	}
	return axes, nil
}

// maxValueLabel is the longest that a value may be in an instance's name.
const maxValueLabel = 24

// labels names each value by the key and the value, as in hidden32 or result_weight0_3. A value that
// is secret, long, a list or a table, or that reads like an earlier one, is named by its place in the list.
func (a axis) labels(secretNames []string) []string {
	key := a.path[len(a.path)-1]
	prefix := strings.Trim(word.Plain(key, "+-", "_"), "_+-")
	var labels []string
	for i, value := range a.values {
		text, _ := value.Text()
		plain := strings.Trim(word.Plain(text, "+-", "_"), "_")
		label := prefix + "_" + plain
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			label = prefix + plain
		}
		if plain == "" || len(plain) > maxValueLabel || secret.Hide(key, text, secretNames...) != text || slices.Contains(labels, label) {
			label = fmt.Sprintf("%s_no%d", prefix, i+1)
		}
		labels = append(labels, label)
	}
	return labels
}

// A combination is one instance of a sweep.
type combination struct {
	labels []string
	keys   *settings.Node
}

func (v variant) combinations(section string, secret []string) ([]combination, error) {
	all := []combination{{keys: v.keys}}
	for _, a := range v.axes {
		if len(all)*len(a.values) > maxSweep {
			return nil, fmt.Errorf("%s: the sweep of [%s] makes more than %d instances; try fewer values", a.values[0].Where, section, maxSweep)
		}
		var longer []combination
		labels := a.labels(secret)
		for _, c := range all {
			for i, value := range a.values {
				longer = append(longer, combination{append(slices.Clone(c.labels), labels[i]), c.keys.With(a.path, value)})
			}
		}
		all = longer
	}
	return all, nil
}

// ownOutputs gives an instance of a sweep its own files, by adding a suffix to the names that the table gives.
func (v variant) ownOutputs(keys *settings.Node, suffix string) (*settings.Node, error) {
	for _, key := range outputKeys {
		swept := slices.ContainsFunc(v.axes, func(a axis) bool { return a.path[0] == key })
		if keys.Get(key) == nil || swept {
			continue
		}
		files, err := keys.Get(key).Parsed(key)
		if err != nil {
			return nil, err
		}
		keys = keys.With([]string{key}, files.Rewrite(nil, func(_, names []string) []string {
			for i, name := range names {
				names[i] = withSuffix(name, suffix)
			}
			return names
		}))
	}
	return keys, nil
}

// withSuffix turns data/a.bin.zst into data/a-SUFFIX.bin.zst, and plots/ into plots-SUFFIX/.
func withSuffix(file, suffix string) string {
	if folder, isFolder := strings.CutSuffix(file, "/"); isFolder {
		return folder + "-" + suffix + "/"
	}
	folder, name := path.Split(file)
	stem, _, _ := strings.Cut(name, ".")
	return folder + stem + "-" + suffix + name[len(stem):]
}

// expand returns every instance of a family with all of its keys, and notes which came from which.
// The table of a sweep gets the keys of its first instance.
func (c *Config) expand(f family) (map[string]*settings.Node, error) {
	tables := map[string]*settings.Node{}
	// A sweep comes before the tables that adjust its instances, since its name begins theirs.
	for _, instance := range slices.Sorted(maps.Keys(f.written)) {
		if tables[instance] != nil {
			continue
		}
		v, err := f.resolve(instance, nil)
		if err != nil {
			return nil, err
		}
		tables[instance] = v.keys
		if v.parent != nil {
			c.parents[tableKey{f.table.name, instance}] = *v.parent
		}
		if len(v.axes) > 0 {
			if err := c.expandSweep(f, instance, v, tables); err != nil {
				return nil, err
			}
		}
	}
	return tables, nil
}

func (c *Config) expandSweep(f family, instance string, v variant, tables map[string]*settings.Node) error {
	combinations, err := v.combinations(f.table.Section(instance), c.Secret)
	if err != nil {
		return err
	}
	tables[instance] = combinations[0].keys
	sweep := tableKey{f.table.name, instance}
	for _, combination := range combinations {
		suffix := strings.Join(combination.labels, "-")
		name := strings.TrimPrefix(instance+"-"+suffix, "-")
		if tables[name] != nil {
			return fmt.Errorf("%s: the sweep of [%s] makes a second instance named %s; rename the table", v.keys.Where, f.table.Section(instance), name)
		}
		keys, err := v.ownOutputs(combination.keys, suffix)
		if err != nil {
			return err
		}
		if adjusted := f.written[name]; adjusted != nil { // As by a flag of that one instance.
			keys = adjusted.Over(keys)
		}
		tables[name] = keys
		c.sweeps[sweep] = append(c.sweeps[sweep], name)
		c.parents[tableKey{f.table.name, name}] = instance
	}
	return nil
}

// Sweep lists the instances that a table's sweep makes, in the order of its values. It is nil for a table with no sweep.
func (c *Config) Sweep(t AnyTable, instance string) []string {
	if t == nil {
		return nil
	}
	return c.sweeps[tableKey{t.Name(), instance}]
}

// Members lists the targets that a name stands for: each instance of a sweep, or else the name itself.
func (p *Plan) Members(word string) []string {
	if members := p.sweptTargets(word); members != nil {
		return members
	}
	return []string{word}
}

// sweptTargets is nil unless the word names a sweep.
func (p *Plan) sweptTargets(word string) []string {
	if stages := p.Config.Sweep(stagesTable, word); stages != nil {
		return stages
	}
	a, instance := p.Catalog.Find(word)
	if a == nil {
		return nil
	}
	var targets []string
	for _, member := range p.Config.Sweep(a.Table, instance) {
		targets = append(targets, Qualified(a.Name, member))
	}
	return targets
}

// orSweep returns declare, or for a sweep a declaration that stands for all its instances.
func (p *Plan) orSweep(word string, declare func(*Declaration) error) func(*Declaration) error {
	members := p.sweptTargets(word)
	if members == nil {
		return declare
	}
	return func(d *Declaration) error {
		for _, member := range members {
			d.Include(member)
		}
		return nil
	}
}

// SweepError says that a sweep was named where only one of its instances will do.
func SweepError(name string, members []string) error {
	return fmt.Errorf("%s is a sweep of %d instances; name one, such as %s", name, len(members), members[0])
}
