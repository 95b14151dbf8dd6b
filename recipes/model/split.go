// Dividing pairs into a training part, a test part, and the second fit's subset.

package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/kingmaker/kingmaker/internal/data/disjoint"
	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

const oneTestedIn = 5

// split draws a lot for each pair, and sends a fifth of them to the test part.
// Both parts are in order of lot, so the order of the file affects no sum.
// With ownSplit, the pairs say already which part they are in.
func split(pairs []*pair, seed int64, draw int, ownSplit bool) (train, test []*pair) {
	for _, p := range pairs {
		mated := p.kings[1]
		p.lot = study.Redraw(xxh3.HashStringSeed("split "+mated.game+" "+mated.fen, uint64(seed)), draw)
	}
	slices.SortStableFunc(pairs, func(a, b *pair) int { return cmp.Compare(a.lot, b.lot) })
	linked := linkPairs(pairs)
	for i, p := range pairs {
		if !ownSplit {
			p.test = pairs[linked.First(int32(i))].lot%oneTestedIn == 0
		}
		if p.test {
			test = append(test, p)
		} else {
			train = append(train, p)
		}
	}
	return train, test
}

// linkPairs joins the pairs that any chain of shared games or boards links.
// Boards count because a copy of a game may have another id.
func linkPairs(pairs []*pair) disjoint.Sets {
	linked := disjoint.New(len(pairs))
	seen := make(map[string]int32, 4*len(pairs))
	for i, p := range pairs {
		for _, k := range p.kings {
			board, _, _ := strings.Cut(k.fen, " ")
			for _, link := range []string{k.game, board} {
				if other, ok := seen[link]; ok {
					linked.Join(int32(i), other)
				} else {
					seen[link] = int32(i)
				}
			}
		}
	}
	return linked
}

// checkSplit checks that no game is both trained on and tested on.
func checkSplit(r recipe.Reporter, train, test []*pair) bool {
	trained := map[string]*king{}
	for _, p := range train {
		trained[p.kings[0].game], trained[p.kings[1].game] = p.kings[0], p.kings[1]
	}
	for _, p := range test {
		for _, k := range p.kings {
			if twin := trained[k.game]; twin != nil {
				r.Check("split", recipe.Fail, fmt.Sprintf(
					"game %s is in the training part (line %d) and in the test part (line %d): remove the duplicate, or the split column",
					k.game, twin.line, k.line))
				return false
			}
		}
	}
	r.Check("split", recipe.Pass, "no game is in both the training and the test part")
	return true
}

// topThird returns the pairs that are highest in the subset column, highest
// first. Ties at the edge go by lot.
func topThird(pairs []*pair) []*pair {
	sorted := slices.SortedStableFunc(slices.Values(pairs), func(a, b *pair) int { return cmp.Compare(b.subset(), a.subset()) })
	return sorted[:(len(sorted)+2)/3]
}
