// Package suggest finds the valid name that a user most likely meant.
package suggest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// synonyms holds words for the same thing: other tools' names first, and then ours.
var synonyms = []string{
	"dedup uniq unique deduplicate dedupe", "train nnue network net", "datagen selfplay", "match sprt tournament gate", "texel tune",
	"threads cores parallel j jobs", "mix merge interleave blend", "ls list help", "explain why", "check doctor", "prune gc",
	"upload push", "rescore relabel convert", "epd suite", "openings book", "settings config",
}

// Nearest returns the name that word most likely stands for, or "" if none is near in spelling or meaning.
func Nearest(word string, names []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", 0
	for _, name := range slices.Sorted(slices.Values(names)) {
		if distance, near := compare(word, strings.ToLower(name)); near && (best == "" || distance < bestDistance) {
			best, bestDistance = name, distance
		}
	}
	return best
}

// compare gives the distance of two words in half edits, and whether that is near for words so long.
func compare(word, name string) (distance int, near bool) {
	word, name = strings.TrimLeft(word, "-"), strings.TrimLeft(name, "-")
	edits := levenshtein.ComputeDistance(word, name)
	if isSwap(word, name) {
		edits = 1
	}
	shorter := min(len(word), len(name))
	switch {
	case edits <= 1 && shorter >= 2:
		return 2 * edits, true
	case slices.ContainsFunc(synonyms, func(group string) bool {
		words := strings.Fields(group)
		return slices.Contains(words, word) && words[len(words)-1] == name
	}):
		return 3, true
	case len(word) >= 3 && strings.Contains(name, word): // A name with a word left off is nearer than its edits say.
		return 4, true
	}
	// Two forms of a word, such as ply and plies, part at the end of the shorter.
	related := shorter >= 3 && word[:shorter-1] == name[:shorter-1] && (shorter >= 5 || edits <= 2)
	return 2 * edits, edits <= min(shorter/3, 3) || related
}

// isSwap reports whether two words differ only in the order of two neighbouring letters.
func isSwap(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Hint returns a clause to end an error message with, or "" if no name is near.
func Hint(word string, names []string) string {
	if nearest := Nearest(word, names); nearest != "" {
		return `; did you mean "` + nearest + `"?`
	}
	return ""
}
