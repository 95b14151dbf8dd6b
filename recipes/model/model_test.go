package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/recipes/internal/studytest"
)

// table makes a matched file. cells gives the side and the features of each row.
func table(columns string, pairs int, cells func(pair, label int, r *rand.Rand) string) string {
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte("fen,label,game_id,pair_id,mated_color_or_sampled_color," + columns + "\n")
	for pair := range pairs {
		for label := range 2 {
			text = fmt.Appendf(text, "board%d.%d w,%d,game%d.%d,%d,%s\n", pair, label, label, pair, label, pair, cells(pair, label, random))
		}
	}
	return string(text)
}

// shifted returns a normal value whose true coefficient, per unit, is shift.
func shifted(r *rand.Rand, label int, shift float64) float64 {
	return r.NormFloat64() + shift*float64(label)
}

func oneFeature(_, label int, r *rand.Rand) string { return fmt.Sprint("w,", shifted(r, label, 1)) }

// plain is parameters for files that have none of Squire's columns.
func plain() Params { return Params{Seed: 1, L2: 1, Draws: 5} }

func build(t *testing.T, p Params, text string) studytest.Result {
	t.Helper()
	return studytest.Run(t, Recipe.With("king", p), "matched", text, "model")
}

func parse(t *testing.T, result studytest.Result) (*kingmodel.Model, map[string]kingmodel.Feature) {
	t.Helper()
	model, err := kingmodel.Parse([]byte(result.Built().Text))
	if err != nil {
		t.Fatal(err)
	}
	features := map[string]kingmodel.Feature{}
	for _, f := range model.Features {
		features[f.Name] = f
	}
	return model, features
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, tolerance)
	}
}

func TestKnownEffectsAreFound(t *testing.T) {
	p := plain()
	p.SubsetCol = "army"
	result := build(t, p, table("strong,fickle,idle,medium,army", 3000, func(pair, label int, r *rand.Rand) string {
		fickle := 1.2
		if pair%3 == 2 { // the top third, by army
			fickle = -0.3
		}
		return fmt.Sprintf("w,%f,%f,%f,%f,%d", 10*shifted(r, label, 1), shifted(r, label, fickle), r.Float64(), shifted(r, label, -0.4), pair%3)
	}))
	model, features := parse(t, result)
	near(t, "strong, per unit", features["strong"].PerUnit, 0.1, 0.01)
	near(t, "medium, per unit", features["medium"].PerUnit, -0.4, 0.1)
	near(t, "the share tested", float64(model.Rows.Test)/6000, 0.2, 0.02)
	near(t, "rows in the second fit", float64(model.Rows.Subset), float64(model.Rows.Train)/3, 2)
	for name, want := range map[string]kingmodel.Tier{"strong": "1", "medium": "2", "fickle": "3", "idle": "noise"} {
		if features[name].Tier != want {
			t.Errorf("%+v should be in tier %s", features[name], want)
		}
	}
	if model.Features[0].Name != "strong" || model.ROC[len(model.ROC)-1] != (kingmodel.Point{Controls: 1, Mated: 1}) {
		t.Errorf("ranking or ROC is off: %+v", model)
	}
	for _, bin := range model.Calibration {
		near(t, "a calibration bin", bin.Observed, bin.Predicted, 0.12)
	}
	result.Check("split", recipe.Pass, "")
	result.Check("label_leak", recipe.Pass, "")
}

