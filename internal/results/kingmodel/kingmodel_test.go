package kingmodel

import (
	"fmt"
	"strings"
	"testing"
)

func TestRankingKeepsTheOrderWithinEachGroup(t *testing.T) {
	var names []string
	for _, f := range Ranked([]Feature{
		{Name: "noise", Tier: Noise}, {Name: "matched", Matched: true}, {Name: "weak", Tier: Tier3, Support: 0.2},
		{Name: "first"}, {Name: "likelier", Tier: Tier3, Support: 0.8}, {Name: "second"},
	}) {
		names = append(names, f.Name)
	}
	if got := strings.Join(names, " "); got != "first second likelier weak matched noise" {
		t.Errorf("got %s", got)
	}
}

func TestAModelOfAnotherVersionIsRefused(t *testing.T) {
	for version, readable := range map[int]bool{Version: true, Version + 1: false} {
		if _, err := Parse(fmt.Appendf(nil, `{"version": %d}`, version)); (err == nil) != readable {
			t.Errorf("version %d gives %v", version, err)
		}
	}
}
