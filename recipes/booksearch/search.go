// Asking the engines what is not remembered.

package booksearch

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// A searcher has the engines take turns in one batch, so that an interruption
// leaves openings that all of them have scored. That batch's shards depend on
// every engine, so each engine also has a memo that depends on it alone: editing
// one then costs no search by the others.
type searcher struct {
	job       recipe.Job
	engines   []Engine
	memos     []recipe.Memo
	positions []position
}

// recall fills in the answers that are remembered.
func (s *searcher) recall() {
	for e, engine := range s.engines {
		if why := engine.Settings.Unrepeatable(engine.Limit); why != "" {
			s.job.NotRepeatable(why)
		}
		memo := s.job.Memo(fmt.Sprint("book ", engine.Settings.Fingerprint(), engine.Limit), engine.Settings.Role)
		s.memos = append(s.memos, memo)
		for _, p := range s.positions {
			var answer bookresult.Answer
			if text, ok := memo.Get(p.fen); ok && json.Unmarshal([]byte(text), &answer) == nil {
				p.answers[e] = &answer
			}
		}
	}
}

// A request is some positions for one engine.
type request struct {
	engine    int
	positions []position
}

// requests lists the open questions, in book order.
func (s *searcher) requests() (all []request, searches int64) {
	open := make([][]position, len(s.engines))
	for i, p := range s.positions {
		for e, engine := range s.engines {
			if p.answers[e] == nil {
				open[e] = append(open[e], p)
				searches++
			}
			if len(open[e]) == searchesPerShard(engine.Limit) || len(open[e]) > 0 && i == len(s.positions)-1 {
				all, open[e] = append(all, request{e, open[e]}), nil
			}
		}
	}
	return all, searches
}

// searchesPerShard groups quick searches, which cost less than storing a shard does.
func searchesPerShard(limit engineio.Limit) int {
	if limit.Clock != "" || limit.Movetime > 100 || limit.Nodes > 100_000 || limit.Depth > 12 {
		return 1
	}
	return 8
}

type args struct {
	Engine Engine
	FENs   []string
}

func (s *searcher) ask(ctx context.Context) error {
	requests, searches := s.requests()
	batch := recipe.Batch{Unit: "searches", Total: searches, Limit: s.job.Jobs()}
	for _, engine := range s.engines {
		batch.Uses = append(batch.Uses, engine.Settings.Role)
		batch.Limit = min(batch.Limit, engine.Settings.Processes(s.job.Jobs()))
	}
	batch.Tasks = func(yield func(recipe.Task, error) bool) {
		for _, r := range requests {
			a := args{Engine: s.engines[r.engine]}
			for _, p := range r.positions {
				a.FENs = append(a.FENs, p.fen)
			}
			if !yield(recipe.Task{Args: a, Weight: int64(len(a.FENs))}, nil) {
				return
			}
		}
	}
	return s.job.Map(ctx, batch, func(result recipe.Result) error {
		var answers []json.RawMessage
		if err := jsonfile.Load(s.job, result.Out, &answers); err != nil {
			return err
		}
		r := requests[result.Index]
		for i, p := range r.positions {
			if err := json.Unmarshal(answers[i], &p.answers[r.engine]); err != nil {
				return err
			}
			s.memos[r.engine].Put(p.fen, string(answers[i]))
		}
		return nil
	})
}

func search(ctx context.Context, s *recipe.Shard, a args) error {
	session, err := engineio.Open(s, a.Engine.Settings)
	if err != nil {
		return err
	}
	answers := make([]bookresult.Answer, len(a.FENs))
	for i, fen := range a.FENs {
		position, err := chess.ParseFEN(fen)
		if err != nil {
			return err
		}
		result, err := session.Analyse(ctx, &position, a.Engine.Limit)
		if err != nil {
			return err
		}
		answers[i] = bookresult.Answer{Score: result.Score.Value, Mate: result.Score.Mate, NoScore: !result.Score.Known}
		if result.Move != chess.NoMove {
			answers[i].Move = result.Move.UCI(position.NeedsChess960())
		}
	}
	s.Out, err = json.Marshal(answers)
	return err
}
