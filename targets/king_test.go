package targets_test

// This file holds the script commands of the king study, fengen and the report.

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func init() {
	scriptCommands["add-sample"] = addSample
	scriptCommands["metric-within"] = metricWithin
	scriptCommands["scores-foretell"] = scoresForetell
	scriptCommands["tiers-hold"] = tiersHold
	scriptCommands["tiers-steady"] = tiersSteady
	scriptCommands["ci-only"] = ciOnly
}

func numberArg(ts *testscript.TestScript, text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	ts.Check(err)
	return n
}

// add-sample FILE FROM TO appends those games of the bundled sample, counted from 0, to a file.
func addSample(ts *testscript.TestScript, _ bool, args []string) {
	old, _ := os.ReadFile(ts.MkAbs(args[0])) // The file may be new.
	games := gamesText(int(numberArg(ts, args[1])), int(numberArg(ts, args[2])))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), append(old, games...), 0o666))
}

// metric-within STAGE METRIC LOW HIGH checks a measurement in the JSON just printed.
func metricWithin(ts *testscript.TestScript, negated bool, args []string) {
	value := outcomeIn(ts, args, 4).Metrics[args[1]]
	expect(ts, negated, numberArg(ts, args[2]) <= value && value <= numberArg(ts, args[3]), "%s is %g", args[1], value)
}

var decisiveLine = regexp.MustCompile(` ([wb]) .*;score:(-?\d+);.*;outcome:([01])\.0$`)

// scores-foretell FILE SHARE checks that, whichever side is to move, that share
// of the large scores in an EPD file favour the side that won.
func scoresForetell(ts *testscript.TestScript, negated bool, args []string) {
	large, right := map[string]float64{}, map[string]float64{}
	for line := range strings.SplitSeq(ts.ReadFile(args[0]), "\n") {
		if parts := decisiveLine.FindStringSubmatch(line); parts != nil {
			if score := numberArg(ts, parts[2]); max(score, -score) > 150 {
				large[parts[1]]++
				if (score > 0) == (parts[3] == "1") {
					right[parts[1]]++
				}
			}
		}
	}
	least := min(right["w"]/large["w"], right["b"]/large["b"])
	expect(ts, negated, least >= numberArg(ts, args[1]), "%v of %v large scores favour the winner", right, large)
}

// ci-only WHAT skips a costly script unless CI=true.
func ciOnly(ts *testscript.TestScript, _ bool, args []string) {
	if !testkit.InCI() || testing.Short() {
		ts.Value(skipper{}).(testscript.T).Skip("only CI=true runs " + args[0])
	}
}

func modelIn(ts *testscript.TestScript, file string) *kingmodel.Model {
	model, err := kingmodel.Parse([]byte(ts.ReadFile(file)))
	ts.Check(err)
	return model
}

// tiers-steady FILE... checks that no feature is of tier 1 or 2 in one model.json and noise in another.
func tiersSteady(ts *testscript.TestScript, negated bool, files []string) {
	tiers := map[string]string{}
	for _, file := range files {
		for _, f := range modelIn(ts, file).Features {
			tiers[f.Name] += " " + string(f.Tier)
		}
	}
	for name, seen := range tiers {
		expect(ts, negated, !strings.ContainsAny(seen, "12") || !strings.Contains(seen, "noise"), "%s has the tiers%s", name, seen)
	}
}

// tiers-hold FILE NAME... checks that a model.json has those features as dangers of tier 1 or 2.
func tiersHold(ts *testscript.TestScript, negated bool, args []string) {
	model := modelIn(ts, args[0])
	dangers := map[string]bool{}
	for _, f := range model.Features {
		dangers[f.Name] = f.Coefficient > 0 && (f.Tier == "1" || f.Tier == "2")
	}
	for _, name := range args[1:] {
		expect(ts, negated, dangers[name], "%s is not a danger of tier 1 or 2 in %+v", name, model.Features)
	}
}
