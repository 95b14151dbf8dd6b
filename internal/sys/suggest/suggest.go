// Package suggest finds the valid name that a user most likely meant.
package suggest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name that is fewest edits from word, or "" if there are no names.
func Nearest(word string, names []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", 0
	for _, name := range slices.Sorted(slices.Values(names)) {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(word, lower)
		// A name with a word left off is nearer than its edits say.
		if len(word) >= 3 && strings.Contains(lower, word) {
			distance = min(distance, 2)
		}
		if best == "" || distance < bestDistance {
			best, bestDistance = name, distance
		}
	}
	return best
}

// Hint returns a clause to end an error message with, or "" if there are no names.
func Hint(word string, names []string) string {
	if nearest := Nearest(word, names); nearest != "" {
		return `; did you mean "` + nearest + `"?`
	}
	return ""
}
