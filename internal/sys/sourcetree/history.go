// What git's history says of a tree: which commit holds some sources, and how to get them back.

package sourcetree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

// A Commit is one entry of git's log.
type Commit struct {
	ID, Subject string
	Time        time.Time

	parent string
	// change is the fingerprint of what it did to the tree's sources.
	change Fingerprint
}

// A Fingerprint stands for a change of sources. Those of two changes add up to that of both, however they were split into commits.
type Fingerprint digest.Digest

func (f Fingerprint) String() string { return digest.Digest(f).String() }

func (f Fingerprint) plus(other Fingerprint) Fingerprint {
	for i := range f {
		f[i] ^= other[i]
	}
	return f
}

// toggle adds a file with that git object to the sources, or takes it away.
func (f Fingerprint) toggle(name, object string) Fingerprint {
	if strings.Trim(object, "0") == "" {
		return f
	}
	return f.plus(Fingerprint(digest.OfString(name + "\x00" + object)))
}

// log returns commits with what each did to its first parent.
func (t Tree) log(ctx context.Context, args ...string) ([]Commit, error) {
	const commitMark = "\x01"
	text, err := t.git(ctx, nil, append([]string{
		"log", "-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-show-signature", "--relative", "--diff-merges=first-parent",
		"--format=" + commitMark + "%H%x00%P%x00%ct%x00%s",
	}, args...)...)
	var commits []Commit
	for entry := range strings.SplitSeq(text, commitMark) {
		fields := strings.Split(entry, "\x00")
		if len(fields) < 4 {
			continue
		}
		seconds, _ := strconv.ParseInt(fields[2], 10, 64)
		c := Commit{ID: fields[0], Time: time.Unix(seconds, 0).UTC(), Subject: fields[3]}
		c.parent, _, _ = strings.Cut(fields[1], " ")
		for files := fields[4:]; len(files) >= 2; files = files[2:] {
			// Each file has its two modes, its two objects and a letter, and then its name.
			about, name := strings.Fields(files[0]), files[1]
			if len(about) == 5 && (t.keeps(name) || about[1] == submoduleMode && t.mayKeep(name)) {
				c.change = c.change.toggle(name, about[2]).toggle(name, about[3])
			}
		}
		commits = append(commits, c)
	}
	return commits, err
}

// LastChange returns the commit that gave the tree the sources which it has at a revision. Later ones changed other files only.
func (t Tree) LastChange(ctx context.Context, revision string) (Commit, error) {
	// It is nearly always the first, whose files alone are cheap to list.
	for _, count := range []string{"-1", "-1000"} {
		commits, err := t.log(ctx, count, "--first-parent", "--end-of-options", revision, "--", ".")
		if err != nil {
			return Commit{}, err
		}
		if i := slices.IndexFunc(commits, func(c Commit) bool { return c.change != Fingerprint{} }); i >= 0 {
			return commits[i], nil
		}
	}
	return Commit{}, errNoRevision
}

// Fingerprint returns that of replacing some files of a commit. A file with nil Data is deleted.
func (t Tree) Fingerprint(ctx context.Context, commit string, changed []File) (f Fingerprint, _ error) {
	listing, err := t.git(ctx, nil, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return f, err
	}
	objects := map[string]string{}
	for _, e := range parseTree(listing) {
		objects[e.name] = e.object
	}
	for _, file := range changed {
		f = f.toggle(file.Name, objects[file.Name])
		if file.Data == nil {
			continue
		}
		// Given the path, git converts line ends as it would on a commit.
		object, err := t.git(ctx, bytes.NewReader(file.Data), "hash-object", "--stdin", "--path="+file.Name)
		if err != nil {
			return f, err
		}
		f = f.toggle(file.Name, strings.TrimSpace(object))
	}
	return f, nil
}

// A History finds commits by their sources.
type History struct {
	// states tells commits with different sources apart. Only the difference between two states has a meaning.
	states  map[string]Fingerprint
	holders map[Fingerprint]Commit
}

// History reads the commits of every branch since a time.
func (t Tree) History(ctx context.Context, since time.Time) (History, error) {
	// The reflog has commits that were amended since, which sources may have been built on.
	commits, err := t.log(ctx, "--all", "--reflog", "--topo-order", "--reverse", "--max-age="+strconv.FormatInt(since.Unix()-1, 10))
	if err != nil {
		return History{}, err
	}
	current, err := t.git(ctx, nil, "rev-list", "--branches", "--tags", "--remotes", "HEAD", "--max-age="+strconv.FormatInt(since.Unix()-1, 10))
	reachable := map[string]bool{}
	for id := range strings.FieldsSeq(current) {
		reachable[id] = true
	}
	h := History{states: map[string]Fingerprint{}, holders: map[Fingerprint]Commit{}}
	for _, c := range commits {
		state := h.state(c.parent).plus(c.change)
		h.states[c.ID] = state
		if _, held := h.holders[state]; !held && reachable[c.ID] {
			h.holders[state] = c
		}
	}
	return h, err
}

