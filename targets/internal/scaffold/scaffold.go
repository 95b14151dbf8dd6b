// Package scaffold writes a first configuration: it finds the games, and how an engine is built.
package scaffold

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/rawjson"
)

// Config returns the text of kingmaker.toml.
func Config(pgn []string, e Engine) string {
	var text strings.Builder
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(&text, format+"\n", args...) }
	line("# `kingmaker config` lists every key, with its default and meaning.\nseed = 1\n\n[games]")
	switch {
	case len(pgn) > 0:
		line("pgn = %s", toml(pgn))
	case e.Build != nil && !e.Dumps:
		line("# The engine's own games. Name PGN files here to use those, as in [\"games/*.pgn\"].\npgn = \"selfplay\"")
	default:
		line("# Until this names your games, the bundled sample is read.\n# pgn = [\"games/*.pgn\"]")
	}
	line("# filter = \"WhiteElo>=2400;BlackElo>=2400\"\n\n[engines.%s]\ndir = %s", e.Name, toml(e.Dir))
	if e.Build == nil {
		line("# Edit %s, then run `kingmaker all` and `kingmaker gate`.", path.Join(e.Dir, "eval.c"))
		return text.String()
	}
	if e.Note != "" {
		line("# %s", e.Note)
	}
	line("build = %s\n# The engine's program, as a path in dir.\nbinary = %s", toml(e.Build), toml(e.Binary))
	if len(e.Beside) > 0 {
		line("# What it needs from its own folder.\nbeside = %s", toml(e.Beside))
	}
	if e.Protocol == engineio.Xboard {
		line("protocol = %s", toml(e.Protocol))
	}
	if len(e.Files) > 0 {
		line("# What it opens when it runs.\nfiles = [")
		for _, name := range slices.Sorted(maps.Keys(e.Files)) {
			line(`  { from = %s, to = %s, at = "run" },`, toml(path.Join(e.Dir, e.Files[name])), toml(name))
		}
		line("]")
	}
	switch {
	case e.Flags != nil:
		line("# The net to build in: a file, or the target net. Generations put their own here.\nflags = %s", toml(e.Flags))
	case e.TakesNet:
		line("# Its makefile chooses the net. To build in another, name a file or the target net.\n# flags = [\"EVALFILE=net\"]")
	case len(e.Build) > 0 && strings.HasSuffix(e.Build[0], "make"):
		line("# flags = [\"CFLAGS=-O3\"]")
	}
	if e.Dumps {
		line("\n[king]\nengine = %s", toml(e.Name))
	}
	return text.String()
}

// toml writes a string or a list of them, for which JSON is valid TOML.
func toml[T string | []string](value T) string {
	text, _ := rawjson.Plain(value) // Strings always encode.
	return strings.ReplaceAll(text, `","`, `", "`)
}

var globSymbol = regexp.MustCompile(`[*?[\]{}\\]`)

// FindPGN returns a glob for each kind of PGN file in each folder near the top of root, other than those to skip.
func FindPGN(root string, skip ...string) (globs []string) {
	const deepest = 2
	pgnSuffix := regexp.MustCompile(`(?i)\.pgn(\.(zst|gz|bz2|xz|zip|7z))?$`)
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(skip, name) || strings.Count(name, "/") >= deepest):
			return fs.SkipDir
		case !entry.IsDir() && entry.Name()[0] != '.' && pgnSuffix.MatchString(name):
			glob := path.Join(path.Dir(name), "*"+pgnSuffix.FindString(name))
			if globSymbol.MatchString(path.Dir(name)) {
				glob = name
			}
			if !slices.Contains(globs, glob) {
				globs = append(globs, glob)
			}
		}
		return nil
	})
	return globs
}

// plainName makes a name fit for a table's heading.
func plainName(name string) string {
	return cmp.Or(strings.Trim(regexp.MustCompile(`[^a-z0-9_-]+`).ReplaceAllString(strings.ToLower(name), "-"), "-"), "mine")
}
