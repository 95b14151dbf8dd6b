package targets_test

// This file lets scripts name the results in experiments/.

import (
	"slices"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kingmaker/kingmaker/internal/results/experiment"
)

func init() { scriptCommands["result-id"] = resultID }

// result-id VARIABLE TARGET [NOTE] sets a variable to the id of the target's latest result, or of the one with that note.
// VARIABLE_FILE becomes the path of its record.
func resultID(ts *testscript.TestScript, _ bool, args []string) {
	names, err := experiment.Names(ts.MkAbs("."))
	ts.Check(err)
	results, _ := experiment.Read(ts.MkAbs("."), names)
	i := slices.IndexFunc(results, func(s experiment.Summary) bool { return s.Target == args[1] && (len(args) == 2 || s.HasNote(args[2])) })
	if i < 0 {
		ts.Fatalf("there is no such result among %v", names)
	}
	ts.Setenv(args[0], results[i].ID)
	ts.Setenv(args[0]+"_FILE", results[i].Files[0])
}
