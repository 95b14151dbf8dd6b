// Package lazyregexp compiles an expression when it is first used, so that a run with nothing to do does not pay for it.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that gives the compiled expression.
func New(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
