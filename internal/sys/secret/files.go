package secret

// This file looks for secrets in the text of a file, which can only be kept whole or not at all.

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	assignedSecret = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(secretName + `["']?\s*[:=]\s*\S`) })
	// secretLiteral takes a constant for a secret. Every UCI engine assigns and compares a variable named token.
	secretLiteral = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(secretName + `["']?\s*(?:[:?]?=|:)\s*["'][^"'\s]{4,}["']|^\s*(?:export\s+)?[A-Z0-9_]*` + secretName + `\s*[:?]?=\s*[^\s;(]+\s*$|://[^/\s:@]+:[^/\s@]+@`)
	})
)

// HideFile returns a token for the whole of a file of settings that holds a secret, and any other file as it is.
func HideFile(text string, names ...string) string {
	named := slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(name)) })
	if named || assignedSecret().MatchString(text) {
		return hidden(text)
	}
	return Hide("", text)
}

// InSource reports whether a line of a program or a makefile seems to hold a secret, or holds one that has been hidden elsewhere.
func InSource(line string) bool {
	return secretLiteral().MatchString(line) || strings.Count(Mask(line), "***") > strings.Count(line, "***")
}
