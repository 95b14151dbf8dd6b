// Package lazyregexp compiles a pattern when it is first used. Compiling them all at start-up would be a tenth of a run that has nothing to do.
package lazyregexp

import (
	"regexp"
	"sync"
	"testing"
)

// New returns a function that gives the compiled pattern. Under test it compiles at once, so that a bad pattern cannot go unseen.
func New(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
