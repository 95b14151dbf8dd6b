// What git knows of a tree. Its answers are remembered behind the state of the
// files that they follow from, so that a run with nothing to do does not start it.

package sourcetree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/proc"
	"github.com/kingmaker/kingmaker/internal/sys/toolchain"
)

// A Listing is a tree's files, sorted by name, and where they stand in git.
type Listing struct {
	Files  []File
	Commit string
	Dirty  bool
}

// List returns the files on disk: in a git repository those that are tracked or not ignored.
func (t Tree) List(ctx context.Context, cache toolchain.Cache) (l Listing, err error) {
	top, err := os.Stat(t.Dir)
	if err != nil {
		return l, err
	}
	if l.Files, err = t.walk(".", []fs.FileInfo{top}, nil); err != nil {
		return l, err
	}
	sortByName(l.Files)
	state, inGit := t.gitState(l.Files)
	if !inGit {
		return l, nil
	}
	ask := func(question string, args ...string) (string, error) {
		compute := func() (string, error) { return t.git(ctx, nil, args...) }
		if state == "" {
			return compute()
		}
		return cache.Remember(fmt.Sprint(args, state, question), compute)
	}
	known, err := ask("", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if errors.Is(err, ErrDistrusted) {
		return l, err
	}
	if err != nil || known == "" {
		return l, ctx.Err() // git is missing, or ignores this whole folder
	}
	if len(t.Sources) == 0 {
		l.Files = onlyListed(l.Files, known)
	}
	content := digest.NewWriter()
	for _, file := range l.Files {
		sum, _ := cache.Digest(ctx, filepath.Join(t.Dir, file.Name)) // hashing the input reports the error
		_, _ = content.Write(sum[:])
	}
	commit, _ := ask("", "rev-parse", "--revs-only", "HEAD") // empty before the first commit
	changed, _ := ask(content.Sum().String(), "status", "-z", "--porcelain", "--no-renames", "--untracked-files=all", ".")
	prefix, _ := ask("", "rev-parse", "--show-prefix")
	l.Commit = strings.TrimSpace(commit)
	for entry := range strings.SplitSeq(changed, "\x00") {
		const statusColumns = 3
		if len(entry) > statusColumns {
			name := strings.TrimPrefix(entry[statusColumns:], strings.TrimSuffix(prefix, "\n"))
			_, listed := slices.BinarySearchFunc(l.Files, name, func(f File, name string) int { return strings.Compare(f.Name, name) })
			l.Dirty = l.Dirty || listed || entry[0] != '?' && t.keeps(name)
		}
	}
	return l, ctx.Err()
}

// InRepository reports whether a folder lies in a git work tree.
func InRepository(dir string) bool {
	if fspath.Exists(filepath.Join(dir, ".git")) {
		return true
	}
	return dir != filepath.Dir(dir) && InRepository(filepath.Dir(dir))
}

// onlyListed keeps the files that git lists, itself or as part of a submodule or a linked folder.
func onlyListed(files []File, list string) []File {
	listed := map[string]bool{}
	for name := range strings.SplitSeq(list, "\x00") {
		listed[strings.TrimSuffix(name, "/")] = true
	}
	return slices.DeleteFunc(files, func(f File) bool {
		name := f.Name
		for name != "." && !listed[name] {
			name = path.Dir(name)
		}
		return name == "."
	})
}

// gitState describes all that decides which files git lists, and which commit is
// checked out. It is empty for a work tree whose repository is elsewhere.
func (t Tree) gitState(files []File) (state string, inGit bool) {
	sum := digest.NewWriter()
	stamp := func(parts ...string) {
		if info, err := os.Stat(filepath.Join(parts...)); err == nil {
			_, _ = fmt.Fprintln(sum, parts, info.Size(), info.ModTime().UnixNano())
		}
	}
	read := func(parts ...string) string {
		text, _ := os.ReadFile(filepath.Join(parts...)) // most are optional
		_, _ = fmt.Fprintln(sum, parts, digest.Of(text))
		return string(text)
	}
	for dir := t.Dir; !inGit; dir = filepath.Dir(dir) {
		read(dir, ".gitignore")
		info, err := os.Stat(filepath.Join(dir, ".git"))
		inGit = err == nil
		if inGit && !info.IsDir() || !inGit && dir == filepath.Dir(dir) {
			return "", inGit
		} else if inGit {
			branch := strings.TrimSpace(strings.TrimPrefix(read(dir, ".git", "HEAD"), "ref:"))
			read(dir, ".git", branch)
			for _, name := range []string{"index", "packed-refs", "reftable", "config", "info/exclude"} {
				stamp(dir, ".git", name)
			}
		}
	}
	home, _ := os.UserHomeDir()
	stamp(home, ".gitconfig")
	stamp(home, ".config", "git", "ignore")
	for _, file := range files {
		_, _ = fmt.Fprintln(sum, file.Name)
		if path.Base(file.Name) == ".gitignore" {
			read(t.Dir, file.Name)
		}
	}
	return sum.Sum().String(), true
}

// ErrDistrusted means that git will not read a repository, since another user owns it.
var ErrDistrusted = errors.New("git refuses the repository, since another user owns it")

// ofAnotherRepository lists the variables with which git tells a hook where its repository is. They would override the tree's own.
var ofAnotherRepository = strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_PREFIX
	GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH GIT_SHALLOW_FILE GIT_GRAFT_FILE GIT_NAMESPACE`)

func (t Tree) git(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--no-optional-locks"}, args...)...) // the tree is the user's
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = t.Dir, stdin, &stdout, &stderr
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(ofAnotherRepository, name)
	})
	if err := proc.Run(ctx, cmd); err != nil {
		// remedy matches the command that git advises for a repository that it distrusts, which is the same in every language.
		remedy := regexp.MustCompile(`git config --global --add safe\.directory .*`)
		if command := remedy.Find(stderr.Bytes()); command != nil {
			return "", fmt.Errorf("%w; if you trust it, run `%s`", ErrDistrusted, bytes.TrimSpace(command))
		}
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return stdout.String(), nil
}
