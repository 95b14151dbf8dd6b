// Package shell writes commands for a POSIX shell.
package shell

import (
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/word"
)

// Quote writes each word so that the shell reads it back as it is.
func Quote(words ...string) (quoted []string) {
	for _, text := range words {
		if !word.IsPlain(text, "_@%+=:,./~-") || text[0] == '~' {
			text = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
		}
		quoted = append(quoted, text)
	}
	return quoted
}

// Join writes the words as one command.
func Join(words ...string) string { return strings.Join(Quote(words...), " ") }
