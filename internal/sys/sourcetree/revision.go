// A tree as it was committed, with its submodules, the targets of its links and its large files.

package sourcetree

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// Has reports whether git has the tree's folder at that revision.
func (t Tree) Has(ctx context.Context, revision string) bool { return t.HasFile(ctx, revision, "") }

// CheckTrust returns ErrDistrusted if that is why git has no revision of the tree.
func (t Tree) CheckTrust(ctx context.Context) error {
	if _, err := t.git(ctx, nil, "rev-parse", "--git-dir"); errors.Is(err, ErrDistrusted) {
		return err
	}
	return nil
}

// HasFile reports whether git has a file of the tree at that revision.
func (t Tree) HasFile(ctx context.Context, revision, name string) bool {
	_, err := t.git(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+":./"+name)
	return err == nil
}

// errNoRevision means that git has no such revision of the tree.
var errNoRevision = errors.New("git has no such revision of it")

// The modes of what a commit only points to.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// A commit is one repository's files.
type commit struct {
	// gitDir is the repository, and top where its files are checked out, if they are.
	gitDir, top string
	id          string
	entries     []entry
	// parent has this one as its submodule at place.
	parent *commit
	place  string
}

type entry struct{ name, mode, object string }

// A committedFile is a file of the listing whose content has yet to be read.
type committedFile struct {
	name string
	entry
	from *commit
}

// A revisionReader gathers a tree's files.
type revisionReader struct {
	Tree
	ctx   context.Context
	files []committedFile
}

// At returns the files of the tree as they were committed, with their content. Nothing comes from the
// working tree: what git cannot supply is an error.
func (t Tree) At(ctx context.Context, revision string) (l Listing, err error) {
	answer, err := t.git(ctx, nil, "rev-parse", "--git-common-dir", "--show-toplevel", "--show-prefix", "--verify", "--end-of-options", revision+"^{commit}")
	if errors.Is(err, ErrDistrusted) {
		return l, err
	}
	lines := strings.Split(answer, "\n")
	if err != nil || len(lines) < 4 {
		return l, fmt.Errorf("%w (%w)", errNoRevision, err)
	}
	top, folder := &commit{gitDir: lines[0], top: lines[1], id: lines[3]}, path.Clean(lines[2])
	if !filepath.IsAbs(top.gitDir) {
		dir, _ := filepath.EvalSymlinks(t.Dir)
		top.gitDir = filepath.Join(dir, top.gitDir)
	}
	r := revisionReader{Tree: t, ctx: ctx}
	if err := r.list(top); err != nil {
		return l, err
	}
	if found, err := r.add(top, folder, ".", nil); err != nil {
		return l, err
	} else if !found {
		return l, fmt.Errorf("%w (the folder is not in that commit)", errNoRevision)
	}
	l.Commit = top.id
	l.Files, err = r.read()
	sortByName(l.Files)
	return l, err
}

// in runs git on a repository, whether or not the folder that it calls its own still exists.
func (r *revisionReader) in(c *commit, stdin io.Reader, args ...string) (string, error) {
	return Tree{Dir: c.gitDir}.git(r.ctx, stdin, append([]string{"--git-dir=.", "--work-tree=."}, args...)...)
}

func (r *revisionReader) list(c *commit) error {
	text, err := r.in(c, nil, "ls-tree", "-r", "-z", "--full-tree", c.id)
	c.entries = parseTree(text)
	return err
}

// parseTree reads what ls-tree -z prints.
func parseTree(text string) (entries []entry) {
	for line := range strings.SplitSeq(text, "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 { // mode, type, object
			entries = append(entries, entry{name, fields[0], fields[2]})
		}
	}
	return entries
}

