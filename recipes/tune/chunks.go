// Cutting the positions into the inputs of shards.
//
// Every list of values is a new process, which may take a tenth of a second to start, so a chunk has to be large.
// Yet new positions should not make their neighbours be probed again. So earlier chunks are looked for in the
// data, and new ones cut from what lies between. Where the cuts fall changes the cost, and never the result.

package tune

import (
	"encoding/json"
	"slices"

	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
)

const (
	largestChunk = 1 << 16
	// mostKnown is how many earlier chunks are remembered.
	mostKnown = 1 << 12
)

type chunks struct {
	data *labelled.Set
	ends []int
	// size is that of a new chunk.
	size int
}

// chunkSize gives every job a chunk if the scores take far longer than the starts, as they do unless each start is a build.
func chunkSize(positions, jobs int, survey *probe.Survey) int {
	const smallest = 1 << 12
	if !survey.Scoring.IsSlow() || survey.Set.Rebuilt {
		return largestChunk
	}
	return min(largestChunk, max(smallest, positions/jobs+1))
}

func (c *chunks) bounds(i int) (first, end int) {
	if i > 0 {
		first = c.ends[i-1]
	}
	return first, c.ends[i]
}

func (c *chunks) blob(i int) (recipe.Blob, error) {
	packed, err := c.data.Packed(c.bounds(i))
	return recipe.Inline(packed), err
}

type position [labelled.PositionSize]byte

// A knownChunk was cut in an earlier run. First and Last, its outer positions, spare most false starts the digest.
type knownChunk struct {
	First, Last position
	Length      int
	Digest      digest.Digest
}

func describeChunk(packed []byte) knownChunk {
	const size = labelled.PositionSize
	return knownChunk{position(packed), position(packed[len(packed)-size:]), len(packed) / size, digest.Of(packed)}
}

func cut(memo recipe.Memo, data *labelled.Set, size int) (*chunks, error) {
	var known []knownChunk
	if text, ok := memo.Get("known"); ok && json.Unmarshal([]byte(text), &known) != nil {
		known = nil
	}
	c := &chunks{data: data, size: size}
	if err := c.findEnds(known); err != nil {
		return nil, err
	}
	for i := range c.ends {
		packed, err := data.Packed(c.bounds(i))
		if err != nil {
			return nil, err
		}
		if chunk := describeChunk(packed); !slices.Contains(known, chunk) {
			known = append(known, chunk)
		}
	}
	text, err := json.Marshal(known[max(0, len(known)-mostKnown):])
	memo.Put("known", string(text))
	return c, err
}

func (c *chunks) findEnds(known []knownChunk) error {
	starting := map[position][]knownChunk{}
	for _, chunk := range known {
		starting[chunk.First] = append(starting[chunk.First], chunk)
	}
	total := len(c.data.Labels)
	for first := 0; first < total; {
		end := min(first+c.size, total)
		packed, err := c.data.Packed(first, end)
		for at := first; at < end && err == nil; at++ {
			var length int
			length, err = c.lengthAt(at, starting[position(packed[(at-first)*labelled.PositionSize:])])
			if length == 0 {
				continue
			}
			if at > first {
				c.ends = append(c.ends, at)
			}
			end = at + length
			break
		}
		if err != nil {
			return err
		}
		c.ends, first = append(c.ends, end), end
	}
	return nil
}

// lengthAt returns the length of the longest of the candidates that the data have at a position, or 0.
func (c *chunks) lengthAt(at int, candidates []knownChunk) (longest int, _ error) {
	for _, chunk := range candidates {
		end := at + chunk.Length
		if chunk.Length <= longest || end > len(c.data.Labels) {
			continue
		}
		packed, err := c.data.Packed(end-1, end)
		if err == nil && position(packed) == chunk.Last {
			packed, err = c.data.Packed(at, end)
		}
		if err != nil {
			return 0, err
		}
		if digest.Of(packed) == chunk.Digest {
			longest = chunk.Length
		}
	}
	return longest, nil
}
