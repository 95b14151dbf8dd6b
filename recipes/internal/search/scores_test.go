package search

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/internal/recipe"
)

func TestEachPartGetsItsOwnScoresWhereverTheSearchesEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		asked := rapid.SliceOfN(rapid.IntRange(0, 9), 0, 9).Draw(t, "asked")
		var all []byte
		for part, n := range asked {
			all = append(all, bytes.Repeat([]byte{byte(part), 0}, n)...)
		}
		var results []recipe.Blob
		for len(all) > 0 {
			n := scoreSize * rapid.IntRange(1, len(all)/scoreSize).Draw(t, "search")
			results, all = append(results, recipe.Inline(all[:n])), all[n:]
		}
		answers := deal(results, asked)
		for part, n := range asked {
			var blobs [][]byte
			for _, blob := range answers[part].Blobs {
				blobs = append(blobs, blob.Data)
			}
			scores := OpenScores(blobs, answers[part].Skip)
			for range n {
				if score, _ := scores.Next(); int(score) != part {
					t.Fatalf("part %d got a score of part %d", part, score)
				}
			}
		}
	})
}
