// Package build is the recipe that compiles an engine.
//
// Every build runs in a fresh private copy of the sources. That is what keeps an
// object made under other flags, or by a compiler that was killed, out of the binary.
package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/recipe/filecopy"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// Params describe a build. Its inputs are "sources" and then "files", each named
// by its path in the tree, and its output is "binary". Inputs with any other role
// are files that the build reads where they lie.
type Params struct {
	Build  []string
	Flags  []string
	Binary string
	// Env holds the variables that builds read, from the environment or the configuration.
	Env map[string]string
	// Tools identifies each compiler, by the command that runs it.
	Tools map[string]string
	// CPU is set for a build that is tuned to the machine.
	CPU string
	// Executable lists the sources that are programs, such as a configure script.
	Executable []string

	// Dir is where the user keeps the sources, for messages.
	Dir string `hash:"-"`
	// Missing lists the compilers that were not found.
	Missing []string `hash:"-"`
	// Probe, if set, tries the new binary before it is accepted. That is the only input under every role.
	Probe func(ctx context.Context, binary recipe.Files, scratch func() (string, error)) error `hash:"-"`
}

// A newBinary is the file that a build has just made.
type newBinary struct {
	path    string
	content []byte
}

func (b newBinary) Inputs(string) []recipe.File  { return []recipe.File{b} }
func (b newBinary) Name() string                 { return filepath.Base(b.path) }
func (b newBinary) Size() int64                  { return int64(len(b.content)) }
func (b newBinary) Digest() digest.Digest        { return digest.Of(b.content) }
func (b newBinary) Open() (io.ReadCloser, error) { return os.Open(b.path) }
func (b newBinary) Path() (string, error)        { return b.path, nil }

// Recipe builds an engine.
var Recipe = recipe.New(run)

// epoch is the date of every source file, and what __DATE__ gives.
var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func run(ctx context.Context, job recipe.Job, p Params) error {
	tree, err := copySources(job, p)
	if err != nil {
		return err
	}
	job.Standing(p.commandLine())
	if err := p.compile(ctx, tree, job.Inputs("sources")); err != nil {
		return err
	}
	path, err := p.findBinary(tree)
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	id := identity(binary, tree)
	if err := checkNetsArrived(job, p, id); err != nil {
		return err
	}
	if p.Probe != nil {
		if err := p.Probe(ctx, newBinary{path, binary}, job.Scratch); err != nil {
			return err
		}
	}
	out, err := job.Create("binary")
	if err != nil {
		return err
	}
	out.SetExecutable()
	out.SetIdentity(id)
	_, err = out.Write(binary)
	return err
}

// largeCopy is the size of a source tree past which it probably holds data.
const largeCopy = 100 << 20

func copySources(job recipe.Job, p Params) (tree string, err error) {
	scratch, err := job.Scratch()
	if err != nil {
		return "", err
	}
	// The path has the same length in every build, in case it ends up in the binary.
	tree = filepath.Join(scratch, strings.Repeat("t", max(1, 32-len(filepath.Base(scratch)))))
	sources := job.Inputs("sources")
	if len(sources) == 0 {
		return "", fmt.Errorf("%s holds no source files; check dir, sources and exclude", p.Dir)
	}
	var size int64
	for i, file := range slices.Concat(sources, job.Inputs("files")) {
		mode, date := os.FileMode(0o644), epoch
		if slices.Contains(p.Executable, file.Name()) {
			mode = 0o755
		}
		if i < len(sources) {
			size += file.Size()
		} else {
			date = date.AddDate(0, 0, 1) // so that make redoes whatever came from an earlier file of this name
		}
		path, err := filecopy.Into(tree, file, mode)
		if err = errors.Join(err, os.Chtimes(path, date, date)); err != nil {
			return "", err
		}
	}
	if job.Count("sources", int64(len(sources))); size > largeCopy {
		largest := slices.MaxFunc(sources, func(a, b recipe.File) int { return cmp.Compare(a.Size(), b.Size()) })
		job.Warn("each build copies %d MB from %s, the largest file being %s; list what it does not need in exclude",
			size>>20, p.Dir, largest.Name())
	}
	return tree, nil
}

func (p Params) findBinary(tree string) (string, error) {
	for _, name := range []string{p.Binary, p.Binary + ".exe"} {
		path := filepath.Join(tree, filepath.FromSlash(name))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, nil
		}
	}
	var made []string
	_ = fs.WalkDir(os.DirFS(tree), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || strings.Count(name, "/") > 2 {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.ModTime().After(epoch) &&
			(info.Mode()&0o100 != 0 || path.Ext(name) == ".exe") {
			made = append(made, name)
		}
		return nil
	})
	hint := "it made no program at all"
	if len(made) > 0 {
		hint = "set binary to what it did make: " + strings.Join(made[:min(len(made), 5)], ", ")
	}
	return "", fmt.Errorf("`%s` did not make %s; %s", p.commandLine(), p.Binary, hint)
}

// textKinds are the placed files that may well change and leave the binary alone.
var textKinds = strings.Fields(".c .h .cc .cpp .hpp .inc .rs .cfg .conf .ini .toml .mk .cmake .md")

// checkNetsArrived fails if the same sources once gave the same binary from
// another network. The build then ignores the file, and every match with the
// "new" engine would be a match with the old one.
func checkNetsArrived(job recipe.Job, p Params, id digest.Digest) error {
	memo := job.Memo("networks", "sources")
	for _, file := range job.Inputs("files") {
		if slices.Contains(textKinds, path.Ext(file.Name())) {
			continue
		}
		question := fmt.Sprintf("%s %q %q %q %q", id, file.Name(), p.Build, p.Flags, p.Env)
		if earlier, ok := memo.Get(question); ok && earlier != file.Digest().String() {
			return fmt.Errorf("a new %s left the binary unchanged, so the build does not use it; "+
				"check its path in files, or set at = \"run\" there if the engine loads it when it starts", file.Name())
		}
		memo.Put(question, file.Digest().String())
	}
	return nil
}
