// Matching by buckets. The columns are small integers, so thousands of rows
// share each point, and a nearest-neighbour tree would offer all of them the
// same few controls.

package study

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"
)

// maxSteps bounds how many times the radii are widened.
const maxSteps = 1000

// A Pool holds the kings that wait for a partner, numbered from 0 as they were added.
type Pool struct {
	exact, radius []int     // columns
	radii         []float64 // one for each radius column
	values        []float64 // of the row in hand

	kings     []pooled
	positives int
	buckets   map[[2]string]int // by the keys of the exact and of the radius columns
	points    []point           // one for each bucket
	groups    map[string][]int  // the buckets, by the key of the exact columns
}

// A point is what the rows of a bucket agree in.
type point struct {
	group  string
	values []float64 // of the radius columns
}

// A pooled king has a lot. Lots decide every choice, so the order of rows decides none.
type pooled struct {
	lot         uint64
	row, bucket int
	mated       bool
}

func byLot(a, b pooled) int { return cmp.Or(cmp.Compare(a.lot, b.lot), a.row-b.row) }

// A Pair is the numbers of two kings in a pool.
type Pair struct{ Positive, Control int }

// NewPool returns an empty pool for rows of t. maxRadius serves the columns that have no radius of their own.
func NewPool(t *Table, m Matching, maxRadius int) (p *Pool, err error) {
	p = &Pool{buckets: map[[2]string]int{}, groups: map[string][]int{}}
	for _, name := range m.RadiusColumns() {
		p.radii = append(p.radii, m.Radius(name, maxRadius))
	}
	p.exact, p.radius, err = m.Find(t)
	return p, err
}

// Add puts a row in the pool.
func (p *Pool) Add(t *Table, row *Row, seed int64) (err error) {
	if p.values, err = t.Numbers(p.values[:0], row, p.radius); err != nil {
		return err
	}
	key := [2]string{t.Key(row, p.exact), t.Key(row, p.radius)}
	bucket, known := p.buckets[key]
	if !known {
		bucket = len(p.points)
		p.buckets[key], p.groups[key[0]] = bucket, append(p.groups[key[0]], bucket)
		p.points = append(p.points, point{key[0], slices.Clone(p.values)})
	}
	lot := xxh3.HashStringSeed("match "+row.Game+" "+row.FEN, uint64(seed))
	p.kings = append(p.kings, pooled{lot, len(p.kings), bucket, row.Mated})
	if row.Mated {
		p.positives++
	}
	return nil
}

// Size returns how many kings of each label the pool holds.
func (p *Pool) Size() (positives, controls int) { return p.positives, len(p.kings) - p.positives }

// Match gives each positive a control of its own, if one is near enough. Each
// draw, from 0, has other lots. Several may be made at once.
//
// The radii widen together in steps, and each step is finished for all positives
// before the next, so that no loose match takes a control that another positive fits better.
func (p *Pool) Match(ctx context.Context, draw int) ([]Pair, error) {
	var waiting []pooled
	controls := make([][]pooled, len(p.points)) // not yet taken, by bucket, lowest lot first
	for _, k := range p.kings {
		k.lot = Redraw(k.lot, draw)
		if k.mated {
			waiting = append(waiting, k)
		} else {
			controls[k.bucket] = append(controls[k.bucket], k)
		}
	}
	slices.SortFunc(waiting, byLot)
	for _, bucket := range controls {
		slices.SortFunc(bucket, byLot)
	}
	var pairs []Pair
	steps := min(math.Ceil(slices.Max(append([]float64{0}, p.radii...))), maxSteps)
	for step := 0.0; step <= steps && len(waiting) > 0; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		near := map[int][]int{}
		waiting = slices.DeleteFunc(waiting, func(positive pooled) bool {
			if _, known := near[positive.bucket]; !known {
				near[positive.bucket] = p.within(positive.bucket, step, steps, controls)
			}
			control, ok := take(near[positive.bucket], controls)
			if ok {
				pairs = append(pairs, Pair{positive.row, control.row})
			}
			return ok
		})
	}
	return pairs, nil
}

// Redraw returns a lot as it falls in another draw. In draw 0 it is itself.
func Redraw(lot uint64, draw int) uint64 {
	if draw == 0 {
		return lot
	}
	return rand.NewPCG(lot, uint64(draw)).Uint64()
}

// within returns the buckets with controls that differ from the given one by at most step/steps of every radius.
func (p *Pool) within(bucket int, step, steps float64, controls [][]pooled) (near []int) {
	if step == 0 {
		return []int{bucket}
	}
	here := p.points[bucket]
others:
	for _, other := range p.groups[here.group] {
		if len(controls[other]) == 0 {
			continue
		}
		for i, value := range p.points[other].values {
			if math.Abs(value-here.values[i])*steps > p.radii[i]*step {
				continue others
			}
		}
		near = append(near, other)
	}
	return near
}

// take removes the control with the lowest lot, which favours neither the
// larger nor the smaller neighbour.
func take(buckets []int, controls [][]pooled) (pooled, bool) {
	best := -1
	for _, b := range buckets {
		if len(controls[b]) > 0 && (best < 0 || byLot(controls[b][0], controls[best][0]) < 0) {
			best = b
		}
	}
	if best < 0 {
		return pooled{}, false
	}
	control := controls[best][0]
	controls[best] = controls[best][1:]
	return control, true
}
