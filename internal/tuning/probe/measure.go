// Choosing each parameter's step, by trying some on a sample.

package probe

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

//go:embed sample.fen
var sampleText string

// Sample returns quiet positions from Squire's games. Steps and groups are chosen on these and not on
// the user's data, so that they stay the same as the data grow, and earlier probes still serve.
var Sample = sync.OnceValue(func() (positions []*chess.Position) {
	for line := range strings.Lines(sampleText) {
		position, err := chess.ParseFEN(strings.TrimSpace(line))
		if err != nil {
			panic(err)
		}
		positions = append(positions, &position)
	}
	return positions
})

// A Measurement is what the sample shows of one parameter.
type Measurement struct {
	Parameter int
	// Step is 0 for a parameter that has to be held still, for which Fault may give a reason.
	Step  float64
	Fault string `json:",omitempty"`
	// Curved means that twice the step does not have twice the effect, as when a weight feeds a lookup table.
	Curved bool
	// Changes are the step's effect on each position.
	Changes     []int32
	Evaluations int64
}

const (
	// A straight parameter gets a step of 24 units or more, which beats the rounding of a tapered sum. Neighbours
	// get unequal ones, or a white piece on one square and a black piece on another would cancel.
	leastStep, stepVariety = 24, 41
	// These are typical effects, in centipawns: the aim for a straight parameter's step, and for a curved one's.
	straightEffect, curvedEffect = 48, 6
	// enough is how many moved positions it takes to believe what they show.
	enough = 8
)

// bounded returns the nearest step of whole units that stays in range, going down if there is more room there.
func bounded(p params.Parameter, value, step float64) float64 {
	step = float64(max(1, math.Round(math.Abs(step)/p.Unit())) * p.Unit()) // Arm would otherwise fuse it into the sums.
	if value+step > p.Max && value-p.Min > p.Max-value {
		step = -step
	}
	return p.Round(value+step) - value
}

func usualStep(p params.Parameter, index int, value float64) float64 {
	return bounded(p, value, float64(leastStep+index%stepVariety)*p.Unit())
}

// effect returns how many positions moved, and by how much as a root mean square.
func effect(changes []int32) (moved int, size float64) {
	for _, change := range changes {
		if change != 0 {
			moved, size = moved+1, size+float64(change)*float64(change)
		}
	}
	return moved, math.Sqrt(size / float64(max(1, moved)))
}

// Differences returns how each score changed, and 0 where either is missing.
func Differences(base, evals []int32) []int32 {
	changes := make([]int32, len(base))
	for i, eval := range evals {
		if eval != engineio.NoEval && base[i] != engineio.NoEval {
			changes[i] = eval - base[i]
		}
	}
	return changes
}

type trial struct {
	Measurement
	engine Engine
	p      params.Parameter
	values []float64
	base   []int32
}

// try returns a step's effect on the positions of the sample that are wanted, and 0 for the others.
func (t *trial) try(step float64, wanted func(position int) bool) ([]int32, error) {
	var places []int
	var positions []*chess.Position
	for i, position := range Sample() {
		if wanted(i) {
			places, positions = append(places, i), append(positions, position)
		}
	}
	asked, err := t.engine(Group{Parameters: []int{t.Parameter}, Steps: []float64{step}}.Raised(t.values, 1), positions)
	t.Evaluations += int64(len(positions))
	evals := slices.Clone(t.base)
	for i, eval := range asked {
		evals[places[i]] = eval
	}
	return Differences(t.base, evals), err
}

func (t *trial) take(step float64) (err error) {
	t.Step = step
	t.Changes, err = t.try(step, func(int) bool { return true })
	return err
}

func (t *trial) near(step float64) float64 { return bounded(t.p, t.values[t.Parameter], step) }

// Measure finds a parameter's step. base has the Sample's scores under values. An engine that fails
// under a large step, as it may if the parameter is an index or a divisor, is tried with the least.
func Measure(engine Engine, set *params.Set, values []float64, index int, base []int32) Measurement {
	t := &trial{Measurement{Parameter: index}, engine, set.Parameters[index], values, base}
	err := t.findStep()
	for _, unit := range []float64{t.p.Unit(), -t.p.Unit()} {
		if step := t.p.Round(values[index]+unit) - values[index]; err != nil && step != 0 {
			t.Curved, err = true, t.take(step)
		}
	}
	if err != nil {
		t.Step, t.Fault = 0, err.Error()
	}
	return t.Measurement
}

func (t *trial) findStep() error {
	if err := t.take(usualStep(t.p, t.Parameter, t.values[t.Parameter])); err != nil {
		return err
	}
	moved, size := effect(t.Changes)
	// A weight may be in units far finer than a centipawn.
	for tries := 0; tries < 3 && size < 4 && (moved >= enough || t.p.Decimals > 0) && t.near(8*t.Step) != t.Step; tries++ {
		if err := t.take(t.near(8 * t.Step)); err != nil {
			return err
		}
		moved, size = effect(t.Changes)
	}
	if moved == 0 {
		return nil
	}
	half := t.p.Round(t.values[t.Parameter]+t.Step/2) - t.values[t.Parameter]
	if half == 0 || half == t.Step {
		t.Curved = true
		return nil
	}
	halves, err := t.try(half, func(position int) bool { return t.Changes[position] != 0 })
	if err != nil {
		return err
	}
	_, halfSize := effect(halves)
	switch t.Curved = bends(t.Changes, halves, t.Step/half); {
	case t.Curved:
		return t.take(t.near(min(math.Abs(half), math.Abs(half)*curvedEffect/max(halfSize, 1))))
	case size > 3*straightEffect:
		return t.take(t.near(t.Step * straightEffect / size))
	}
	return nil
}

// bends reports whether many changes are out of proportion. A few always are, where a score changes sign or meets a threshold.
func bends(whole, part []int32, ratio float64) bool {
	moved, bent := 0, 0
	for i, change := range whole {
		if change != 0 {
			moved++
		}
		// Ties happen, and the conversions make them fall alike with and without a fused multiply-add.
		if math.Abs(float64(change)-float64(ratio*float64(part[i]))) > 3+float64(0.15*math.Abs(float64(change))) {
			bent++
		}
	}
	return bent >= 3 && 4*bent > moved
}