// add takes in what lies at a path of the commit, under another name. links are those that led there.
func (r *revisionReader) add(c *commit, at, name string, links []string) (found bool, err error) {
	if c.parent != nil && !filepath.IsLocal(at) {
		return r.add(c.parent, path.Join(c.place, at), name, links)
	}
	for _, e := range c.entries {
		inner, inside := strings.CutPrefix(e.name+"/", at+"/")
		if at == "." {
			inner, inside = e.name, true
		}
		beyond, leadsThere := strings.CutPrefix(at, e.name+"/")
		switch {
		case inside:
			found, err = true, r.addEntry(c, e, ".", path.Join(name, inner), links)
		case leadsThere:
			found, err = true, r.addEntry(c, e, beyond, name, links)
		}
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// addEntry takes in a file, or else what lies at a path beyond a link or within a submodule.
func (r *revisionReader) addEntry(c *commit, e entry, beyond, name string, links []string) error {
	switch {
	case e.mode != linkMode && e.mode != submoduleMode:
		if r.keeps(name) && beyond == "." {
			r.files = append(r.files, committedFile{name, e, c})
		}
		return nil
	case r.excludes(name) || products.MatchString(name+"/"):
		return nil
	case e.mode == linkMode:
		return r.addLink(c, e, beyond, name, links)
	}
	sub, err := r.submodule(c, e)
	if err != nil && !r.mayKeep(name) {
		return nil
	} else if err != nil {
		return fmt.Errorf("this revision has the submodule %s at commit %.12s, which is not on this machine; "+
			"run `git submodule update --init` and fetch that commit, or if the build does not need it, list it in exclude", name, e.object)
	}
	_, err = r.add(sub, beyond, name, links)
	return err
}

// mayKeep reports whether the rules could keep a path, or anything below it.
func (t Tree) mayKeep(name string) bool {
	return t.keeps(name) || slices.ContainsFunc(t.Sources, func(glob string) bool {
		return !strings.Contains(glob, "/") || strings.HasPrefix(glob, "*") || strings.HasPrefix(glob, name+"/")
	})
}

func (r *revisionReader) addLink(c *commit, e entry, beyond, name string, links []string) error {
	id := c.gitDir + "\x00" + e.name
	if slices.Contains(links, id) {
		return nil // It leads round in a circle.
	}
	target, err := r.in(c, nil, "cat-file", "blob", e.object)
	if err != nil {
		return err
	}
	at := path.Join(path.Dir(e.name), target, beyond)
	if path.IsAbs(target) {
		at, _ = filepath.Rel(c.top, path.Join(target, beyond))
	}
	if at == "." || strings.HasPrefix(e.name, at+"/") {
		return nil // So does a link to a folder above it.
	}
	found, err := r.add(c, filepath.ToSlash(at), name, append(slices.Clip(links), id))
	if _, dangles := os.Stat(filepath.Join(c.top, at)); found || err != nil || dangles != nil || !r.mayKeep(name) {
		return err
	}
	return fmt.Errorf("this revision has %s as a link to %s, which is not committed with it; "+
		"list it in exclude, and if the build needs it as it is now, in files too", name, target)
}

// submodule finds the commit in the submodule's working tree, or else among those that the repository keeps.
func (r *revisionReader) submodule(c *commit, e entry) (*commit, error) {
	top := filepath.Join(c.top, e.name)
	var gitDirs []string
	if fspath.Exists(filepath.Join(top, ".git")) {
		dir, _ := Tree{Dir: top}.git(r.ctx, nil, "rev-parse", "--absolute-git-dir")
		gitDirs = append(gitDirs, strings.TrimSuffix(dir, "\n"))
	}
	for attempt := range 2 {
		for _, dir := range gitDirs {
			if sub := (&commit{gitDir: dir, top: top, id: e.object, parent: c, place: e.name}); dir != "" && r.list(sub) == nil {
				return sub, nil
			}
		}
		gitDirs = nil
		if attempt == 0 {
			paths, _ := r.in(c, nil, "config", "-z", "--blob", c.id+":.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
			for setting := range strings.SplitSeq(paths, "\x00") {
				if key, value, _ := strings.Cut(setting, "\n"); value == e.name {
					gitDirs = append(gitDirs, filepath.Join(c.gitDir, "modules", strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")))
				}
			}
		}
	}
	return nil, errNoRevision
}

// read asks each repository once for all of its files.
func (r *revisionReader) read() (files []File, _ error) {
	byCommit := map[*commit][]committedFile{}
	for _, file := range r.files {
		byCommit[file.from] = append(byCommit[file.from], file)
	}
	for c, wanted := range byCommit {
		var objects strings.Builder
		for _, file := range wanted {
			objects.WriteString(file.object + "\n")
		}
		output, err := r.in(c, strings.NewReader(objects.String()), "cat-file", "--batch=%(objectsize)")
		if err != nil {
			return nil, err
		}
		batch := bufio.NewReader(strings.NewReader(output))
		for _, file := range wanted {
			var size int
			if _, err := fmt.Fscanln(batch, &size); err != nil {
				return nil, fmt.Errorf("git has lost %s: %w", file.name, err)
			}
			data := make([]byte, size+1) // a line feed follows
			_, err = io.ReadFull(batch, data)
			if err == nil {
				data, err = file.large(data[:size])
			}
			if err != nil {
				return nil, err
			}
			files = append(files, File{Name: file.name, Executable: file.mode == "100755", Data: data})
		}
	}
	return files, nil
}

var lfsPointer = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n`)

// large returns what a Git LFS pointer stands for, or else the data itself.
func (f committedFile) large(data []byte) ([]byte, error) {
	const longestPointer = 1024
	match := lfsPointer.FindSubmatch(data[:min(len(data), longestPointer)])
	if match == nil {
		return data, nil
	}
	id := string(match[1])
	for _, place := range []string{filepath.Join(f.from.gitDir, "lfs", "objects", id[:2], id[2:4], id), filepath.Join(f.from.top, f.entry.name)} {
		if content, err := os.ReadFile(place); err == nil && fmt.Sprintf("%x", sha256.Sum256(content)) == id {
			return content, nil
		}
	}
	return nil, fmt.Errorf("this revision keeps %s in Git LFS, and its content is not on this machine; "+
		"run `git lfs fetch origin %.12s`, or if the build does not need it, list it in exclude", f.name, f.from.id)
}
