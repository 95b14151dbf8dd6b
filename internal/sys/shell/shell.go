// Package shell writes commands for a POSIX shell.
package shell

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\pL\pN_@%+=:,./-][\pL\pN_@%+=:,./~-]*$`)

// Quote writes each word so that the shell reads it back as it is.
func Quote(words ...string) (quoted []string) {
	for _, word := range words {
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted = append(quoted, word)
	}
	return quoted
}

// Join writes the words as one command.
func Join(words ...string) string { return strings.Join(Quote(words...), " ") }
