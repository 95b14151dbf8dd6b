// Package search is how recipes ask an engine about positions.
//
// Every answer is stored under the engine, the limit and the position, whichever recipe asked.
// Searches run as shards of one service, so they are resumed and shared like any other work.
package search

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// A Search is an engine with the limit of its searches.
type Search struct {
	Engine engineio.Settings
	Limit  engineio.Limit
}

// Join prepares a batch whose shards make the search, and notes if that cannot be repeated.
func (s Search) Join(job recipe.Job, batch *recipe.Batch) {
	s.Engine.NoteUnrepeatable(job, s.Limit)
	s.Engine.RunIn(batch, job.Jobs(), s.Limit)
}

// One answers for a position within a shard, whose next question may depend on the answer.
func (s Search) One(ctx context.Context, w recipe.Worker, position *chess.Position) (engineio.Result, error) {
	session, err := engineio.Open(w, s.Engine)
	if err != nil {
		return engineio.Result{}, err
	}
	return session.Analyse(ctx, position, s.Limit)
}

// Stored returns the answer that is stored for each position, or nil where there is none. It starts no engine.
func (s Search) Stored(job recipe.Job, positions []chess.Position) []*engineio.Result {
	stored := engineio.StoredSearches(job, s.Engine, s.Limit)
	answers := make([]*engineio.Result, len(positions))
	for i := range positions {
		answers[i] = stored.Get(&positions[i])
	}
	return answers
}

// All returns each search's answer for each position. The searches take turns through
// the positions, so that an interruption leaves some that all of them have answered.
func All(ctx context.Context, job recipe.Job, searches []Search, positions []chess.Position) ([][]*engineio.Result, error) {
	batch := newBatch("searches", int64(len(searches)*len(positions)))
	answers := make([][]*engineio.Result, len(searches))
	for i, s := range searches {
		s.Join(job, &batch)
		answers[i] = s.Stored(job, positions)
	}
	var tasks []recipe.Task
	var slots [][]*engineio.Result // where the answers of each task go
	for end := 1; end <= len(positions); end++ {
		for i, s := range searches {
			size := s.perShard()
			if end%size != 0 && end != len(positions) {
				continue
			}
			start := (end - 1) / size * size
			task, slot := s.task(positions[start:end]), answers[i][start:end]
			if !slices.Contains(slot, nil) && !job.Kept().Stored(batch, task) {
				batch.Done += task.Weight // Other shards have answered all of it.
				continue
			}
			tasks, slots = append(tasks, task), append(slots, slot)
		}
	}
	batch.Tasks = recipe.TaskList(tasks...)
	return answers, job.Map(ctx, batch, func(result recipe.Result) error {
		var found []*engineio.Result
		if err := jsonfile.Load(job, result.Out, &found); err != nil {
			return err
		}
		if len(found) != len(slots[result.Index]) || slices.Contains(found, nil) {
			return errors.New("a stored search has the wrong number of answers; run it again with --force")
		}
		copy(slots[result.Index], found)
		return nil
	})
}

// perShard groups quick searches, which cost less than storing a shard does.
func (s Search) perShard() int {
	if s.Limit.Clock != "" || s.Limit.Movetime > 100 || s.Limit.Nodes > 100_000 || s.Limit.Depth > 12 {
		return 1
	}
	return 8
}

func (s Search) task(positions []chess.Position) recipe.Task {
	var fens []byte
	for i := range positions {
		fens = appendFEN(fens, &positions[i])
	}
	return recipe.Task{Args: args{Search: s}, Inputs: []recipe.Blob{recipe.Inline(fens)}, Uses: []string{s.Engine.Role}, Weight: int64(len(positions))}
}

func appendFEN(fens []byte, position *chess.Position) []byte {
	return append(position.AppendFEN(fens, chess.Shredder), '\n')
}

// args describe a task whose input is lines of FEN. Its Out is a list of engineio.Result
// as JSON or, with ScoresOnly, White's score for each as a little-endian int16.
type args struct {
	Search
	ScoresOnly bool
}

var service = recipe.NewService("search", searchShard)

func newBatch(unit string, total int64) recipe.Batch {
	return recipe.Batch{Unit: unit, Total: total, EngineTime: &recipe.EngineTime{Service: service, Version: engineio.DialogueVersion}}
}

func searchShard(ctx context.Context, s *recipe.Shard, a args) (err error) {
	var results []engineio.Result
	for fen := range bytes.Lines(s.Inputs[0]) {
		position, err := chess.ParseFEN(fen)
		if err != nil {
			return err
		}
		result, err := a.One(ctx, s, &position)
		if err != nil {
			return err
		}
		if a.ScoresOnly {
			s.Out = binary.LittleEndian.AppendUint16(s.Out, uint16(WhitesScore(result.Score, position.Turn())))
			s.Count("rescored", 1)
		} else {
			results = append(results, result)
		}
	}
	if !a.ScoresOnly {
		s.Out, err = json.Marshal(results)
	}
	return err
}
