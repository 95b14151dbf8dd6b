// Building an engine again and again with a few of its sources changed, as a tuner does.
//
// These builds are not watched, and share a tree so that compilers can work incrementally. That is safe
// because none is a result: the patch that a tuner ends with is built afresh and checked against them.

package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/internal/sys/shell"
	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

// A Rebuild is the part of Params that a Rebuilder needs. Its secrets are hidden, so that it may be stored.
type Rebuild struct {
	Build, Flags       []string
	Binary             string
	Beside, Executable []string
	Env, Tools         map[string]string
}

// Rebuild returns how to repeat the build. secrets names those beyond the usual ones.
func (p Params) Rebuild(secrets []string) Rebuild {
	env := map[string]string{}
	for name, value := range p.Control.Passed {
		if !slices.Contains(p.Control.Unasked, name) {
			env[name] = runner.Recorded(name, value, secrets...)
		}
	}
	maps.Copy(env, secret.HideMap(p.Env, secrets...))
	return Rebuild{secret.HideList("build", p.Build, secrets...), secret.HideList("flags", p.Flags, secrets...), p.Binary, p.Beside, p.Executable, env, p.Tools}
}

func (r Rebuild) params() Params {
	revealed := func(words []string) (all []string) {
		for _, word := range words {
			all = append(all, secret.Reveal(word))
		}
		return all
	}
	p := Params{Build: revealed(r.Build), Flags: revealed(r.Flags), Binary: r.Binary, Beside: r.Beside, Executable: r.Executable, Env: map[string]string{}}
	for name, value := range r.Env {
		p.Env[name] = secret.Reveal(value)
	}
	return p
}

// A Rebuilder holds a tree of its own until it is closed, and then leaves it to the next with the same sources.
type Rebuilder struct {
	attempt
	// patched has the present text of each source that is not as it was given.
	patched map[string]string
	// kept names the folders of the latest programs, the oldest first.
	kept []string
}

// mostKeptPrograms covers a group of probes, which is asked about one chunk of positions after another.
// A closed Rebuilder keeps fewer: the next will want little but the engine as it is.
const mostKeptPrograms, keptWhenClosed = 80, 4

// rebuilderLedger is what a closed Rebuilder leaves in its folder.
type rebuilderLedger struct{ Patched, Kept []string }

// NewRebuilder takes the sources, each named by its path in the tree.
func NewRebuilder(r Rebuild, sources []recipe.File, scratch func() (string, error)) (*Rebuilder, error) {
	sources = slices.SortedFunc(slices.Values(sources), func(a, b recipe.File) int { return strings.Compare(a.Name(), b.Name()) })
	key := fmt.Sprintf("%q", r)
	for _, file := range sources {
		key += fmt.Sprint(file.Name(), file.Digest())
	}
	private, err := newFolder(scratch, nil, "probes"+digest.OfString(key).String()[:10])
	if err != nil {
		return nil, err
	}
	b := &Rebuilder{attempt: attempt{p: r.params(), sources: sources, folder: private, tree: private.tree()}, patched: map[string]string{}}
	var ledger rebuilderLedger
	warm := json.Unmarshal(private.ledger, &ledger) == nil
	b.kept = ledger.Kept
	for _, file := range sources {
		if err == nil && (!warm || slices.Contains(ledger.Patched, file.Name())) {
			err = b.restore(file)
		}
	}
	if err := errors.Join(err, b.writeCompilers()); err != nil {
		private.leave(nil)
		return nil, err
	}
	return b, nil
}

func (b *Rebuilder) restore(file recipe.File) error {
	delete(b.patched, file.Name())
	_ = os.Remove(b.path(file.Name())) // It is not there yet in a new tree.
	_, err := filecopy.Into(b.tree, file, b.p.modeOf(file))
	return err
}

// Close lets go of the tree.
func (b *Rebuilder) Close() error {
	b.forgetPrograms(keptWhenClosed)
	ledger, err := json.Marshal(rebuilderLedger{slices.Collect(maps.Keys(b.patched)), b.kept})
	if err != nil || !b.folder.lasts || os.WriteFile(b.folder.ledgerPath(), ledger, 0o600) != nil {
		b.folder.leave(nil)
		return nil
	}
	return b.folder.lock.Close()
}

func (b *Rebuilder) forgetPrograms(keep int) {
	for ; len(b.kept) > keep; b.kept = b.kept[1:] {
		_ = fspath.RemoveAll(filepath.Join(b.folder.dir, b.kept[0])) // It goes with the folder at the latest.
	}
}

// Build returns the binary, and then the files that go beside it, for the sources with these texts in place of their own.
func (b *Rebuilder) Build(ctx context.Context, texts map[string]string) ([]recipe.File, error) {
	name := "program-" + digest.OfString(fmt.Sprintf("%q", texts)).String()
	dir := filepath.Join(b.folder.dir, name)
	if !slices.Contains(b.kept, name) {
		if err := b.make(ctx, texts, dir); err != nil {
			return nil, err
		}
	}
	b.kept = append(slices.DeleteFunc(b.kept, func(other string) bool { return other == name }), name)
	b.forgetPrograms(mostKeptPrograms)
	return readProgram(dir)
}

