// The regularisation: what the fit believes of the changes before it has seen the data.

package fit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"gonum.org/v1/gonum/floats"
)

// A Prior is what is known of one parameter.
type Prior struct {
	// Table numbers the tables from 0. The evidence for each decides how far its entries are let go.
	Table int
	// Step is the change of its value that one step stands for, and Size the typical size of its table's values.
	Step, Size float64
}

// A prior is a sparse symmetric matrix, whose quadratic form is added to the loss.
type prior struct {
	// own and links hold its diagonal and its other cells. damping is a further diagonal, which stands for no belief.
	own, damping []float64
	links        []link
}

type link struct {
	i, j  int
	value float64
}

func (p *prior) times(vector []float64) []float64 {
	product := make([]float64, len(vector))
	for j, x := range vector {
		product[j] = (p.own[j] + p.damping[j]) * x
	}
	for _, l := range p.links {
		product[l.i] += l.value * vector[l.j]
		product[l.j] += l.value * vector[l.i]
	}
	return product
}

// eachCell passes on those of the upper triangle whose parameters both lie from first up to end.
func (p *prior) eachCell(first, end int, use func(i, j int, value float64)) {
	for j := first; j < end; j++ {
		use(j, j, p.own[j]+p.damping[j])
	}
	for _, l := range p.links {
		if first <= min(l.i, l.j) && max(l.i, l.j) < end {
			use(l.i, l.j, l.value)
		}
	}
}

func (f *Fit) priorOf(j int) Prior {
	if f.Priors == nil {
		return Prior{Table: j, Step: 1}
	}
	return f.Priors[j]
}

// usualWeight is the size of one, in centipawns.
const usualWeight = 32

// effects returns what one step of each parameter does to a position that it moves, in centipawns, so that a weight which is
// multiplied by ten is held ten times as tightly. A weight with next to no effect is not thereby free to go anywhere:
// it is held as if its unit were worth half of the usual weight's, or as if its table's values were the usual weight.
func (f *Fit) effects() []float64 {
	effects := make([]float64, len(f.Steps))
	var perUnit []float64
	for j := range effects {
		if f.curvature.own(j) > 0 {
			effects[j] = math.Sqrt(f.Matrix.squares[j] / float64(f.Matrix.Moved[j]))
			perUnit = append(perUnit, effects[j]/math.Abs(f.priorOf(j).Step))
		}
	}
	slices.Sort(perUnit)
	for j, effect := range effects {
		if p := f.priorOf(j); effect > 0 {
			least := min(perUnit[len(perUnit)/2]/2, usualWeight/p.Size) * math.Abs(p.Step)
			effects[j] = math.Copysign(max(effect, least), p.Step)
		}
	}
	return effects
}

// setPrior expects changes of so many centipawns, and for each table so many times that variance less.
func (f *Fit) setPrior(stdDev float64, tightness map[int]float64) error {
	n := len(f.Steps)
	f.PriorStdDev, f.prior = stdDev, &prior{own: make([]float64, n), damping: make([]float64, n)}
	// Columns are off by a few parts in a hundred, and not at random. Where tables overlap, as piece values and
	// squares do, enough positions would let the fit play those errors against each other with huge opposite changes.
	l2, damping := f.variance()/(stdDev*stdDev), min(1e-9+f.variance()/10, 1e-3)
	roots, degrees := f.effects(), make([]float64, n)
	pairs := slices.DeleteFunc(slices.Clone(f.Neighbours), func(pair probe.Pair) bool { return roots[pair.A] == 0 || roots[pair.B] == 0 })
	for _, pair := range pairs {
		degrees[pair.A] += pair.Closeness
		degrees[pair.B] += pair.Closeness
	}
	for j, effect := range roots {
		p := f.priorOf(j)
		roots[j] *= math.Sqrt(l2 * cmp.Or(tightness[p.Table], 1))
		// A queen's value is likely to be further out than a bonus is.
		if degrees[j] == 0 {
			roots[j] /= math.Sqrt(max(1, p.Size*math.Abs(effect/p.Step)/usualWeight))
		}
	}
	// An entry with neighbours is held far less to its start than to them, since a table is seldom wrong in one square alone.
	// These two gave the least cross-validated loss on hand-written tables, by a flat optimum.
	const towardStart, towardNeighbours = 0.03, 4.8
	for j, root := range roots {
		f.prior.own[j], f.prior.damping[j] = root*root, damping*f.curvature.own(j)
		if f.curvature.own(j) == 0 {
			f.prior.damping[j] = 1
		} else if degrees[j] > 0 {
			f.prior.own[j] *= towardStart
		}
	}
	for _, pair := range pairs {
		i, j := pair.A, pair.B
		weight := towardNeighbours * pair.Closeness / max(2, degrees[i], degrees[j])
		f.prior.own[i] += weight * roots[i] * roots[i]
		f.prior.own[j] += weight * roots[j] * roots[j]
		f.prior.links = append(f.prior.links, link{i, j, -weight * roots[i] * roots[j]})
	}
	return f.curvature.factorise(f.prior)
}

