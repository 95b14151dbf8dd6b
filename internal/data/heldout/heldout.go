// Package heldout keeps the positions of a game on one side of a split into training and held-out data.
//
// A game's positions are alike and share a result, so a model that is judged on some after learning the others
// looks far better than it is. Records do not say which game they came from, and may have been shuffled, so
// the games are put together again from their pawn structures. The order of the rows then makes no difference.
package heldout

import (
	"cmp"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const (
	// mostStructures bounds the memory, to about 150 MB. It takes some five million positions to reach it.
	mostStructures = 1 << 20
	// longestGame is the most positions that are taken for one game.
	longestGame = 400
	// The more games there are, the more of them look alike. So beyond manyRows, data that are
	// still in the order of play are split by runs of neighbouring rows.
	manyRows  = 1 << 20
	runLength = 256
	// oneExchange is the distance that an exchange of pawns can make.
	oneExchange = 4
)

// A Survey collects every position of a dataset, in the order of its rows. The zero value is ready.
type Survey struct {
	rows       int64
	structures []structure
	byPawns    map[squares]int32
	tooLarge   bool
	// inOrder counts the rows that could have been played soon after the one before.
	inOrder  int64
	previous outline
}

// A structure stands for all the positions with the same pawns. Its kings are every square on which one stood.
type structure struct {
	outline
	rows int32
	rank float32
}

// Add takes the next row's board, which may be seen from either side.
func (s *Survey) Add(board chess.Nibbles) {
	o := outlineOf(board)
	s.rows++
	if o.distance(s.previous) <= oneExchange {
		s.inOrder++
	}
	s.previous = o
	if s.tooLarge {
		return
	}
	i, known := s.byPawns[o.pawns]
	if !known {
		if len(s.structures) == mostStructures {
			s.structures, s.byPawns, s.tooLarge = nil, nil, true
			return
		}
		if s.byPawns == nil {
			s.byPawns = map[squares]int32{}
		}
		i = int32(len(s.structures))
		s.byPawns[o.pawns] = i
		s.structures = append(s.structures, structure{outline: outline{pawns: o.pawns}})
	}
	found := &s.structures[i]
	found.kings[0] |= o.kings[0]
	found.kings[1] |= o.kings[1]
	found.rows = min(found.rows+1, longestGame+1)
}

// A Ranking places each row between 0 and 1, with the rows of a game in one place and the games in a random
// order. To hold out a share of the data, take the rows whose rank is below it.
type Ranking struct {
	survey *Survey
	seed   uint64
	byRuns bool
}

// Ranking ends the survey.
func (s *Survey) Ranking(seed uint64) Ranking {
	r := Ranking{survey: s, seed: mix(seed + 1), byRuns: s.rows > manyRows && s.inOrder > s.rows/4*3}
	if r.byRuns {
		return r
	}
	// Nothing below may depend on the order in which the structures were met.
	slices.SortFunc(s.structures, func(a, b structure) int { return a.pawns.compare(b.pawns) })
	var rare []int32
	var rows int64
	for i := range s.structures {
		s.byPawns[s.structures[i].pawns] = int32(i)
		if !s.isCommon(&s.structures[i]) {
			rare, rows = append(rare, int32(i)), rows+int64(s.structures[i].rows)
		}
	}
	// In a small set a game must not outweigh the share that is held out.
	const fewestGames = 32
	gameOf := joinGames(s.structures, rare, int32(min(longestGame, s.rows/fewestGames)))
	order := make([]uint64, len(s.structures))
	for _, i := range rare {
		order[i] = s.structures[gameOf[i]].pawns.hash(r.seed)
	}
	slices.SortFunc(rare, func(a, b int32) int { return cmp.Compare(order[a], order[b]) })
	var before int64
	var rank float32
	for n, i := range rare {
		if n > 0 && order[i] != order[rare[n-1]] {
			rank = float32(before) / float32(rows+1)
		}
		s.structures[i].rank = rank
		before += int64(s.structures[i].rows)
	}
	return r
}

// isCommon tells a structure that many games reach, such as an opening's or that with no pawns.
func (s *Survey) isCommon(st *structure) bool {
	return st.rows > longestGame || int64(st.rows) > s.rows/8
}

// Rank returns the rank of a row, which is counted from 0.
func (r Ranking) Rank(row int64, board chess.Nibbles) float32 {
	s := r.survey
	if r.byRuns {
		return fraction(mix(uint64(row/runLength) + r.seed))
	}
	o := outlineOf(board)
	if s.tooLarge && o.pawns != (squares{}) {
		return fraction(o.pawns.hash(r.seed))
	}
	if i, known := s.byPawns[o.pawns]; known && !s.isCommon(&s.structures[i]) {
		return s.structures[i].rank
	}
	// Only copies of one position need stay together here.
	return fraction(squares{board.Occupied, board.Occupied}.hash(r.seed))
}

func fraction(hash uint64) float32 { return float32(hash>>40) / (1 << 24) }
