// The statistics.

package loss

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/internal/tuning/fit"
	"github.com/kingmaker/kingmaker/recipes/internal/labelled"
)

type side struct {
	evals []int32
	scale float64
}

// A pair is both engines' squared errors in one position.
type pair struct {
	position            int
	candidate, baseline float64
	differs             bool
}

func (p pair) excess() float64 { return p.candidate - p.baseline }

// phases go by the pieces on the board, with 1 for a minor piece, 2 for a rook and 4 for a queen, which makes 24 at the start.
var phases = []struct {
	name  string
	least int
}{{"opening", 21}, {"middlegame", 9}, {"endgame", 0}}

func phaseOf(p *chess.Position) (phase int) {
	weight := (p.ByKind(chess.Knight) | p.ByKind(chess.Bishop)).Count() + 2*p.ByKind(chess.Rook).Count() + 4*p.ByKind(chess.Queen).Count()
	for weight < phases[phase].least {
		phase++
	}
	return phase
}

func compare(data labelled.Part, candidate, baseline side, worst int) (r tuneresult.Loss, _ error) {
	positions, err := labelled.Unpack(data.Packed)
	if err != nil {
		return r, err
	}
	var all []pair
	byPhase := make([][]pair, len(phases))
	for i, label := range data.Labels {
		a, b := candidate.evals[i], baseline.evals[i]
		if a == engineio.NoEval {
			continue
		}
		p, phase := pair{i, fit.Error(a, label, candidate.scale), fit.Error(b, label, baseline.scale), a != b}, phaseOf(positions[i])
		all, byPhase[phase] = append(all, p), append(byPhase[phase], p)
		if p.differs {
			r.Differing++
		}
	}
	if len(all) == 0 {
		return r, errors.New("there is no position that both engines gave a static score for")
	}
	run := runLength(len(data.Labels))
	r.CandidateScale, r.BaselineScale, r.Comparison = candidate.scale, baseline.scale, summarise(all, run)
	for i, pairs := range byPhase {
		if len(pairs) > 0 {
			r.Phases = append(r.Phases, tuneresult.Phase{Phase: phases[i].name, Comparison: summarise(pairs, run)})
		}
	}
	r.Verdict = tuneresult.Unclear
	switch {
	case r.Differing == 0:
		r.Verdict = tuneresult.Same
	case r.Lower95 != nil && *r.Lower95 > 0:
		r.Verdict = tuneresult.Worse
	case r.Upper95 != nil && *r.Upper95 < 0:
		r.Verdict = tuneresult.Better
	}
	all = slices.DeleteFunc(all, func(p pair) bool { return !p.differs || p.excess() <= 0 })
	slices.SortStableFunc(all, func(a, b pair) int { return cmp.Compare(b.excess(), a.excess()) })
	r.Worst = []tuneresult.Position{}
	listed := map[int]bool{}
	for _, p := range all {
		// One position from each stretch, or the list would be ten moves of one game.
		if i, stretch := p.position, p.position/min(run, 32); len(r.Worst) < worst && !listed[stretch] {
			listed[stretch], r.Worst = true, append(r.Worst, tuneresult.Position{
				FEN: positions[i].FEN(), Label: math.Round(1e4*float64(data.Labels[i])) / 1e4, Candidate: int(candidate.evals[i]), Baseline: int(baseline.evals[i]),
			})
		}
	}
	return r, nil
}

// runLength makes runs as long as a few dozen of them allow, up to ten games or so.
func runLength(positions int) int { return min(max(positions/30, 1), 512) }

// fewestRuns is how many runs must hold a difference for their spread to give an interval.
const fewestRuns = 10

// summarise takes runs of neighbouring positions as its independent samples, since the positions of one game err alike.
func summarise(pairs []pair, run int) tuneresult.Comparison {
	n := float64(len(pairs))
	c := tuneresult.Comparison{Positions: int64(len(pairs))}
	for _, p := range pairs {
		c.CandidateLoss, c.BaselineLoss = c.CandidateLoss+p.candidate, c.BaselineLoss+p.baseline
	}
	c.CandidateLoss, c.BaselineLoss = c.CandidateLoss/n, c.BaselineLoss/n
	c.Difference = c.CandidateLoss - c.BaselineLoss
	var squares, sum, runs float64
	differs := false
	for i, p := range pairs {
		sum, differs = sum+p.excess()-c.Difference, differs || p.differs
		if i+1 < len(pairs) && pairs[i+1].position/run == p.position/run {
			continue
		}
		if differs {
			runs++
		}
		squares, sum, differs = squares+sum*sum, 0, false
	}
	if runs >= fewestRuns {
		margin := distuv.StudentsT{Sigma: 1, Nu: runs - 1}.Quantile(0.975) * math.Sqrt(squares*runs/(runs-1)) / n
		c.Lower95, c.Upper95 = new(c.Difference-margin), new(c.Difference+margin)
	}
	tuneresult.Shorten(&c.CandidateLoss, &c.BaselineLoss, &c.Difference, c.Lower95, c.Upper95)
	return c
}
