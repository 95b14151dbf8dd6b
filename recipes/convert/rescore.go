// This file asks an engine for scores. A search's task holds bare positions, so it is done
// once whatever their format, their labels, their file and the rules on scores.

package convert

import (
	"context"
	"encoding/binary"
	"io"
	"sync"

	"github.com/kingmaker/kingmaker/internal/data/posfilter"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/recipes/internal/relabel"
)

// A search ends after a position whose hash says so, and not at a fixed count. Records that are
// added or removed then change only the search that they fall in. It is a few seconds' work.
const (
	fewestSearched = 256
	meanExcess     = 512
	mostSearched   = 4096
)

// asked is the format of a search's input, which keeps all of a position.
const asked = records.Marlin

// A search is a task whose Out is an int16 for each position of its input.
type search struct {
	Engine engineio.Settings
	Limit  engineio.Limit
}

// rescore returns the scores for each chunk of the input, in pieces.
func (c *conversion) rescore(ctx context.Context, pass posfilter.Pass) (map[int][]recipe.Blob, error) {
	if why := c.Engine.Unrepeatable(c.Rescore.Limit); why != "" {
		c.job.NotRepeatable(why)
	}
	var size int64
	for _, file := range c.job.Inputs("data") {
		size += file.Size()
	}
	const fewestBytes = 2 // that a position takes in any format
	a := args{Search: &search{c.Engine.Asking(size / fewestBytes), c.Rescore.Limit}}

	var mutex sync.Mutex
	var chunkOf []int // each task
	batch := recipe.Batch{Unit: "positions", EngineTime: &recipe.EngineTime{}}
	c.Engine.RunIn(&batch, c.job.Jobs(), c.Rescore.Limit)
	batch.Tasks = c.tasks(ctx, func(i int, chunk records.Chunk) (tasks []recipe.Task, err error) {
		err = eachQuestion(chunk, pass.BeforeScores(), c.SkipDamaged, func(positions []byte, n int64) {
			tasks = append(tasks, recipe.Task{Args: a, Inputs: []recipe.Blob{recipe.Inline(positions)}, Weight: n})
		})
		if err != nil {
			return nil, err
		}
		mutex.Lock()
		defer mutex.Unlock()
		for range tasks {
			chunkOf = append(chunkOf, i)
		}
		return tasks, nil
	})
	scores := map[int][]recipe.Blob{}
	return scores, c.job.Map(ctx, batch, func(r recipe.Result) error {
		mutex.Lock()
		defer mutex.Unlock()
		r.Out.Data = nil
		scores[chunkOf[r.Index]] = append(scores[chunkOf[r.Index]], r.Out)
		return nil
	})
}

// eachQuestion cuts the positions of a chunk that the filter admits into the inputs of searches.
func eachQuestion(chunk records.Chunk, pass posfilter.Pass, skipDamaged bool, each func(positions []byte, n int64)) error {
	var (
		positions  []byte
		n          int64
		leaf, bare records.Record
	)
	filter, thins, format := posfilter.New(nil, pass), pass.Rules.Thins(), asked.Spec()
	_, err := eachGame(chunk, skipDamaged, func(game []records.Record, _ []byte) error {
		for i := range game {
			r := admit(filter, thins, &game[i], &leaf)
			if r == nil {
				continue
			}
			bare.Position = r.Position
			if positions, n = format.Append(positions, &bare), n+1; n == mostSearched || n >= fewestSearched && r.Position.Hash()%meanExcess == 0 {
				each(positions, n)
				positions, n = nil, 0
			}
		}
		return nil
	})
	if n > 0 {
		each(positions, n)
	}
	return err
}

func (t *search) run(ctx context.Context, s *recipe.Shard) error {
	engine, err := engineio.Open(s, t.Engine)
	if err != nil {
		return err
	}
	var record records.Record
	for r := (records.Chunk{Format: asked, Data: s.Inputs[0]}).Reader(); ; {
		if err := r.Next(&record); err == io.EOF {
			break
		} else if err != nil {
			return err
		}
		result, err := engine.Analyse(ctx, &record.Position, t.Limit)
		if err != nil {
			return err
		}
		s.Out = binary.LittleEndian.AppendUint16(s.Out, uint16(relabel.FromEngine(result.Score, record.Position.Turn())))
	}
	s.Count("rescored", int64(len(s.Out)/2))
	return nil
}