// For one yes-or-no feature, the coefficient is the log odds ratio and its error is Woolf's.
func TestFitAgreesWithTheClosedForm(t *testing.T) {
	var pairs []*pair
	for i := range 100 {
		pairs = append(pairs, &pair{kings: [2]*king{{values: []float64{min(1, float64(i/70))}}, {values: []float64{min(1, float64(i/20))}}}})
	}
	r, err := fit(t.Context(), pairs, []int{0}, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the weight", r.weights[0], math.Log(80.0*70/(20*30)), 1e-6)
	near(t, "its error", r.errors[0], math.Sqrt(1.0/80+1.0/70+1.0/20+1.0/30), 1e-6)
	near(t, "the intercept", r.intercept, math.Log(20.0/70), 1e-6)
}

func TestAUCAgreesWithItsDefinition(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		scores := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 5), 2, 2), 2, 30).Draw(rt, "scores")
		n := float64(len(scores))
		var pairs []*pair
		controls, mated, want := make([]float64, len(scores)), make([]float64, len(scores)), 0.0
		for i, a := range scores {
			pairs = append(pairs, &pair{kings: [2]*king{{values: []float64{float64(a[0])}}, {values: []float64{float64(a[1])}}}})
			for j, b := range scores {
				win := (1 + float64(max(-1, min(1, a[1]-b[0])))) / 2
				mated[i], controls[j], want = mated[i]+win/n, controls[j]+win/n, want+win/n/n
			}
		}
		variance := 0.0
		for _, share := range slices.Concat(controls, mated) {
			variance += (share - want) * (share - want) / (n - 1) / n
		}
		area, stdError := auc(predict(func(k *king) float64 { return k.values[0] }, pairs))
		if math.Abs(area-want) > 1e-9 || math.Abs(stdError*stdError-variance) > 1e-9 {
			rt.Fatalf("got %g ± %g, want %g ± %g", area, stdError, want, math.Sqrt(variance))
		}
	})
}

func TestSlotsAreSummedFromTheDefendersSide(t *testing.T) {
	// Only the slots toward the enemy tell, and sq1 must not be taken for the start of sq10.
	text := table("sq0_atk,sq1_atk,sq3_atk,sq5_atk,sq10_atk", 1000, func(pair, label int, r *rand.Rand) string {
		ahead, behind := shifted(r, label, 1), shifted(r, label, 0)
		if pair%2 == 1 {
			return fmt.Sprintf("b,%f,%f,%f,%f,%f", behind-3, 3.0, r.Float64(), ahead, r.Float64())
		}
		return fmt.Sprintf("w,%f,%f,%f,%f,%f", ahead-3, 3.0, r.Float64(), behind, r.Float64())
	})
	p := plain()
	p.FrontSlots, p.BackSlots, p.MirrorSlots = []string{"sq0", "sq1"}, []string{"sq5"}, true
	_, features := parse(t, build(t, p, text))
	near(t, "front_atk", features["front_atk"].PerUnit, 1, 0.15)
	near(t, "back_atk", features["back_atk"].PerUnit, 0, 0.15)
	if len(features) != 4 || features["sq3_atk"].Name == "" || features["sq10_atk"].Name == "" {
		t.Errorf("features are %v", features)
	}
	p.MirrorSlots = false
	_, features = parse(t, build(t, p, text))
	near(t, "back_atk without mirroring", features["back_atk"].PerUnit, 0.5, 0.15)
}

func TestUselessColumnsAreNamed(t *testing.T) {
	p := plain()
	p.Exclude = []string{"secret*", "misspelt"}
	result := build(t, p, table("a,b,tenth,sum,note,secret1,a_again", 100, func(_, label int, r *rand.Rand) string {
		a, b := r.IntN(3)+label, r.IntN(5)
		return fmt.Sprintf("w,%d,%d,0.1,%d,text,%d,%d", a, b, 7-a-b, label, 2*a)
	}))
	model, _ := parse(t, result)
	want := "[{tenth constant} {sum follows from a, b} {note not numbers} {secret1 in king.exclude} {a_again follows from a}]"
	if got := fmt.Sprint(model.LeftOut); got != want {
		t.Errorf("left out %s, want %s", got, want)
	}
	result.Warns("king.exclude names misspelt")
}

func TestALeakedLabelIsCaught(t *testing.T) {
	text := table("noise,leak", 100, func(_, label int, r *rand.Rand) string { return fmt.Sprint("w,", r.Float64(), ",", label) })
	result := build(t, plain(), text)
	result.Check("label_leak", recipe.Warn, "look at leak")
	result.Warns("separate the training rows completely")
	build(t, Params{}, text).Fails("raise king.l2")
}

