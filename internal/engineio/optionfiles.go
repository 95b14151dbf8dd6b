// The files that an engine's options name. An engine that cannot find or use one plays on without it.

package engineio

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/observe"
)

// netOption matches the names of the options by which engines take a network. No protocol has a type for them.
var netOption = regexp.MustCompile(`(?i)^(eval ?file.*|(nnue|net|network|weights?)[ _]?(file|path|name)?)$`)

// IsNetOption reports whether an option is one of those.
func IsNetOption(name string) bool { return netOption.MatchString(name) }

// noFile matches the words that stand for no file, or for one that is built in.
var noFile = regexp.MustCompile(`(?i)^(<.*>|none|default|internal|)$`)

const trustAdvice = "; if that is as it should be, set trust_files = true in its table"

// isGiven reports whether an option's value is the path of one of the engine's inputs, which it is not expected to write.
func isGiven(value string) bool { return strings.HasPrefix(value, Home+"/"+NamedDir+"/") }

// mayName leaves out the values that are numbers or switches.
func mayName(value string) bool {
	numeric := strings.Trim(value, "+-.0123456789") == ""
	return !numeric && value != "true" && value != "false" && !noFile.MatchString(value)
}

// checkFiles refuses an engine that does not use the files that it is given. An option may turn a net or a
// book off on purpose, as "Use NNUE" does, so the engine is refused only if it fails with no such option too.
func (t Trial) checkFiles(ctx context.Context, files []recipe.File, scratch func() (string, error)) error {
	if !t.checksFiles() {
		return nil
	}
	check := func(t Trial) error {
		if err := t.checkOptionFiles(ctx, files, scratch); err != nil {
			return err
		}
		return t.checkNet(ctx, files, scratch)
	}
	refusal := check(t)
	plain := t
	plain.Settings.Options = maps.Clone(t.Settings.Options)
	maps.DeleteFunc(plain.Settings.Options, func(_, value string) bool { return !mayName(value) })
	if refusal != nil && len(plain.Settings.Options) < len(t.Settings.Options) && check(plain) == nil {
		return ctx.Err()
	}
	return refusal
}

func (t Trial) checksFiles() bool {
	return !t.TrustFiles && (t.Net != nil || slices.ContainsFunc(slices.Collect(maps.Values(t.Settings.Options)), mayName))
}

// checkOptionFiles watches the engine start and search, to see what it makes of each option that may name a file.
func (t Trial) checkOptionFiles(ctx context.Context, files []recipe.File, scratch func() (string, error)) error {
	s := New(t.Settings, ownFiles(files), scratch)
	s.onTrial = true
	about, err := s.About(ctx)
	if err != nil && s.protocol != nil {
		about = *s.protocol.about() // It may have stopped for want of the file.
	}
	searched := err == nil && !t.NeverSearches && s.searchOpeningAndEnding(ctx)
	_ = s.Close()
	watched := len(s.tried) > 0
	var accesses []observe.Access
	for _, running := range s.tried {
		trace := running.Trace()
		watched = watched && trace.Refused == "" && len(trace.Unseen) == 0
		accesses = append(accesses, trace.Accesses...)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Settings.Options)) {
		configured := t.Settings.Options[name]
		option, _ := about.option(name)
		if option.kind != "string" || !mayName(configured) || configured == option.fallback {
			continue
		}
		file := s.home.expand(configured)
		if !filepath.IsAbs(file) {
			file = filepath.Join(s.home.dir, file)
		}
		_, err := os.Stat(file)
		sought, used := useOf(file, accesses)
		switch {
		case used:
		case err != nil && (sought || netOption.MatchString(name)):
			return s.errorf("its option %s names %s, which does not exist; paths are relative to the workspace", name, configured)
		case isGiven(configured) && watched && searched:
			return s.errorf("its option %s names %s, which it never reads%s", name, path.Base(configured), trustAdvice)
		}
	}
	return ctx.Err()
}

// searchOpeningAndEnding gives the engine cause to open a book, a net or a table. It reports whether the engine searched.
func (s *Session) searchOpeningAndEnding(ctx context.Context) bool {
	limit, ok := s.smallLimit(ctx)
	s.trialSearches = true
	for _, fen := range []string{chess.StartFEN, trialFEN, "8/8/4k3/8/8/3K4/3P4/8 w - - 0 60"} {
		position, _ := chess.ParseFEN(fen)
		if ok {
			_, err := s.searchOnce(ctx, &position, limit)
			ok = err == nil
		}
	}
	return ok
}

// useOf says whether a program looked in vain for a file, and whether it read or made it, or another of that name in its place.
func useOf(file string, accesses []observe.Access) (sought, used bool) {
	for _, a := range accesses {
		if filepath.Base(a.Path) == filepath.Base(file) || fspath.Within(a.Path, file) {
			sought = sought || a.Kind == observe.Absent && fspath.Within(a.Path, file)
			used = used || a.Written || a.Read && a.Kind != observe.Absent
		}
	}
	return sought, used
}
