package migrate

// This file converts the engine time of commit 9378f52, which was keyed by the recipe that asked for it.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/settings"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/internal/sys/secret"
	"github.com/kingmaker/kingmaker/manifest"
)

const pairService, searchService = "service pair", "service search"

// converters holds, by the name of a recipe, what converts one of its shards and reports whether
// that is then to be stored. Those of suites, books and resigned games only become answers.
var converters = map[string]func(*conversion, *shard) bool{
	"selfplay": (*conversion).games, "gate": (*conversion).gatePair, "spsa": (*conversion).spsaPair,
	"suite": (*conversion).suite, "booksearch": (*conversion).book, "merged": (*conversion).playout,
	"positions": (*conversion).rescoring, "convert": (*conversion).rescoring,
}

func (version2) convertShards(c *conversion, shards iter.Seq[shard]) iter.Seq[shard] {
	return func(yield func(shard) bool) {
		for s := range shards {
			if converters[c.recipe](c, &s) && !yield(s) {
				return
			}
		}
	}
}

// modernise puts tokens for the secrets of an old shard's engine, which it has in clear.
// It reports false if the stage has no such engine.
func (c *conversion) modernise(old *engineio.Settings) bool {
	for _, now := range c.engines {
		if now.Role == old.Role && fingerprint(now) == fingerprint(*old) {
			old.Args, old.Env, old.Options, old.Startup = now.Args, now.Env, now.Options, now.Startup
			return true
		}
	}
	return false
}

// fingerprint is Settings.Fingerprint as this release had it, with secrets in clear.
func fingerprint(s engineio.Settings) string {
	args, startup, env, options := slices.Clone(s.Args), slices.Clone(s.Startup), maps.Clone(s.Env), maps.Clone(s.Options)
	for _, list := range [][]string{args, startup} {
		for i, text := range list {
			list[i] = secret.Reveal(text)
		}
	}
	for _, table := range []map[string]string{env, options} {
		for name, text := range table {
			table[name] = secret.Reveal(text)
		}
	}
	return fmt.Sprintf("%q %q %q %q %q %q", s.Protocol, args, env, options, startup, s.Restart) + s.ScoreSide
}

// describeUses is describeFiles as this release had it, without the name of an only role.
func describeUses(inputs []manifest.Input, roles []string) string {
	text := describeFiles(inputs, roles, true)
	if len(slices.Compact(slices.Clone(roles))) != 1 {
		return text
	}
	return strings.ReplaceAll(text, fmt.Sprintf("file %q ", roles[0]), "file ")
}

// oldRules holds the limit, which was among the rules and is now each side's own.
type oldRules struct {
	Limit      engineio.Limit
	TimeMargin time.Duration
}

func (c *conversion) games(s *shard) bool {
	var old struct {
		Engine engineio.Settings
		Rules  oldRules
	}
	var args object
	if !decode(s.Args, &old, &args) || args == nil {
		return false
	}
	if c.anyEngine {
		old.Engine = engineio.Settings{Name: old.Engine.Name} // The rest may hold secrets.
	} else if !c.modernise(&old.Engine) {
		return false
	}
	args["Engine"], args["Limit"] = old.Engine, old.Rules.Limit
	s.Args, s.Counts = encode(args), nil
	return true
}

type side struct {
	Engine engineio.Settings
	Limit  engineio.Limit
	Values []float64
	File   string
}

type pairResult struct {
	Opening uint64
	Games   [2]struct {
		Halves   int
		End      string
		Fault    string     `json:",omitempty"`
		Timeouts [3]float64 `json:",omitzero"`
	}
}

func (c *conversion) gatePair(s *shard) bool {
	var old struct {
		Candidate, Baseline engineio.Settings
		Rules               oldRules
	}
	var result pairResult
	if !decode(s.Args, &old) || !decode(s.Side, &result) {
		return false
	}
	sides := [2]side{{Engine: old.Candidate, Limit: old.Rules.Limit}, {Engine: old.Baseline, Limit: old.Rules.Limit}}
	return c.pair(s, "gate", sides, result)
}

