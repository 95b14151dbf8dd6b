package record

// This file holds the difference between two texts. It has no lines of context, which could hold what the author did not change and did not mean to share.

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// An Edit replaces some lines of a text.
type Edit struct {
	// Line is the first that it removes, or the one before which it adds, counting from 1.
	Line   int      `json:"line"`
	Remove int      `json:"remove,omitempty"`
	Add    []string `json:"add,omitempty"`
}

// Diff returns the edits that make one text of another. There is always at least one.
func Diff(before, after []byte) []Edit {
	// With a line feed added, a last line that had none needs no case of its own.
	unified := string(diff.Diff("", []byte(string(before)+"\n"), "", []byte(string(after)+"\n")))
	var edits []Edit
	line, editing := 0, false
	for text := range strings.Lines(unified) {
		switch {
		case text[0] == '@':
			_, _ = fmt.Sscanf(text, "@@ -%d", &line) // The library writes every heading so.
			editing = false
		case line == 0: // the names of the files
		case text[0] == ' ':
			line, editing = line+1, false
		default:
			if !editing {
				edits, editing = append(edits, Edit{Line: line}), true
			}
			edit := &edits[len(edits)-1]
			if text[0] == '-' {
				line, edit.Remove = line+1, edit.Remove+1
			} else {
				edit.Add = append(edit.Add, text[1:len(text)-1])
			}
		}
	}
	if edits == nil {
		return []Edit{{Line: 1}}
	}
	return edits
}

// Apply returns the edited text, or nil if the edits do not fit it.
func Apply(before []byte, edits []Edit) []byte {
	lines, next := strings.Split(string(before), "\n"), 0
	var after []string
	for _, edit := range edits {
		start := edit.Line - 1
		if start < next || start > len(lines) || edit.Remove < 0 || edit.Remove > len(lines)-start {
			return nil
		}
		after = append(append(after, lines[next:start]...), edit.Add...)
		next = start + edit.Remove
	}
	return []byte(strings.Join(append(after, lines[next:]...), "\n"))
}
