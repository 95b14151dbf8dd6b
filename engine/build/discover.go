// Finding the engine among what a build has written, by asking each program.

package build

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/observe"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
)

// Found is the engine that a build makes, in the terms of its table.
type Found struct {
	Binary   string
	Beside   []string
	Protocol string
	// Files holds what it opens in the folder that it runs in, and the build does not put there: the path in the user's tree, by name.
	Files map[string]string
	// Programs counts those that might have been the engine.
	Programs int
}

// ErrNoEngine means that the build succeeded, and that nothing which it made answers as an engine.
var ErrNoEngine = errors.New("no program that answers uci or xboard")

// A candidate is a file that can be run.
type candidate struct {
	name string
	// protocols are those to try, and rank is lower for what looks more like an engine.
	protocols []string
	rank      int
	likely    bool
}

// These bound the time that programs can take which neither answer nor end.
const mostTried, mostLikely = 5, 2

func (a *attempt) discover(ctx context.Context) error {
	candidates := a.candidates()
	var reasons string
	for _, c := range candidates[:min(len(candidates), mostTried)] {
		found, err := a.try(ctx, c)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			found.Programs = len(candidates)
			a.p.Discovered(found)
			return nil
		}
		reasons += fmt.Sprintf("\n%s: %s", c.name, a.p.withUserPaths(err.Error(), a.tree, a.sources))
	}
	if len(a.p.Build) == 0 {
		return fmt.Errorf("%s holds %w%s", a.p.Dir, ErrNoEngine, reasons)
	}
	return fmt.Errorf("`%s` made %w%s", a.p.commandLine(), ErrNoEngine, reasons)
}

var (
	mentionsEngine = regexp.MustCompile(`(?i)(\b|_)uci|xboard`)
	mainScript     = regexp.MustCompile(`^(main|__main__|index)\.`)
)

// candidates lists the programs that the build wrote, or with no build those among the sources, the likeliest first.
func (a *attempt) candidates() (list []candidate) {
	// intermediate matches what build tools make for themselves.
	intermediate := regexp.MustCompile(`(^|/)(\.[^/]+|CMakeFiles|zig-cache|meson-private|node_modules|obj|test-classes)/|(^|/)target/(.*/)?(deps|build|incremental)/|\.(o|so[.\d]*|dylib|a|sh)$`)
	_ = fs.WalkDir(os.DirFS(a.tree), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || intermediate.MatchString(name) {
			return nil
		}
		info, err := os.Stat(a.path(name))
		if err == nil && info.Mode().IsRegular() && (len(a.p.Build) == 0 || info.ModTime().After(placedDate)) {
			if c, ok := a.candidate(name, info); ok {
				list = append(list, c)
			}
		}
		return nil
	})
	slices.SortStableFunc(list, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(x.rank, y.rank), cmp.Compare(strings.Count(x.name, "/"), strings.Count(y.name, "/")), cmp.Compare(len(x.name), len(y.name)))
	})
	for i := range min(len(list), mostLikely) {
		list[i].likely = true
	}
	return list
}

func (a *attempt) candidate(name string, info fs.FileInfo) (c candidate, ok bool) {
	kind := path.Ext(name)
	isScript := slices.Contains(scriptKinds, kind)
	if kind != classSuffix && !engineio.IsInterpreted(name) && info.Mode()&0o100 == 0 && kind != ".exe" {
		return c, false
	}
	content, err := os.ReadFile(a.path(name))
	switch {
	case err != nil, kind == classSuffix && !hasMain(content):
		return c, false
	case kind == ".dll" && !fspath.Exists(a.path(strings.TrimSuffix(name, kind)+".runtimeconfig.json")):
		return c, false
	case isScript && !mentionsEngine.Match(content) && !mainScript.MatchString(path.Base(name)):
		return c, false // A script that has nothing to do with engines may do anything when it is run.
	case len(a.p.Build) == 0 && kind != classSuffix && !engineio.IsInterpreted(name):
		return c, false
	}
	uci, xboard := bytes.Contains(content, []byte("uciok")), bytes.Contains(content, []byte("protover"))
	c = candidate{name: name, protocols: []string{engineio.UCI, engineio.Xboard}, rank: 2}
	if xboard && !uci {
		slices.Reverse(c.protocols)
	}
	switch {
	case uci || xboard:
		c.rank = 0
	case kind == ".jar" || isScript || mentionsEngine.MatchString(name):
		c.rank = 1
	}
	return c, true
}

