package commands

// This file is the command results.

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kingmaker/kingmaker/internal/results/experiment"
	"github.com/kingmaker/kingmaker/internal/sys/suggest"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
	"github.com/kingmaker/kingmaker/targets/internal/record"
)

// Results is the command results.
var Results = call.Command{
	Name: "results", Args: "[TARGET]", Summary: "List every match, tune, net and study in experiments/, newest first",
	Example: "kingmaker results gate", Run: listResults,
}

func listResults(ctx context.Context, c *call.Call) error {
	results, problems, err := record.List(ctx, c.Workspace)
	if err != nil {
		return err
	}
	if len(c.Args) == 1 {
		results, err = resultsOf(c, results, c.Args[0])
		if err != nil {
			return err
		}
	}
	var unreadable []string
	for _, problem := range problems {
		unreadable = append(unreadable, problem.Error())
	}
	err = c.Emit(struct {
		Results    []experiment.Summary `json:"results"`
		Unreadable []string             `json:"unreadable,omitempty"`
	}{results, unreadable}, func() { printResults(c, results) })
	for _, problem := range unreadable {
		_, _ = fmt.Fprintln(c.Stderr, "warning:", terminal.Clean(problem))
	}
	return err
}

// resultsOf keeps the results of a target, which the configuration need not describe any more.
func resultsOf(c *call.Call, results []experiment.Summary, word string) ([]experiment.Summary, error) {
	t, instance := c.Registry.Target(word)
	if t != nil && instance == "" {
		word = t.Name
	}
	kept := slices.DeleteFunc(slices.Clone(results), func(s experiment.Summary) bool { return !s.Of(word) })
	if len(kept) > 0 || t != nil {
		return kept, nil
	}
	var recorded []string
	for _, s := range results {
		recorded = append(recorded, s.Target)
	}
	return nil, call.Usagef("no result is of a target %q%s", word, suggest.Hint(word, recorded))
}

func printResults(c *call.Call, results []experiment.Summary) {
	if len(results) == 0 {
		c.Printf("No result is recorded in %s/ yet. A gate, a tune, a net or a study leaves one.\n", experiment.Folder)
		return
	}
	const dateLayout = "2006-01-02 15:04"
	rows := [][]string{{"id", "date", "target", "engines", "settings", "figure", "verdict", "note"}}
	for i, differences := range experiment.Differences(results) {
		s := results[i]
		rows = append(rows, []string{
			s.ID, s.Date.Local().Format(dateLayout), s.Target, enginesText(s), strings.Join(differences, " "), s.Text, s.Verdict, s.Note,
		})
	}
	out := bufio.NewWriter(c)
	writeColumns(out, rows)
	_ = out.Flush() // The call keeps a failure to write.
}

// enginesText names who played by commit and subject. The JSON has every engine, and whole subjects.
func enginesText(s experiment.Summary) string {
	const maxEngines, maxSubject = 3, 32
	var names []string
	for _, e := range s.Engines[:min(len(s.Engines), maxEngines)] {
		name := e.Label()
		if subject := e.Description(); utf8.RuneCountInString(subject) > maxSubject {
			name += " (" + string([]rune(subject)[:maxSubject-1]) + "…)"
		} else if subject != "" {
			name += " (" + subject + ")"
		}
		names = append(names, name)
	}
	if _, _, isMatch := s.Match(); isMatch {
		return strings.Join(names, " vs ")
	}
	if more := len(s.Engines) - maxEngines; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

var oneLine = strings.NewReplacer("\n", " ", "\t", " ")

// writeColumns aligns cells, and leaves out a column that has only its heading. A very wide cell does not widen the others.
func writeColumns(out *bufio.Writer, rows [][]string) {
	const maxWidth = 110
	widths, used := make([]int, len(rows[0])), make([]bool, len(rows[0]))
	for n, row := range rows {
		for i, cell := range row {
			row[i] = oneLine.Replace(terminal.Clean(cell))
			widths[i] = max(widths[i], min(utf8.RuneCountInString(row[i]), maxWidth))
			used[i] = used[i] || n > 0 && cell != ""
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if used[i] {
				line.WriteString(cell + strings.Repeat(" ", 2+max(0, widths[i]-utf8.RuneCountInString(cell))))
			}
		}
		_, _ = out.WriteString(strings.TrimRight(line.String(), " ") + "\n") // Flush reports it.
	}
}
