// Keeping the colours equal, where each has its own entries.

package probe

import (
	"maps"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

// imbalance compares each position's figure with that of the same with the colours exchanged, which should be
// its opposite. It gives 0 if they always are, and about 1 if they have nothing to do with each other.
func (e *Examiner) imbalance(figures []int32, usable func(position int) bool) float64 {
	const rounding = 2
	var unequal, size float64
	for j := e.originals; j < len(figures); j++ {
		i := j - e.originals
		if usable(i) && usable(j) {
			unequal += max(0, math.Abs(float64(figures[i]+figures[j]))-rounding)
			size += math.Abs(float64(figures[i])) + math.Abs(float64(figures[j]))
		}
	}
	return unequal / max(size, 1)
}

func (e *Examiner) isLopsided(t trial) bool {
	return e.imbalance(t.changes, func(i int) bool { return t.leaves[i] != nil }) > 0.2
}

// ColoursAreEqual reports whether the engine, as it is, treats the colours alike.
func (e *Examiner) ColoursAreEqual() bool {
	return e.imbalance(e.base.Evals, func(i int) bool { return e.base.Evals[i] != engineio.NoEval }) < 0.01
}

// A Pairing gives followers their ties.
type Pairing map[int]params.Tie

// FindPairing returns the ties with which a change of a lopsided table treats the colours alike, or nil. The
// counterparts are in the table itself or in one of the others. Their values suggest pairings, and the engine decides.
func (e *Examiner) FindPairing(table params.Table, step float64, others []params.Table) Pairing {
	const mostTrials = 16
	pairings := suggestPairings(e.set, table, others)
	for _, pairing := range pairings[:min(len(pairings), mostTrials)] {
		random, deltas := e.randomDeltas(table, step, 1, 2), make([]float64, len(e.set.Parameters))
		for follower, tie := range pairing {
			deltas[tie.Leader], deltas[follower] = random[tie.Leader], tie.Sign*random[tie.Leader]
		}
		t, err := e.try(deltas)
		if count, _ := t.moved(); err == nil && count > 0 && !e.isLopsided(t) {
			return pairing
		}
	}
	return nil
}

// reflections returns the ways in which index i of a run of n entries may appear in the other colour's.
func reflections(n, stride int) []func(i int) int {
	cells := n / stride
	cellMaps := []func(cell int) int{func(cell int) int { return cell }, func(cell int) int { return cells - 1 - cell }}
	for _, board := range []struct{ size, width int }{{64, 8}, {128, 16}, {120, 10}, {32, 4}, {48, 8}, {8, 1}} {
		if cells%board.size == 0 {
			cellMaps = append(cellMaps, func(cell int) int {
				rank, file := cell%board.size/board.width, cell%board.width
				return cell - cell%board.size + board.size - (rank+1)*board.width + file
			})
		}
	}
	if cells%64 == 0 {
		cellMaps = append(cellMaps, func(cell int) int { return cell ^ 63 }, func(cell int) int { return cell ^ 7 })
	}
	var indexMaps []func(int) int
	for _, cellMap := range cellMaps {
		indexMaps = append(indexMaps, func(i int) int { return cellMap(i/stride)*stride + i%stride })
	}
	return indexMaps
}

// suggestPairings lists those that fit the values, with the best supported first.
func suggestPairings(set *params.Set, table params.Table, others []params.Table) []Pairing {
	type suggestion struct {
		pairing Pairing
		support int
	}
	var suggestions []suggestion
	suggest := func(pairs [][2]int) {
		for _, sign := range []float64{1, -1} {
			pairing, support := pairingOf(set, pairs, sign)
			// Two thirds leave room for the empty square's entries, and for padding.
			enough := 3*len(pairing) >= len(table.Members())
			if enough && !slices.ContainsFunc(suggestions, func(s suggestion) bool { return maps.Equal(s.pairing, pairing) }) {
				suggestions = append(suggestions, suggestion{pairing, support})
			}
		}
	}
	n, stride := len(table.Entries), table.Stride()
	for _, other := range others {
		if len(other.Entries) == n {
			for _, reflect := range reflections(n, stride) {
				suggest(zip(table.Entries, other.Entries, reflect))
			}
		}
	}
	// The colours take turns in runs of some length, perhaps after an entry or two for the empty square.
	for run := n / 2 / stride * stride; run >= stride; run -= stride {
		for first := 0; first <= 2*stride; first += stride {
			if (n-first)%(2*run) > 2*stride {
				continue
			}
			for _, reflect := range reflections(run, stride) {
				var pairs [][2]int
				for at := first; at+2*run <= n; at += 2 * run {
					pairs = append(pairs, zip(table.Entries[at:at+run], table.Entries[at+run:], reflect)...)
				}
				suggest(pairs)
			}
		}
	}
	// One table serves both colours, because it is symmetric.
	for _, reflect := range reflections(n, stride) {
		suggest(slices.DeleteFunc(zip(table.Entries, table.Entries, reflect), func(pair [2]int) bool { return pair[0] >= pair[1] }))
	}
	slices.SortStableFunc(suggestions, func(a, b suggestion) int { return b.support - a.support })
	var pairings []Pairing
	for _, s := range suggestions {
		pairings = append(pairings, s.pairing)
	}
	return pairings
}

func zip(leaders, followers []int, reflect func(int) int) (pairs [][2]int) {
	for i, leader := range leaders {
		if at := reflect(i); at >= 0 && at < len(followers) {
			pairs = append(pairs, [2]int{leader, followers[at]})
		}
	}
	return pairs
}

// pairingOf returns nil unless the values agree, but for a slip or two. support counts the pairs that agree and are not 0.
func pairingOf(set *params.Set, pairs [][2]int, sign float64) (_ Pairing, support int) {
	pairing, slips := Pairing{}, 0
	for _, pair := range pairs {
		if pair[0] < 0 || pair[1] < 0 {
			continue
		}
		pairing[pair[1]] = params.Tie{Leader: pair[0], Sign: sign}
		if leader := set.Parameters[pair[0]].Value; sign*leader != set.Parameters[pair[1]].Value {
			slips++
		} else if leader != 0 {
			support++
		}
	}
	if 10*slips > support {
		return nil, 0
	}
	return pairing, support
}
