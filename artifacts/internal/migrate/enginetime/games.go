package enginetime

// This file converts self-play, and the pairs of gates and of SPSA.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/artifacts/internal/migrate/earlier"
	"github.com/kingmaker/kingmaker/artifacts/internal/record"
	"github.com/kingmaker/kingmaker/artifacts/internal/store"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

const pairService = "service pair"

// oldRules holds the limit, which was among the rules and is now each side's own.
type oldRules struct {
	Limit      engineio.Limit
	TimeMargin time.Duration
}

// asTranscript converts a shard's games if they are PGN, as 3151854 had them, and reports whether it could.
func asTranscript(s *shard, limit engineio.Limit) (ok bool) {
	if !bytes.HasPrefix(s.Out, []byte("[Event ")) {
		return true
	}
	s.Out, ok = transcriptOfPGN(s.Out, limit.Timed())
	return ok
}

// readGames converts a shard of self-play, all but its engine, which it returns with the new arguments.
func readGames(s *shard) (args object, engine engineio.Settings, ok bool) {
	var old struct {
		Engine engineio.Settings
		Rules  oldRules
	}
	if !decode(s.Args, &old, &args) || !asTranscript(s, old.Rules.Limit) {
		return nil, engine, false
	}
	args["Limit"], s.Counts = old.Rules.Limit, nil
	return args, old.Engine, true
}

func (c *conversion) games(s shard) error {
	args, engine, ok := readGames(&s)
	if !ok || !c.modernise(&engine) {
		return nil
	}
	args["Engine"] = engine
	return c.put(s, s.Package, args)
}

// KeptGames returns a shard of self-play that a stage accumulates, whichever engine played it. If the
// build is an earlier release's, it is converted and stored under a key of its own.
func KeptGames(s *store.Store, build *record.Stage, stored *record.Shard) (*record.Shard, error) {
	if build.Version > earlier.LastVersion {
		return stored, nil
	}
	old, found := loadShard(s, stored)
	args, engine, ok := readGames(&old)
	if !found || !ok {
		return nil, fmt.Errorf("%w: the games of shard %s cannot be read", store.ErrDamaged, stored.Work.Key)
	}
	args["Engine"] = engineio.Settings{Name: engine.Name} // The rest may hold secrets.
	now := &record.Shard{Work: old.Work}
	now.Work.Args, _ = json.Marshal(args) // It has just been read from JSON.
	now.Work.Key, now.Work.Pack = digest.OfString("converted "+old.Key.String()), ""
	// The shards of 3151854 name neither their code nor their engine.
	if i := slices.IndexFunc(build.Manifest.Inputs, func(in manifest.Input) bool { return in.Role == engine.Role }); i >= 0 {
		now.Work.Code, now.Work.Engine = cmp.Or(old.Code, build.Manifest.Code.Digest), cmp.Or(old.Engine, build.Manifest.Inputs[i].Content())
	}
	return now, write(s, now, old)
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

func (c *conversion) gatePair(s shard) error {
	var old struct {
		Candidate, Baseline engineio.Settings
		Rules               oldRules
	}
	var result pairResult
	if !decode(s.Args, &old) || !decode(s.Side, &result) || !asTranscript(&s, old.Rules.Limit) {
		return nil
	}
	sides := [2]side{{Engine: old.Candidate, Limit: old.Rules.Limit}, {Engine: old.Baseline, Limit: old.Rules.Limit}}
	return c.putPair(s, "gate", sides, result)
}

// spsaPair converts a pair of which only the outcome was kept, with its forfeits among its counts.
func (c *conversion) spsaPair(s shard) error {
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
		return nil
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
	return c.putPair(s, "spsa", sides, result)
}

func (c *conversion) putPair(s shard, purpose string, sides [2]side, result pairResult) (err error) {
	s.Uses = slices.Compact(s.Uses)
	var old object
	var typed struct{ Rules oldRules }
	if !decode(s.Args, &old, &typed) || !c.modernise(&sides[0].Engine) || !c.modernise(&sides[1].Engine) {
		return nil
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
	s.Side, err = json.Marshal(result)
	if err != nil {
		return err
	}
	args := object{"Purpose": purpose, "Sides": sides}
	for _, name := range []string{"Seed", "Openings", "Rules", "Number", "Line"} {
		args[name] = old[name]
	}
	return c.put(s, pairService, args)
}
