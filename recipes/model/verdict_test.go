package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/recipes/internal/studytest"
)

func toActOn(f kingmodel.Feature) bool { return f.Tier == kingmodel.Tier1 || f.Tier == kingmodel.Tier2 }

// With so few pairs, chance alone makes coefficients large enough for tier 2.
func TestIdleFeaturesAreNotActedOnAndPlantedOnesAre(t *testing.T) {
	columns := []string{"planted"}
	for i := range 39 {
		columns = append(columns, fmt.Sprint("idle", i))
	}
	lucky := 0
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		model, features := parse(t, build(t, plain(), table(strings.Join(columns, ","), 150, func(_, label int, _ *rand.Rand) string {
			cells := fmt.Sprint("w,", shifted(random, label, 1.2))
			for range columns[1:] {
				cells += fmt.Sprint(",", random.IntN(4))
			}
			return cells
		})))
		near(t, "the critical z", model.CriticalZ, 3.227, 0.001)
		for name, f := range features {
			if toActOn(f) != (name == "planted") {
				t.Errorf("seed %d: %+v", seed, f)
			} else if f.Tier == kingmodel.Tier3 && math.Abs(f.Coefficient) >= 0.3 {
				lucky++
			}
		}
	}
	if lucky < 5 {
		t.Errorf("only %d idle features would have passed a plain interval, so this shows nothing", lucky)
	}
}

func TestOtherControlsAreDrawn(t *testing.T) {
	// Only the controls that happen to be in the matched file differ from the mated kings.
	matched := table("x", 300, oneFeature)
	pool := "fen,label,game_id,mated_color_or_sampled_color,x\n"
	for _, line := range strings.Fields(strings.ReplaceAll(matched, " ", "_"))[1:] {
		cells := strings.Split(strings.ReplaceAll(line, "_", " "), ",")
		pool += strings.Join(append(cells[:3], cells[4:]...), ",") + "\n"
	}
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 900 {
		pool += fmt.Sprintf("spare%d w,0,spare%d,w,%f\n", i, i, random.NormFloat64()+4.0/3)
	}
	var paired strings.Builder // with pair_id last, as matching writes it
	for line := range strings.Lines(matched) {
		cells := strings.Split(strings.TrimSpace(line), ",")
		fmt.Fprintln(&paired, strings.Join([]string{cells[0], cells[1], cells[2], cells[4], cells[5], cells[3]}, ","))
	}
	p := plain()
	p.Draws, p.Pairing = 20, &study.Pairing{}
	if _, features := parse(t, build(t, p, paired.String())); features["x"].Tier != kingmodel.Tier1 {
		t.Errorf("from the pairs alone, got %+v", features["x"])
	}
	_, features := parse(t, studytest.Build(t, "model", &artifacts.Stage{Recipe: Recipe.With("king", p), Inputs: []artifacts.Input{
		{Role: "matched", Path: "pairs.csv", Data: []byte(paired.String())}, {Role: "pool", Path: "pool.csv", Data: []byte(pool)},
	}}))
	if x := features["x"]; x.Tier != kingmodel.Noise || x.Support > 0.2 {
		t.Errorf("from the pool, got %+v", x)
	}
}

func TestPlyAndColourDoNotPassForDefects(t *testing.T) {
	text := table("ply,late,tempo,real,plies", 1500, func(_, label int, r *rand.Rand) string {
		ply, black := 20+r.IntN(50), r.IntN(2)
		if label == 1 && r.IntN(3) > 0 { // Mates bunch, so no straight line in ply would do.
			ply, black = 45+r.IntN(25), 1
		}
		return fmt.Sprintf("%c,%d,%f,%f,%f,%d", "wb"[black], ply, math.Tanh(float64(ply-45)/8)+r.NormFloat64()/2, float64(black)+r.NormFloat64()/3, shifted(r, label, 1), 2*ply)
	})
	p := plain()
	p.Exclude = []string{"plies"}
	result := build(t, p, text)
	result.Check("ply_and_color", recipe.Warn, "put ply and color in king.adjust_for")
	if _, features := parse(t, result); !toActOn(features["late"]) || !toActOn(features["tempo"]) {
		t.Errorf("the mimics do not mislead a plain fit, so this shows nothing: %+v", features)
	}

	p.AdjustFor, p.Exclude = []string{"ply", "color"}, nil
	result = build(t, p, text)
	result.Check("ply_and_color", recipe.Pass, "mated kings average ply 53 and controls 44, which the fit allows for; 16% of mated kings are White")
	model, features := parse(t, result)
	near(t, "late", features["late"].Coefficient, 0, 0.2)
	near(t, "tempo", features["tempo"].Coefficient, 0, 0.2)
	near(t, "real", features["real"].PerUnit, 1, 0.15)
	if got := fmt.Sprint(model.LeftOut); got != "[{plies follows from ply}]" || len(features) != 3 {
		t.Errorf("left out %s, and fitted %v", got, features)
	}
}

func TestTheBaselineIsMeasuredAndNotFitted(t *testing.T) {
	text := table("a,b,safety,same", 2000, func(_, label int, r *rand.Rand) string {
		a, b := shifted(r, label, 1), shifted(r, label, 1)
		return fmt.Sprintf("w,%f,%f,%f,%f", a, b, -a, a+b)
	})
	p := plain()
	p.BaselineCol = "safety"
	model, features := parse(t, build(t, p, text))
	b := model.Baseline
	near(t, "the baseline's AUC", b.TestAUC, 0.760, 0.03) // Φ(1/√2)
	near(t, "the model's", model.TestAUC, 0.841, 0.03)    // Φ(1)
	if _, fitted := features["safety"]; fitted || b.Sign != -1 || b.GainInterval[0] < 0.03 || b.GainInterval[1] > 0.13 {
		t.Errorf("got %+v and %v", b, features)
	}
	// A total with the right weights ranks the kings as the model does, which only a paired interval sees.
	p.BaselineCol = "same"
	model, _ = parse(t, build(t, p, text))
	near(t, "the least gain", model.Baseline.GainInterval[0], 0, 0.005)
	near(t, "the most gain", model.Baseline.GainInterval[1], 0, 0.005)

	p.BaselineCol = "safetyy"
	build(t, p, text).Fails(`did you mean "safety"`)
}

func TestIncludeListsTheOnlyFeatures(t *testing.T) {
	text := table("sq0_atk,sq5_atk,sq0_def,storm,storm_pawn,other", 100, func(_, _ int, r *rand.Rand) string {
		return fmt.Sprintf("%c,%d,%d,%d,%d,%d,%d", "wb"[r.IntN(2)], r.IntN(9), r.IntN(9), r.IntN(9), r.IntN(9), r.IntN(9), r.IntN(9))
	})
	p := plain()
	p.FrontSlots, p.BackSlots, p.MirrorSlots, p.Exclude = []string{"sq0"}, []string{"sq5"}, true, []string{"storm"}
	_, all := parse(t, build(t, p, text))
	for include, want := range map[string][]string{
		"front_atk other": {"front_atk", "other"}, "storm*": {"storm_pawn"}, "storm": {"storm"}, "*_atk": {"front_atk", "back_atk"},
	} {
		p.Include = strings.Fields(include)
		_, features := parse(t, build(t, p, text))
		for _, name := range want {
			if f, fitted := features[name]; !fitted || len(features) != len(want) || name != "storm" && f.Mean != all[name].Mean {
				t.Errorf("%s gives %v, want %v", include, features, want)
			}
		}
	}
	p.Include = []string{"front_akt"}
	build(t, p, text).Fails(`did you mean "front_atk"`)
}
