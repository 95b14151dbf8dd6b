// This file joins pawn structures into games.

package heldout

import (
	"cmp"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const (
	// farthest is the greatest distance between two structures that follow each other.
	farthest = 6
	// rivals is how many of the structures that agree outside a window are compared with each one.
	rivals = 12
)

// A link is a pair of structures that may be neighbours in a game.
type link struct{ a, b int32 }

// joinGames gives each of the chosen structures the first of its game. It is single-linkage clustering, the
// closest pairs first, in which no game grows beyond mostRows. Without that limit the openings would join all games.
func joinGames(structures []structure, chosen []int32, mostRows int32) (gameOf []int32) {
	gameOf = make([]int32, len(structures))
	rows := make([]int32, len(structures))
	for i := range structures {
		gameOf[i], rows[i] = int32(i), structures[i].rows
	}
	first := func(i int32) int32 {
		for gameOf[i] != i {
			gameOf[i] = gameOf[gameOf[i]]
			i = gameOf[i]
		}
		return i
	}
	for _, links := range findLinks(structures, chosen) {
		for _, l := range links {
			a, b := first(l.a), first(l.b)
			if a != b && rows[a]+rows[b] <= mostRows {
				gameOf[max(a, b)] = min(a, b)
				rows[min(a, b)] = rows[a] + rows[b]
			}
		}
	}
	for i := range gameOf {
		gameOf[i] = first(int32(i))
	}
	return gameOf
}

// findLinks lists likely neighbours, by their distance. A pawn's move or an exchange of pawns changes at most
// three adjacent files, so neighbours meet when all are sorted by the pawns outside each such window.
func findLinks(structures []structure, chosen []int32) (byDistance [farthest + 1][]link) {
	type entry struct {
		key   uint64
		index int32
	}
	entries := make([]entry, len(chosen))
	for file := range 6 {
		outside := ^(7 * chess.FileA << file)
		for n, i := range chosen {
			pawns := structures[i].pawns
			entries[n] = entry{squares{pawns[0] & outside, pawns[1] & outside}.hash(1), i}
		}
		slices.SortFunc(entries, func(a, b entry) int {
			if a.key != b.key {
				return cmp.Compare(a.key, b.key)
			}
			return cmp.Compare(a.index, b.index)
		})
		for n, this := range entries {
			for _, other := range entries[n+1 : min(n+1+rivals, len(entries))] {
				if other.key != this.key {
					break
				}
				if d := structures[this.index].distance(structures[other.index].outline); d <= farthest {
					byDistance[d] = append(byDistance[d], link{this.index, other.index})
				}
			}
		}
	}
	return byDistance
}
