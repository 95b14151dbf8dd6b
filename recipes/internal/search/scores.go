package search

// This file asks for the scores of any number of positions, as rescoring does. A task holds bare positions,
// so it is done once whatever their format, their labels, their games' tags, their shard and the rules on scores.

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"
	"math"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/data/records"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// A search ends after a position whose hash says so, and not at a fixed count. Positions that are
// added or removed then change only the search that they fall in. It is a few seconds' work.
const (
	fewestSearched = 256
	meanExcess     = 512
	mostSearched   = 4096
)

const scoreSize = 2

// NoScore stands for an engine's silence among the scores of a search. No stored score is so low.
const NoScore = math.MinInt16

// WhitesScore returns White's score as records hold it, or NoScore.
func WhitesScore(s engineio.Score, mover chess.Color) int16 {
	switch {
	case !s.Known:
		return NoScore
	case s.Mate && s.Value > 0:
		return records.MateIn(2*s.Value-1, mover)
	case s.Mate:
		return records.MateIn(-2*s.Value, mover.Other())
	case mover == chess.Black:
		return records.Centipawns(-s.Value)
	}
	return records.Centipawns(s.Value)
}

// A Question is a position that needs a score.
type Question struct {
	Position *chess.Position
	// Old is White's score in the input, or NoScore.
	Old int16
	// Part is the index of the shard that will use the score. It never falls.
	Part int
	// Done is the progress once it is answered, in the batch's unit.
	Done int64
}

// Answers are the scores of one part: those in Blobs, after the first Skip.
type Answers struct {
	Blobs []recipe.Blob
	Skip  int
}

// Scores answers the questions, and returns the answers by part. unit and total label the progress bar.
func (s Search) Scores(ctx context.Context, job recipe.Job, unit string, total int64, questions iter.Seq2[Question, error]) (map[int]Answers, error) {
	batch := newBatch(unit, total)
	s.Join(job, &batch)
	var asked []int // by each part
	batch.Tasks = func(yield func(recipe.Task, error) bool) {
		var search cutter
		var done, weighed int64
		send := func() bool {
			task := search.take(args{s, true})
			task.Weight, weighed = done-weighed, done
			return yield(task, nil)
		}
		for q, err := range questions {
			if err != nil {
				yield(recipe.Task{}, err)
				return
			}
			for len(asked) <= q.Part {
				asked = append(asked, 0)
			}
			asked[q.Part]++
			done = q.Done
			if search.add(q.Position) && !send() {
				return
			}
		}
		if search.n > 0 {
			send()
		}
	}
	var results []recipe.Blob
	err := job.Map(ctx, batch, func(r recipe.Result) error {
		r.Out.Data = nil
		results = append(results, r.Out)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return deal(results, asked), nil
}

// deal gives each part as many scores as it asked for.
func deal(results []recipe.Blob, asked []int) map[int]Answers {
	answers, used := map[int]Answers{}, 0 // of the first result
	for part, wanted := range asked {
		if wanted == 0 {
			continue
		}
		mine := Answers{Skip: used}
		for wanted > 0 {
			mine.Blobs = append(mine.Blobs, results[0])
			left := int(results[0].Size)/scoreSize - used
			used += wanted
			if wanted >= left {
				results, used = results[1:], 0
			}
			wanted -= left
		}
		answers[part] = mine
	}
	return answers
}

// A cutter gathers the positions of one search after another.
type cutter struct {
	fens []byte
	n    int
}

// add reports whether the position is the last of its search.
func (c *cutter) add(p *chess.Position) bool {
	c.fens, c.n = appendFEN(c.fens, p), c.n+1
	return c.n == mostSearched || c.n >= fewestSearched && p.Hash()%meanExcess == 0
}

func (c *cutter) take(a args) recipe.Task {
	defer func() { *c = cutter{} }()
	return recipe.Task{Args: a, Inputs: []recipe.Blob{recipe.Inline(c.fens)}}
}

// Scores are the answers that a shard has not used yet.
type Scores []byte

// OpenScores returns those of a shard, given the content of its Answers' Blobs and their Skip.
func OpenScores(blobs [][]byte, skip int) Scores { return bytes.Join(blobs, nil)[skip*scoreSize:] }

// Next takes White's score for the next position that was asked about.
func (s *Scores) Next() (score int16, known bool) {
	score, *s = int16(binary.LittleEndian.Uint16(*s)), (*s)[scoreSize:]
	if score == NoScore {
		return 0, false
	}
	return score, true
}
