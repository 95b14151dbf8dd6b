// This file asks an engine for scores. A search's task holds bare positions, so it is done once
// whatever their format, their labels, their games' tags, their shard and the rules on scores.

package relabel

import (
	"bytes"
	"context"
	"encoding/binary"
	"iter"

	"github.com/kingmaker/kingmaker/internal/chess"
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

// A Search is a task whose input is lines of FEN, and whose Out is an int16 for each.
type Search struct {
	Engine engineio.Settings
	Limit  engineio.Limit
}

// A Question is a position that needs a score.
type Question struct {
	Position *chess.Position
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

// Ask maps the batch over the questions, and returns the answers by part. The recipe's shard
// function must call Run when it is given args.
func (t *Search) Ask(ctx context.Context, job recipe.Job, batch recipe.Batch, args any, questions iter.Seq2[Question, error]) (map[int]Answers, error) {
	if why := t.Engine.Unrepeatable(t.Limit); why != "" {
		job.NotRepeatable(why)
	}
	t.Engine.RunIn(&batch, job.Jobs(), t.Limit)
	var asked []int // by each part
	batch.Tasks = func(yield func(recipe.Task, error) bool) {
		var search cutter
		var done, weighed int64
		send := func() bool {
			task := search.take(args)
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
	c.fens, c.n = append(p.AppendFEN(c.fens, chess.Shredder), '\n'), c.n+1
	return c.n == mostSearched || c.n >= fewestSearched && p.Hash()%meanExcess == 0
}

func (c *cutter) take(args any) recipe.Task {
	defer func() { *c = cutter{} }()
	return recipe.Task{Args: args, Inputs: []recipe.Blob{recipe.Inline(c.fens)}}
}

// Run does one search.
func (t *Search) Run(ctx context.Context, s *recipe.Shard) error {
	engine, err := engineio.Open(s, t.Engine)
	if err != nil {
		return err
	}
	for line := range bytes.Lines(s.Inputs[0]) {
		position, err := chess.ParseFEN(line)
		if err != nil {
			return err
		}
		result, err := engine.Analyse(ctx, &position, t.Limit)
		if err != nil {
			return err
		}
		s.Out = binary.LittleEndian.AppendUint16(s.Out, uint16(FromEngine(result.Score, position.Turn())))
	}
	s.Count("rescored", int64(len(s.Out)/scoreSize))
	return nil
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

// An Adopter stores the first release's scores as the results of the searches that Ask would make of their positions.
type Adopter struct {
	First recipe.FirstRelease
	// Args are as for Ask.
	Args   any
	search cutter
	scores []byte
}

// Add takes the next positions with their scores. It passes over those that are not one for each, which are then searched again.
func (a *Adopter) Add(positions []chess.Position, scores []byte) error {
	if len(scores) != scoreSize*len(positions) {
		return nil
	}
	for i := range positions {
		a.scores = append(a.scores, scores[scoreSize*i:][:scoreSize]...)
		if a.search.add(&positions[i]) {
			if err := a.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush stores the search in hand.
func (a *Adopter) Flush() error {
	if a.search.n == 0 {
		return nil
	}
	made := recipe.Shard{Out: a.scores}
	made.Count("rescored", int64(a.search.n))
	a.scores = nil
	return a.First.Keep(a.search.take(a.Args), made)
}
