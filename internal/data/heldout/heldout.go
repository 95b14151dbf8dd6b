// Package heldout keeps the positions of a game on one side of a split into training and held-out data.
//
// A game's positions are alike and share a result, so a model that is judged on some after learning the others
// looks far better than it is. Records do not say which game they came from, and may have been shuffled, so
// the games are put together again from their pawn structures. The order of the rows then makes no difference.
package heldout

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

const (
	// longestGame is the most positions that are taken for one game.
	longestGame = 400
	// The more games there are, the more of them look alike. So beyond manyRows, data that are
	// still in the order of play are split by runs of neighbouring rows.
	manyRows  = 1 << 20
	runLength = 256
)

// mostStructures bounds the memory, to a few gigabytes. It takes some 100 million positions to reach it.
var mostStructures = 1 << indexBits

// ErrTooMany refuses data whose games cannot be told apart in bounded memory.
var ErrTooMany = errors.New("the positions are shuffled, and too many to put their games together again, " +
	"so a held-out share would not be new to the model; give them in the order of play, or give fewer")

// Boards passes on the board of each row in turn, seen from either side. It is called up to twice.
type Boards func(visit func(chess.Nibbles)) error

// A Ranking places each row between 0 and 1, with the rows of a game in one place and the games in a random
// order. To hold out a share of the data, take the rows whose rank is below it.
type Ranking struct {
	rows       int64
	seed       uint64
	byRuns     bool
	structures []structure
	// byPawns finds a structure by the hash of its pawns.
	byPawns map[uint64]int32
}

// A structure stands for all the positions with the same pawns.
type structure struct {
	outline
	rows int32
	rank float32
}

// Rank surveys a dataset of so many rows.
func Rank(rows int64, boards Boards, seed uint64) (r *Ranking, err error) {
	r = &Ranking{rows: rows, seed: digest.Mix(seed + 1), byPawns: map[uint64]int32{}}
	if rows > manyRows {
		r.byRuns, err = inOrderOfPlay(rows, boards)
	}
	if err != nil || r.byRuns {
		return r, err
	}
	if err := boards(r.add); err != nil {
		return nil, err
	}
	if len(r.structures) == mostStructures {
		return nil, ErrTooMany
	}
	r.rankGames()
	return r, nil
}

// inOrderOfPlay judges each run by itself, since a shuffled file among ordered ones would leak whole.
func inOrderOfPlay(rows int64, boards Boards) (bool, error) {
	var previous outline
	var row, following, strayRuns int64
	err := boards(func(board chess.Nibbles) {
		o := outlineOf(board)
		if o.distance(&previous) <= nextPosition {
			following++
		}
		previous = o
		row++
		if row%runLength == 0 {
			if following < runLength*3/4 {
				strayRuns++
			}
			following = 0
		}
	})
	const tolerated = 32
	return strayRuns*runLength < rows/tolerated, err
}

func (r *Ranking) add(board chess.Nibbles) {
	if len(r.structures) == mostStructures {
		return
	}
	o := outlineOf(board)
	key := o.pawns.hash(0)
	if i, known := r.byPawns[key]; known {
		found := &r.structures[i]
		found.include(o)
		found.rows = min(found.rows+1, longestGame+1)
		return
	}
	r.byPawns[key] = int32(len(r.structures))
	r.structures = append(r.structures, structure{outline: o, rows: 1})
}

// rankGames gives each structure of few games the share of the rows that come before its game.
func (r *Ranking) rankGames() {
	// Nothing below may depend on the order in which the structures were met.
	slices.SortFunc(r.structures, func(a, b structure) int { return a.pawns.compare(b.pawns) })
	var rare []int32
	var rows int64
	for i := range r.structures {
		s := &r.structures[i]
		r.byPawns[s.pawns.hash(0)] = int32(i)
		if !r.isCommon(s) {
			rare, rows = append(rare, int32(i)), rows+int64(s.rows)
		}
	}
	// In a small set a game must not outweigh the share that is held out.
	const fewestGames = 32
	games, rowsOf := joinGames(r.structures, rare, int32(min(longestGame, r.rows/fewestGames)))
	firsts := slices.DeleteFunc(slices.Clone(rare), func(i int32) bool { return games.First(i) != i })
	slices.SortFunc(firsts, func(a, b int32) int {
		return cmp.Compare(r.structures[a].pawns.hash(r.seed), r.structures[b].pawns.hash(r.seed))
	})
	var before int64
	for _, first := range firsts {
		r.structures[first].rank = float32(before) / float32(rows+1)
		before += int64(rowsOf[first])
	}
	for _, i := range rare {
		r.structures[i].rank = r.structures[games.First(i)].rank
	}
}

// isCommon tells a structure that many games reach, such as an opening's or that with no pawns.
func (r *Ranking) isCommon(s *structure) bool {
	return s.rows > longestGame || int64(s.rows) > r.rows/8
}

// Of returns the rank of a row, which is counted from 0.
func (r *Ranking) Of(row int64, board chess.Nibbles) float32 {
	if r.byRuns {
		return fraction(digest.Mix(uint64(row/runLength) + r.seed))
	}
	if s := &r.structures[r.byPawns[outlineOf(board).pawns.hash(0)]]; !r.isCommon(s) {
		return s.rank
	}
	// Only copies of one position need stay together here.
	return fraction(squares{board.Occupied, board.Occupied.Flip()}.hash(r.seed))
}

func fraction(hash uint64) float32 { return float32(hash>>40) / (1 << 24) }
