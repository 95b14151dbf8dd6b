package params_test

import (
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

func TestOnlyTheValuesOfAFileAreTuned(t *testing.T) {
	for text, want := range map[string]string{
		"passed.2 = 10\npassed.3 = 20\nRank 7 bonus = 50\n":   "passed.2 10; passed.3 20; Rank 7 bonus 50",
		"passed.2 10\nbonus-2 -4\n":                           "passed.2 10; bonus-2 -4",
		"[rank 7]\n2 = 10\n3: 20\n":                           "rank 7 10 20",
		`{"rank 7": 5, "8": [1, 2], "engine": "version 3"}`:   "rank 7 5 1 2",
		`<weight name="file 4" value="7"/>`:                   "value 7",
		"ranks 1-2 = 5\ndate = 2024-01-02\nversion = 1.2.3\n": "ranks 1-2 5",
		"int W[2][3] = {1, 2};\nx=3 y=4\n":                    "W 1 2; x 3; y 4",
		"rate = 1e-3\nbig = 2E+2\nhalf = 0.5f\n":              "rate 0.001; big 200; half 0.500",
		"doubled = −12\n":                                     "doubled -12",
		"# weights 1\rtempo = 10\r; pawn 2\rrank 7 = 50\r":    "tempo 10; rank 7 50",
	} {
		set, err := params.FromFile(params.Choice{}, "w.txt", []byte(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := describe(set); got != want {
			t.Errorf("%q holds %s, want %s", text, got, want)
		}
	}
}

func TestAFileKeepsItsKeysWhenItIsRewritten(t *testing.T) {
	set, err := params.FromFile(params.Choice{}, "w.txt", []byte("passed.2 = −10\rRank 7 bonus = 1e-3\rhalf = 0.5f\r"))
	check(t, err)
	got := set.Text("w.txt", []float64{-11, 0.002, 0.25})
	if want := "passed.2 = -11\rRank 7 bonus = 0.002\rhalf = 0.250f\r"; got != want || set.Parameters[2].Line != 3 {
		t.Errorf("got %q, with the last number on line %d; want %q", got, set.Parameters[2].Line, want)
	}
}

func TestAmbiguousNumbersInAFileAreRefused(t *testing.T) {
	for text, says := range map[string]string{
		"a = 1\r\nranks = 1-2\r\n": "w.txt:2: 1-2 may be a range or two numbers",
		"a = 1e999":                "w.txt:1: 1e999 is too large",
		"a = 1e-320":               "too small",
	} {
		if _, err := params.FromFile(params.Choice{}, "w.txt", []byte(text)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gives %v, which should say %q", text, err, says)
		}
	}
}
