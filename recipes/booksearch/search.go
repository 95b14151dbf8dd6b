// Asking the engines what is not remembered.

package booksearch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/recipes/internal/jsonfile"
)

// A searcher has the engines take turns in one batch, so that an interruption leaves
// openings that all of them have scored. Each shard depends on its own engine alone. Answers
// are also remembered one by one, for another book, or another stretch of this one.
type searcher struct {
	job       recipe.Job
	engines   []Engine
	memos     []recipe.Memo
	positions []position
}

func (e Engine) topic() string { return fmt.Sprint("book ", e.Settings.Fingerprint(), e.Limit) }

// recall fills in the answers that are remembered.
func (s *searcher) recall() {
	for e, engine := range s.engines {
		if why := engine.Settings.Unrepeatable(engine.Limit); why != "" {
			s.job.NotRepeatable(why)
		}
		s.memos = append(s.memos, s.job.Memo(engine.topic(), engine.Settings.Role))
		for _, p := range s.positions {
			p.answers[e] = remembered(s.memos[e], p.fen)
		}
	}
}

func remembered(memo recipe.Memo, fen string) (answer *bookresult.Answer) {
	if text, ok := memo.Get(fen); !ok || json.Unmarshal([]byte(text), &answer) != nil {
		return nil
	}
	return answer
}

// A request is some positions for one engine.
type request struct {
	engine    int
	positions []position
}

// requests lists every question, in book order.
func (s *searcher) requests() (all []request) {
	for end := 1; end <= len(s.positions); end++ {
		for e, engine := range s.engines {
			if size := searchesPerShard(engine.Limit); end%size == 0 || end == len(s.positions) {
				all = append(all, request{e, s.positions[(end-1)/size*size : end]})
			}
		}
	}
	return all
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
	// Role is taken out of Engine, as it holds the engine's name.
	Role string `hash:"label"`
	FENs []string
	// Known has the answers that need no search, and nil for the others.
	Known []*bookresult.Answer `hash:"-"`
}

func (s *searcher) task(r request) recipe.Task {
	a := args{Engine: s.engines[r.engine]}
	a.Role, a.Engine.Settings.Role = a.Engine.Settings.Role, ""
	for _, p := range r.positions {
		a.FENs, a.Known = append(a.FENs, p.fen), append(a.Known, p.answers[r.engine])
	}
	return recipe.Task{Args: a, Uses: []string{a.Role}, Weight: int64(len(a.FENs))}
}

func (s *searcher) ask(ctx context.Context) error {
	requests := s.requests()
	batch := recipe.Batch{Unit: "searches", Total: int64(len(s.positions) * len(s.engines)), EngineTime: &recipe.EngineTime{Upgrade: s.upgrade}}
	for _, engine := range s.engines {
		engine.Settings.RunIn(&batch, s.job.Jobs(), engine.Limit)
	}
	batch.Tasks = func(yield func(recipe.Task, error) bool) {
		for _, r := range requests {
			if !yield(s.task(r), nil) {
				return
			}
		}
	}
	return s.job.Map(ctx, batch, func(result recipe.Result) error {
		var answers []json.RawMessage
		r := requests[result.Index]
		if err := jsonfile.Load(s.job, result.Out, &answers); err != nil || len(answers) != len(r.positions) {
			return cmp.Or(err, errors.New("a stored search has the wrong number of answers; run it again with --force"))
		}
		for i, p := range r.positions {
			p.answers[r.engine] = new(bookresult.Answer)
			if err := json.Unmarshal(answers[i], p.answers[r.engine]); err != nil {
				return err
			}
			s.memos[r.engine].Put(p.fen, string(answers[i]))
		}
		return nil
	})
}

// upgrade goes by the first release's memos, since its shards held only what those lacked.
func (s *searcher) upgrade(first recipe.FirstRelease) error {
	var memos []recipe.Memo
	for _, engine := range s.engines {
		memos = append(memos, first.Memo(engine.topic(), engine.Settings.Role))
	}
	for _, r := range s.requests() {
		var answers []*bookresult.Answer
		for _, p := range r.positions {
			answers = append(answers, remembered(memos[r.engine], p.fen))
		}
		if slices.Contains(answers, nil) {
			continue
		}
		out, err := json.Marshal(answers)
		if err == nil {
			err = first.Keep(s.task(r), recipe.Shard{Out: out})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func search(ctx context.Context, s *recipe.Shard, a args) error {
	a.Engine.Settings.Role = a.Role
	session, err := engineio.Open(s, a.Engine.Settings)
	if err != nil {
		return err
	}
	answers := make([]bookresult.Answer, len(a.FENs))
	for i, fen := range a.FENs {
		if a.Known[i] != nil {
			answers[i] = *a.Known[i]
			continue
		}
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
