package suggest

import (
	"strings"
	"testing"
)

func TestOnlyWhatIsNearIsSuggested(t *testing.T) {
	names := strings.Fields("push help model net gate gc games training training:late selfplay min_plies Hash --jobs --json")
	for word, want := range map[string]string{
		"mdoel": "model", "Hsah": "Hash", "trainng": "training", "min_ply": "min_plies", "plies": "min_plies", "gamesets": "games",
		"datagen": "selfplay", "sprt": "gate", "nnue": "net", "--threads": "--jobs", "--jbos": "--jobs",
		"spsa": "", "dedup": "", "x": "", "frobnicate": "", "--quiet": "", "--zzz": "",
	} {
		if got := Nearest(word, names); got != want {
			t.Errorf("%s gives %q, want %q", word, got, want)
		}
	}
}