func TestDuplicateGamesStayOnOneSide(t *testing.T) {
	// Each pair shares a game with its neighbour, or a board under another game's id.
	data := &dataset{}
	for i := range 400 {
		shared := &king{game: fmt.Sprint("game", i/2), fen: fmt.Sprint("board", i)}
		if i >= 200 {
			shared = &king{game: fmt.Sprint("game", i), fen: fmt.Sprint("board", i/2+1000, " w - - 0 ", i)}
		}
		data.pairs = append(data.pairs, &pair{kings: [2]*king{shared, {game: fmt.Sprint("mate", i), fen: fmt.Sprint("mated", i)}}})
	}
	neighbours := slices.Clone(data.pairs)
	_, test := split(data.pairs, 1, 0, false)
	near(t, "test pairs", float64(len(test)), 80, 30)
	for two := range slices.Chunk(neighbours, 2) {
		if two[0].test != two[1].test {
			t.Fatalf("%+v and %+v were parted", two[0].kings[0], two[1].kings[0])
		}
	}
}

func TestAGameOnBothSidesOfAGivenSplitFails(t *testing.T) {
	text := table("x,split", 100, func(pair, label int, r *rand.Rand) string {
		return oneFeature(pair, label, r) + []string{",test", ",train"}[min(pair/30, 1)]
	})
	if model, _ := parse(t, build(t, plain(), text)); model.Rows.Test != 60 {
		t.Errorf("%d rows were tested, want the file's 60", model.Rows.Test)
	}
	build(t, plain(), strings.Replace(text, "game50.0", "game1.0", 1)).
		Check("split", recipe.Fail, "game game1.0 is in the training part (line 102) and in the test part (line 4)")
}

func TestUnequalPairsInAUsersFileFail(t *testing.T) {
	p := plain()
	p.Matching = &study.Matching{ExactCols: []string{"minors"}}
	text := table("x,minors", 100, func(pair, label int, r *rand.Rand) string {
		return fmt.Sprint(oneFeature(pair, label, r), ",", pair/99*label, []string{"", ".0"}[label])
	})
	build(t, p, text).Check("exact_columns", recipe.Fail, "1 pairs differ in king.exact_cols, the first at in.csv:201")
}

func TestTheOrderOfRowsDoesNotMatter(t *testing.T) {
	text := table("x", 200, oneFeature)
	lines := slices.Collect(strings.Lines(text))
	slices.Reverse(lines[1:])
	if build(t, plain(), text).Built().Text != build(t, plain(), strings.Join(lines, "")).Built().Text {
		t.Error("reversing the file changed the model")
	}
}

func TestUnfittableFilesAreExplained(t *testing.T) {
	good := table("x", 50, oneFeature)
	for says, text := range map[string]string{
		"too few rows":                        table("x", 5, oneFeature),
		"no feature varies":                   table("x", 50, func(int, int, *rand.Rand) string { return "w,3" }),
		"name it in king.features":            strings.Replace(good, "pair_id", "pair", 1),
		"in.csv:102: the row has no partner":  good + "board w,1,game,50,w,1\n",
		"already has a row with label 1":      good + "board w,1,game,49,w,1\n",
		`in.csv:102: x is "", which is not a`: good + "board w,1,game,50,w,\nboard w,0,game,50,w,1\n",
	} {
		build(t, plain(), text).Fails(says)
	}
}

func TestTiers(t *testing.T) {
	for _, test := range []struct {
		first, stdError, second float64
		want                    kingmodel.Tier
	}{
		{0.5, 0.1, 0.25, "1"}, {-0.6, 0.1, -1.2, "1"}, {0.5, 0.1, 0.24, "3"}, {0.6, 0.1, -0.6, "3"},
		{0.49, 0.1, 0.49, "2"}, {0.3, 0.1, 0.3, "2"}, {0.29, 0.1, 0.29, "3"}, {0.6, 0.31, 0.6, "noise"}, {0.049, 0.001, 0.049, "noise"},
	} {
		if got := graded(kingmodel.Feature{Coefficient: test.first, StdError: test.stdError, SubsetCoefficient: &test.second, Support: 1}, true); got.Tier != test.want {
			t.Errorf("%+v: got tier %s", test, got.Tier)
		}
	}
	if math.Signbit(study.Round(-1e-9)) {
		t.Error("a tiny negative value is written as -0, which differs between CPUs")
	}
}
