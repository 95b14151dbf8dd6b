package declare

// This file holds the flags and arguments that several targets share.

import (
	"cmp"
	"slices"

	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

func sideFlags(table string) []call.Flag {
	return []call.Flag{
		{Name: "candidate", Key: table + ".candidate", Help: "put this `ENGINE` on trial"},
		{Name: "baseline", Key: table + ".baseline", Help: "compare it with this `ENGINE`, or with itself at this git revision"},
	}
}

// recordFlags returns the flags that set a table's keys of the same names.
func recordFlags(table string, flags ...call.Flag) []call.Flag {
	for i, f := range flags {
		flags[i].Key = table + "." + cmp.Or(f.Key, f.Name)
	}
	return flags
}

var (
	recordOutputFlag   = call.Flag{Name: "output", Help: "write to this `FILE`; .zst or .gz compresses"}
	recordCompressFlag = call.Flag{Name: "compress", Help: "compress the output in this `FORMAT`: zst or gz"}
	recordPresetFlag   = call.Flag{Name: "preset", Help: "start from the filters of this `PRESET`: viri, leorik or none"}
)

// argumentsAs returns a Prepare that gives a key the target's arguments, if there are any.
func argumentsAs(key string) func(*call.Call) error {
	return func(c *call.Call) error {
		if len(c.Args) > 0 {
			c.SetOwn(key, c.Args...)
		}
		return nil
	}
}

// searchArguments is argumentsAs for a table that searches.
func searchArguments(table, key string) func(*call.Call) error {
	return func(c *call.Call) error { return cmp.Or(argumentsAs(key)(c), replaceLimit(c, table)) }
}

// playFlags are the flags of a table that plays games.
func playFlags(table string) []call.Flag {
	return append(searchFlags(table),
		call.Flag{Name: "book", Kind: call.ListFlag, Key: table + ".book", Help: "take the openings from these PGN or EPD `FILES`"},
		call.Flag{Name: "openings", Key: table + ".openings", Help: "start from this `KIND` of position: standard, chess960 or dfrc"},
	)
}

// searchFlags set the limit of a table that searches. Its target must call replaceLimit.
func searchFlags(table string) []call.Flag {
	return []call.Flag{
		{Name: "nodes", Key: table + ".nodes", Help: "search `N` nodes a move"},
		{Name: "depth", Key: table + ".depth", Help: "search `N` plies deep"},
		{Name: "movetime", Key: table + ".movetime", Help: "search `N` milliseconds a move"},
		{Name: "clock", Key: table + ".clock", Help: "play on a clock of `SECONDS`, with an optional increment: 10+0.1"},
	}
}

// replaceLimit lets a limit given as a flag take the place of another kind in kingmaker.toml.
func replaceLimit(c *call.Call, table string) error {
	limits := searchFlags(table)
	if !slices.ContainsFunc(limits, func(f call.Flag) bool { return c.Flags[f.Name] != nil }) {
		return nil
	}
	if c.Flags["nodes"] == nil { // A soft limit goes with its hard one.
		limits = append(limits, call.Flag{Name: "soft_nodes", Key: table + ".soft_nodes"})
	}
	for _, f := range limits {
		if c.Flags[f.Name] != nil {
			continue
		}
		none := "0"
		if f.Name == "clock" {
			none = ""
		}
		// It goes first, so that --set still wins, and a clash with it is still reported.
		c.Overrides = slices.Insert(c.Overrides, 0, plan.Override{Where: "the command line", Key: c.InstanceKey(f.Key), Values: []string{none}})
	}
	return nil
}
