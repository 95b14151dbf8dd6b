package enginetime

// This file finds the shards of a stage that 9378f52 never finished. No record
// lists those, so the key that it gave a task is worked out from the present one.

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
)

// oldNames gives, for each recipe, pairs of how the name of an argument begins now and how it began then.
// The first pair that fits counts, and "-" means that there was no such argument.
var oldNames = map[string][][2]string{
	"selfplay": {{"limit.", "rules.limit."}},
	"gate": {
		{"sides[0].engine.", "candidate."}, {"sides[1].engine.", "baseline."}, {"sides[0].limit.", "rules.limit."},
		{"sides", "-"}, {"purpose", "-"},
	},
	"spsa": {
		{"sides[0].engine.", "engine.settings."}, {"sides[0].file", "engine.file"}, {"sides[0].limit.", "rules.limit."},
		{"sides[0].values", "sides[0]"}, {"sides[1].values", "sides[1]"}, {"sides", "-"}, {"purpose", "-"},
	},
	"positions": {{"scores_only", "-"}, {"", "search."}},
	"convert":   {{"scores_only", "-"}, {"", "search."}},
}

// ConvertUnfinished looks for the result that 9378f52 had for a task whose batch uses those roles, and reports whether it converted one.
func (s *Stage) ConvertUnfinished(task recipe.Task, uses []string) bool {
	if s == nil || oldNames[s.recipe] == nil {
		return false
	}
	for _, key := range s.oldKeys(task, uses) {
		if old, found := loadShard(s.Source.Store, record.WholeShard(s.Source.Store, key)); found {
			return converters[s.recipe](&conversion{Stage: s}, old) == nil // If the store cannot take it, doing the task will say why.
		}
	}
	return false
}

func (s *Stage) oldKeys(task recipe.Task, uses []string) []digest.Digest {
	args := s.namedAsThen(settings.FlattenShard(task.Args))
	var typed struct{ Rules oldRules }
	if encoded, err := json.Marshal(task.Args); err == nil && decode(encoded, &typed) && typed.Rules.TimeMargin > 0 {
		if s.recipe == "selfplay" || args["rules.limit.clock"] != "" {
			args["rules.time_margin"] = fmt.Sprintf("%q", typed.Rules.TimeMargin)
		}
	}
	text := fmt.Sprintf("shard %s revision 0\npack \"\"\n%s", s.Draft.Code.Package, describeAsSecond(s.Draft.Inputs, uses))
	for _, name := range slices.Sorted(maps.Keys(args)) {
		text += fmt.Sprintf("argument %q %s\n", name, args[name])
	}
	for _, input := range task.Inputs {
		text += fmt.Sprintf("input %s\n", input.Digest)
	}
	// It hid fewer values than are hidden now, and in another way.
	hidden := secret.Replace(text, func(value string) string { return "hidden:" + digest.OfString(value).String() })
	return slices.Compact([]digest.Digest{digest.OfString(hidden), digest.OfString(secret.Reveal(text))})
}

func (s *Stage) namedAsThen(args map[string]string) map[string]string {
	then := map[string]string{}
	for name, value := range args {
		for _, pair := range oldNames[s.recipe] {
			if rest, fits := strings.CutPrefix(name, pair[0]); fits {
				name = pair[1] + rest
				break
			}
		}
		if !strings.HasPrefix(name, "-") {
			then[name] = value
		}
	}
	if s.recipe == "spsa" { // A list within a list was marked as present, under its own name.
		then["sides[0]'"], then["sides[1]'"] = "{}", "{}"
	}
	// An engine's role was an argument, and in a match so were its time-outs.
	for _, engine := range s.engines {
		table := map[string]string{"gate": engine.Role + ".", "spsa": "engine.settings.", "selfplay": "engine."}[s.recipe]
		if table == "" {
			table, then["search"] = "search.engine.", "{}"
		}
		then[table+"role"] = fmt.Sprintf("%q", engine.Role)
		for key, seconds := range map[string]float64{"timeout": engine.Timeout, "search_timeout": engine.SearchTimeout} {
			if seconds != 0 && (s.recipe == "gate" || s.recipe == "spsa") {
				then[table+key] = fmt.Sprint(seconds)
			}
		}
	}
	return then
}
