package engineio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
)

func TestOnlyTheValuesThatAnOptionAllowsAreSent(t *testing.T) {
	engines := map[string]About{
		UCI: declaring(
			"option name Skill Level type spin default 20 min 0 max 20", "option name Prune type check default true",
			"option name Style type combo default Solid var Solid var Very Risky", "option name Note type string default <empty>",
		),
		Xboard: declaring("Skill Level -slider 20 0 20", "Prune -check 1", "Style -combo *Solid /// Very Risky", "Note -string "),
	}
	for protocol, about := range engines {
		for _, c := range []struct{ option, value, spelt, instead string }{
			{"Skill Level", "0", "0", ""},
			{"Skill Level", "-1", "", "a whole number from 0 to 20"},
			{"Skill Level", "21", "", "a whole number from 0 to 20"},
			{"Skill Level", "2.5", "", "a whole number from 0 to 20"},
			{"Skill Level", "low", "", "a whole number from 0 to 20"},
			{"Prune", "False", "false", ""},
			{"Prune", "1", "true", ""},
			{"Prune", "no", "", "true or false"},
			{"Style", "very risky", "Very Risky", ""},
			{"Style", "Wild", "", "one of Solid, Very Risky"},
			{"Note", "-1", "-1", ""},
		} {
			option, _ := about.option(c.option)
			spelt, instead := option.allowed(c.value)
			if spelt != c.spelt || instead != c.instead {
				t.Errorf("%s: %s = %s gives %q and %q, want %q and %q", protocol, c.option, c.value, spelt, instead, c.spelt, c.instead)
			}
		}
	}
	_, err := rogue(t, Settings{Options: map[string]string{"hash": "10"}}).About(t.Context())
	wantError(t, err, "does not allow Hash = 10", "from 1 to 9")
}

func TestScoresThatFollowANet(t *testing.T) {
	expected := []float64{-300, -120, -80, -35, 5, 40, 60, 90, 150, 210, 330}
	for says, score := range map[string]func(i int) float64{
		"":                        func(i int) float64 { return 0.8*expected[i] + 3 },
		"1.98 times as large":     func(i int) float64 { return 1.98 * expected[i] },
		"0.50 times as large":     func(i int) float64 { return 0.5 * expected[i] },
		"typically 90 centipawns": func(int) float64 { return 0 },
		"centipawns off":          func(i int) float64 { return expected[(i+2)%len(expected)] },
	} {
		var scores []float64
		for i := range expected {
			scores = append(scores, score(i))
		}
		if got := describeMismatch(scores, expected); !strings.Contains(got, says) || says == "" && got != "" {
			t.Errorf("%v gives %q, which should say %q", scores, got, says)
		}
	}
}

// The script prints a lower count if anything at all arrives on its input while it works, as the end of input does too.
func TestBenchGetsNothingOnItsInput(t *testing.T) {
	if _, err := os.Stat("/bin/bash"); err != nil {
		t.Skip("it needs bash")
	}
	script := filepath.Join(t.TempDir(), "polls")
	const polls = "#!/bin/bash\nif read -t 0; then echo '7 nodes 1 nps'; else echo '4711 nodes 1 nps'; fi\n"
	if err := os.WriteFile(script, []byte(polls), 0o755); err != nil {
		t.Fatal(err)
	}
	for binary, want := range map[string]int64{script: 4711, enginetest.Rogue(t): 0} { // The rogue waits for commands instead.
		w := enginetest.NewWorker(t, binary)
		if got, err := Signature(t.Context(), Settings{Role: "engine"}, w, w.Scratch, forgetful{}); got != want || err != nil {
			t.Errorf("%s has the bench %d, %v; want %d", binary, got, err, want)
		}
	}
}
