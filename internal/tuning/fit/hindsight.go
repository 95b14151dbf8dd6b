// Labels from the later positions of a game: temporal-difference learning, or TD(λ).
//
// A game's result is mostly luck that came long after a position, and the scores of the next few positions have far less of it.
// But they are the evaluation's own, and repeat its faults. So the labels are made again from each pass's values,
// until the two agree. That is the fixed point which least-squares TD finds.

package fit

import (
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/engineio"
)

// A lookahead makes labels for rows, which it is given from the last to the first.
type lookahead struct {
	hindsight float64
	// later is the last row that it was given, with its new label, and result is that row's old one.
	later  row
	result float64
}

// label returns a mean of a row's own winning chance and of those that follow in its game, ending with the last row's
// label. Each ply weighs hindsight times the one before. A row that no other follows, as in shuffled data, ends a game.
func (l *lookahead) label(r row) float64 {
	gap, future := 1, r.label
	if l.later.ply > r.ply && l.later.cluster == r.cluster && l.result == r.label {
		gap, future = l.later.ply-r.ply, l.later.label
	}
	l.later, l.result = r, r.label
	l.later.label = r.chance + float64(power(l.hindsight, gap)*(future-r.chance))
	return l.later.label
}

func relabel(rows []row, hindsight float64) {
	ahead := lookahead{hindsight: hindsight}
	for i, r := range slices.Backward(rows) {
		rows[i].label = ahead.label(r)
	}
}

// eachWithHindsight passes on the positions that have a score and are not held out, from the last to the first.
func (p Positions) eachWithHindsight(scale, hindsight float64, use func(position int, r row)) {
	ahead := lookahead{hindsight: hindsight}
	for i, eval := range slices.Backward(p.Evals) {
		if eval != engineio.NoEval && !p.IsHeldOut(i) {
			r := row{eval: float64(eval), chance: Chance(float64(eval), scale), label: float64(p.Labels[i]), cluster: int(p.cluster(i)), ply: int(p.Plies[i])}
			r.label = ahead.label(r)
			use(i, r)
		}
	}
}

// HindsightScale returns the scale, within a factor of two of the given one, under which the scores agree best with their hindsight.
// It is not the one that suits the results. Under that, a fit would make up for the difference by multiplying
// every weight, round after round, while the search's margins stay as they are.
func (p Positions) HindsightScale(scale, hindsight float64) float64 {
	low, high := scale/2, scale*2
	for range 10 {
		scale = math.Sqrt(low * high)
		slope := 0.0
		p.eachWithHindsight(scale, hindsight, func(_ int, r row) { slope += float64((r.label - r.chance) * r.chance * (1 - r.chance) * r.eval) })
		switch {
		case slope > 0:
			high = scale
		case slope < 0:
			low = scale
		}
	}
	return scale
}

// FixedLabels returns labels that are made once, from the present scores, for a fit that has only a few positions
// of each game and so cannot make its own. Positions that are held out or have no score keep their labels.
func (p Positions) FixedLabels(scale, hindsight float64) []float32 {
	labels := slices.Clone(p.Labels)
	p.eachWithHindsight(scale, hindsight, func(i int, r row) { labels[i] = float32(r.label) })
	return labels
}

// power is quicker than math.Pow for the usual gap of a few plies, and gives the same bits on every processor.
func power(x float64, n int) float64 {
	product := 1.0
	for range n {
		product *= x
	}
	return product
}
