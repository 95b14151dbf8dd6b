package declare

// This file prints the model's coefficient table.

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/results/kingmodel"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/targets/internal/call"
)

var tierColours = map[kingmodel.Tier]terminal.Colour{kingmodel.Tier1: terminal.Green, kingmodel.Tier2: terminal.Cyan, kingmodel.Noise: terminal.Dim}

func showModel(c *call.Call, o artifacts.Outcome) error {
	data, err := os.ReadFile(c.Workspace.Abs(o.Manifest.Outputs[0].Path))
	if err != nil {
		return err
	}
	m, err := kingmodel.Parse(data)
	if err != nil {
		return err
	}
	c.Printf("\n%s: test AUC %.3f (%.3f to %.3f), log loss %.3f, from %s training and %s test rows\n\n", o.Name,
		m.TestAUC, m.TestAUCInterval[0], m.TestAUCInterval[1], m.TestLogLoss, terminal.Number(int64(m.Rows.Train)), terminal.Number(int64(m.Rows.Test)))
	printCoefficients(c, m.Features)
	c.Printf("\nA coefficient is the change in the log odds of mate for one standard deviation.\n")
	if m.SubsetColumn != "" {
		c.Printf("The second fit uses the third of the pairs with the highest %s.\n", terminal.Clean(m.SubsetColumn))
	}
	var leftOut []string
	for _, column := range m.LeftOut {
		leftOut = append(leftOut, fmt.Sprintf("%s (%s)", column.Name, column.Reason))
	}
	c.Printf("%s", strings.ReplaceAll(strings.TrimPrefix(call.Paragraph("Left out: ", leftOut), call.Margin), "\n"+call.Margin, "\n  "))
	return nil
}

func printCoefficients(c *call.Call, features []kingmodel.Feature) {
	width := len("feature")
	for _, f := range features {
		width = max(width, utf8.RuneCountInString(f.Name))
	}
	const row = "%-*s  %11s  %16s  %10s  %s"
	c.Printf(row+"\n", width, "feature", "coefficient", "95% interval", "second fit", "tier")
	for _, f := range features {
		low, high := f.Interval()
		second := ""
		if f.SubsetCoefficient != nil {
			second = fmt.Sprintf("%+.3f", *f.SubsetCoefficient)
		}
		line := fmt.Sprintf(row, width, terminal.Clean(f.Name), fmt.Sprintf("%+.3f", f.Coefficient),
			fmt.Sprintf("%+.3f to %+.3f", low, high), cmp.Or(second, "none"), f.Tier)
		if colour, ok := tierColours[f.Tier]; ok {
			line = terminal.Paint(c.Out, colour, line)
		}
		c.Printf("%s\n", line)
	}
}
