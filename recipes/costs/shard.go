// The measurements.

package costs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/improveresult"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
	"github.com/kingmaker/kingmaker/internal/tuning/probe"
	"github.com/kingmaker/kingmaker/recipes/internal/tunable"
)

// A task's input is the set of parameters. Worker 0 chooses the limit, and the others time the engine.
type task struct {
	Worker  int
	Plain   engineio.Settings
	Engine  tunable.Engine
	Scoring engineio.Scoring
	Limit   engineio.Limit
	Hash    string
}

func shard(ctx context.Context, s *recipe.Shard, t task) (err error) {
	began := time.Now()
	var c improveresult.Costs
	if t.Worker == 0 {
		err = t.chooseLimit(ctx, s, &c)
	} else {
		err = t.timeGames(ctx, s, &c)
		if err == nil {
			err = t.timeTrials(ctx, s, &c)
		}
	}
	if err != nil {
		return err
	}
	c.Setup = time.Since(began).Seconds()
	s.Out, err = json.Marshal(c)
	return err
}

// ForQuickGames returns the settings with a short history, and with that size of hash table unless it is empty or they
// have their own. Short searches need next to none, and clearing a large one can take longer than a game.
func ForQuickGames(settings engineio.Settings, size string) engineio.Settings {
	settings.ShortHistory = true
	if size != "" && !settings.HasOption("Hash") {
		options := map[string]string{"Hash": size}
		maps.Copy(options, settings.Options)
		settings.Options = options
	}
	return settings
}

// timeGames times a game at the limit, and then at ever deeper ones.
func (t task) timeGames(ctx context.Context, s *recipe.Shard, c *improveresult.Costs) error {
	session := engineio.New(ForQuickGames(t.Plain, t.Hash), s.Files(), s.Scratch)
	defer func() { _ = session.Close() }()
	// This pays for starting and trying the engine, and does not count.
	_, err := stint{games: 1, plies: 4, forgiving: true}.play(ctx, session, t.Limit)
	if err != nil {
		return err
	}
	const games = 40
	times, err := stint{first: t.Worker * games, games: games, plies: 40, patience: 2 * time.Second, forgiving: true}.play(ctx, session, t.Limit)
	if err != nil {
		return err
	} else if len(times.moves) == 0 {
		return fmt.Errorf("%s fails to play from ordinary positions with %s; `kingmaker doctor` says how", t.Plain.Name, t.Limit)
	}
	c.Game, c.Deeper = times.game().Seconds(), timeDeeper(ctx, session, t.Limit)
	return ctx.Err()
}

// timeTrials gives the engine other values twice, since the first build in a tree may be a full one.
func (t task) timeTrials(ctx context.Context, s *recipe.Shard, c *improveresult.Costs) error {
	set := new(params.Set)
	if err := json.Unmarshal(s.Inputs[0], set); err != nil {
		return err
	}
	positions := probe.Sample()[:128]
	if !t.Scoring.IsSlow() {
		positions = slices.Repeat(probe.Sample(), 16)
	}
	for trial := range 2 {
		values := set.Values()
		for i, p := range set.Parameters {
			values[i] += p.Unit() * float64((i+trial+t.Worker)%2)
		}
		began := time.Now()
		session, err := t.Engine.Start(ctx, s, set, values)
		if err != nil {
			return err
		}
		_, err = session.Scores(ctx, t.Scoring, positions[:2])
		started := time.Now()
		if err == nil && trial == 1 {
			_, err = session.Scores(ctx, t.Scoring, positions)
		}
		scoring := time.Since(started)
		if err := cmp.Or(err, session.Close()); err != nil {
			return err
		}
		c.Score, c.Trial = scoring.Seconds()/float64(len(positions)), (time.Since(began) - scoring).Seconds()
	}
	return nil
}
