package record

// This file describes an engine's sources by a commit and the changes to it.

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kingmaker/kingmaker/engine"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/fspath"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/internal/sys/sourcetree"
	"github.com/kingmaker/kingmaker/manifest"
	"github.com/kingmaker/kingmaker/targets/internal/plan"
)

// A Tree is the folder of an engine's sources.
type Tree struct {
	Engine string `json:"engine"`
	Dir    string `json:"dir"`
	// Repository is the address of its origin, and Prefix its folder there.
	Repository string `json:"repository,omitempty"`
	Prefix     string `json:"prefix,omitempty"`
	// Head is the commit that was checked out. It is empty for a folder that is not in git.
	Head string `json:"head,omitempty"`
	// Refs holds the branches and tags that the settings name.
	Refs map[string]string `json:"refs,omitempty"`
	// Sources and Exclude are as in the engine's table.
	Sources []string `json:"sources,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// Bundled means that the changes are to the bundled Squire, of which the folder is a copy.
	Bundled bool     `json:"bundled,omitempty"`
	Changes []Change `json:"changes,omitempty"`

	// fingerprint stands for the changes. It is empty if git would see none.
	fingerprint string
}

// A Change is a source that was not as it is committed.
type Change struct {
	Name       string          `json:"name"`
	Deleted    bool            `json:"deleted,omitempty"`
	Executable bool            `json:"executable,omitempty"`
	Digest     manifest.Digest `json:"digest,omitzero"`
	// Edits make it from the committed file. There are none for a file that is large, is not text or may hold a secret.
	Edits []Edit `json:"edits,omitempty"`
}

// maxEdits is how many bytes of uncommitted text a record may hold.
const maxEdits = 256 << 10

// A snapshot is an engine's folder as it was when a build began.
type snapshot struct {
	checkout sourcetree.Checkout
	// files holds the content of the sources that are small enough to be recorded.
	files map[manifest.Digest][]byte
}

func takeSnapshot(ctx context.Context, use plan.EngineUse) snapshot {
	s := snapshot{files: map[manifest.Digest][]byte{}}
	if sourcetree.InRepository(use.Tree.Dir) {
		s.checkout, _ = use.Tree.Checkout(ctx) // There may be no commit yet.
	}
	for _, data := range use.Tree.SmallFiles(4 * maxEdits) {
		s.files[digest.Of(data)] = data
	}
	return s
}

// describeTree describes the folder of an engine as the builds in a chain read it. settings is the text that may name its branches.
func (r *Recorder) describeTree(ctx context.Context, use plan.EngineUse, chain []*manifest.Manifest, settings string) (Tree, error) {
	t := Tree{Engine: use.Name, Dir: r.plan.Portable(use.Dir), Sources: use.Tree.Sources, Exclude: use.Tree.Exclude}
	s := r.snapshots[use.Dir]
	var base []sourcetree.File
	switch {
	case s.checkout.Head != "" && use.Tree.Has(ctx, s.checkout.Head):
		t.Head, t.Prefix, t.Repository = s.checkout.Head, s.checkout.Prefix, publicAddress(s.checkout.Remote)
		t.Refs = namedRefs(s.checkout.Refs, settings)
		listing, err := use.Tree.At(ctx, t.Head)
		if err != nil {
			return t, err
		}
		base = listing.Files
	case use.Squire:
		t.Bundled = true
		base, _ = use.Tree.Embedded(engine.Squire()) // Reading from memory cannot fail.
	}
	read, replaced := sourcesRead(use.Dir, chain)
	if len(read) == 0 {
		return t, nil
	}
	var changed []sourcetree.File
	committed := map[string][]byte{}
	for _, file := range base {
		committed[file.Name] = file.Data
		if _, stays := read[file.Name]; !stays && !replaced[file.Name] {
			t.Changes, changed = append(t.Changes, Change{Name: file.Name, Deleted: true}), append(changed, sourcetree.File{Name: file.Name})
		}
	}
	room := maxEdits
	for _, name := range slices.Sorted(maps.Keys(read)) {
		old, tracked := committed[name]
		if tracked && digest.Of(old) == read[name] {
			continue
		}
		data := s.files[read[name]]
		if data == nil {
			data = findFile(ctx, filepath.Join(use.Tree.Dir, name), read[name])
		}
		change := Change{Name: name, Digest: read[name]}
		if info, err := os.Stat(filepath.Join(use.Tree.Dir, name)); err == nil {
			change.Executable = info.Mode()&0o100 != 0
		}
		if t.Head != "" || t.Bundled {
			var why string
			change.Edits, why = shareableEdits(name, old, data, &room)
			if why != "" {
				r.warn(fmt.Sprintf("the record has only the digest of %s, which is uncommitted and %s; commit it to keep this result repeatable", path.Join(use.Dir, name), why))
			}
		}
		if data == nil {
			data = change.Digest[:] // No commit holds this.
		}
		t.Changes, changed = append(t.Changes, change), append(changed, sourcetree.File{Name: name, Data: data})
	}
	return t, t.setFingerprint(ctx, use.Tree, changed)
}

func (t *Tree) setFingerprint(ctx context.Context, tree sourcetree.Tree, changed []sourcetree.File) error {
	if len(changed) == 0 {
		return nil
	}
	if t.Head == "" {
		t.fingerprint = digest.OfString(fmt.Sprint(t.Changes)).String()
		return nil
	}
	fingerprint, err := tree.Fingerprint(ctx, t.Head, changed)
	if fingerprint != (sourcetree.Fingerprint{}) {
		t.fingerprint = fingerprint.String()
	}
	return err
}

// sourcesRead returns the digests of the files on disk that a chain took as the sources in a folder, and the names that stages supplied.
func sourcesRead(dir string, chain []*manifest.Manifest) (read map[string]manifest.Digest, replaced map[string]bool) {
	read, replaced = map[string]manifest.Digest{}, map[string]bool{}
	for _, m := range chain {
		for _, in := range m.Inputs {
			if isSource(in) && !in.Embedded && in.Path == path.Join(dir, in.Name) {
				read[in.Name] = in.Digest
			} else if m.Engine != nil && !isSource(in) {
				replaced[in.Name] = true
			}
		}
	}
	return read, replaced
}

// shareableEdits returns the edits from old to data if they are fit to be published, and otherwise why not.
func shareableEdits(name string, old, data []byte, room *int) (_ []Edit, whyNot string) {
	switch {
	case data == nil:
		return nil, "has changed since"
	case len(data) > 4*maxEdits:
		return nil, "is large"
	case bytes.IndexByte(data, 0) >= 0:
		return nil, "is not text"
	case old == nil && strings.Contains("/"+name, "/.") && !strings.HasPrefix(path.Base(name), ".git"):
		return nil, "is hidden, and so may hold a secret"
	}
	edits, size := Diff(old, data), 0
	for _, edit := range edits {
		for _, line := range edit.Add {
			if !utf8.ValidString(line) {
				return nil, "is not UTF-8"
			}
			if secret.InSource(line) {
				return nil, "seems to hold a secret"
			}
			size += len(line)
		}
	}
	if size > *room {
		return nil, "is large"
	}
	*room -= size
	return edits, ""
}

// findFile returns the content with that digest which a file has now, or had in some commit. It is nil if there is none.
func findFile(ctx context.Context, file string, want manifest.Digest) []byte {
	matches := func(data []byte) bool { return digest.Of(data) == want }
	if data, err := os.ReadFile(file); err == nil && matches(data) {
		return append([]byte{}, data...)
	}
	// Git has to be started in a folder that still exists.
	dir, name := filepath.Dir(file), filepath.Base(file)
	for !fspath.IsFolder(dir) && dir != filepath.Dir(dir) {
		dir, name = filepath.Dir(dir), path.Join(filepath.Base(dir), name)
	}
	if !sourcetree.InRepository(dir) {
		return nil
	}
	return sourcetree.Tree{Dir: dir}.Earlier(ctx, name, matches)
}

// publicAddress returns a remote's address without credentials. One that is a path on this machine is of no use to others.
func publicAddress(remote string) string {
	address, err := url.Parse(remote)
	switch {
	case err == nil && address.Host != "":
		address.User, address.RawQuery = nil, ""
		return address.String()
	case scpAddress.MatchString(remote):
		return remote
	}
	return ""
}

var (
	scpAddress = regexp.MustCompile(`^[\w.-]+@[\w.-]+:[\w./~-]+$`)
	refPrefix  = regexp.MustCompile(`^refs/(heads|tags|remotes)/`)
	// notInRef matches what stands between the names of refs in a revision or a range.
	notInRef = regexp.MustCompile(`\.\.+|[\s~^:@"'=,\[\]{}]+`)
)

// namedRefs keeps the refs that the settings mention.
func namedRefs(refs map[string]string, settings string) map[string]string {
	words, named := notInRef.Split(settings, -1), map[string]string{}
	for ref, commit := range refs {
		if slices.Contains(words, ref) || slices.Contains(words, refPrefix.ReplaceAllString(ref, "")) {
			named[ref] = commit
		}
	}
	return named
}
