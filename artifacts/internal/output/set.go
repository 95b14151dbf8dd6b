package output

// This file holds the outputs of one run of a recipe, and the shards' products that go into them.

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/artifacts/internal/workspace"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

// A Set is the outputs of one job. It is safe for concurrent use, though each output is not.
type Set struct {
	store *store.Store
	// copyLimit is the size of the files above which the store gets no copy of them.
	copyLimit int64

	mutex   sync.Mutex
	outputs []*output
	written int64
	// outgrowing is set once the files are on course to be too big for a copy.
	outgrowing bool
	// sources tells which shard made an object, and held has the bytes of results that are being handed over.
	sources map[digest.Digest]shardSource
	held    map[digest.Digest][]byte
}

type shardSource struct {
	key  digest.Digest
	pack compression.Format
}

// NewSet returns a set with no outputs.
func NewSet(s *store.Store, copyLimit int64) *Set {
	return &Set{store: s, copyLimit: copyLimit, sources: map[digest.Digest]shardSource{}, held: map[digest.Digest][]byte{}}
}

// Create adds an output. With no path it goes to the store only.
func (s *Set) Create(name, path string, format compression.Format) (_ recipe.Output, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if slices.ContainsFunc(s.outputs, func(out *output) bool { return out.Name == name }) {
		return nil, fmt.Errorf("the output %q is written twice", name)
	}
	out := &output{set: s, file: &tempFile{sum: digest.NewWriter()}}
	out.Name, out.Path, out.frames.Emit, out.frames.Format = name, path, out.addPiece, format
	if path != "" {
		if out.file, err = newTempFile(s.store); err != nil {
			return nil, err
		}
	}
	s.outputs = append(s.outputs, out)
	return out, nil
}

// Offer notes the shard that made a product, for outputs that append it. data, if not nil,
// holds the product's bytes, which are used in place of the store's until the offer is withdrawn.
func (s *Set) Offer(key digest.Digest, result *record.Shard, data *[]byte) (withdraw func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.sources[result.Out.Digest] = shardSource{key, result.Work.Pack}
	if data != nil {
		s.held[result.Out.Digest] = *data
	}
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.held, result.Out.Digest)
	}
}

// Load returns a blob's bytes.
func (s *Set) Load(blob recipe.Blob) ([]byte, error) {
	if blob.Data != nil {
		return blob.Data, nil
	}
	if data, ok := s.inHand(blob.Digest); ok {
		return bytes.Clone(data), nil // The original's room is about to be reused.
	}
	return s.store.Object(blob.Digest, nil)
}

func (s *Set) inHand(sum digest.Digest) ([]byte, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	data, ok := s.held[sum]
	return data, ok
}

func (s *Set) sourceOf(sum digest.Digest) shardSource {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.sources[sum]
}

// wrote counts bytes of an output that has a file.
func (s *Set) wrote(size int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.written += int64(size)
}

// TooBigToCopy reports whether the outputs have grown too big for a copy, so that what is stored from now on would be garbage.
func (s *Set) TooBigToCopy() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.outgrowing || s.written > max(s.copyLimit, 0)
}

// PredictSize gives up the copy early if the outputs will clearly be too big for one, given the share of the work that is done.
func (s *Set) PredictSize(done float64) {
	const margin = 1.1
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.outgrowing = s.outgrowing || float64(s.written) > margin*done*float64(max(s.copyLimit, 0))
}

// Finish closes the outputs, and lists them and their pieces in the result, in the order of their declarations.
// If the files are too big for a copy, it marks the result as uncopied.
func (s *Set) Finish(result *record.Stage) error {
	m := result.Manifest
	m.Outputs, result.Pieces = nil, map[string][]record.Piece{}
	for _, declared := range m.Declared {
		before := len(m.Outputs)
		for _, out := range s.outputs {
			if _, ours := workspace.PathOf(out.Name, declared); !ours {
				continue
			}
			if err := out.Close(); err != nil {
				return err
			}
			m.Outputs = append(m.Outputs, out.Output)
		}
		if len(m.Outputs) == before && !declared.Folder {
			return fmt.Errorf("the recipe did not write its output %s", declared.Name)
		}
	}
	for _, out := range s.outputs {
		if out.Path != "" && (s.outgrowing || s.written > s.copyLimit) {
			result.Uncopied = true
			continue
		}
		if err := out.storePieces(); err != nil {
			return err
		}
		result.Pieces[out.Name] = out.pieces
	}
	return nil
}

// Temps lists the temporary files by output name.
func (s *Set) Temps() map[string]string {
	temps := map[string]string{}
	for _, out := range s.outputs {
		if out.file.File != nil {
			temps[out.Name] = out.file.Name()
		}
	}
	return temps
}

// Discard removes the temporary files that have not been renamed.
func (s *Set) Discard() {
	for _, out := range s.outputs {
		_ = out.file.close() // It is closed already unless the recipe failed.
	}
	RemoveTemps(s.Temps())
}

// RemoveTemps removes files that are listed by output name.
func RemoveTemps(temps map[string]string) {
	for _, path := range temps {
		_ = os.Remove(path) // Most have been renamed. The next run removes any that stay.
	}
}
