// Reading many small files as a few shards, where each would otherwise be one.

package games

import (
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

const (
	// fewestBundled leaves a few files a shard each, so that editing one costs the least.
	fewestBundled = 64
	// A file is small if it is less than a shard by this factor.
	smallShare = 16
)

// groups yields each file alone, or runs of small ones that make about a shard.
// Where a run ends depends on the files near that place, so adding a file changes only one.
func groups(files []recipe.File, shardSize int64) iter.Seq[[]recipe.File] {
	return func(yield func([]recipe.File) bool) {
		small := func(i int) bool {
			return len(files) >= fewestBundled && i < len(files) && files[i].Size() < shardSize/smallShare
		}
		start, size := 0, int64(0)
		for i, file := range files {
			size += file.Size()
			chosen := func() bool {
				sum := file.Digest()
				return size >= shardSize/2 && binary.LittleEndian.Uint64(sum[:])%uint64(shardSize/2+1) < uint64(file.Size())
			}
			if small(i) && small(i+1) && !chosen() && size < 2*shardSize {
				continue
			}
			if !yield(files[start : i+1]) {
				return
			}
			start, size = i+1, 0
		}
	}
}

// questionOf names a group's content, under which its cuts are remembered.
func questionOf(group []recipe.File, shardSize int) string {
	sum := digest.NewWriter()
	for _, file := range group {
		content := file.Digest()
		_, _ = sum.Write(content[:])
	}
	return fmt.Sprint(sum.Sum(), len(group), shardSize)
}

// A bundle is the texts of several parts, each after its length as a varint. They are
// parsed one by one, so that a fault at the end of one file cannot reach into the next.
type bundle struct {
	cut
	text []byte
}

func (b *bundle) add(c cut) {
	b.text = append(binary.AppendUvarint(b.text, uint64(len(c.Text.Data))), c.Text.Data...)
	b.Parts, b.Weight = append(b.Parts, c.Parts...), b.Weight+c.Weight
}

// take empties the bundle into a cut.
func (b *bundle) take() cut {
	c := b.cut
	c.Text, c.Bundled = recipe.Inline(b.text), true
	*b = bundle{}
	return c
}

// textsOf yields the parts of a shard's input.
func textsOf(input []byte, bundled bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !bundled {
			yield(input)
			return
		}
		for len(input) > 0 {
			size, n := binary.Uvarint(input)
			end := n + int(size)
			if !yield(input[n:end:end]) {
				return
			}
			input = input[end:]
		}
	}
}
