// Forming the groups, and the order of questions within each.

package probe

import (
	"math"
	"math/bits"
	"slices"

	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

const (
	largestGroup = 128
	// These bound how many of a group's parameters move the average position. Raising more
	// at once would measure each too far from the present values, and let their effects cancel.
	straightCrowd, curvedCrowd = 2.5, 0.4
)

// Plan returns groups for the measured parameters, leaving out those that are held still. It first
// corrects the measurements of parameters that the sample hardly shows, from their tables.
func Plan(set *params.Set, values []float64, measurements []Measurement) (groups []Group) {
	inherit(set, values, measurements)
	for _, curved := range []bool{false, true} {
		most := straightCrowd
		if curved {
			most = curvedCrowd
		}
		var members []Measurement
		crowd := 0.0
		for _, m := range measurements {
			if m.Curved != curved || m.Step == 0 {
				continue
			}
			moved, _ := effect(m.Changes)
			share := float64(moved) / float64(len(m.Changes))
			if len(members) == largestGroup || len(members) > 0 && (crowd+share > most || cancels(members, m)) {
				groups, members, crowd = append(groups, groupOf(members)), nil, 0
			}
			members, crowd = append(members, m), crowd+share
		}
		if len(members) > 0 {
			groups = append(groups, groupOf(members))
		}
	}
	return groups
}

// inherit makes a seldom seen entry curved if most of its table's well seen ones are, with their median step.
func inherit(set *params.Set, values []float64, measurements []Measurement) {
	type table struct{ file, name string }
	curvedSteps, seen := map[table][]float64{}, map[table]int{}
	tableOf := func(m Measurement) table {
		return table{set.Parameters[m.Parameter].File, set.Parameters[m.Parameter].Table}
	}
	for _, m := range measurements {
		if moved, _ := effect(m.Changes); moved < enough {
			continue
		}
		seen[tableOf(m)]++
		if m.Curved {
			curvedSteps[tableOf(m)] = append(curvedSteps[tableOf(m)], math.Abs(m.Step))
		}
	}
	for i, m := range measurements {
		steps := curvedSteps[tableOf(m)]
		if moved, _ := effect(m.Changes); moved < enough && !m.Curved && m.Step != 0 && 2*len(steps) > seen[tableOf(m)] {
			slices.Sort(steps)
			measurements[i].Curved, measurements[i].Step = true, bounded(set.Parameters[m.Parameter], values[m.Parameter], steps[len(steps)/2])
		}
	}
}

// cancels reports whether the next parameter would undo a run of those before it in many of the positions that it moves.
func cancels(members []Measurement, next Measurement) bool {
	moved, hidden := 0, 0
	for position, sum := range next.Changes {
		if sum == 0 {
			continue
		}
		moved++
		for _, m := range slices.Backward(members) {
			sum += m.Changes[position]
			if sum == 0 {
				hidden++
				break
			}
		}
	}
	return hidden >= 3 && 10*hidden > moved
}

// groupOf finds the splits that would have needed the fewest evaluations on the sample.
func groupOf(members []Measurement) (g Group) {
	n, words := len(members), (len(members[0].Changes)+63)/64
	moved := make([][]uint64, n)
	for i, m := range members {
		g.Parameters, g.Steps, moved[i] = append(g.Parameters, m.Parameter), append(g.Steps, m.Step), make([]uint64, words)
		for position, change := range m.Changes {
			if change != 0 {
				moved[i][position/64] |= 1 << (position % 64)
			}
		}
	}
	// cost[from][to] is for that range of members, and best[from][to] its split.
	cost, best := make([][]int, n), make([][]int, n)
	for from := n - 1; from >= 0; from-- {
		cost[from], best[from] = make([]int, n+1), make([]int, n+1)
		union := slices.Clone(moved[from])
		for to := from + 2; to <= n; to++ {
			asked := to - from // A quarter of a position for each member allows for those that the sample missed.
			for w := range union {
				union[w] |= moved[to-1][w]
				asked += 4 * bits.OnesCount64(union[w])
			}
			cost[from][to] = math.MaxInt
			for middle := from + 1; middle < to; middle++ {
				if c := asked + cost[from][middle] + cost[middle][to]; c < cost[from][to] {
					cost[from][to], best[from][to] = c, middle
				}
			}
		}
	}
	var walk func(from, to int)
	walk = func(from, to int) {
		if to-from > 1 {
			g.Splits = append(g.Splits, best[from][to])
			walk(from, best[from][to])
			walk(best[from][to], to)
		}
	}
	walk(0, n)
	return g
}

// Drifted reports whether a group's effect on the sample has changed by more than rounding, so that its columns are out of date.
func Drifted(then, now []int32) bool {
	var size, drift float64
	for i := range then {
		size += max(math.Abs(float64(then[i])), math.Abs(float64(now[i])))
		drift += max(0, math.Abs(float64(then[i]-now[i]))-1)
	}
	return drift > 0.12*size
}
