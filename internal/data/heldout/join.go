// This file joins pawn structures into games.

package heldout

import (
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/disjoint"
)

const (
	// farthest is the greatest distance between two structures that follow each other.
	farthest = 12
	// rivals is how many of the structures that agree outside a window are compared with each one.
	rivals = 8
	// indexBits hold the index of any structure.
	indexBits = 24
)

// A link is a pair of structures that may be neighbours in a game.
type link struct{ a, b int32 }

// joinGames joins the chosen structures into games, and counts each game's rows at its first. It is single-linkage
// clustering, the closest pairs first, in which no game grows beyond mostRows. Without that limit the openings would join all games.
func joinGames(structures []structure, chosen []int32, mostRows int32) (games disjoint.Sets, rows []int32) {
	games, rows = disjoint.New(len(structures)), make([]int32, len(structures))
	for i := range structures {
		rows[i] = structures[i].rows
	}
	for _, links := range findLinks(structures, chosen) {
		for _, l := range links {
			a, b := games.First(l.a), games.First(l.b)
			if a != b && rows[a]+rows[b] <= mostRows {
				games.Join(a, b)
				rows[min(a, b)] = rows[a] + rows[b]
			}
		}
	}
	return games, rows
}

// findLinks lists likely neighbours, by their distance. A pawn's move or an exchange of pawns changes at most
// three adjacent files, so neighbours meet when all are sorted by the pawns outside each such window.
func findLinks(structures []structure, chosen []int32) (byDistance [farthest + 1][]link) {
	// An entry is the hash of those pawns, with the structure's index in its low bits.
	const indexMask = 1<<indexBits - 1
	entries := make([]uint64, len(chosen))
	for file := range 6 {
		outside := ^(7 * chess.FileA << file)
		for n, i := range chosen {
			pawns := structures[i].pawns
			entries[n] = squares{pawns[0] & outside, pawns[1] & outside}.hash(1)&^indexMask | uint64(i)
		}
		slices.Sort(entries)
		for n, this := range entries {
			for _, other := range entries[n+1 : min(n+1+rivals, len(entries))] {
				if other^this > indexMask {
					break
				}
				l := link{int32(this & indexMask), int32(other & indexMask)}
				if d := structures[l.a].distance(&structures[l.b].outline); d <= farthest {
					byDistance[d] = append(byDistance[d], l)
				}
			}
		}
	}
	return byDistance
}
