package terminal

// This file writes numbers, times and colours for people.

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Number groups digits in threes.
func Number(n int64) string { return humanize.Comma(n) }

// Plural writes a count of things.
func Plural(n int, thing string) string {
	return Number(int64(n)) + " " + english.PluralWord(n, thing, "")
}

// Bytes writes a size with a decimal prefix.
func Bytes(n int64) string { return humanize.Bytes(uint64(max(0, n))) }

// Duration writes a time to as many digits as a reader cares for.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%.2fs", d.Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Clean replaces control characters, so that text from a file cannot command the terminal.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// A Colour is an ANSI graphics code.
type Colour string

// The colours in use.
const (
	Dim    Colour = "2"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
	Cyan   Colour = "36"
)

// Paint colours text that is bound for w, unless w is no terminal that shows colours, or NO_COLOR is set.
func Paint(w io.Writer, colour Colour, text string) string {
	if !isTerminal(w) || os.Getenv("NO_COLOR") != "" || !takesColours(w.(*os.File)) {
		return text
	}
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}