// judge sets a prior, and returns the values to which it leads with the loss that they should have on other games. That is
// cross-validation over the clusters, to first order: the fitted loss, plus what each cluster's own noise has gained it.
func (f *Fit) judge(ctx context.Context, stdDev float64, tightness map[int]float64) (steps []float64, loss float64, err error) {
	if err := f.setPrior(stdDev, tightness); err != nil {
		return nil, 0, err
	}
	step, slope, err := f.step(ctx)
	if err != nil {
		return nil, 0, err
	}
	bend := floats.Dot(step, slope) - floats.Dot(step, f.prior.times(step))
	loss = f.loss - 2*floats.Dot(step, f.gradient) + bend
	for _, deviation := range f.deviations {
		loss += 2 * floats.Dot(deviation, f.curvature.solve(deviation))
	}
	return floats.AddTo(step, step, f.Steps), loss, nil
}

// choosePrior walks from one of the priorStdDevs for as long as the loss falls, and then suits it to each table.
// Each doubling must earn a hundredth of the gain, and more than chance would, since the loss is nearly level there and wild values are no gift.
func (f *Fit) choosePrior(ctx context.Context, choice int) (int, error) {
	_, least, err := f.judge(ctx, priorStdDevs[choice], nil)
	toll := max(min(f.loss-least, least)/100, 2*f.noise())
	for _, direction := range []int{-1, 1} {
		first := choice
		for next := choice + direction; err == nil && next >= 0 && next < len(priorStdDevs); next += direction {
			var loss float64
			_, loss, err = f.judge(ctx, priorStdDevs[next], nil)
			if loss+float64(direction)*toll >= least {
				break
			}
			choice, least = next, loss
		}
		if choice != first {
			break
		}
	}
	if err != nil {
		return 0, err
	}
	f.Gain += (f.loss - least) / float64(max(1, f.Matrix.fitted.n))
	atStart, err := f.lossAtStart(ctx)
	// The best of several priors gains this much by chance. With no more evidence than that, the table that happens to stand out must not be let go.
	const byChance, adaptations = 8, 2
	if atStart-least < byChance*f.noise() {
		choice = max(0, choice-1)
		return choice, errors.Join(err, f.setPrior(priorStdDevs[choice], nil))
	}
	var tightness map[int]float64
	for i := 0; i < adaptations && err == nil; i++ {
		var steps []float64
		steps, _, err = f.judge(ctx, priorStdDevs[choice], tightness)
		if err == nil {
			tightness = f.adapt(steps, tightness)
		}
	}
	return choice, errors.Join(err, f.setPrior(priorStdDevs[choice], tightness))
}

// lossAtStart is the fitted positions' loss under the starting values.
func (f *Fit) lossAtStart(ctx context.Context) (loss float64, _ error) {
	if slices.Equal(f.Steps, f.Start) {
		return f.loss, nil
	}
	stretch := f.stretch(f.Steps)
	err := f.eachFitted(ctx, func(r row) {
		miss := r.label - Chance(r.eval-dot(r.entries, stretch), f.Scale)
		loss += miss * miss
	})
	return loss, err
}

// noise is the variance of a label, as much enlarged as the positions of one game err alike.
// It is what fitting one parameter that has no effect takes off the loss.
func (f *Fit) noise() float64 {
	curvature := math.SmallestNonzeroFloat64
	for j := range f.scatter {
		curvature += f.curvature.own(j)
	}
	return max(f.variance(), floats.Sum(f.scatter)/curvature)
}

// adapt tightens the prior of each table whose change is no more than its own error, and loosens that of one whose change is far more.
// It is MacKay's update for the evidence, with the common prior counted as one more well measured entry.
func (f *Fit) adapt(steps []float64, tightness map[int]float64) map[int]float64 {
	stretch := f.stretch(steps)
	measured, energy := map[int]float64{}, map[int]float64{}
	f.curvature.eachInverse(func(first, end int, inverse func(i, j int) float64) {
		for j := first; j < end; j++ {
			table := f.priorOf(j).Table
			measured[table] += 1 - (f.prior.own[j]+f.prior.damping[j])*inverse(j, j)
			energy[table] += f.prior.own[j] * stretch[j] * stretch[j]
		}
		for _, l := range f.prior.links {
			if table := f.priorOf(l.i).Table; first <= l.i && l.i < end {
				energy[table] += 2 * l.value * stretch[l.i] * stretch[l.j]
				if l.j < end {
					measured[table] -= 2 * l.value * inverse(l.i, l.j)
				}
			}
		}
	})
	const loosest, tightest = 1.0 / 256, 16
	noise, adapted := f.noise(), map[int]float64{}
	for table := range measured {
		old := cmp.Or(tightness[table], 1)
		adapted[table] = min(max(old*(max(0, measured[table])+1)/(energy[table]/noise+old), loosest), tightest)
	}
	return adapted
}
