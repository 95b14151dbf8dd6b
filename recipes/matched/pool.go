// Matching by buckets. The columns are small integers, so thousands of rows
// share each point, and a nearest-neighbour tree would offer all of them the
// same few controls.

package matched

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A pool holds the kings that wait for a partner.
type pool struct {
	rows      int
	positives []king
	buckets   map[[2]string]*bucket // by the keys of the exact and of the radius columns
	groups    map[string][]*bucket  // by the key of the exact columns
}

// A bucket is the rows that agree in every matching column.
type bucket struct {
	group    string
	values   []float64 // of the radius columns
	controls []king    // not yet taken, lowest lot first
}

// A king is a row. Lots decide every choice, so the order of rows decides none.
type king struct {
	row    int
	lot    uint64
	bucket *bucket
}

// A pair is two row numbers.
type pair struct{ positive, control int }

func byLot(a, b king) int { return cmp.Or(cmp.Compare(a.lot, b.lot), a.row-b.row) }

func (p *pool) add(exact, radius string, values []float64, mated bool, lot uint64) {
	if p.buckets == nil {
		p.buckets, p.groups = map[[2]string]*bucket{}, map[string][]*bucket{}
	}
	b := p.buckets[[2]string{exact, radius}]
	if b == nil {
		b = &bucket{group: exact, values: slices.Clone(values)}
		p.buckets[[2]string{exact, radius}] = b
		p.groups[exact] = append(p.groups[exact], b)
	}
	if k := (king{p.rows, lot, b}); mated {
		p.positives = append(p.positives, k)
	} else {
		b.controls = append(b.controls, k)
	}
	p.rows++
}

func (p *pool) controls() int { return p.rows - len(p.positives) }

// match finishes each radius for all positives before it tries the next, so
// that no loose match takes a control that another positive fits better.
func (p *pool) match(ctx context.Context, maxRadius int) ([]pair, error) {
	for _, b := range p.buckets {
		slices.SortFunc(b.controls, byLot)
	}
	waiting := slices.SortedFunc(slices.Values(p.positives), byLot)
	var pairs []pair
	for radius := 0; radius <= maxRadius && len(waiting) > 0; radius++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		near := map[*bucket][]*bucket{}
		waiting = slices.DeleteFunc(waiting, func(positive king) bool {
			if _, known := near[positive.bucket]; !known {
				near[positive.bucket] = p.within(positive.bucket, radius)
			}
			control, ok := take(near[positive.bucket])
			if ok {
				pairs = append(pairs, pair{positive.row, control.row})
			}
			return ok
		})
	}
	return pairs, nil
}

// within returns the buckets with controls that differ from b by at most radius in every column.
func (p *pool) within(b *bucket, radius int) []*bucket {
	if radius == 0 {
		return []*bucket{b}
	}
	var near []*bucket
	for _, other := range p.groups[b.group] {
		if len(other.controls) > 0 && slices.EqualFunc(b.values, other.values, func(x, y float64) bool {
			return math.Abs(x-y) <= float64(radius)
		}) {
			near = append(near, other)
		}
	}
	return near
}

// take removes the control with the lowest lot, which favours neither the
// larger nor the smaller neighbour.
func take(buckets []*bucket) (king, bool) {
	var best *bucket
	for _, b := range buckets {
		if len(b.controls) > 0 && (best == nil || byLot(b.controls[0], best.controls[0]) < 0) {
			best = b
		}
	}
	if best == nil {
		return king{}, false
	}
	control := best.controls[0]
	best.controls = best.controls[1:]
	return control, true
}
