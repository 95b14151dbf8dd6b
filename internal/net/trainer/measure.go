package trainer

// This file measures nets on the held-out positions, and the material-only
// predictor that any of them should beat.

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
)

// Evals returns a quantised net's centipawns for each held-out position.
func (d *Data) Evals(net nnue.Net, jobs int) []int {
	evals := make([]int, len(d.HeldOut))
	inChunks(jobs, len(evals), func(from, to int) {
		for i := from; i < to; i++ {
			evals[i] = net.Eval(&d.HeldOut[i].Board)
		}
	})
	return evals
}

// Loss returns the held-out loss of what Evals returned.
func (d *Data) Loss(shape nnue.Shape, evals []int) float64 {
	return d.heldOutLoss(func(i int) float64 { return float64(evals[i]) / shape.Centipawns() })
}

func (d *Data) heldOutLoss(output func(i int) float64) float64 {
	var loss float64
	for i, sample := range d.HeldOut {
		miss := Sigmoid(output(i)) - float64(sample.Target)
		loss += miss * miss
	}
	return rounded(loss / float64(len(d.HeldOut)))
}

// Quantising compares the float model with the Evals of its exported file.
func (t *Trainer) Quantising(evals []int) *netresult.Quantising {
	var misses []float64
	for batch := range slices.Chunk(t.data.HeldOut, t.pass.size) {
		t.pass.predict(batch, false)
		for _, output := range t.pass.outputs[:len(batch)] {
			misses = append(misses, math.Abs(output*t.pass.shape.Centipawns()-float64(evals[len(misses)])))
		}
	}
	hundredths := func(x float64) float64 { return math.Round(100*x) / 100 }
	return &netresult.Quantising{MeanError: hundredths(sum(misses) / float64(len(misses))), MaxError: hundredths(slices.Max(misses))}
}

// MaterialLoss fits a value for each kind of piece, and one for having the move,
// to a random million of the training positions. It returns their held-out loss.
func (d *Data) MaterialLoss() (float64, error) {
	samples, err := d.read(nil, d.runs[:min(len(d.runs), windowRuns)])
	if err != nil {
		return 0, err
	}
	values := fitMaterial(samples)
	return d.heldOutLoss(func(i int) float64 {
		return floats.Dot(values, materialTerms(d.HeldOut[i].Board.Material()))
	}), nil
}

const materialSize = 6

func materialTerms(lead [5]int8) []float64 {
	return []float64{float64(lead[0]), float64(lead[1]), float64(lead[2]), float64(lead[3]), float64(lead[4]), 1}
}

// fitMaterial minimises the nets' own loss by Gauss-Newton steps. Positions with
// the same material count as one, with their mean target.
func fitMaterial(samples []Sample) []float64 {
	type group struct{ count, targets float64 }
	groups := map[[5]int8]group{}
	for i := range samples {
		lead := samples[i].Board.Material()
		g := groups[lead]
		groups[lead] = group{g.count + 1, g.targets + float64(samples[i].Target)}
	}
	leads := slices.SortedFunc(maps.Keys(groups), func(a, b [5]int8) int { return slices.Compare(a[:], b[:]) })
	values := mat.NewVecDense(materialSize, nil)
	for range 30 {
		curvature, descent := mat.NewSymDense(materialSize, nil), mat.NewVecDense(materialSize, nil)
		for i := range materialSize {
			curvature.SetSym(i, i, 0.1) // damping, for pieces that never differ
		}
		for _, lead := range leads {
			g, terms := groups[lead], mat.NewVecDense(materialSize, materialTerms(lead))
			chance := Sigmoid(mat.Dot(values, terms))
			slope := chance * (1 - chance)
			curvature.SymRankOne(curvature, g.count*slope*slope, terms)
			descent.AddScaledVec(descent, slope*(g.targets-g.count*chance), terms)
		}
		var step mat.VecDense
		if step.SolveVec(curvature, descent) != nil {
			break
		}
		values.AddVec(values, &step)
	}
	return values.RawVector().Data
}

// rounded keeps six significant digits, which is all that result files print.
func rounded(x float64) float64 {
	r, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64) // it reads all that FormatFloat writes
	return r
}
