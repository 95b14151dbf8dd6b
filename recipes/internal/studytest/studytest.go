// Package studytest runs the study's recipes on the real build graph, for their tests.
package studytest

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/artifacts"
	_ "github.com/kingmaker/kingmaker/internal" // Code digests need the sources.
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/settings"
	_ "github.com/kingmaker/kingmaker/recipes" // And these.
)

// Positions with White to move, for rows whose board does not matter.
const (
	Middlegame = "r1bq1rk1/pp2bppp/2n1pn2/3p4/3P4/2NBPN2/PPQ2PPP/2KR3R w - - 0 11"
	Endgame    = "8/8/8/8/8/2k5/7q/K7 w - - 0 70"
)

// Defaults returns parameters as an empty configuration would give them.
func Defaults[P any]() (p P) {
	settings.Defaults(&p)
	return p
}

// A Result is what became of a stage, with the text of its output.
type Result struct {
	artifacts.Outcome
	Text string
	t    testing.TB
}

// Run builds one stage that has the given text as its input.
func Run(t testing.TB, bound recipe.Bound, role, text, output string) Result {
	t.Helper()
	return Build(t, output, &artifacts.Stage{Recipe: bound, Inputs: []artifacts.Input{{Role: role, Path: "in.csv", Data: []byte(text)}}})
}

// Build builds a stage with one output, after the stages that it needs.
func Build(t testing.TB, output string, stage *artifacts.Stage, needs ...*artifacts.Stage) Result {
	t.Helper()
	stage.Name, stage.Outputs = output, []artifacts.Output{{Name: output, Path: "result"}}
	w := &artifacts.Workspace{Root: t.TempDir()}
	graph, err := w.NewGraph(append(needs, stage))
	if err != nil {
		t.Fatal(err)
	}
	outcomes, err := w.Build(t.Context(), graph)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(filepath.Join(w.Root, "result")) // A failed stage has none.
	return Result{outcomes[len(outcomes)-1], string(text), t}
}

// Built ends the test unless the stage succeeded.
func (r Result) Built() Result {
	r.t.Helper()
	if r.State != artifacts.Built {
		r.t.Fatalf("%s is %s: %s", r.Name, r.State, r.Error)
	}
	return r
}

// Fails expects a failure that says something, and no output.
func (r Result) Fails(says string) {
	r.t.Helper()
	if r.State != artifacts.Failed || !strings.Contains(r.Error, says) || r.Text != "" {
		r.t.Errorf("%s is %s with error %q and %d bytes, want a failure that says %q", r.Name, r.State, r.Error, len(r.Text), says)
	}
}

// Warns expects a warning that says something.
func (r Result) Warns(says string) {
	r.t.Helper()
	if !strings.Contains(fmt.Sprint(r.Warnings), says) {
		r.t.Errorf("warnings %q do not say %q", r.Warnings, says)
	}
}

// Check expects a data check's outcome, and that the stage failed exactly if the check did.
func (r Result) Check(name string, status recipe.Status, says string) {
	r.t.Helper()
	if status == recipe.Fail {
		r.Fails(says)
		return
	}
	for _, check := range r.Built().Checks {
		if check.Name == name && check.Status == string(status) && strings.Contains(check.Detail, says) {
			return
		}
	}
	r.t.Errorf("no check %s is %s and says %q in %+v", name, status, says, r.Checks)
}

// Rows returns the rows of a CSV output, each by column name.
func (r Result) Rows() []map[string]string {
	r.t.Helper()
	records, err := csv.NewReader(strings.NewReader(r.Built().Text)).ReadAll()
	if err != nil {
		r.t.Fatal(err)
	}
	rows := make([]map[string]string, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = map[string]string{}
		for j, cell := range record {
			rows[i][records[0][j]] = cell
		}
	}
	return rows
}
