// Package placeholder fills in the placeholders of a user's command, such as {input}.
//
// A value stays one word of plain text, whatever it holds. In a shell's script it is
// quoted to suit its place, so the user may write it bare or within either kind of quote.
package placeholder

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kingmaker/kingmaker/internal/sys/fspath"
)

// A Set is the placeholders of one kind of command.
type Set struct {
	// Pattern matches each of them.
	Pattern *regexp.Regexp
	// Values returns what one stands for. If it is not alone in its argument, that must be a single value.
	Values func(placeholder string, alone bool) ([]string, error)
}

// A use is one placeholder within an argument.
type use struct {
	start, end  int
	name, value string
}

// Fill returns the command with its placeholders filled in. Other braces are left alone, and so are a shell's ${name} and whatever the values hold.
func (s Set) Fill(command []string) ([]string, error) {
	var words []string
	for i, arg := range command {
		fill := insert
		switch {
		case isShellScript(command, i):
			fill = insertQuoted
		case i > 0 && codeFlag.MatchString(command[i-1]) && interpreter.MatchString(fspath.ProgramName(command[0])):
			fill = insertInCode
		case arg != "" && s.Pattern.FindString(arg) == arg:
			values, err := s.Values(arg, true)
			if err != nil {
				return nil, err
			}
			words = append(words, values...)
			continue
		}
		uses, err := s.uses(arg)
		if err != nil {
			return nil, err
		}
		word, err := fill(arg, uses)
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, nil
}

func (s Set) uses(arg string) (uses []use, _ error) {
	for _, at := range s.Pattern.FindAllStringIndex(arg, -1) {
		if strings.HasSuffix(arg[:at[0]], "$") {
			continue
		}
		name := arg[at[0]:at[1]]
		values, err := s.Values(name, false)
		if err != nil {
			return nil, err
		}
		uses = append(uses, use{at[0], at[1], name, values[0]})
	}
	return uses, nil
}

// insert puts the values in as they are.
func insert(arg string, uses []use) (string, error) {
	var text strings.Builder
	done := 0
	for _, u := range uses {
		text.WriteString(arg[done:u.start] + u.value)
		done = u.end
	}
	return text.String() + arg[done:], nil
}

var (
	interpreter = regexp.MustCompile(`^(python|pypy|perl|ruby|node|Rscript|julia|lua)[\d.]*$`)
	codeFlag    = regexp.MustCompile(`^-[a-z]*[ceE]$`)
)

// insertInCode is for a program in another language than the shell's, as after python -c. There a value can be kept as text only
// if it has nothing that ends a string or has a meaning within one.
func insertInCode(arg string, uses []use) (string, error) {
	for _, u := range uses {
		if strings.ContainsAny(u.value, "'\"`\\$@{\r\n") {
			return "", fmt.Errorf("%s is %q, which could be run as part of the program's text; pass it as an argument of its own", u.name, u.value)
		}
	}
	return insert(arg, uses)
}

// Path returns a file's name in a form that no program takes for an option.
func Path(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}
