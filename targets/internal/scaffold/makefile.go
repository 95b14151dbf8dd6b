package scaffold

// This file reads what a plain `make` would do, without running anything.

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// usualLines leaves out the branches that are taken only when the user sets a variable, such as those under ifdef DEBUG.
func usualLines(makefile []byte) (kept []byte) {
	assignment := regexp.MustCompile(`^\s*(?:export\s+|override\s+)?(\w+)\s*[:?+!]*=`)
	test := regexp.MustCompile(`^(?:if(n?)def\s+(\w+)|if(n?)eq\s*\(\s*\$[({](\w+)[)}]\s*,\s*([^$)]*)\))`)
	type branch struct{ skipped, settled bool }
	var open []branch
	assigned := map[string]bool{}
	judge := func(line string) branch {
		m := test.FindStringSubmatch(line)
		if m == nil || assigned[m[2]+m[4]] {
			return branch{} // Either way is possible.
		}
		holds := (m[4] != "" && strings.TrimSpace(m[5]) == "") != (m[1]+m[3] == "n")
		return branch{skipped: !holds, settled: holds}
	}
	for line := range bytes.Lines(makefile) {
		text := strings.TrimSpace(string(line))
		word, rest, _ := strings.Cut(strings.NewReplacer("\t", " ", "(", " (").Replace(text), " ")
		switch last := len(open) - 1; {
		case slices.Contains([]string{"ifdef", "ifndef", "ifeq", "ifneq"}, word):
			open = append(open, judge(text))
		case word == "else" && last >= 0 && open[last].settled:
			open[last].skipped = true
		case word == "else" && last >= 0:
			open[last] = judge(strings.ReplaceAll(strings.TrimSpace(rest), "$ (", "$("))
		case word == "endif" && last >= 0:
			open = open[:last]
		case !slices.ContainsFunc(open, func(b branch) bool { return b.skipped }):
			if m := assignment.FindStringSubmatch(text); m != nil {
				assigned[m[1]] = true
			}
			kept = append(kept, line...)
		}
	}
	return kept
}

func defaultGoal(makefile []byte) string {
	return find(usualLines(makefile), `(?m)^\.DEFAULT_GOAL\s*:?=\s*([\w-]+)`, `(?m)^(\w[\w-]*)\s*:(?:[^=]|$)`)
}

func hasGoal(makefile []byte, goal string) bool {
	return find(usualLines(makefile), `(?m)^(`+goal+`)\s*:(?:[^=]|$)`) != ""
}

// avoidProfiling takes a plain target in place of a default that builds twice, with a run between, and says so.
func (e *Engine) avoidProfiling(makefile []byte) {
	text := usualLines(makefile)
	goal := defaultGoal(makefile)
	rule := find(text, `(?m)^(`+regexp.QuoteMeta(goal)+`\s*:.*\n(?:\t.*\n?)*)`)
	if goal == "" || !regexp.MustCompile(`(?i)(\b|_)pgo(\b|_)|profile-(build|generate|instr)`).MatchString(rule) {
		return
	}
	for _, plain := range []string{"basic", "nopgo", "no-pgo", "build", "native"} {
		if plain != goal && hasGoal(makefile, plain) {
			e.Build = append(slices.Clone(e.Build), plain)
			e.Note = fmt.Sprintf("The makefile's default, %s, is profile-guided and slow to build. Remove %q to use it.", goal, plain)
			return
		}
	}
	e.Note = fmt.Sprintf("The makefile's default, %s, is profile-guided and slow to build. If it has a plain target, add that.", goal)
}
