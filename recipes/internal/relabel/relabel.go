// Package relabel gives records new scores and results: from an engine, a net or the Syzygy tables.
package relabel

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/syzygy"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/search"
	"github.com/kingmaker/kingmaker/recipes/internal/tablebase"
)

// Rescore asks for an engine's scores, or a net's, in place of those that there are.
type Rescore struct {
	Engine string         `key:"engine" help:"The engine that scores each position afresh."`
	Limit  engineio.Limit `key:",inline"`
	// Net is only where the input "net" comes from.
	Net string `key:"net" hash:"-" help:"The net, as a target or a file, whose evaluation scores each position afresh."`
}

// Validate refuses two sources of scores, and a limit that nothing would use.
func (r Rescore) Validate() error {
	switch {
	case r.Engine != "" && r.Net != "":
		return errors.New("give either engine or net; to search with a net, give it to the engine in its own table")
	case r.Engine == "" && r.Limit != (engineio.Limit{}):
		return errors.New(`a search limit needs an engine, such as engine = "squire"`)
	}
	return r.Limit.Validate()
}

// Labels are the changes that need no engine, and so are made as the records are written.
type Labels struct {
	ScoreScale *float64 `key:"score_scale" min:"0.001" max:"1000" help:"Multiply each score that is no mate by this. By default an engine's new scores are brought to the unit of the old ones, and others stay as they are."`
	// NetShape is that of the input "net", if there is one.
	NetShape *nnue.Shape `json:",omitempty"`
}

const netRole = "net"

// Prepare fails on a net or a table that the shards could not use, and returns the roles that they need.
func (l Labels) Prepare(job recipe.Job) (uses []string, err error) {
	if l.NetShape != nil {
		uses = []string{netRole}
		_, err = nnue.Read(*l.NetShape, job.Inputs(netRole)[0])
	}
	return tablebase.Uses(job, uses...), errors.Join(err, tablebase.Check(job))
}

// Search has an engine score the positions, and returns its answers by part. Unless
// ScoreScale is set, it sets that so as to keep the unit of the old scores.
func (l *Labels) Search(ctx context.Context, job recipe.Job, s search.Search, unit string, total int64, questions iter.Seq2[search.Question, error]) (map[int]search.Answers, error) {
	answers, err := s.Scores(ctx, job, unit, total, questions)
	if err != nil || l.ScoreScale != nil {
		return answers, err
	}
	factor, err := search.UnitFactor(job, questions, answers)
	l.ScoreScale = &factor
	job.Metric("score_scale", factor)
	return answers, err
}

// A Labeller changes the records of one shard.
type Labeller struct {
	scale                          float64
	net                            nnue.Net
	tables                         *syzygy.Tables
	evaluated, inTables, corrected int64
}

// Open returns a labeller, whose net and tables the worker keeps for its next shard.
func (l Labels) Open(w recipe.Worker) (*Labeller, error) {
	tables, err := tablebase.Open(w)
	labeller := &Labeller{scale: 1, tables: tables}
	if l.ScoreScale != nil {
		labeller.scale = *l.ScoreScale
	}
	if err != nil || l.NetShape == nil {
		return labeller, err
	}
	labeller.net, err = recipe.Keep(w, fmt.Sprint(netRole, *l.NetShape), func() (nnue.Net, error) {
		return nnue.Read(*l.NetShape, w.Files().Inputs(netRole)[0])
	})
	return labeller, err
}

func (l *Labeller) scales() bool { return l.scale != 1 }

// Changes reports whether the labeller does anything.
func (l *Labeller) Changes() bool { return l.scales() || l.net != nil || l.tables != nil }

// Evaluate returns White's score by the net, if there is one.
func (l *Labeller) Evaluate(p *chess.Position) (score int16, ok bool) {
	if l.net == nil {
		return 0, false
	}
	l.evaluated++
	board := nnue.BoardOf(p)
	return records.Centipawns(l.net.Eval(&board) * (1 - 2*int(p.Turn()))), true
}

// Scaled multiplies a score that is no mate.
func (l *Labeller) Scaled(score int16) int16 {
	if !l.scales() || records.IsMate(score) {
		return score
	}
	return records.Centipawns(int(math.Round(float64(score) * l.scale)))
}

// CorrectResult gives a record the result in the tables, if they hold its position.
func (l *Labeller) CorrectResult(r *records.Record) error {
	if l.tables == nil {
		return nil
	}
	known, certain, err := l.tables.Result(&r.Position)
	if known == chess.NoResult {
		return err
	}
	l.inTables++
	// A win that the fifty-move rule may cut short is no reason to doubt a draw.
	mayBeRight := !certain && r.Result == records.Draw
	if result := records.Result(known.HalfPoints()); result != r.Result && !mayBeRight {
		r.Result = result
		l.corrected++
	}
	return err
}

// Finish adds the counts to the shard's.
func (l *Labeller) Finish(s *recipe.Shard) {
	if l.net != nil {
		s.Count("rescored", l.evaluated)
	}
	if l.tables != nil {
		s.Count("in_tables", l.inTables)
		s.Count("results_corrected", l.corrected)
	}
}
