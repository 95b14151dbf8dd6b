// Package patch writes and applies unified diffs in which lines change but none come or go.
// Line ends are part of a line, so CRLF passes through.
package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	context   = 3
	noNewline = "\\ No newline at end of file\n"
)

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// Diff returns the patch, for `patch -p1`, between two texts with the same number of lines.
func Diff(name, before, after string) string {
	old, now := linesOf(before), linesOf(after)
	var out strings.Builder
	write := func(mark string, lines []string) {
		for _, line := range lines {
			out.WriteString(mark + line)
			if !strings.HasSuffix(line, "\n") {
				out.WriteString("\n" + noNewline)
			}
		}
	}
	for i := 0; i < len(old); i++ {
		if old[i] == now[i] {
			continue
		}
		if out.Len() == 0 {
			tab := "" // which tells patch that a space is part of the name
			if strings.Contains(name, " ") {
				tab = "\t"
			}
			fmt.Fprintf(&out, "--- a/%s%s\n+++ b/%[1]s%[2]s\n", name, tab)
		}
		start, last := max(0, i-context), i
		for ; i < len(old) && i <= last+2*context+1; i++ {
			if old[i] != now[i] {
				last = i
			}
		}
		end := min(len(old), last+context+1)
		fmt.Fprintf(&out, "@@ -%d,%d +%[1]d,%[2]d @@\n", start+1, end-start)
		for start < end {
			changed, run := old[start] != now[start], start
			for start < end && (old[start] != now[start]) == changed {
				start++
			}
			if changed {
				write("-", old[run:start])
				write("+", now[run:start])
			} else {
				write(" ", old[run:start])
			}
		}
		i = last
	}
	return out.String()
}

// A File is the part of a patch that changes one file.
type File struct {
	Name  string
	hunks []hunk
}

type hunk struct {
	line     int // from 0
	old, now []string
}

// Parse reads what Diff wrote, for any number of files.
func Parse(text string) ([]File, error) {
	var files []File
	lines := linesOf(text)
	hunkHeader := regexp.MustCompile(`^@@ -(\d+),(\d+) \+\d+,(\d+) @@`)
	for i := 0; i < len(lines); {
		header := hunkHeader.FindStringSubmatch(lines[i])
		if name, ok := strings.CutPrefix(lines[i], "--- a/"); ok && fs.ValidPath(strings.TrimRight(name, "\t\n")) {
			files, i = append(files, File{Name: strings.TrimRight(name, "\t\n")}), i+2
			continue
		} else if header == nil || len(files) == 0 || header[2] != header[3] {
			return nil, fmt.Errorf("line %d is not what a patch of numbers has there", i+1)
		}
		start, _ := strconv.Atoi(header[1])
		size, _ := strconv.Atoi(header[2])
		h := hunk{line: start - 1}
		for i++; i < len(lines) && (len(h.old) < size || len(h.now) < size); i++ {
			mark, line := lines[i][0], lines[i][1:]
			if i+1 < len(lines) && lines[i+1] == noNewline {
				line, i = strings.TrimSuffix(line, "\n"), i+1
			}
			if mark != '+' {
				h.old = append(h.old, line)
			}
			if mark != '-' {
				h.now = append(h.now, line)
			}
		}
		if len(h.old) != size || len(h.now) != size {
			return nil, errors.New("it is cut short")
		}
		files[len(files)-1].hunks = append(files[len(files)-1].hunks, h)
	}
	return files, nil
}

// Lines counts the lines that change.
func (f File) Lines() (n int) {
	for _, h := range f.hunks {
		for i := range h.old {
			if h.old[i] != h.now[i] {
				n++
			}
		}
	}
	return n
}

// ErrApplied means that a text already has the patch's lines.
var ErrApplied = errors.New("the patch is already applied")

// Apply returns the text with the patch in it. Lines may have moved, and those
// around them may have changed, but each line that it replaces must be as it was.
func (f File) Apply(text string) (string, error) {
	patched, err := f.apply(text)
	if err == nil {
		return patched, nil
	}
	reverse := File{Name: f.Name}
	for _, h := range f.hunks {
		reverse.hunks = append(reverse.hunks, hunk{h.line, h.now, h.old})
	}
	if _, undone := reverse.apply(text); undone == nil {
		return "", ErrApplied
	}
	return "", err
}

func (f File) apply(text string) (string, error) {
	lines := linesOf(text)
	from, shift := 0, 0
	for _, h := range f.hunks {
		at := h.locate(lines, from, h.line+shift)
		for i, old := range h.old {
			if old == h.now[i] {
				continue
			}
			if at+i < from || at+i >= len(lines) || lines[at+i] != old {
				return "", fmt.Errorf("%s:%d has changed: it was %q", f.Name, max(1, at+i+1), strings.TrimSpace(old))
			}
			lines[at+i], from = h.now[i], at+i+1
		}
		shift = at - h.line
	}
	return strings.Join(lines, ""), nil
}

// locate returns the place where the most of the hunk is found, before or after the change, and of
// those the nearest. Judging by all its lines keeps it from a like row of another table.
func (h hunk) locate(lines []string, from, expected int) int {
	best, most := expected, 0
	for at := from - context; at < len(lines); at++ {
		found := 0
		for i := max(0, -at); i < len(h.old) && at+i < len(lines); i++ {
			if lines[at+i] == h.old[i] || lines[at+i] == h.now[i] {
				found++
			}
		}
		if found > most || found == most && max(at-expected, expected-at) < max(best-expected, expected-best) {
			best, most = at, found
		}
	}
	return best
}
