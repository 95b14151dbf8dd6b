// Package word keeps names to the letters and digits of any script, and a few other characters.
// A regular expression for those takes a quarter of a millisecond to compile, which every run would pay.
package word

import (
	"strings"
	"unicode"
)

func allowed(r rune, also string) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune(also, r)
}

// IsPlain reports whether text is not empty and holds only letters, digits and the characters in also.
func IsPlain(text, also string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !allowed(r, also) })
}

// Plain puts the separator in place of each run of other characters.
func Plain(text, also, separator string) string {
	var plain strings.Builder
	inRun := false
	for _, r := range text {
		if allowed(r, also) {
			plain.WriteRune(r)
		} else if !inRun {
			plain.WriteString(separator)
		}
		inRun = !allowed(r, also)
	}
	return plain.String()
}
