// Package features adds to each king the terms that an engine's evaluation uses for it.
package features

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// Params name the engine, and say how often it may fail to answer.
type Params struct {
	Engine    engineio.Settings `from:"engine"`
	MaxFailed float64           `key:"max_failed" default:"0.01" min:"0" max:"1" help:"Fail when the engine gives no dump for more than this share of rows."`
	// RowRules is set when the input is a user's file, whose rows no stage has checked.
	RowRules *study.Rules `from:"row_rules"`
}

// Recipe reads the input "merged" and the engine's, and writes the output "features".
var Recipe = recipe.Sharded("features", run, dump)

const (
	input = "merged"
	// A shard ends after a row whose hash divides by meanShard, so that new rows
	// disturb only their own shards. In those, the engine's answers are remembered.
	meanShard = 512
	maxShard  = 8 * meanShard
)

func run(ctx context.Context, job recipe.Job, p Params) error {
	if p.RowRules != nil {
		if ok, err := study.CheckRows(job, input, *p.RowRules); !ok {
			return err
		}
	}
	a := assembly{job: job}
	err := study.Read(job, input, func(t *study.Table) (err error) {
		a.columns = t.Columns
		a.out, err = job.Create("features")
		return err
	})
	if err != nil {
		return err
	}
	for _, name := range []string{"positions", "unanswered", "rows"} {
		job.Count(name, 0)
	}
	batch := recipe.Batch{Unit: "positions", Tasks: recipe.Stream(func(emit func(recipe.Task) error) error {
		return study.Read(job, input, func(t *study.Table) error { return cut(t, p.Engine, emit) })
	})}
	p.Engine.RunIn(&batch, job.Jobs(), engineio.Limit{})
	if err := job.Map(ctx, batch, a.add); err != nil {
		return err
	}
	job.Count("columns", int64(len(a.first.Names)))
	return a.judge(p)
}

// cut emits the rows in shards. Each is CSV, with a row's question ahead of its own cells.
func cut(t *study.Table, engine engineio.Settings, emit func(recipe.Task) error) error {
	var text bytes.Buffer
	var rows int64
	w := csv.NewWriter(&text)
	flush := func() error {
		w.Flush()
		task := recipe.Task{Args: engine, Inputs: []recipe.Blob{recipe.Inline(bytes.Clone(text.Bytes()))}, Weight: rows}
		if rows == 0 || w.Error() != nil {
			return w.Error()
		}
		text.Reset()
		rows = 0
		return emit(task)
	}
	err := t.Each(func(t *study.Table, row *study.Row) error {
		asked, err := question(t, row, engine.Dump.WantsMoves())
		if err != nil {
			return err
		}
		if err := w.Write(append(asked[:], t.Plain(row)...)); err != nil {
			return err
		}
		rows++
		if rows < maxShard && xxh3.HashString(row.FEN)%meanShard != 0 {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

// The cells of a question.
const (
	fenCell = iota
	sideCell
	startCell
	movesCell
	questionCells
)

// question returns what the engine is to be told of a row. Moves are checked
// here, where a fault still has its line.
func question(t *study.Table, row *study.Row, withMoves bool) (cells [questionCells]string, err error) {
	cells[fenCell], cells[sideCell] = row.FEN, row.Side()
	if !withMoves {
		return cells, nil
	}
	moves, start := t.Index(study.GameMoves), t.Index(study.GameStart)
	if moves < 0 {
		return cells, fmt.Errorf("the engine's dump asks for moves, but %s has no column %s: add it, or set moves = true in the study that mines the file", t.Name(), study.GameMoves)
	}
	cells[movesCell] = row.Cells[moves]
	if start >= 0 {
		cells[startCell] = row.Cells[start]
	}
	position, err := t.Position(row)
	if err != nil {
		return cells, err
	}
	if _, _, err := study.ParseHistory(cells[startCell], cells[movesCell], &position); err != nil {
		return cells, t.Errorf(row.Line, "%w", err)
	}
	return cells, nil
}

// An assembly joins shards under one header.
type assembly struct {
	job     recipe.Job
	out     recipe.Output
	columns []string // of the input
	first   summary  // over all shards so far
}

func (a *assembly) add(result recipe.Result) error {
	var shard summary
	if err := jsonfile.Load(a.job, result.Side, &shard); err != nil {
		return err
	}
	a.first.unanswered(shard.Unanswered)
	if len(shard.Names) == 0 {
		return nil
	}
	if a.first.Names == nil {
		if err := a.writeHeader(shard.Names); err != nil {
			return err
		}
	}
	if err := a.first.answered(shard.Answered, shard.Names); err != nil {
		return err
	}
	return a.out.Append(result)
}

func (a *assembly) writeHeader(names []string) error {
	for _, name := range names {
		if study.Describes(name) || slices.Contains(a.columns, name) {
			return fmt.Errorf("the engine dumps %q, but that column is taken: rename it, or if the input has its features already, name it in king.features", name)
		}
		if !startsPlainly(name) {
			return fmt.Errorf("the engine dumps %q, but a column's name must begin with a letter, a digit or _", name)
		}
	}
	return csv.NewWriter(a.out).WriteAll([][]string{slices.Concat(a.columns, names)})
}

func (a *assembly) judge(p Params) error {
	positions, unanswered := a.job.Counted("positions"), a.job.Counted("unanswered")
	missing := fmt.Sprintf("%s gave no dump for %d of %d positions, the first being %s", p.Engine.Name, unanswered, positions, a.first.Unanswered)
	switch {
	case positions == 0:
		return fmt.Errorf("%s has no rows", a.job.Inputs(input)[0].Name())
	case unanswered == positions:
		return errors.New(missing)
	case float64(unanswered) > p.MaxFailed*float64(positions):
		return fmt.Errorf("%s; raise king.max_failed (%g) to go on without them", missing, p.MaxFailed)
	case unanswered > 0:
		a.job.Warn("%s", missing)
	}
	return nil
}