func (b *Rebuilder) make(ctx context.Context, texts map[string]string, dir string) error {
	if err := errors.Join(b.patch(texts), b.removeClasses()); err != nil {
		return err
	}
	if len(b.p.Build) > 0 {
		b.stdout, b.stderr = nil, nil
		_, b.err = runner.Program{
			Words: b.p.command(), Dir: b.tree, Env: append(b.environment(), b.cheapSettings()...), Stdout: &b.stdout, Stderr: &b.stderr,
			Control: runner.Control{Unwatched: true, Passed: runner.SearchPaths()},
		}.Run(ctx)
		if ctx.Err() != nil {
			b.folder.lasts = false // A compiler that was killed may have left half an object.
			return ctx.Err()
		} else if b.err != nil {
			return b.failure()
		}
	}
	program, err := b.p.collect(b.tree)
	if err != nil {
		return err
	}
	return writeProgram(dir, program)
}

// patch writes the texts, and makes every source look new, since a makefile may not know which objects depend on a header.
// Cargo does know, and would run a build script again.
func (b *Rebuilder) patch(texts map[string]string) error {
	now, isCargo := time.Now(), len(b.p.Build) > 0 && filepath.Base(b.p.Build[0]) == "cargo"
	for _, file := range b.sources {
		var err error
		text, wanted := texts[file.Name()]
		old, isPatched := b.patched[file.Name()]
		switch {
		case wanted && (!isPatched || old != text):
			b.patched[file.Name()] = text
			err = os.WriteFile(b.path(file.Name()), []byte(text), 0o644)
		case !wanted && isPatched:
			err = b.restore(file)
		}
		if err == nil && !isCargo && lexer.LanguageOf(file.Name()) != nil {
			err = os.Chtimes(b.path(file.Name()), now, now)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeClasses leaves javac none of its earlier work: within a module it prefers a class to a newer source.
func (b *Rebuilder) removeClasses() error {
	isSource, hasJava := map[string]bool{}, false
	for _, file := range b.sources {
		isSource[file.Name()], hasJava = true, hasJava || filepath.Ext(file.Name()) == ".java"
	}
	if !hasJava {
		return nil
	}
	return fs.WalkDir(os.DirFS(b.tree), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(name) != classSuffix || isSource[name] {
			return err
		}
		return os.Remove(b.path(name))
	})
}

// cheapSettings turn optimisation down, which makes a build many times quicker and changes no score.
func (b *Rebuilder) cheapSettings() []string {
	return []string{
		"CARGO_PROFILE_RELEASE_OPT_LEVEL=1", "CARGO_PROFILE_RELEASE_LTO=off", "CARGO_PROFILE_RELEASE_INCREMENTAL=true",
		"CARGO_PROFILE_RELEASE_CODEGEN_UNITS=256", "CARGO_PROFILE_RELEASE_DEBUG=false",
		"GOFLAGS=" + strings.TrimSpace(b.p.Env["GOFLAGS"]+" -ldflags=-s"),
		"JAVA_TOOL_OPTIONS=" + strings.TrimSpace(b.p.Env["JAVA_TOOL_OPTIONS"]+" -XX:TieredStopAtLevel=1"),
		"PATH=" + filepath.Join(b.folder.dir, "compilers") + string(os.PathListSeparator) + os.Getenv("PATH"),
	}
}

// writeCompilers makes stand-ins for the C and C++ compilers, since only a later flag overrides a makefile's own.
func (b *Rebuilder) writeCompilers() error {
	if runtime.GOOS == "windows" || !slices.ContainsFunc(b.sources, func(f recipe.File) bool { return lexer.LanguageOf(f.Name()) == lexer.C }) {
		return nil
	}
	for _, name := range []string{"cc", "c++", "gcc", "g++", "clang", "clang++"} {
		real, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		script := fmt.Sprintf("#!/bin/sh\nPATH=${PATH#*:} exec %s \"$@\" -O1 -fno-lto\n", shell.Join(real))
		path := filepath.Join(b.folder.dir, "compilers", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(script), 0o700)); err != nil {
			return err
		}
	}
	return nil
}

// programList is the file that names a kept program's files, in order.
const programList = "files.json"

func writeProgram(dir string, program newProgram) error {
	var names []string
	for _, file := range program {
		if _, err := filecopy.Into(filepath.Join(dir, "files"), file, 0o755); err != nil {
			return err
		}
		names = append(names, file.name)
	}
	list, err := json.Marshal(names)
	return errors.Join(err, os.WriteFile(filepath.Join(dir, programList), list, 0o600))
}

func readProgram(dir string) (files []recipe.File, _ error) {
	list, err := os.ReadFile(filepath.Join(dir, programList))
	var names []string
	if err := errors.Join(err, json.Unmarshal(list, &names)); err != nil {
		return nil, err
	}
	for _, name := range names {
		file := newFile{name: name, path: filepath.Join(dir, "files", filepath.FromSlash(name))}
		file.content, err = os.ReadFile(file.path)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}
