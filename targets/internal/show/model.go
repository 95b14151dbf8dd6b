package show

// This file prints the model's coefficient table.

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

var tierColours = map[kingmodel.Tier]terminal.Colour{kingmodel.Tier1: terminal.Green, kingmodel.Tier2: terminal.Cyan, kingmodel.Noise: terminal.Dim}

// openModel reads a model, and prints how well it predicts.
func openModel(c *call.Call, o artifacts.Outcome) (*kingmodel.Model, error) {
	data, err := os.ReadFile(c.Workspace.Abs(o.Manifest.Outputs[0].Path))
	if err != nil {
		return nil, err
	}
	m, err := kingmodel.Parse(data)
	if err != nil {
		return nil, err
	}
	c.Printf("\n%s: test AUC %.3f (%.3f to %.3f), log loss %.3f, from %s training and %s test rows\n", o.Name,
		m.TestAUC, m.TestAUCInterval[0], m.TestAUCInterval[1], m.TestLogLoss, terminal.Number(int64(m.Rows.Train)), terminal.Number(int64(m.Rows.Test)))
	if b := m.Baseline; b != nil {
		c.Printf("%s alone gives %.3f, so the model gains %+.3f (%+.3f to %+.3f)\n",
			terminal.Clean(b.Column), b.TestAUC, m.TestAUC-b.TestAUC, b.GainInterval[0], b.GainInterval[1])
	}
	c.Printf("\n")
	return m, nil
}

// Model prints every coefficient, and how to read them.
func Model(c *call.Call, o artifacts.Outcome) error {
	m, err := openModel(c, o)
	if err != nil {
		return err
	}
	printCoefficients(c, kingmodel.Ranked(m.Features))
	c.Printf("\nA coefficient is the change in the log odds of mate for one standard deviation.\n")
	c.Printf("Constants in a source are per unit, so compare those with that column.\n")
	if m.Draws > 1 {
		c.Printf("Both are means of %d draws of controls and splits.\n", m.Draws)
	}
	c.Printf("Support is the share of draws in which a feature is significant among all %d.\n", len(m.Features))
	if m.SubsetColumn != "" {
		c.Printf("The second fit uses the third of the pairs with the highest %s.\n", terminal.Clean(m.SubsetColumn))
	}
	if slices.ContainsFunc(m.Features, func(f kingmodel.Feature) bool { return f.Matched }) {
		c.Printf("Pairs are made alike in a matched column, so its coefficient says nothing of its worth.\n")
	}
	for _, b := range m.Balance {
		text := b.String()
		c.Printf("%s.\n", strings.ToUpper(text[:1])+text[1:])
	}
	var leftOut []string
	for _, column := range m.BriefLeftOut() {
		leftOut = append(leftOut, terminal.Clean(fmt.Sprintf("%s (%s)", column.Name, column.Reason)))
	}
	c.Printf("%s", strings.ReplaceAll(strings.TrimPrefix(call.Paragraph("Left out: ", leftOut), call.Margin), "\n"+call.Margin, "\n  "))
	return nil
}

func printCoefficients(c *call.Call, features []kingmodel.Feature) {
	width := len("feature")
	for _, f := range features {
		width = max(width, utf8.RuneCountInString(f.Name))
	}
	const row = "%-*s  %11s  %16s  %10s  %10s  %7s  %s"
	c.Printf(row+"\n", width, "feature", "coefficient", "95% interval", "per unit", "second fit", "support", "tier")
	for _, f := range features {
		low, high := f.Interval()
		second := ""
		if f.SubsetCoefficient != nil {
			second = fmt.Sprintf("%+.3f", *f.SubsetCoefficient)
		}
		tier := string(f.Tier)
		if f.Matched {
			tier += " (matched)"
		}
		line := fmt.Sprintf(row, width, terminal.Clean(f.Name), fmt.Sprintf("%+.3f", f.Coefficient),
			fmt.Sprintf("%+.3f to %+.3f", low, high), fmt.Sprintf("%+#.3g", f.PerUnit), cmp.Or(second, "none"), fmt.Sprintf("%.0f%%", 100*f.Support), tier)
		if colour, ok := tierColours[f.Tier]; ok {
			line = terminal.Paint(c.Out, colour, line)
		}
		c.Printf("%s\n", line)
	}
}
