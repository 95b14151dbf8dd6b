// Package build is the recipe that compiles an engine.
//
// Every build runs in a fresh private copy of the sources. That is what keeps an
// object made under other flags, or by a compiler that was killed, out of the binary.
// Objects are reused only through ccache.
package build

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/runner"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

// Params describe a build. Its inputs are "sources" and then "files", each named
// by its path in the tree, and its output is "binary". Inputs with any other role
// are files that the build reads where they lie.
type Params struct {
	// Build is empty for a script, which needs only to be copied.
	Build  []string
	Flags  []string
	Binary string
	// Beside holds globs in the binary's folder. If there are any, the folder output "beside" gets those files and the binary.
	Beside []string
	// BesideGiven means that they are the user's, and each must match.
	BesideGiven bool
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
	// Outside lists the folders that the private copy must not lie in.
	Outside []string `hash:"-"`
	// Find, which may be nil, returns where the user has a file that is no source, or "", and whether the build may have it.
	Find    func(name string) (path string, copyable bool) `hash:"-"`
	Control runner.Control                                 `hash:"-"`
	// Digest, if set, hashes files, and lets the build reuse objects. Clean has it make them all anew.
	Digest func(ctx context.Context, path string) (digest.Digest, error) `hash:"-"`
	Clean  bool                                                          `hash:"-"`
	// Missing lists the compilers that were not found.
	Missing []string `hash:"-"`
	// Discovered, if set, takes the place of Binary and Beside. It is told which of the build's programs is the engine, and nothing is kept.
	Discovered func(Found) `hash:"-"`
	// Borrowed, if set, is given each file that the build took from the user's tree beyond its inputs.
	Borrowed func(recipe.File) `hash:"-"`
	// Probe, if set, tries the new binary before it is accepted. It and the files beside it are the inputs under every role.
	Probe func(ctx context.Context, binary recipe.Files, scratch func() (string, error)) error `hash:"-"`
}

// A newFile is one that a build has just made.
type newFile struct {
	name, path string
	content    []byte
}

func (f newFile) Name() string                 { return f.name }
func (f newFile) Size() int64                  { return int64(len(f.content)) }
func (f newFile) Digest() digest.Digest        { return digest.Of(f.content) }
func (f newFile) Open() (io.ReadCloser, error) { return os.Open(f.path) }
func (f newFile) Path() (string, error)        { return f.path, nil }

// A newProgram is a binary, and then the files that go beside it.
type newProgram []newFile

func (p newProgram) Inputs(string) (files []recipe.File) {
	for _, file := range p {
		files = append(files, file)
	}
	return files
}

// Recipe builds an engine.
var Recipe = recipe.New("build", run)

// mostAttempts bounds how often a build learns that its copy of the sources has to change.
const mostAttempts = 10

func run(ctx context.Context, job recipe.Job, p Params) error {
	ccache, key := p.findCcache(job.Inputs("sources")), ""
	if ccache != "" {
		key = p.objectsKey()
	}
	private, err := newFolder(job.Scratch, p.Outside, key)
	if err != nil {
		return err
	}
	tree := private.tree()
	a := &attempt{p: p, job: job, sources: job.Inputs("sources"), folder: private, tree: tree}
	defer func() { private.leave(a.objects.encodedLedger(ctx)) }()
	if private.lasts {
		if a.objects, err = p.openObjects(ctx, private, ccache); err != nil {
			return err
		}
	}
	job.Standing(p.commandLine())
	job.Count("sources", int64(len(a.sources)))
	if err := a.build(ctx); err != nil {
		return err
	}
	if p.Discovered != nil {
		_, err := job.Create("binary")
		return cmp.Or(err, a.discover(ctx))
	}
	program, err := p.collect(tree)
	if err != nil {
		return err
	}
	if err := checkNetsArrived(job, p, identityOf(program, tree)); err != nil {
		return err
	}
	if p.Probe != nil {
		if err := p.Probe(ctx, program, job.Scratch); err != nil {
			return err
		}
	}
	for i := 0; i < len(program) && len(p.Beside) > 0; i++ {
		if err := write(job, "beside/"+program[i].name, program[i], tree); err != nil {
			return err
		}
	}
	return write(job, "binary", program[0], tree)
}

func (a *attempt) build(ctx context.Context) error {
	if len(a.p.Build) == 0 {
		return a.layOut()
	}
	a.added = a.addedBefore()
	if net, ok := a.p.relativeNet(); ok && !slices.Contains(a.added, net) {
		a.added = append(a.added, net)
	}
	if err := a.findStanding(ctx); err != nil {
		return err
	}
	for count, again := 1, true; again; count++ {
		if count > mostAttempts {
			return fmt.Errorf("after %d attempts the build still asks for more of the files that git ignores, such as %s; list them in sources",
				mostAttempts, strings.Join(a.added, ", "))
		}
		if err := a.layOut(); err != nil {
			return err
		}
		if err := a.compile(ctx); err != nil {
			return err
		}
		again = a.reviseAdded(count == 1)
		again = a.reviseProducts() || again
		again = again || a.reviseRepository()
	}
	if err := cmp.Or(a.failure(), a.checkNetExists()); err != nil {
		return err
	}
	a.reportProducts(ctx)
	a.reportLacking()
	a.seen.Native = a.readNativeSetting()
	a.job.Saw(a.seen)
	return a.reportBorrowed()
}

// readNativeSetting reports whether a file outside the tree, such as cargo's own configuration, tuned the build to this machine.
func (a *attempt) readNativeSetting() bool {
	var survey toolchain.Survey
	for _, file := range a.seen.Files {
		// A tool's own files mention every flag that it knows.
		if file.By == runner.Content && !strings.HasPrefix(file.Path, "/usr/") && !strings.Contains(file.Path, "/Modules/") {
			survey.Add(filepath.ToSlash(file.Path), func() []byte {
				text, _ := os.ReadFile(file.Path) // If it has gone, the result is stale anyway.
				return text
			})
		}
	}
	return survey.CPU() != ""
}

// collect returns the program that a finished build has left in tree, and the files that go beside it.
func (p Params) collect(tree string) (newProgram, error) {
	path, err := p.findBinary(tree)
	if err != nil {
		return nil, err
	}
	binary, err := readBinary(path)
	if err != nil {
		return nil, err
	}
	beside, err := p.findBeside(path)
	return append(newProgram{binary}, beside...), err
}

// readBinary reads a program. In place of a class it gives a jar, which it writes at the top of the folder of classes.
func readBinary(path string) (newFile, error) {
	content, err := os.ReadFile(path)
	if err != nil || !strings.HasSuffix(path, classSuffix) {
		return newFile{filepath.Base(path), path, content}, err
	}
	root, _, err := splitClass(path, content)
	if err != nil {
		return newFile{}, err
	}
	jar := newFile{name: ProgramName(filepath.ToSlash(path))}
	jar.path = filepath.Join(root, jar.name)
	_ = os.Remove(jar.path) // One from an earlier build in this tree must not be packed.
	jar.content, err = packClasses(path, content)
	if err != nil {
		return newFile{}, err
	}
	return jar, os.WriteFile(jar.path, jar.content, 0o644)
}

func (p Params) findBinary(tree string) (string, error) {
	for _, name := range []string{p.Binary, p.Binary + ".exe"} {
		path := filepath.Join(tree, filepath.FromSlash(name))
		if fspath.IsFile(path) {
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
	if len(p.Build) == 0 {
		return "", fmt.Errorf("%s is not among the sources in %s, and there is no build to make it", p.Binary, p.Dir)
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
