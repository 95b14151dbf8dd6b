package commands

// This file is the command config.

import (
	"context"
	"strings"

	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// Config is the command config.
var Config = call.Command{
	Name: "config", Args: "[TABLE or KEY]", Summary: "Print every key with its value, default and meaning",
	Example: "kingmaker config king", Run: listConfig,
}

func listConfig(_ context.Context, c *call.Call) error {
	cfg, err := c.Config()
	if err != nil {
		return err
	}
	var entries []settings.Entry
	known := cfg.TableNames()
	for _, entry := range cfg.Entries() {
		known = append(known, entry.Key)
		if len(c.Args) == 0 || strings.HasPrefix(entry.Key+".", c.Args[0]+".") {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return call.Usagef("unknown key %q%s", c.Args[0], suggest.Hint(c.Args[0], known))
	}
	return c.Emit(struct {
		Keys []settings.Entry `json:"keys"`
	}{entries}, func() {
		for _, entry := range entries {
			origin := "the default"
			if where := cfg.Where(strings.Split(entry.Key, ".")...); where != "" {
				origin = where + "; default " + entry.Default
			}
			c.Printf("%s = %s  %s\n    %s\n", entry.Key, terminal.Clean(entry.Value), terminal.Paint(c.Out, terminal.Dim, "# "+origin), entry.Help)
		}
	})
}
