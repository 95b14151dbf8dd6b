package fit_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
)

// missedBy fits games whose true winning chance is a martingale. The evaluation knows all of it but one term, which
// comes and goes and is worth one step. It returns how far the fitted weight is from that.
func missedBy(t *testing.T, seed uint64, hindsight float64) float64 {
	const games, plies, term, lasts = 600, 60, 100, 6
	random := rand.New(rand.NewPCG(seed, 0))
	var column probe.Column
	rows := fit.Positions{IsHeldOut: func(int) bool { return false }}
	for game := range games {
		chance, feature := 0.5, int32(0)
		for ply := range plies {
			if ply%lasts == 0 {
				feature = term * (2*random.Int32N(2) - 1)
			}
			column = column.Add(min(1, len(rows.Evals)), feature)
			rows.Evals = append(rows.Evals, int32(fit.LabelScale*math.Log(chance/(1-chance)))-feature)
			rows.Plies, rows.Ranks = append(rows.Plies, uint16(ply)), append(rows.Ranks, float32(game)/(1<<20))
			chance += chance * (1 - chance) * 0.2 * float64(2*random.IntN(2)-1)
		}
		result := float32(math.Floor(chance + random.Float64()))
		for range plies {
			rows.Labels = append(rows.Labels, result)
		}
	}
	matrix, err := fit.NewMatrix(t.TempDir(), 1)
	if err != nil {
		t.Fatal(err)
	}
	defer matrix.Close()
	if err := matrix.Add(rows, []probe.Column{column}); err != nil {
		t.Fatal(err)
	}
	f, err := fit.Solve(t.Context(), fit.Problem{Matrix: matrix, Scale: fit.LabelScale, Hindsight: hindsight, Start: []float64{0}})
	if err != nil {
		t.Fatal(err)
	}
	return f.Steps[0] - 1
}

// Labels that were made once, from the old evaluation, would give about two thirds of the weight.
func TestHindsightFindsTheWholeWeightWithLessNoiseThanResults(t *testing.T) {
	const seeds = 10
	var bias, withHindsight, withResults float64
	for seed := range uint64(seeds) {
		miss := missedBy(t, seed, 0.85)
		bias, withHindsight, withResults = bias+miss/seeds, withHindsight+miss*miss, withResults+math.Pow(missedBy(t, seed, 0), 2)
	}
	if math.Abs(bias) > 0.06 || withHindsight > withResults/2 {
		t.Errorf("the weight is out by %.3f on average, and the squared errors are %.4f against %.4f", bias, withHindsight, withResults)
	}
}
