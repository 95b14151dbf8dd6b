package netcommand

// This file fills in a command's placeholders.

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// values returns every placeholder, with the words of those known before the run.
func (p Params) values() map[string][]string {
	word := func(value any) []string { return []string{fmt.Sprint(value)} }
	return map[string][]string{
		"data": nil, "validation": nil, "from": nil, "out": {""}, "scratch": {""}, "jobs": {""},
		"hidden": word(p.Net.Hidden), "result_weight": word(p.Net.ResultWeight), "seed": word(p.Net.Seed),
		"epochs": word(p.Schedule.Epochs), "rate": word(p.Schedule.Rate), "scale": word(p.Net.Scale),
	}
}

// Validate refuses a command that could not work.
func (p Params) Validate() error {
	if len(p.Command) == 0 {
		return nil
	}
	values := p.values()
	values["data"], values["validation"], values["from"] = []string{""}, []string{""}, []string{""}
	if _, err := expand(p.Command, values); err != nil {
		return err
	}
	if !strings.Contains(strings.Join(p.Command[1:], " "), "{out}") {
		return errors.New(`the command must be a list of words with {out} where the net goes, like ["sh", "train.sh", "{data}", "{out}"]`)
	}
	return nil
}

// placeholder also matches a shell's ${name}, so that it can be left alone.
var placeholder = regexp.MustCompile(`\$?\{[a-z_]+\}`)

// expand fills in the placeholders. One that is a whole word becomes a word for each file.
func expand(command []string, values map[string][]string) (words []string, err error) {
	for i, word := range command {
		if list, ok := values[strings.Trim(word, "{}")]; ok && i > 0 && placeholder.FindString(word) == word {
			words = append(words, list...)
			continue
		}
		words = append(words, placeholder.ReplaceAllStringFunc(word, func(match string) string {
			list, known := values[strings.Trim(match, "{}")]
			switch {
			case match[0] == '$':
			case !known:
				err = fmt.Errorf("the command has %s, which is none of {%s}", match, strings.Join(slices.Sorted(maps.Keys(values)), "}, {"))
			case len(list) != 1:
				err = fmt.Errorf("%s stands for %d files, so it must be a word of its own in net.command", match, len(list))
			default:
				return list[0]
			}
			return match
		}))
	}
	return words, err
}
