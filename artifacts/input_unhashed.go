package artifacts

// This file lets a stage that is sure to run begin before its large inputs are hashed. They are
// hashed as the recipe reads them, which saves reading them twice and leaves no core idle meanwhile.

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

// leastUnhashed is the size from which hashing takes longer than looking through the stage's history.
const leastUnhashed = 1 << 20

// surelyNew reports whether no result can have the key that a file of this size will give. Until
// completeDraft, that key is made with an empty digest, and so finds nothing.
func (n *node) surelyNew(role string, size int64) bool {
	if role == "" || role != n.stage.Recipe.Traits.HashedLate || size < leastUnhashed || n.lookOnly() || n.isFrozen() || n.session.workspace.aside != "" || n.session.sharing() {
		return false
	}
	return !n.knownSizes()[size]
}

// sizesRead lists the sizes of the inputs of the stage's earlier builds.
func (n *node) sizesRead() map[int64]bool {
	sizes := map[int64]bool{}
	add := func(m *manifest.Manifest) {
		for _, in := range m.Inputs {
			sizes[in.Size] = true
		}
	}
	for _, m := range n.beside {
		add(m)
	}
	for build := range n.session.history(n.stage.Name) {
		add(build.Manifest)
	}
	return sizes
}

// Unhashed serves recipe.Unhashed.
func (f *inputFile) Unhashed() bool {
	f.hashing.Lock()
	defer f.hashing.Unlock()
	return f.hashLate != nil
}

// learn finds the digest of an unhashed file, unless that is known by now.
func (f *inputFile) learn(ctx context.Context, read *digest.Writer) (err error) {
	f.hashing.Lock()
	defer f.hashing.Unlock()
	if f.hashLate == nil {
		return nil
	}
	entry := f.seen
	if read != nil {
		entry.Digest = read.Sum()
	} else if entry.Digest, err = digest.OfFile(ctx, f.onDisk); err != nil {
		return err
	}
	err = f.hashLate.Learn(f.onDisk, entry)
	if err == nil {
		f.File.Digest, f.hashLate = entry.Digest, nil
	}
	return err
}

// A hashingReader gives its file a digest if it is read to the end.
type hashingReader struct {
	io.ReadCloser
	file *inputFile
	sum  *digest.Writer
	left int64
}

func (f *inputFile) openHashing() (io.ReadCloser, error) {
	file, err := os.Open(f.onDisk)
	if err != nil {
		return nil, err
	}
	return &hashingReader{file, f, digest.NewWriter(), f.File.Size}, nil
}

func (r *hashingReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	_, _ = r.sum.Write(p[:n])
	r.left -= int64(n)
	if r.left == 0 && n > 0 {
		_ = r.file.learn(context.Background(), r.sum) // A change is found again when the recipe has ended.
	}
	return n, err
}

// completeDraft hashes what the recipe did not read whole, and gives the draft its real key.
func (n *node) completeDraft(ctx context.Context, draft *manifest.Manifest) error {
	if !slices.ContainsFunc(n.files, func(f *inputFile) bool { return f.beganUnhashed }) {
		return nil
	}
	for i, f := range n.files {
		if err := f.learn(ctx, nil); err != nil {
			return err
		}
		draft.Inputs[i] = f.Input
	}
	draft.Key = draft.ComputeKey()
	n.outcome.Key = draft.Key
	if n.outcome.Previous != nil {
		n.outcome.Changes = manifest.Changes(n.outcome.Previous, draft)
	}
	return nil
}
