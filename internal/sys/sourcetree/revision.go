// A tree as it was committed.

package sourcetree

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Has reports whether git has the tree's folder at that revision.
func (t Tree) Has(ctx context.Context, revision string) bool {
	_, err := t.git(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+":./")
	return err == nil
}

// errNoRevision means that git has no such revision of the tree.
var errNoRevision = errors.New("git has no such revision of it")

// At returns the files of the tree as they were committed, with their content.
// What a commit only points to, a submodule or a link, is taken from the disk.
func (t Tree) At(ctx context.Context, revision string) (l Listing, err error) {
	commit, err := t.git(ctx, nil, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return l, fmt.Errorf("%w (%w)", errNoRevision, err)
	}
	l.Commit = strings.TrimSpace(commit)
	entries, err := t.git(ctx, nil, "ls-tree", "-r", "-z", l.Commit)
	if err != nil {
		return l, err
	}
	var objects strings.Builder
	var pointers []string
	for entry := range strings.SplitSeq(strings.TrimSuffix(entries, "\x00"), "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		switch fields := strings.Fields(about); { // mode, type, object
		case len(fields) != 3:
			return l, fmt.Errorf("%w (the folder is not in that commit)", errNoRevision)
		case !strings.HasPrefix(fields[0], "100"):
			pointers = append(pointers, name)
		case t.keeps(name):
			l.Files = append(l.Files, File{Name: name, Executable: fields[0] == "100755"})
			objects.WriteString(fields[2] + "\n")
		}
	}
	if err := t.readObjects(ctx, objects.String(), l.Files); err != nil {
		return l, err
	}
	if len(pointers) > 0 {
		onDisk, err := t.walk(".", nil, nil)
		if err != nil {
			return l, err
		}
		l.Files = append(l.Files, onlyListed(onDisk, strings.Join(pointers, "\x00"))...)
	}
	sortByName(l.Files)
	return l, nil
}

func (t Tree) readObjects(ctx context.Context, objects string, files []File) error {
	output, err := t.git(ctx, strings.NewReader(objects), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	batch := bufio.NewReader(strings.NewReader(output))
	for i := range files {
		var size int
		if _, err := fmt.Fscanln(batch, &size); err != nil {
			return fmt.Errorf("git has lost %s: %w", files[i].Name, err)
		}
		data := make([]byte, size+1) // a line feed follows
		if _, err := io.ReadFull(batch, data); err != nil {
			return err
		}
		files[i].Data = data[:size]
	}
	return nil
}