var (
	scriptKinds = []string{".py", ".js", ".mjs", ".cjs"}
	// codeKinds are loaded when they are first needed, so where a trial has read one, all of its kind in that folder are kept.
	codeKinds = append([]string{".dll", ".so", ".dylib", ".jar"}, scriptKinds...)
)

// try runs a candidate as it will be run later, in its own folder. Files that it looks for there and the user has are given to it.
func (a *attempt) try(ctx context.Context, c candidate) (found Found, err error) {
	program, err := readBinary(a.path(c.name))
	if err != nil {
		return found, err
	}
	dir := filepath.Dir(program.path)
	found = Found{Binary: c.name, Files: map[string]string{}}
	var failure error
	for i := 0; i < len(c.protocols); {
		patience := glanceTime
		if i == 0 && c.likely {
			patience = answerTime
		}
		seen, err := greet(ctx, program.path, c.protocols[i], a.tree, patience)
		gave, giveErr := a.giveMissed(seen, dir, found.Files)
		switch {
		case giveErr != nil:
			return found, giveErr
		case gave:
		case err == nil:
			found.Protocol = c.protocols[i]
			if strings.HasSuffix(c.name, classSuffix) {
				return found, nil
			}
			found.Beside, err = a.besideOf(seen, program.path, found.Files)
			return found, err
		default:
			failure = cmp.Or(failure, err)
			i++
		}
	}
	return found, failure
}

// giveMissed copies into dir what a program missed there, if the user has it at that place or at the top of the tree. It adds those to given.
func (a *attempt) giveMissed(seen runner.Seen, dir string, given map[string]string) (gave bool, _ error) {
	place, _ := filepath.Rel(a.tree, dir) // It lies in the tree.
	for _, access := range seen.Inside {
		name, inside := fspath.Inside(fspath.Real(dir), access.Real)
		if !inside || access.Kind != observe.Absent || access.Written || given[name] != "" || strings.Contains(name, "__pycache__") {
			continue
		}
		for _, from := range []string{path.Join(filepath.ToSlash(place), name), name} {
			if file, _ := a.p.find(from); fspath.IsFile(file) && given[name] == "" {
				given[name], gave = from, true
				if err := copyIn(file, filepath.Join(dir, name)); err != nil {
					return false, err
				}
			}
		}
	}
	return gave, nil
}

var globSymbol = regexp.MustCompile(`[*?[\]{}\\]`)

// besideOf returns globs for the files of the tree that a program has read.
func (a *attempt) besideOf(seen runner.Seen, program string, given map[string]string) (globs []string, _ error) {
	if kind := filepath.Ext(program); !seen.Watched && slices.Contains(scriptKinds, kind) {
		return []string{"**/*" + kind}, nil
	} else if slices.Contains(scriptKinds, kind) {
		globs = append(globs, "*"+kind)
	}
	for _, access := range seen.Inside {
		name, inside := fspath.Inside(fspath.Real(filepath.Dir(program)), access.Real)
		if !access.Read || access.Written && access.Kind == observe.Absent || !fspath.IsFile(access.Real) || access.Real == fspath.Real(program) || given[name] != "" {
			continue
		}
		if !inside {
			return nil, fmt.Errorf("it answers, but reads %s, and an engine can only be given files in or below its own folder", name)
		}
		name = globSymbol.ReplaceAllString(name, `\$0`)
		if kind := path.Ext(name); slices.Contains(codeKinds, kind) {
			name = path.Join(path.Dir(name), "*"+kind)
		}
		globs = append(globs, name)
	}
	return slices.Compact(slices.Sorted(slices.Values(globs))), nil
}
