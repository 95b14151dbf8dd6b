// Package merged mines games for kings that are about to be mated, and for sound
// kings from drawn games to compare them with.
package merged

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess/gameset"
	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// Params say which positions become rows.
type Params struct {
	Mining       Mining  `key:",inline"`
	ControlRatio float64 `key:"control_ratio" default:"3" min:"1" help:"How many controls to keep for each positive, for matching to choose from."`
	// Engine, if there is one, plays out the forced mates of resigned games.
	Engine *engineio.Settings `from:"resigned"`
	Limit  *engineio.Limit    `from:"resigned_limit"`
}

// Mining is the parameters that apply within one game, and so to a shard.
type Mining struct {
	Seed            int64       `from:"seed"`
	Rules           study.Rules `key:",inline"`
	PliesBefore     int         `key:"plies_before" default:"8" min:"0" help:"How many plies before the mate a positive is taken; must be even."`
	ControlsPerGame int         `key:"controls_per_game" default:"1" min:"1" help:"How many controls one drawn game may give."`
	Moves           bool        `key:"moves" help:"Add the columns game_start and game_moves. They are added anyway if the engine's dump asks for {moves}."`
}

// Validate keeps the mated side to move in every positive.
func (p Params) Validate() error {
	if n := p.Mining.PliesBefore; n%2 != 0 {
		return fmt.Errorf("plies_before must be even, so that the mated side is to move: use %d or %d, not %d", n-1, n+1, n)
	}
	return nil
}

// Recipe reads the input "games", and the engine's if there is one, and writes the output "merged".
var Recipe = recipe.Sharded("merged", run, shard)

// A task is one of the two passes over a shard of games.
type task struct {
	Playout *playout
	Mining  *Mining
}

func shard(ctx context.Context, s *recipe.Shard, t task) error {
	if t.Playout != nil {
		return t.Playout.do(ctx, s)
	}
	return mine(s, *t.Mining)
}

// miningBatch gives each task its shard's endings, if games have been played out, as a last input.
func miningBatch(set *gameset.Set, m Mining, found []recipe.Blob) recipe.Batch {
	if found == nil {
		return set.Batch(task{Mining: &m})
	}
	return set.BatchOf(func(i int) (any, []recipe.Blob) { return task{Mining: &m}, found[i : i+1] })
}

func (m Mining) header() string {
	columns := []string{study.FEN, study.Label, study.Color, study.GameID, study.Ply, study.TotalPlies}
	if m.Moves {
		columns = append(columns, study.GameStart, study.GameMoves)
	}
	return strings.Join(columns, ",") + "\n"
}

// Every game is counted under one of the names from "not_mate_or_draw" to "draws_without_window",
// or else gives a positive or adds to the pool.
var countNames = []string{
	"games", "no_usable_result", "not_mate_or_draw", "endgame_mates", "early_mates", "draws_without_window",
	"positives", "control_pool", "controls",
}

func run(ctx context.Context, job recipe.Job, p Params) error {
	set, err := gameset.Open(job)
	if err != nil {
		return err
	}
	for _, name := range countNames {
		job.Count(name, 0)
	}
	var found []recipe.Blob
	if p.Engine != nil {
		if found, err = playOut(ctx, job, set, p); err != nil {
			return err
		}
	}
	var shards []recipe.Result
	var lots []uint64
	err = job.Map(ctx, miningBatch(set, p.Mining, found), func(result recipe.Result) error {
		side, err := job.Load(result.Side)
		for c := range candidates(side) {
			if !c.mated {
				lots = append(lots, c.lot)
			}
		}
		result.Out.Data, result.Side.Data = nil, nil
		shards = append(shards, result)
		return err
	})
	if err != nil {
		return err
	}
	if err := explainShortage(job, p); err != nil {
		return err
	}
	controls := int(min(p.ControlRatio*float64(job.Counted("positives")), float64(len(lots))))
	job.Count("controls", int64(controls))
	return assemble(ctx, job, p, shards, lowest(lots, controls))
}

// explainShortage names the rule that left the study with too little.
func explainShortage(job recipe.Job, p Params) error {
	n, rules := job.Counted, p.Mining.Rules
	mates := n("positives") + n("endgame_mates") + n("early_mates")
	lost := fmt.Sprintf("of %d mates, %d are endgames by king.min_attacker_material and king.min_pieces, and %d come too early for king.min_ply (%d) and king.plies_before (%d)",
		mates, n("endgame_mates"), n("early_mates"), rules.MinPly, p.Mining.PliesBefore)
	switch {
	case mates == 0 && p.Engine != nil:
		return fmt.Errorf("none of %d games ends in a mate, and %s found none in %d resigned middlegames: add games, or raise king.resigned.nodes",
			n("games"), p.Engine.Name, n("resigned_searched"))
	case mates == 0:
		return fmt.Errorf("none of %d games ends in a mate that agrees with its result: the study needs games that were played out, or an engine in king.resigned to do that", n("games"))
	case n("positives") == 0:
		return errors.New("no positives: " + lost)
	case n("control_pool")+n("draws_without_window") == 0:
		return fmt.Errorf("no controls: none of %d games is drawn", n("games"))
	case n("control_pool") == 0:
		return fmt.Errorf("no controls: none of %d drawn games has a middlegame from king.min_ply (%d) to king.end_guard (%d) plies before its end",
			n("draws_without_window"), rules.MinPly, rules.EndGuard)
	case n("positives")*10 < mates:
		job.Warn("only %d positives: %s", n("positives"), lost)
	}
	return nil
}

// lowest returns a test that accepts exactly the n lowest lots when it is shown
// each lot once. Equal lots, which duplicate games have, go by order.
func lowest(lots []uint64, n int) func(lot uint64) bool {
	slices.Sort(lots)
	limit := lots[n-1]
	first, _ := slices.BinarySearch(lots, limit)
	ties := n - first
	return func(lot uint64) bool {
		if lot == limit {
			ties--
			return ties >= 0
		}
		return lot < limit
	}
}

// assemble writes the positives and the chosen controls, and checks their text.
func assemble(ctx context.Context, job recipe.Job, p Params, shards []recipe.Result, chosen func(uint64) bool) error {
	out, err := job.Create("merged")
	if err != nil {
		return err
	}
	if _, err := io.WriteString(out, p.Mining.header()); err != nil {
		return err
	}
	a := assembly{job: job, out: out, header: p.Mining.header(), chosen: chosen, checks: study.NewRowChecks(p.Mining.Rules)}
	for _, shard := range shards {
		if err := errors.Join(ctx.Err(), a.add(shard)); err != nil {
			return err
		}
	}
	a.checks.Record(job)
	a.checks.RecordSpread(job, a.places)
	return nil
}

type assembly struct {
	job    recipe.Job
	out    recipe.Output
	header string
	chosen func(lot uint64) bool
	checks *study.RowChecks
	places []float64
}

func (a *assembly) add(shard recipe.Result) (err error) {
	side, err := a.job.Load(shard.Side)
	if err != nil {
		return err
	}
	if shard.Out.Data, err = a.job.Load(shard.Out); err != nil {
		return err
	}
	written := []byte(a.header)
	for c := range candidates(side) {
		if !c.mated {
			if !a.chosen(c.lot) {
				continue
			}
			a.places = append(a.places, float64(c.place))
		}
		if err := a.out.AppendPart(shard, c.start, c.end); err != nil {
			return err
		}
		a.out.AddRows(1)
		written = append(written, shard.Out.Data[c.start:c.end]...)
	}
	return study.Scan("a shard", bytes.NewReader(written), func(t *study.Table) error { return t.Each(a.checks.Add) })
}