// spsaPair converts a pair of which only the outcome was kept, with its forfeits among its counts.
func (c *conversion) spsaPair(s *shard) bool {
	var old struct {
		Engine struct {
			Settings engineio.Settings
			File     string
		}
		Rules oldRules
		Sides [2][]float64
	}
	var result pairResult
	if !decode(s.Args, &old) || !decode(s.Side, &result.Games) {
		return false
	}
	var forfeits []string
	for _, count := range s.Counts {
		if count.Name != "games" && count.Name != "replayed_games" {
			forfeits = append(forfeits, slices.Repeat([]string{count.Name}, int(min(max(count.N, 0), 2)))...)
		}
	}
	for i := range result.Games {
		if game := &result.Games[i]; game.Fault != "" && len(forfeits) > 0 {
			game.End, forfeits = forfeits[0], forfeits[1:]
		}
	}
	s.Counts = slices.DeleteFunc(s.Counts, func(count recipe.Count) bool { return count.Name != "replayed_games" })
	var sides [2]side
	for i, values := range old.Sides {
		sides[i] = side{old.Engine.Settings, old.Rules.Limit, values, old.Engine.File}
	}
	return c.pair(s, "spsa", sides, result)
}

func (c *conversion) pair(s *shard, purpose string, sides [2]side, result pairResult) bool {
	s.Uses = slices.Compact(s.Uses)
	var old object
	var typed struct{ Rules oldRules }
	if !decode(s.Args, &old, &typed) || !c.modernise(&sides[0].Engine) || !c.modernise(&sides[1].Engine) {
		return false
	}
	for i := range result.Games {
		game := &result.Games[i]
		if _, where, named := strings.Cut(game.Fault, ", at "); named && !strings.HasPrefix(game.Fault, "at ") {
			game.Fault = "at " + where
		}
		if game.End == "timeouts" {
			loser := sides[min(max(game.Halves, 0), 1)].Engine
			game.Timeouts = [3]float64{loser.Timeout, loser.SearchTimeout, typed.Rules.TimeMargin.Seconds()}
		}
	}
	args := object{"Purpose": purpose, "Sides": sides}
	for _, name := range []string{"Seed", "Openings", "Rules", "Number", "Line"} {
		args[name] = old[name]
	}
	s.Package, s.Args, s.Side = pairService, encode(args), encode(result)
	return true
}

type search struct {
	Engine engineio.Settings
	Limit  engineio.Limit
}

// copyAnswers takes over all that a shard's worker had remembered of a search, and modernises its engine.
// It reports false if the stage does not have that engine.
func (c *conversion) copyAnswers(old shard, s *search) bool {
	topic := encode([]any{"search", s.Limit, s.Engine.Role, fingerprint(s.Engine)})
	if !c.modernise(&s.Engine) || !c.hasSameFiles(s.Engine.Role) {
		return false
	}
	if c.build == nil {
		return true
	}
	m := c.build.Manifest
	files := cmp.Or(old.topicFiles, describeUses(m.Inputs, old.Uses))
	id := digest.OfString(fmt.Sprintf("topic %q %q\n%s", m.Code.Digest.String(), topic, files))
	if !c.copied[id] {
		c.copied[id] = true
		c.Memos.CopyToEngine(id, s.Engine.SearchTopic(s.Limit), c.Files.With(s.Engine.Role))
	}
	return true
}

// putAnswers stores a shard's own answers where the remembered ones have gaps.
func (c *conversion) putAnswers(s search, fens []string, results []engineio.Result) {
	if len(results) != len(fens) {
		return
	}
	memo := c.Memos.OfEngine(s.Engine.SearchTopic(s.Limit), c.Files.With(s.Engine.Role))
	for i, fen := range fens {
		if _, known := memo.Get(fen); !known {
			memo.Put(fen, string(encode(results[i])))
		}
	}
}

func (c *conversion) suite(s *shard) bool {
	var old struct {
		search
		FENs []string
	}
	var results []engineio.Result
	if decode(s.Args, &old) && decode(s.Out, &results) && c.copyAnswers(*s, &old.search) {
		c.putAnswers(old.search, old.FENs, results)
	}
	return false
}

