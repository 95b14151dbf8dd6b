package targets_test

// This file holds the script commands that check labels and held-out sets.

import (
	"math"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["near"] = near }

// near FIELD SHARE FILE OTHER checks that a number in two JSON files differs by at most that share of the first.
func near(ts *testscript.TestScript, negated bool, args []string) {
	number := func(file string) float64 {
		n, ok := resultIn[map[string]any](ts, file)[args[0]].(float64)
		expect(ts, false, ok, "%s has no number %s", file, args[0])
		return n
	}
	a, b := number(args[2]), number(args[3])
	expect(ts, negated, math.Abs(a-b) <= numberArg(ts, args[1])*math.Abs(a), "%s is %g in %s and %g in %s", args[0], a, args[2], b, args[3])
}
