package call

import (
	"strings"
	"testing"
)

func TestSpell(t *testing.T) {
	for line, inMage := range map[string]string{
		"model":                              "model",
		"model:early":                        "build -target=model:early",
		"apply tune:a":                       "apply -target=tune:a",
		"gate --candidate spsa --clock 10+1": "gate -candidate=spsa -clock=10+1",
		"book --min-eval 5":                  "book -mineval=5",
	} {
		words := strings.Fields(line)
		if got := (&Call{Mage: true}).Spell(words[0], words[1:]...); got != "go tool mage "+inMage {
			t.Errorf("for Mage, %q is spelt %q", line, got)
		}
		if got := (&Call{Program: "./km"}).Spell(words[0], words[1:]...); got != "./km "+line {
			t.Errorf("for the binary, %q is spelt %q", line, got)
		}
	}
}
