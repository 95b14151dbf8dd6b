// Package spsa is simultaneous perturbation stochastic approximation, with the schedule
// that Fishtest and OpenBench use. It plays no games: it says what to play, and learns from the score.
package spsa

import (
	"math"
	"math/rand/v2"
)

const (
	alpha = 0.602 // how fast the learning rate falls
	gamma = 0.101 // and the perturbation
	// minIntegerStep keeps the two sides of an integer at least 1 apart.
	minIntegerStep = 0.5
)

// A Variable is one number being tuned.
type Variable struct {
	Integer         bool
	Start, Min, Max float64
	// CEnd is the perturbation in the last iteration, and REnd the learning rate there.
	CEnd, REnd float64
}

func (v Variable) clamp(x float64) float64 { return min(max(x, v.Min), v.Max) }

// A Run is a tune in progress.
type Run struct {
	// Theta holds the present values, which are real even for integers.
	Theta []float64

	variables        []Variable
	iterations, done int
	squares          []float64 // of each variable's steps
}

// New returns a run of so many iterations.
func New(variables []Variable, iterations int) *Run {
	r := &Run{variables: variables, iterations: iterations, squares: make([]float64, len(variables))}
	for _, v := range variables {
		r.Theta = append(r.Theta, v.Start)
	}
	return r
}

// A Trial is the values of the two sides of one iteration's match.
type Trial struct {
	Plus, Minus []float64
	gains       []float64 // how far each variable moves for each game by which Plus leads
}

// Next draws the next iteration's trial.
func (r *Run) Next(random *rand.Rand) (t Trial) {
	n, k := float64(r.iterations), float64(r.done+1)
	stability := n / 10
	widening, haste := math.Pow(n/k, gamma), math.Pow((stability+n)/(stability+k), alpha)
	for i, v := range r.variables {
		delta, u := float64(2*random.IntN(2)-1), random.Float64()
		// Conversions stop the compiler from fusing a product with a sum, which only some CPUs do.
		c := float64(v.CEnd * widening)
		if v.Integer {
			c = max(c, minIntegerStep)
		}
		plus, minus := v.clamp(r.Theta[i]+c*delta), v.clamp(r.Theta[i]-c*delta)
		if v.Integer { // On average this is the real value, which rounding to the nearest is not.
			plus, minus = v.clamp(math.Floor(plus+u)), v.clamp(math.Floor(minus+u))
		}
		rate := v.REnd * v.CEnd * v.CEnd * haste / (c * c)
		t.Plus, t.Minus, t.gains = append(t.Plus, plus), append(t.Minus, minus), append(t.gains, rate*c*delta)
	}
	return t
}

// Learn ends an iteration, given the wins less the losses of the trial's Plus side.
func (r *Run) Learn(t Trial, lead int) {
	for i, v := range r.variables {
		step := float64(t.gains[i] * float64(lead))
		r.Theta[i] = v.clamp(r.Theta[i] + step)
		r.squares[i] += float64(step * step)
	}
	r.done++
}

// Wander returns the standard deviation of where a variable would be by now if it had
// no effect on the games. Each of its steps would then have been as likely to go the other way.
func (r *Run) Wander(variable int) float64 { return math.Sqrt(r.squares[variable]) }