func (h History) state(commit string) Fingerprint {
	if state, known := h.states[commit]; known {
		return state
	}
	return Fingerprint(digest.OfString(commit))
}

// Holder returns the first commit whose sources are those of base with the changes.
func (h History) Holder(base string, changes Fingerprint) (Commit, bool) {
	c, found := h.holders[h.state(base).plus(changes)]
	return c, found
}

// Earlier returns the first version of a file, in any commit, that matches. It is nil if there is none.
func (t Tree) Earlier(ctx context.Context, name string, matches func([]byte) bool) []byte {
	commits, _ := t.git(ctx, nil, "log", "--all", "--format=%H", "--no-show-signature", "--", ":(literal)"+name) // The folder need not be in git.
	for commit := range strings.FieldsSeq(commits) {
		// With filters, it comes as it would be checked out.
		if text, err := t.git(ctx, nil, "cat-file", "--filters", commit+":./"+name); err == nil && matches([]byte(text)) {
			return append([]byte{}, text...)
		}
	}
	return nil
}

// A Checkout is where a tree's repository stands.
type Checkout struct {
	// Prefix is the tree's folder within the repository, with a final slash, or else empty.
	Prefix string
	Head   string
	// Remote is the address of origin, as git has it.
	Remote string
	// Refs holds the commit of each branch and tag, by its full name.
	Refs map[string]string
}

// Checkout describes the tree's repository as it is now.
func (t Tree) Checkout(ctx context.Context) (Checkout, error) {
	answer, err := t.git(ctx, nil, "rev-parse", "--show-prefix", "HEAD")
	if err != nil {
		return Checkout{}, err
	}
	c := Checkout{Refs: map[string]string{}}
	c.Prefix, c.Head, _ = strings.Cut(strings.TrimSuffix(answer, "\n"), "\n")
	remote, _ := t.git(ctx, nil, "config", "--get", "remote.origin.url") // It need not have one.
	c.Remote = strings.TrimSpace(remote)
	refs, err := t.git(ctx, nil, "for-each-ref", "--format=%(refname) %(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)", "refs/heads", "refs/tags", "refs/remotes")
	for line := range strings.Lines(refs) {
		name, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		c.Refs[name] = commit
	}
	return c, err
}

// HasCommit reports whether the tree's repository has a commit.
func (t Tree) HasCommit(ctx context.Context, commit string) bool {
	_, err := t.git(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", commit+"^{commit}")
	return err == nil
}

// CheckOutCopy makes top a repository that stands as the tree's once did. It borrows that one's objects, and changes nothing there.
func (t Tree) CheckOutCopy(ctx context.Context, c Checkout, top string) error {
	answer, err := t.git(ctx, nil, "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-object-format")
	if err != nil {
		return err
	}
	original, format, _ := strings.Cut(strings.TrimSpace(answer), "\n")
	if err := os.MkdirAll(top, 0o777); err != nil {
		return err
	}
	copied, gitDir := Tree{Dir: top}, filepath.Join(top, ".git")
	if _, err := copied.git(ctx, nil, "init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return err
	}
	err = os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(filepath.Join(original, "objects")+"\n"), 0o666)
	for _, shared := range []string{"modules", "lfs", "shallow"} {
		if fspath.Exists(filepath.Join(original, shared)) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(gitDir, shared)), os.Symlink(filepath.Join(original, shared), filepath.Join(gitDir, shared)))
		}
	}
	if err != nil {
		return err
	}
	updates := fmt.Sprintf("update HEAD\x00%s\x00\x00", c.Head)
	for name, commit := range c.Refs {
		updates += fmt.Sprintf("update %s\x00%s\x00\x00", name, commit)
	}
	if _, err := copied.git(ctx, strings.NewReader(updates), "update-ref", "--no-deref", "-z", "--stdin"); err != nil {
		return err
	}
	_, err = copied.git(ctx, nil, "read-tree", "--reset", "-u", "HEAD")
	return err
}

// SmallFiles returns the content of the files on disk that may be sources and have at most that size.
func (t Tree) SmallFiles(size int64) [][]byte {
	const maxTotal = 64 << 20
	top, err := os.Stat(t.Dir)
	if err != nil {
		return nil
	}
	files, _ := t.walk(".", []os.FileInfo{top}, nil) // A build reports what cannot be read.
	var contents [][]byte
	total := int64(0)
	for _, file := range files {
		name := filepath.Join(t.Dir, file.Name)
		if info, err := os.Stat(name); err != nil || info.Size() > size || total+info.Size() > maxTotal {
			continue
		}
		if data, err := os.ReadFile(name); err == nil {
			contents, total = append(contents, data), total+int64(len(data))
		}
	}
	return contents
}

// HasChanges reports whether the sources on disk are other than those of HEAD.
func (t Tree) HasChanges(ctx context.Context) bool {
	listing, _ := t.List(ctx, toolchain.NoCache{}) // A build reports what cannot be read.
	return listing.Dirty
}
