package netcommand

// This file fills in a command's placeholders.

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/recipes/internal/placeholder"
)

// values returns every placeholder, with the words of those known before the run.
func (p Params) values() map[string][]string {
	word := func(value any) []string { return []string{fmt.Sprint(value)} }
	return map[string][]string{
		"data": nil, "validation": nil, "from": nil, "out": {""}, "scratch": {""}, "jobs": {""},
		"hidden": word(p.Net.Hidden), "result_weight": word(p.Net.ResultWeight), "seed": word(p.Net.Seed),
		"epochs": word(p.Schedule.Epochs), "rate": word(p.Schedule.Rate), "scale": word(p.Net.Scale),
		"qa": word(p.Net.QA), "qb": word(p.Net.QB),
	}
}

// Validate refuses a command that could not work.
func (p Params) Validate() error {
	if err := p.checkCheckpoints(); err != nil || len(p.Command) == 0 {
		return err
	}
	values := p.values()
	for _, path := range []string{"data", "validation", "from", "out", "scratch", "jobs"} {
		values[path] = []string{path}
	}
	if _, err := expand(p.Command, values); err != nil {
		return err
	}
	if !strings.Contains(strings.Join(p.Command[1:], " "), "{out}") {
		return errors.New(`the command must be a list of words with {out} where the net goes, like ["sh", "train.sh", "{data}", "{out}"]`)
	}
	return nil
}

var placeholderPattern = regexp.MustCompile(`\{[a-z_]+\}`)

// expand fills in the placeholders. One that is a whole word becomes a word for each file.
func expand(command []string, values map[string][]string) ([]string, error) {
	return placeholder.Set{Pattern: placeholderPattern, Values: func(name string, alone bool) ([]string, error) {
		list, known := values[strings.Trim(name, "{}")]
		switch {
		case !known:
			return nil, fmt.Errorf("the command has %s, which is none of {%s}", name, strings.Join(slices.Sorted(maps.Keys(values)), "}, {"))
		case len(list) != 1 && (!alone || name == command[0]):
			return nil, fmt.Errorf("%s stands for %d files, so it must be a word of its own in net.command", name, len(list))
		}
		return list, nil
	}}.Fill(command)
}
