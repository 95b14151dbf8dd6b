// Package mageargs turns a Mage command line into the kingmaker binary's.
//
// A target's parameters tell Mage which flags to accept, but their values are
// read here: Mage keeps only the last of a repeated flag, and does not let a
// target see the words after it.
package mageargs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"
)

// AsBinary is an environment variable. With it set, a compiled magefile takes the binary's command line.
const AsBinary = "KINGMAKER_AS_BINARY"

// Mark goes before a translated command line, so that the commands which Kingmaker suggests are spelt for Mage.
// It is a word and not a variable, which the programs that Kingmaker runs would inherit.
const Mark = "__mage"

// Next translates the first target in words, with its flags, and returns the words after them.
// The flags named in positional become the target's arguments, in that order.
func Next(words []string, positional ...string) (args, rest []string, err error) {
	// A compiled magefile takes flags of its own first, of which only -t has a value.
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		if words[0] == "-t" {
			words = words[1:]
		}
		words = words[min(1, len(words)):]
	}
	if len(words) == 0 {
		return nil, nil, nil
	}
	args, rest = []string{strings.ToLower(words[0])}, words[1:]
	values := make([][]string, len(positional))
	for ; len(rest) > 0 && strings.HasPrefix(rest[0], "-"); rest = rest[1:] {
		name, value, _ := strings.Cut(rest[0][1:], "=")
		name = strings.ToLower(name)
		switch at := slices.Index(positional, name); {
		case name == "args":
			split, err := shlex.Split(value)
			if err != nil {
				return nil, nil, fmt.Errorf("-args: %w; quote its words as a shell would", err)
			}
			args = append(args, split...)
		case name == "target" && at >= 0:
			values[at] = append(values[at], strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })...)
		case at >= 0:
			values[at] = append(values[at], value)
		default:
			args = append(args, "-"+name+rest[0][1+len(name):])
		}
	}
	if given := slices.Concat(values...); len(given) > 0 {
		args = append(append(args, "--"), given...)
	}
	return args, rest, nil
}

// SplitSettings splits the value of -set at each comma or space that a key follows. Any other belongs to a value.
// rootKeys are the keys that have no table, and so no dot to tell them by.
func SplitSettings(list string, rootKeys []string) (settings []string) {
	nextSetting := regexp.MustCompile(`^[,\s]+(` + strings.Join(rootKeys, "|") + `|[a-z]+(\.[\pL\pN_+-]+)+)\s*=`)
	start, depth, quote := 0, 0, rune(0)
	for i, r := range list {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"':
			quote = r
		case r == '[' || r == '{':
			depth++
		case r == ']' || r == '}':
			depth--
		case depth <= 0 && i >= start && nextSetting.MatchString(list[i:]):
			settings = append(settings, list[start:i])
			start = len(list) - len(strings.TrimLeft(list[i:], ", \t\n"))
		}
	}
	return append(settings, list[start:])
}
