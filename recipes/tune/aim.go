// What a fit is to predict.

package tune

import (
	"context"

	"github.com/kingmaker/kingmaker/internal/tuning/fit"
)

// An aim is the labels of a fit and the scale of its scores. With a hindsight above 0, the fit makes its own labels from those.
type aim struct {
	labels           []float32
	scale, hindsight float64
}

// aim returns that of a fit on a share of the positions, whose scores are in base.
func (t *tuner) aim(ctx context.Context, base scores, share float64) (aim, error) {
	a := aim{t.data.Labels, t.heldOut.Scale, t.p.Hindsight}
	if a.hindsight == 0 {
		return a, nil
	}
	games := fit.Positions{Evals: base.evals, Labels: a.labels, Ranks: t.data.Ranks, Plies: t.data.Plies, IsHeldOut: t.heldOutShare.Has}
	if share == 1 {
		a.scale = games.HindsightScale(a.scale, a.hindsight)
		return a, nil
	}
	// Within a small share, hindsight would see little but the games' results, whose noise is many times that of the next few scores.
	all, err := t.scoreShare(ctx, t.values, 1)
	if err != nil {
		return aim{}, err
	}
	games.Evals = all.evals
	// Labels that are made only once keep the present values' faults, so they look three times as far ahead, where fewer remain.
	far := 1 - (1-a.hindsight)/3
	scale := games.HindsightScale(a.scale, far)
	return aim{labels: games.FixedLabels(scale, far), scale: scale}, nil
}
