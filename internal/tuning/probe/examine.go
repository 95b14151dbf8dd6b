// Trying a table on the sample: whether it is a weight, and how large a step suits it.

package probe

import (
	"context"
	"errors"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

// An Effect is what changing a table does to the scores.
type Effect string

// The effects. Only the first two are those of a weight.
const (
	// Linear means that twice the change has twice the effect.
	Linear Effect = "linear"
	// Curved means that it does not, but that opposite changes have opposite effects, as when a weight feeds a lookup table.
	Curved  Effect = "curved"
	Inert   Effect = "inert"
	Erratic Effect = "erratic"
	// Fatal means that the engine then fails, or does not build.
	Fatal Effect = "fatal"
)

// A Finding is what the sample shows of a table.
type Finding struct {
	Effect Effect
	// Fault is how the engine failed.
	Fault string `json:",omitempty"`
	// Step is the typical change with which to probe an entry.
	Step float64
	// Share is that of the positions which the table moves.
	Share float64 `json:",omitempty"`
	// Lopsided means that a change of the table does not treat the two colours alike.
	Lopsided bool `json:",omitempty"`
	// Squares, if any, explain the table, which then needs no probing.
	Squares []Squares `json:",omitempty"`
}

// IsWeight reports whether the table moves the score smoothly.
func (f Finding) IsWeight() bool { return f.Effect == Linear || f.Effect == Curved }

// An Examiner tries tables. It changes all the entries of one at once, by random amounts, so that a table costs only a few builds.
type Examiner struct {
	engine   Engine
	set      *params.Set
	searches bool
	// positions are the originals, and then the first of them again with the colours exchanged.
	positions []*chess.Position
	originals int
	base      engineio.Scores
}

// TrialPositions returns the positions that an Examiner asks about, and how many of them are not another one flipped.
// Slow scores get fewer, though a search needs more than a static score does, as its best move often changes.
func TrialPositions(scoring engineio.Scoring) (positions []*chess.Position, originals int) {
	positions, flips := slices.Clone(Sample()), len(Sample())
	if scoring.SlowStatic {
		positions, flips = positions[:40], 12
	} else if scoring.Searches() {
		positions, flips = positions[:144], 48
	}
	originals = len(positions)
	for i := range flips {
		positions = append(positions, Flipped(positions[i]))
	}
	return positions, originals
}

// NewExaminer takes the engine's scores of the TrialPositions under the set's own values.
func NewExaminer(engine Engine, set *params.Set, scoring engineio.Scoring, base engineio.Scores) *Examiner {
	e := &Examiner{engine: engine, set: set, searches: scoring.Searches(), base: base}
	e.positions, e.originals = TrialPositions(scoring)
	return e
}

// A trial is a change of some values, and what it did.
type trial struct {
	// deltas has the change of each parameter, and changes that of each position's score.
	deltas  []float64
	changes []int32
	// leaves is nil for a position that lacks one of its two scores. comparable marks those whose leaf has stayed the same.
	leaves     []*chess.Position
	comparable []bool
}

func (e *Examiner) try(deltas []float64) (trial, error) {
	values := e.set.Values()
	for i, delta := range deltas {
		values[i] += delta
	}
	got, err := e.engine(values, e.positions)
	if err != nil {
		return trial{}, err
	}
	t := trial{deltas, Differences(e.base.Evals, got.Evals), slices.Clone(got.Leaves), make([]bool, len(e.positions))}
	for i := range e.positions {
		if got.Evals[i] == engineio.NoEval || e.base.Evals[i] == engineio.NoEval {
			t.leaves[i] = nil
		} else {
			t.comparable[i] = t.leaves[i].Repeats(e.base.Leaves[i])
		}
	}
	return t, nil
}

// moved returns how many positions moved, and by how much as a root mean square.
func (t trial) moved() (count int, size float64) {
	for _, change := range t.changes {
		if change != 0 {
			count++
			size += float64(change) * float64(change)
		}
	}
	return count, math.Sqrt(size / float64(max(1, count)))
}

// usualEffect is the aim for a step, in centipawns. It must beat the rounding of a tapered sum, but seldom change a search's best move.
func (e *Examiner) usualEffect() float64 {
	if e.searches {
		return 8
	}
	return 24
}

// firstStep takes an integer to be in centipawns, and a fraction to be of the size of its table's entries.
func (e *Examiner) firstStep(table params.Table) float64 {
	sum, decimals := 0.0, 0
	for _, i := range table.Members() {
		sum += math.Abs(e.set.Parameters[i].Value)
		decimals = max(decimals, e.set.Parameters[i].Decimals)
	}
	if decimals == 0 {
		return e.usualEffect()
	}
	return e.usualEffect() * max(sum/float64(len(table.Members()))/200, math.Pow10(-decimals))
}

// randomDeltas returns changes of about a step, up or down, in multiples of so many units. The seed tells apart those of one table.
func (e *Examiner) randomDeltas(table params.Table, step, multiple float64, seed uint64) []float64 {
	name := fnv.New64a()
	name.Write([]byte(table.Name))
	random := rand.New(rand.NewPCG(name.Sum64(), seed))
	deltas := make([]float64, len(e.set.Parameters))
	members := table.Members()
	for n, i := range members {
		p := e.set.Parameters[i]
		grain, size := multiple*p.Unit(), 0.5+random.Float64()
		// Two entries may be one for each colour, which changes of nearly one size would not show.
		if len(members) == 2 {
			size = 0.5 + float64(n)
		}
		delta := max(1, math.Round(step*size/grain)) * grain
		// A scalar is raised, since a size or a count seldom survives going below 0.
		if random.IntN(2) == 0 && !p.Scalar {
			delta = -delta
		}
		deltas[i] = withinRange(p, p.Value, delta)
	}
	return deltas
}

// withinRange returns the step, or its opposite if there is more room that way, cut to the parameter's range.
func withinRange(p params.Parameter, value, step float64) float64 {
	forth, back := p.Round(value+step)-value, p.Round(value-step)-value
	if math.Abs(back) > math.Abs(forth)+p.Unit()/2 {
		return back
	}
	return forth
}

func scaled(deltas []float64, factor float64) []float64 {
	result := make([]float64, len(deltas))
	for i, delta := range deltas {
		result[i] = delta * factor
	}
	return result
}

// AllInert reports whether changing all the tables at once moves nothing, which saves trying each.
func (e *Examiner) AllInert(tables []params.Table) bool {
	all := make([]float64, len(e.set.Parameters))
	for _, table := range tables {
		for i, delta := range e.randomDeltas(table, e.firstStep(table), 2, 0) {
			all[i] += delta
		}
	}
	t, err := e.try(all)
	count, _ := t.moved()
	return err == nil && count == 0
}

// Examine tries one table.
func (e *Examiner) Examine(table params.Table) Finding {
	f := Finding{Step: e.firstStep(table)}
	whole, bent, err := e.findStep(table, &f)
	count, _ := whole.moved()
	if err == nil && count == 0 {
		return Finding{Effect: Inert, Step: e.firstStep(table)}
	}
	if err == nil && !bent {
		var half trial
		half, err = e.try(scaled(whole.deltas, 0.5))
		if err == nil && e.isProportional(whole, half) {
			f.Effect = Linear
		}
	}
	if f.Effect != Linear && !errors.Is(err, context.DeadlineExceeded) {
		whole, err = e.examineClosely(table, &f, whole)
	}
	if err != nil {
		return Finding{Effect: Fatal, Fault: err.Error()}
	}
	count, size := whole.moved()
	f.Share, f.Lopsided = float64(count)/float64(len(e.positions)), e.isLopsided(whole)
	// No weight is so coarse, but the sign by which a colour's score is multiplied is.
	const mostPerUnit = 60
	if unit := e.set.Parameters[table.Members()[0]].Unit(); size*unit > mostPerUnit*max(f.Step, unit) || e.isTheScore(table, whole) {
		f.Effect = Erratic
	}
	if f.Effect == Linear {
		f.Squares = e.explain(table, f, whole)
	}
	return f
}

// findStep scales the step until its effect is neither lost in rounding nor wild, since a weight may be in any unit.
// bent means that a larger step was seen to have an effect out of all proportion.
func (e *Examiner) findStep(table params.Table, f *Finding) (t trial, bent bool, err error) {
	const mostTrials, believable = 4, 8
	unit, wildSlope := e.set.Parameters[table.Members()[0]].Unit(), 0.0
	for trials := 1; ; trials++ {
		t, err = e.try(e.randomDeltas(table, f.Step, 2, 0))
		count, size := t.moved()
		if err != nil || count == 0 {
			return t, false, err
		}
		slope := size / floats.Norm(t.deltas, 2)
		bent = bent || wildSlope > 2*slope
		switch {
		case trials < mostTrials && size < e.usualEffect()/5 && (count >= believable || unit < 1):
			f.Step *= 6
		case trials < mostTrials && size > 8*e.usualEffect() && f.Step > 2*unit:
			f.Step, wildSlope = max(2*unit, f.Step*2*e.usualEffect()/size), slope
		default:
			return t, bent, nil
		}
	}
}

// fewestWitnesses is how many positions must agree. A search's score also jumps when a margin changes, and may fit by chance.
func (e *Examiner) fewestWitnesses() int {
	if e.searches {
		return 3
	}
	return 1
}

// isProportional reports whether half the change had half the effect. It never has in a few positions, where a score changes sign or meets a threshold.
func (e *Examiner) isProportional(whole, half trial) bool {
	const leastTelling = 4
	fitting, others := 0, 0
	var excess, squares float64
	for i, change := range whole.changes {
		size := math.Abs(float64(change))
		switch {
		case whole.leaves[i] == nil || half.leaves[i] == nil || !whole.leaves[i].Repeats(half.leaves[i]):
		case size < leastTelling && math.Abs(float64(half.changes[i])) < leastTelling:
		case 100*math.Abs(float64(change-2*half.changes[i])) <= 250+12*size:
			fitting++
			excess, squares = excess+float64(change)*float64(change-2*half.changes[i]), squares+size*size
		case whole.comparable[i]: // If the best move has changed, the effect need be in proportion only where moves were tied.
			others++
		}
	}
	// A gentle curve is within the tolerance of each position, but always on the same side.
	leans := math.Abs(excess) > 0.05*squares+3*math.Sqrt(squares)
	return fitting >= e.fewestWitnesses() && fitting >= 3*others && !leans
}

// examineClosely tells a curved weight from an index or a margin, by a small change in each direction.
// first is the trial of a whole step, and is empty if the engine failed it.
func (e *Examiner) examineClosely(table params.Table, f *Finding, first trial) (trial, error) {
	const curvedEffect = 8
	unit := e.set.Parameters[table.Members()[0]].Unit()
	if _, size := first.moved(); size > 0 {
		f.Step = max(unit, f.Step*min(0.5, curvedEffect/size))
	} else {
		f.Step = unit
	}
	up, err := e.try(e.randomDeltas(table, f.Step, 1, 1))
	if err != nil {
		return up, err
	}
	f.Effect = Erratic
	down, err := e.try(scaled(up.deltas, -1))
	if err != nil {
		return up, nil
	}
	var agreement, ups, downs float64
	witnesses := 0
	for i, change := range up.changes {
		if !up.comparable[i] || !down.comparable[i] {
			continue
		}
		// The square roots keep one large jump from deciding.
		a, b := signedRoot(change), -signedRoot(down.changes[i])
		agreement, ups, downs = agreement+a*b, ups+a*a, downs+b*b
		if a*b > 0 {
			witnesses++
		}
	}
	if first.changes != nil && witnesses >= 3*e.fewestWitnesses() && agreement > 0.7*math.Sqrt(ups*downs) {
		f.Effect = Curved
	}
	return up, nil
}

func signedRoot(x int32) float64 { return math.Copysign(math.Sqrt(math.Abs(float64(x))), float64(x)) }

// isTheScore reports whether a scalar is no term but the whole score of the positions that it moves, as that of a draw or a known win is.
func (e *Examiner) isTheScore(table params.Table, t trial) bool {
	value := math.Abs(e.set.Parameters[table.Members()[0]].Value)
	for i, change := range t.changes {
		if change != 0 && t.comparable[i] && math.Abs(math.Abs(float64(e.base.Evals[i]))-value) > value/4 {
			return false
		}
	}
	count, _ := t.moved()
	return len(table.Entries) == 1 && (value == 0 || value >= 2000) && count < len(t.changes)/8
}
