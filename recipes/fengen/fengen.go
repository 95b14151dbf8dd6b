// Package fengen writes the quiet positions of games with their scores and
// outcomes, in FenGen's format:
//
//	8/5k2/8/3p4/8/1P6/2K3R1/8 b - - 7 52;score:512;eval:497;qs:497;outcome:1.0
package fengen

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Params say which positions are written, and into what files.
type Params struct {
	Filter    Filter  `key:",inline"`
	Parts     int     `key:"parts" default:"1" min:"1" max:"1000" help:"How many files to divide the games among."`
	Compress  string  `key:"compress" default:"none" oneof:"none zst gz" help:"How to compress the parts."`
	MaxFailed float64 `key:"max_failed" default:"0.01" min:"0" max:"1" help:"Fail when the engine gives no score for more than this share of positions."`
}

// Filter is the parameters that shape the lines, and so apply to a shard.
type Filter struct {
	Engine   engineio.Settings `from:"engine"`
	Limit    *int              `key:"limit" min:"0" help:"Drop a position whose quiescence and static scores differ by more centipawns. Unset means 0, but an engine without evalqs needs a value."`
	Ignore   []string          `key:"ignore" help:"Players whose moves give no positions."`
	Unscored string            `key:"unscored" default:"skip" oneof:"skip search qs" help:"What becomes of a game with no scores: it is left out, searched, or given the quiescence scores."`
	Search   engineio.Limit    `key:",inline"`
}

// Recipe reads the input "games" and the engine's, and writes the folder "fengen".
var Recipe = recipe.Sharded("fengen", run, sift)

// drops are the reasons why a position gives no line, in the order that they are tried.
var drops = [...]struct{ count, why string }{
	ignored:    {"ignored", "follow a move by a player in fengen.ignore"},
	inCheck:    {"in_check", "are in check"},
	book:       {"book", "follow a book move"},
	mateScore:  {"mate_score", "have a mate score"},
	noScore:    {"no_score", "have no score in a game that has some"},
	unanswered: {"unanswered", "got no score from the engine"},
	notQuiet:   {"not_quiet", "have quiescence and static scores further apart than fengen.limit"},
}

type drop int

const (
	ignored drop = iota
	inCheck
	book
	mateScore
	noScore
	unanswered
	notQuiet
	kept
)

func run(ctx context.Context, job recipe.Job, p Params) error {
	set, err := gameset.Open(job)
	if err != nil {
		return err
	}
	filter := p.Filter
	filter.Engine = filter.Engine.Asking(set.Plies)
	if filter.Unscored != "search" {
		filter.Search = engineio.Limit{}
	}
	w := writer{job: job, games: set.Games, parts: int64(p.Parts), suffix: compression.ForName("." + p.Compress)}
	if err := w.reach(0); err != nil {
		return err
	}
	for _, name := range []string{"games", "no_usable_result", "unscored_games", "positions"} {
		job.Count(name, 0)
	}
	batch := set.Batch(filter)
	filter.Engine.RunIn(&batch, job.Jobs(), filter.Search)
	if p.Parts == 1 {
		batch.Pack = w.part.Pack()
	}
	if err := job.Map(ctx, batch, w.add); err != nil {
		return err
	}
	if err := w.reach(w.parts - 1); err != nil {
		return err
	}
	for _, player := range filter.Ignore {
		if !slices.Contains(w.met, player) {
			job.Warn("fengen.ignore names %q, but no White or Black tag of a game in use is exactly that", player)
		}
	}
	if w.approximate {
		job.Warn("%s has no evalqs, so qs is a search of depth 1", filter.Engine.Name)
	}
	if reason := filter.Engine.Unrepeatable(filter.Search); reason != "" && job.Counted("unscored_games") > 0 && filter.Unscored == "search" {
		job.NotRepeatable(reason)
	}
	return judge(job, p)
}

// judge fails on too many missing answers, and names the filter behind a thin result.
func judge(job recipe.Job, p Params) error {
	n := job.Counted
	if asked := n("unanswered") + n("not_quiet") + n("rows"); float64(n("unanswered")) > p.MaxFailed*float64(asked) {
		return fmt.Errorf("%s gave no score for %d of %d positions; raise fengen.max_failed (%g) to go on without them",
			p.Filter.Engine.Name, n("unanswered"), asked, p.MaxFailed)
	}
	if n("positions") == 0 {
		job.Warn("no rows: of %d games, %d have no usable result and %d have no scores, which fengen.unscored = \"search\" or \"qs\" would give them",
			n("games"), n("no_usable_result"), n("unscored_games"))
	} else if n("rows")*10 < n("positions") {
		worst := slices.MaxFunc(drops[:], func(a, b struct{ count, why string }) int { return cmp.Compare(n(a.count), n(b.count)) })
		job.Warn("only %d of %d positions are kept: %d %s", n("rows"), n("positions"), n(worst.count), worst.why)
	}
	return nil
}

// A summary is a shard's Side.
type summary struct {
	// Lines and Ends have an entry for each game: how many lines it gave, and where in Out they end.
	Lines []int64 `json:"lines"`
	Ends  []int   `json:"ends"`
	// Met lists the ignored players that took part.
	Met         []string `json:"met,omitempty"`
	Approximate bool     `json:"approximate,omitempty"`
}

// A writer gives each part an equal run of games, wherever shards happen to end.
type writer struct {
	job         recipe.Job
	suffix      compression.Format
	part        recipe.Output // the last of those made, and the only one that is open
	parts, made int64
	games, done int64
	met         []string
	approximate bool
}

// reach makes the parts up to that of the given index.
func (w *writer) reach(index int64) (err error) {
	for ; w.made <= index && err == nil; w.made++ {
		if w.part != nil {
			if err := w.part.Close(); err != nil {
				return err
			}
		}
		w.part, err = w.job.Create(fmt.Sprintf("fengen/part-%d.epd%s", w.made+1, w.suffix))
	}
	return err
}

func (w *writer) add(result recipe.Result) error {
	var shard summary
	if err := jsonfile.Load(w.job, result.Side, &shard); err != nil {
		return err
	}
	w.met = slices.Compact(slices.Sorted(slices.Values(append(w.met, shard.Met...))))
	w.approximate = w.approximate || shard.Approximate
	if w.parts == 1 {
		return w.part.Append(result)
	}
	start := 0
	for game, end := range shard.Ends {
		index := w.current()
		if err := w.reach(index); err != nil {
			return err
		}
		w.part.AddRows(shard.Lines[game])
		w.done++
		if game+1 < len(shard.Ends) && w.current() == index {
			continue
		}
		if err := w.part.AppendPart(result, start, end); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// current returns the index of the part that the next game belongs in.
func (w *writer) current() int64 { return w.done * w.parts / w.games }
