package targets

// This file is the command config.

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
)

func init() {
	register(command{
		name: "config", args: "[TABLE or KEY]", summary: "Print every key with its value, default and meaning",
		example: "kingmaker config king", run: listConfig,
	})
}

// entries describes every key. A table that only has named instances is also shown for the name NAME.
func (c *config) entries() []settings.Entry {
	entries := settings.Describe("", c.rootSettings)
	for _, name := range slices.Sorted(maps.Keys(knownTables)) {
		t, first := knownTables[name], ""
		if t.namedOnly {
			first = "NAME"
		}
		for _, instance := range append([]string{first}, c.instances(t)...) {
			value, given := c.values[tableKey{name, instance}]
			if !given {
				value = t.fresh()
			}
			described := settings.Describe(t.section(instance), reflect.ValueOf(value).Elem().Interface())
			showLimits(name, described)
			entries = append(entries, described...)
		}
	}
	return entries
}

func listConfig(_ context.Context, c *call) error {
	if err := c.wantArgs(0, 1); err != nil {
		return err
	}
	cfg, err := c.config()
	if err != nil {
		return err
	}
	var entries []settings.Entry
	known := slices.Collect(maps.Keys(knownTables))
	for _, entry := range cfg.entries() {
		known = append(known, entry.Key)
		if len(c.args) == 0 || strings.HasPrefix(entry.Key+".", c.args[0]+".") {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return usagef("unknown key %q%s", c.args[0], suggest.Hint(c.args[0], known))
	}
	return c.emit(struct {
		Keys []settings.Entry `json:"keys"`
	}{entries}, func() {
		for _, entry := range entries {
			origin := "the default"
			if where := cfg.where(strings.Split(entry.Key, ".")...); where != "" {
				origin = where + "; default " + entry.Default
			}
			c.printf("%s = %s  %s\n    %s\n", entry.Key, terminal.Clean(entry.Value), terminal.Paint(c.out, terminal.Dim, "# "+origin), entry.Help)
		}
	})
}
