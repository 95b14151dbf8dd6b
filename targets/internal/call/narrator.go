package call

// This file tells the user of a build as it goes.

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/internal/sys/terminal"
	"github.com/kingmaker/kingmaker/manifest"
)

// A Narrator shows a build on a display.
type Narrator struct {
	terminal.Display
	call *Call
}

func (n Narrator) Started(stage, reason string) { n.Start(stage, reason) }

func (n Narrator) Notice(stage, text string) {
	word := "note"
	if rest, grave := strings.CutPrefix(text, "warning: "); grave {
		word, text = "warning", rest
	}
	if stage != "" {
		text = stage + ": " + text
	}
	n.Print(n.label(terminal.Yellow, word) + Indented(text) + "\n")
}

var StateColours = map[artifacts.State]terminal.Colour{
	artifacts.Built: terminal.Green, artifacts.Restored: terminal.Cyan, artifacts.Fresh: terminal.Dim,
	artifacts.Frozen: terminal.Cyan, artifacts.Stale: terminal.Yellow, artifacts.Failed: terminal.Red,
}

const Margin = "          "

func Indented(text string) string {
	return strings.ReplaceAll(terminal.Clean(strings.TrimRight(text, "\n")), "\n", "\n"+Margin)
}

func (n Narrator) label(colour terminal.Colour, word string) string {
	return terminal.Paint(n.call.Stderr, colour, word) + Margin[len(word):]
}

func (n Narrator) Finished(o artifacts.Outcome) {
	n.Stop(o.Name)
	text := n.label(StateColours[o.State], string(o.State)) + o.Name
	if o.State == artifacts.Built {
		text += " in " + Seconds(o.Seconds)
		if o.Shards.Total > 0 {
			text += fmt.Sprintf(", %d of %d shards run", o.Shards.Run, o.Shards.Total)
		}
	}
	if o.Reason != "" {
		text += " (" + Indented(o.Reason) + ")"
	}
	text += "\n"
	if !o.State.Current() {
		text += n.details(o)
	}
	if o.Manifest != nil && slices.ContainsFunc(o.Manifest.Inputs, func(in manifest.Input) bool { return in.Name == sample.Name }) {
		text += n.label(terminal.Yellow, "note") + o.Name + ": these are the bundled sample's games; name your own with --pgn or games.pgn\n"
	}
	if o.Error != "" {
		text += n.label(terminal.Red, "error") + Indented(o.Name+": "+o.Error) + "\n"
	}
	n.Print(text)
}

// Figures writes each count and measurement with its name.
func Figures(f manifest.Findings) (list []string) {
	for _, count := range f.Counts {
		list = append(list, count.Name+" "+terminal.Number(count.N))
	}
	for _, name := range slices.Sorted(maps.Keys(f.Metrics)) {
		text := strconv.FormatFloat(f.Metrics[name], 'g', 4, 64)
		if value := f.Metrics[name]; value >= 1000 && value < 1e15 {
			text = terminal.Number(int64(value + 0.5))
		}
		list = append(list, name+" "+text)
	}
	return list
}

func (n Narrator) details(o artifacts.Outcome) string {
	var passed []string
	warnings := slices.Clone(o.Warnings)
	for _, check := range o.Checks {
		switch recipe.Status(check.Status) {
		case recipe.Pass:
			passed = append(passed, check.Name)
		case recipe.Warn:
			warnings = append(warnings, "check "+check.Name+": "+check.Detail)
		case recipe.Fail: // It is the stage's error.
		}
	}
	text := Paragraph("", Figures(o.Findings)) + Paragraph("checks passed: ", passed) + Paragraph("wrote ", o.Outputs)
	for _, a := range o.Adopted {
		text += Margin + Indented(fmt.Sprintf("adopted from Kingmaker %s (code %.12s)", a.Kingmaker, a.Code)) + "\n"
	}
	if o.NotRepeatable != "" {
		text += Margin + Indented("not repeatable: "+o.NotRepeatable) + "\n"
	}
	for _, warning := range warnings {
		text += n.label(terminal.Yellow, "warning") + Indented(o.Name+": "+warning) + "\n"
	}
	return text
}

// Paragraph lists items in lines that fit most terminals.
func Paragraph(lead string, items []string) string {
	const width = 100
	if len(items) == 0 {
		return ""
	}
	text, line := "", lead+items[0]
	for _, item := range items[1:] {
		if len(line)+len(item) > width {
			text, line = text+line+",\n", item
		} else {
			line += ", " + item
		}
	}
	return Margin + Indented(text+line) + "\n"
}

func StateWord(o artifacts.Outcome) string {
	if o.Restorable {
		return "restorable"
	}
	return string(o.State)
}

// Seconds writes a time as manifests and outcomes hold it.
func Seconds(s float64) string { return terminal.Duration(time.Duration(s * float64(time.Second))) }
