// This file blends each score with what happened later in its game.

package positions

import (
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/records"
)

const (
	// chanceScale is the score whose winning chance is sigmoid(1), as in Bullet.
	chanceScale = 400
	// leastChance keeps a certain result from becoming an infinite score.
	leastChance = 1e-3
)

// blend sets w.blended to the game's TD(λ) returns, working back from its result.
func (w *writer) blend(g *gameset.Game) {
	w.blended = slices.Grow(w.blended[:0], len(g.Moves))[:len(g.Moves)]
	later := float64(g.Result.HalfPoints()) / 2
	for ply := range slices.Backward(g.Moves) {
		score, known := ownScore(g, ply)
		if !known {
			continue
		}
		score = w.labeller.Scaled(score)
		chance := 1 / (1 + math.Exp(-float64(score)/chanceScale))
		// The conversions forbid a fused multiply-add, which only some processors have.
		later = float64(w.Hindsight*later) + float64((1-w.Hindsight)*chance)
		if !records.IsMate(score) {
			odds := max(later, leastChance) / max(1-later, leastChance)
			score = records.Centipawns(int(math.Round(chanceScale * math.Log(odds))))
		}
		w.blended[ply] = score
	}
}
