package tournament

import (
	"fmt"
	"testing"

	"github.com/kingmaker/kingmaker/internal/engineio"
)

func TestWhoMeetsWhom(t *testing.T) {
	for gauntlet, want := range map[bool]string{false: "[[1 0] [2 0] [2 1] [3 0] [3 1] [3 2]]", true: "[[1 0] [2 0] [3 0]]"} {
		p := Params{Players: make([]engineio.Settings, 4), Gauntlet: gauntlet}
		if got := fmt.Sprint(p.Matches()); got != want {
			t.Errorf("with gauntlet = %t the matches are %s, want %s", gauntlet, got, want)
		}
	}
}
