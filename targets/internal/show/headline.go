package show

// This file sums up each kind of result for the record in experiments/.

import (
	"fmt"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/internal/results/netresult"
	"github.com/kingmaker/kingmaker/internal/results/spsaresult"
	"github.com/kingmaker/kingmaker/internal/results/suiteresult"
	"github.com/kingmaker/kingmaker/internal/results/tuneresult"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

// HeadlineOf returns the Headline of a target whose output of that name is a T in JSON.
func HeadlineOf[T any](output string, sumUp func(T) experiment.Headline) func(*call.Call, artifacts.Outcome) (experiment.Headline, error) {
	return func(c *call.Call, o artifacts.Outcome) (experiment.Headline, error) {
		var result T
		if err := readJSON(c, DeclaredPath(o, output), &result); err != nil {
			return experiment.Headline{}, err
		}
		return sumUp(result), nil
	}
}

// The headlines of the targets.
var (
	GateHeadline  = HeadlineOf("result", matchHeadline)
	LossHeadline  = HeadlineOf("result", lossHeadline)
	ModelHeadline = HeadlineOf("model", modelHeadline)
	NetHeadline   = HeadlineOf("training", netHeadline)
	SPSAHeadline  = HeadlineOf("result", spsaHeadline)
	SuiteHeadline = HeadlineOf("result", suiteHeadline)
	TuneHeadline  = HeadlineOf("result", tuneHeadline)
)

func matchHeadline(m elo.Match) experiment.Headline {
	h := experiment.Headline{
		Figures: map[string]float64{"score": m.Score, "pairs": float64(m.Pairs.Total())},
		Text:    fmt.Sprintf("score %.3f", m.Score), Verdict: "passed",
	}
	if m.Elo != nil {
		h.Figures["elo"], h.Text = *m.Elo, m.EloText()+" Elo"
	}
	if m.EloError != nil {
		h.Figures["elo_error"] = *m.EloError
	}
	if !m.Passed {
		h.Verdict, h.Failed = "not passed", true
	}
	return h
}

func lossHeadline(l tuneresult.Loss) experiment.Headline {
	h := experiment.Headline{
		Figures: map[string]float64{"difference": l.Difference, "candidate_loss": l.CandidateLoss, "baseline_loss": l.BaselineLoss},
		Text:    "loss " + l.DifferenceText(), Verdict: string(l.Verdict), Failed: l.Verdict != tuneresult.Better,
	}
	if l.Upper95 != nil {
		h.Figures["difference_error"] = *l.Upper95 - l.Difference
	}
	return h
}

func modelHeadline(m kingmodel.Model) experiment.Headline {
	halfWidth := (m.TestAUCInterval[1] - m.TestAUCInterval[0]) / 2
	return experiment.Headline{
		Figures: map[string]float64{"test_auc": m.TestAUC, "test_auc_error": halfWidth, "test_log_loss": m.TestLogLoss},
		Text:    fmt.Sprintf("AUC %.3f ± %.3f", m.TestAUC, halfWidth),
	}
}

func netHeadline(t netresult.Training) experiment.Headline {
	if t.HeldOut == 0 {
		return experiment.Headline{Text: "no loss measured"}
	}
	return experiment.Headline{
		Figures: map[string]float64{"net_loss": t.NetLoss, "material_loss": t.MaterialLoss},
		Text:    fmt.Sprintf("loss %.6f", t.NetLoss),
	}
}

func spsaHeadline(r spsaresult.Result) experiment.Headline {
	moved := 0
	for _, p := range r.Parameters {
		if r.Clear(p) {
			moved++
		}
	}
	return experiment.Headline{
		Figures: map[string]float64{"games": float64(r.Games()), "parameters": float64(len(r.Parameters)), "beyond_chance": float64(moved)},
		Text:    fmt.Sprintf("%d of %d moved beyond chance", moved, len(r.Parameters)),
	}
}

func suiteHeadline(r suiteresult.Result) experiment.Headline {
	t := r.Total
	return experiment.Headline{
		Figures: map[string]float64{
			"positions": float64(t.Positions), "solved": float64(t.Candidate.Solved), "gained": float64(t.Gained), "lost": float64(t.Lost), "sign_test": r.SignTest,
		},
		Text: fmt.Sprintf("%d of %d solved, +%d -%d", t.Candidate.Solved, t.Positions, t.Gained, t.Lost),
	}
}

func tuneHeadline(t tuneresult.Tune) experiment.Headline {
	return experiment.Headline{
		Figures: map[string]float64{"loss_before": t.LossBefore, "loss_after": t.LossAfter},
		Text:    fmt.Sprintf("loss %.6f to %.6f", t.LossBefore, t.LossAfter),
	}
}
