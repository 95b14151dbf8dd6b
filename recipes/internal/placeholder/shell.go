package placeholder

// This file quotes values for their places in a shell's script.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

var (
	shells = strings.Fields("sh bash dash ash ksh mksh zsh")
	// plainWord matches what means nothing to a shell, wherever it stands.
	plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)
)

// isShellScript reports whether an argument is the script of sh -c. The shell may have other options, and be run by another program, such as nice.
func isShellScript(command []string, at int) bool {
	hasC := false
	for i := at - 1; i >= 0; i-- {
		switch word := command[i]; {
		case slices.Contains(shells, fspath.ProgramName(word)):
			return hasC && !isOption(command[at]) && !takesValue(command[at-1])
		case isOption(word):
			hasC = hasC || !strings.HasPrefix(word, "--") && strings.Contains(word, "c")
		case i == 0 || !takesValue(command[i-1]):
			return false
		}
	}
	return false
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") }

// takesValue reports whether an option of a shell's is followed by a value, as in -euo pipefail.
func takesValue(word string) bool {
	return isOption(word) && !strings.HasPrefix(word, "--") && strings.ContainsAny(word, "oO")
}

// insertQuoted is insert for a shell's script.
func insertQuoted(script string, uses []use) (string, error) {
	if !slices.ContainsFunc(uses, func(u use) bool { return !plainWord.MatchString(u.value) }) {
		return insert(script, uses)
	}
	// With dots in place of the placeholders, the script parses as it is meant to, and every offset holds.
	outline := []byte(script)
	for _, u := range uses {
		copy(outline[u.start:], strings.Repeat(".", u.end-u.start))
	}
	parsed, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(string(outline)), "")
	if err != nil {
		return "", fmt.Errorf("the shell's script cannot be read, so its placeholders cannot be quoted: %w", err)
	}
	for i, u := range uses {
		if plainWord.MatchString(u.value) {
			continue
		}
		quoted, ok := quote(u.value, nodesAt(parsed, u.start))
		if !ok || strings.HasSuffix(script[:u.start], `\`) {
			return "", fmt.Errorf(`%s is %q, which cannot be kept as plain text at its place in the script; assign it first, as in name=%[1]s, and use "$name"`, u.name, u.value)
		}
		uses[i].value = quoted
	}
	return insert(script, uses)
}

// nodesAt returns the piece of text that holds an offset, and then all that encloses it, from the inside out.
func nodesAt(script *syntax.File, offset int) (found []syntax.Node) {
	var open []syntax.Node
	syntax.Walk(script, func(node syntax.Node) bool {
		if node == nil {
			open = open[:len(open)-1]
			return true
		}
		open = append(open, node)
		switch node.(type) {
		case *syntax.Lit, *syntax.SglQuoted, *syntax.Comment:
			if int(node.Pos().Offset()) <= offset && offset < int(node.End().Offset()) {
				found = slices.Clone(open)
			}
		}
		return true
	})
	slices.Reverse(found)
	return found
}

var (
	inSingleQuotes = strings.NewReplacer(`'`, `'\''`)
	inDoubleQuotes = strings.NewReplacer(`\`, `\\`, `$`, `\$`, "`", "\\`", `"`, `\"`)
	inHereDocument = strings.NewReplacer(`\`, `\\`, `$`, `\$`, "`", "\\`")
)

// quote returns what gives the value at the place that nodesAt has described, unless nothing does.
func quote(value string, nodes []syntax.Node) (_ string, ok bool) {
	if len(nodes) == 0 || slices.ContainsFunc(nodes, readsTwice) {
		return "", false
	}
	// A line of its own could end a here-document, however deep in it that stands.
	if strings.Contains(value, "\n") && slices.ContainsFunc(nodes, isHereDocument) {
		return "", false
	}
	bare := "'" + inSingleQuotes.Replace(value) + "'"
	switch piece := nodes[0].(type) {
	case *syntax.Comment:
		return "", true
	case *syntax.SglQuoted:
		if piece.Dollar {
			return "'" + bare + "$'", true
		}
		return inSingleQuotes.Replace(value), true
	}
	if _, quoted := nodes[1].(*syntax.DblQuoted); quoted {
		// The empty quotes keep the value from lengthening the name of a variable before it.
		return `""` + inDoubleQuotes.Replace(value), true
	}
	if _, inWord := nodes[1].(*syntax.Word); !inWord {
		return "", false
	}
	redirect, _ := nodes[2].(*syntax.Redirect)
	switch {
	case redirect == nil || redirect.Hdoc != nodes[1]:
		return bare, true
	case redirect.Word.Lit() == "" || strings.Contains(redirect.Word.Lit(), `\`): // After a quoted delimiter nothing is expanded.
		return value, true
	}
	return inHereDocument.Replace(value), true
}

// readsTwice reports whether the shell interprets what a node holds after it has taken the quotes off.
func readsTwice(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.CmdSubst:
		return node.Backquotes
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop, *syntax.ParamExp, *syntax.ExtGlob:
		return true
	}
	return false
}

func isHereDocument(node syntax.Node) bool {
	redirect, ok := node.(*syntax.Redirect)
	return ok && redirect.Hdoc != nil
}
