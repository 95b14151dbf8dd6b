package engineio

import "testing"

func TestOnlyARefusalOfEachCommandEndsTheSearchForOne(t *testing.T) {
	for answerToD, want := range map[string]bool{
		"Unknown command: 'd'. Type help.":  true,
		"Error (unknown command): d":        true,
		"Error (unknown command): setboard": false,
		"Unknown command":                   false,
		"d":                                 false,
	} {
		heard := map[string][]string{"eval": {"Unknown command: eval"}, "d": {answerToD}}
		if got := refusedAll(heard); got != want {
			t.Errorf("after %q, refusedAll is %v", answerToD, got)
		}
	}
}
