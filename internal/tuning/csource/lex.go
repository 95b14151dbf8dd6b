// Setting directives apart from code, without running the preprocessor.

package csource

import "github.com/kingmaker/kingmaker/internal/tuning/lexer"

// A conditional is an #if whose #endif has not been reached.
type conditional struct {
	branch     int  // where its present branch starts in the code
	dead, torn bool // that branch is #if 0; an earlier one left a bracket open
	directives int
}

// lex returns the code, and each directive without its #. All branches of an #if are kept, since
// the flags of the build are not known, except #if 0 and those that would open a bracket twice.
func lex(text string) (code lexer.Tokens, directives []lexer.Tokens) {
	var open []conditional
	l := lexer.C.NewScanner(text)
	for t, ok := l.Scan(); ok; t, ok = l.Scan() {
		if !t.Is("#") {
			code = append(code, t)
			continue
		}
		var directive lexer.Tokens
		for t, ok := l.ScanInLine(); ok; t, ok = l.ScanInLine() {
			directive = append(directive, t)
		}
		directive.Pair()
		if name := directive.At(0); name.Is("else", "elif", "elifdef", "elifndef", "endif") && len(open) > 0 {
			c := &open[len(open)-1]
			if c.dead {
				directives = directives[:c.directives]
			}
			if c.dead || c.torn {
				code = code[:c.branch]
			}
			*c = conditional{branch: len(code), torn: c.torn || !code[c.branch:].Pair()}
			if name.Is("endif") {
				open = open[:len(open)-1]
			}
		} else if name.Is("if", "ifdef", "ifndef") {
			open = append(open, conditional{branch: len(code), dead: len(directive) == 2 && directive[1].Is("0"), directives: len(directives)})
		}
		directives = append(directives, directive)
	}
	code.Pair()
	return code, directives
}
