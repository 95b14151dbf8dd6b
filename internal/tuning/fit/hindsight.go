// Labels from the later positions of a game: temporal-difference learning, or TD(λ).
//
// A game's result is mostly luck that came long after a position, and the scores of the next few positions have far less of it.
// But they are the evaluation's own, and repeat its faults. So the labels are made again from each pass's values,
// until the two agree. That is the fixed point which least-squares TD finds.

package fit

import "slices"

// relabel replaces each row's label by a mean of its own winning chance and of those that follow in its game, ending with the
// last row's label. Each ply weighs hindsight times the one before. A row that no other follows, as in shuffled data, ends a game.
func relabel(rows []row, hindsight float64) {
	var later row
	var laterResult float64
	for i, r := range slices.Backward(rows) {
		gap, future := 1, r.label
		if later.ply > r.ply && later.cluster == r.cluster && laterResult == r.label {
			gap, future = later.ply-r.ply, later.label
		}
		weight := power(hindsight, gap)
		rows[i].label = r.chance + float64(weight*(future-r.chance))
		later, laterResult = rows[i], r.label
	}
}

// power is quicker than math.Pow for the usual gap of a few plies, and gives the same bits on every processor.
func power(x float64, n int) float64 {
	product := 1.0
	for range n {
		product *= x
	}
	return product
}