func (c *conversion) book(s *shard) bool {
	var old struct {
		Engine struct {
			Settings engineio.Settings
			Limit    engineio.Limit
		}
		Role string
		FENs []string
	}
	var answers []struct {
		Score   int
		Mate    bool
		NoScore bool `json:"no_score"`
		Move    string
	}
	if !decode(s.Args, &old) {
		return false
	}
	asked := search{old.Engine.Settings, old.Engine.Limit}
	if old.Role != "" {
		asked.Engine.Role = old.Role
	}
	if !c.copyAnswers(*s, &asked) || !decode(s.Out, &answers) || len(answers) != len(old.FENs) {
		return false
	}
	var results []engineio.Result
	for i, answer := range answers {
		position, err := chess.ParseFEN(old.FENs[i])
		if err != nil {
			return false
		}
		move, _ := chess.ParseMove(&position, answer.Move) // A finished game has none.
		results = append(results, engineio.Result{Move: move, Score: engineio.Score{Known: !answer.NoScore, Mate: answer.Mate, Value: answer.Score}})
	}
	c.putAnswers(asked, old.FENs, results)
	return false
}

func (c *conversion) playout(s *shard) bool {
	var old struct{ Playout *search }
	if decode(s.Args, &old) && old.Playout != nil {
		c.copyAnswers(*s, old.Playout)
	}
	return false
}

func (c *conversion) rescoring(s *shard) bool {
	var old struct{ Search *search }
	if !decode(s.Args, &old) || old.Search == nil || !c.copyAnswers(*s, old.Search) {
		return false
	}
	s.Package, s.Args = searchService, encode(object{"Engine": old.Search.Engine, "Limit": old.Search.Limit, "ScoresOnly": true})
	return len(s.Out) > 0
}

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

// ConvertTask looks for the result of a task, whose batch uses those roles, in a stage that never finished, and reports whether
// it converted one. No record lists such shards, so the key that this release gave the task is worked out from the present one.
func (j *Job) ConvertTask(task recipe.Task, uses []string) bool {
	if j == nil || len(j.engines) == 0 || oldNames[j.recipe] == nil {
		return false
	}
	for _, key := range j.oldKeys(task, uses) {
		if old, found := loadShard(j.Store, record.WholeShard(j.Store, key)); found {
			c := &conversion{Job: j}
			return c.putAll(slices.Values([]shard{old})) == nil // If the store cannot take it, doing the task will say why.
		}
	}
	return false
}

func (j *Job) oldKeys(task recipe.Task, uses []string) []digest.Digest {
	args := j.namedAsThen(settings.FlattenShard(task.Args))
	var typed struct{ Rules oldRules }
	if encoded, err := json.Marshal(task.Args); err == nil && decode(encoded, &typed) && typed.Rules.TimeMargin > 0 {
		if j.recipe == "selfplay" || args["rules.limit.clock"] != "" {
			args["rules.time_margin"] = fmt.Sprintf("%q", typed.Rules.TimeMargin)
		}
	}
	text := fmt.Sprintf("shard %s revision 0\npack \"\"\n%s", j.Draft.Code.Package, describeUses(j.Draft.Inputs, uses))
	for _, name := range slices.Sorted(maps.Keys(args)) {
		text += fmt.Sprintf("argument %q %s\n", name, args[name])
	}
	for _, input := range task.Inputs {
		text += fmt.Sprintf("input %s\n", input.Digest)
	}
	// It hid fewer values than are hidden now, and in another way.
	hidden := secret.Replace(text, quickToken)
	return slices.Compact([]digest.Digest{digest.OfString(hidden), digest.OfString(secret.Reveal(text))})
}

func (j *Job) namedAsThen(args map[string]string) map[string]string {
	then := map[string]string{}
	for name, value := range args {
		for _, pair := range oldNames[j.recipe] {
			if rest, fits := strings.CutPrefix(name, pair[0]); fits {
				name = pair[1] + rest
				break
			}
		}
		if !strings.HasPrefix(name, "-") {
			then[name] = value
		}
	}
	if j.recipe == "spsa" { // A list within a list was marked as present, under its own name.
		then["sides[0]'"], then["sides[1]'"] = "{}", "{}"
	}
	// An engine's role was an argument, and in a match so were its time-outs.
	for _, engine := range j.engines {
		table := map[string]string{"gate": engine.Role + ".", "spsa": "engine.settings.", "selfplay": "engine."}[j.recipe]
		if table == "" {
			table, then["search"] = "search.engine.", "{}"
		}
		then[table+"role"] = fmt.Sprintf("%q", engine.Role)
		for key, seconds := range map[string]float64{"timeout": engine.Timeout, "search_timeout": engine.SearchTimeout} {
			if seconds != 0 && (j.recipe == "gate" || j.recipe == "spsa") {
				then[table+key] = fmt.Sprint(seconds)
			}
		}
	}
	return then
}
