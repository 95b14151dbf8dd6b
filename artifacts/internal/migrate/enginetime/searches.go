package enginetime

// This file converts the searches of suites, books and resigned games.

import (
	"encoding/json"
	"fmt"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
)

type search struct {
	Engine engineio.Settings
	Limit  engineio.Limit
}

// copyAnswers takes over all that a shard's worker had remembered of a search, and modernises its engine.
// It reports false if the stage does not have that engine.
func (c *conversion) copyAnswers(old shard, s *search) bool {
	topic, _ := json.Marshal([]any{"search", s.Limit, s.Engine.Role, fingerprint(s.Engine)}) // These types always have a JSON form.
	if !c.modernise(&s.Engine) || !c.hasSameFiles(s.Engine.Role) {
		return false
	}
	if c.build == nil {
		return true
	}
	files := describeAsSecond(c.build.Inputs, old.Uses)
	if c.first {
		files = describeFiles(c.build.Inputs, old.Uses, false)
	}
	id := digest.OfString(fmt.Sprintf("topic %q %q\n%s", c.build.Code.Digest.String(), topic, files))
	if !c.copied[id] {
		c.copied[id] = true
		c.Memos.CopyToEngine(id, s.Engine.SearchTopic(s.Limit), c.Files.With(s.Engine.Role))
	}
	return true
}

// putAnswers stores a shard's own answers where the remembered ones have gaps.
func (c *conversion) putAnswers(s search, fens []string, results []engineio.Result) {
	if len(results) != len(fens) {
		return
	}
	memo := c.Memos.OfEngine(s.Engine.SearchTopic(s.Limit), c.Files.With(s.Engine.Role))
	for i, fen := range fens {
		if _, known := memo.Get(fen); !known {
			answer, _ := json.Marshal(results[i]) // A Result always has a JSON form.
			memo.Put(fen, string(answer))
		}
	}
}

func (c *conversion) suite(s shard) error {
	var old struct {
		search
		FENs []string
	}
	var results []engineio.Result
	if decode(s.Args, &old) && decode(s.Out, &results) && c.copyAnswers(s, &old.search) {
		c.putAnswers(old.search, old.FENs, results)
	}
	return nil
}

func (c *conversion) book(s shard) error {
	var old struct {
		Engine struct {
			Settings engineio.Settings
			Limit    engineio.Limit
		}
		Role string
		FENs []string
	}
	var answers []struct {
		Score   int
		Mate    bool
		NoScore bool `json:"no_score"`
		Move    string
	}
	if !decode(s.Args, &old) {
		return nil
	}
	asked := search{old.Engine.Settings, old.Engine.Limit}
	if old.Role != "" {
		asked.Engine.Role = old.Role
	}
	if !c.copyAnswers(s, &asked) || !decode(s.Out, &answers) || len(answers) != len(old.FENs) {
		return nil
	}
	var results []engineio.Result
	for i, answer := range answers {
		position, err := chess.ParseFEN(old.FENs[i])
		if err != nil {
			return nil
		}
		move, _ := chess.ParseMove(&position, answer.Move) // A finished game has none.
		results = append(results, engineio.Result{Move: move, Score: engineio.Score{Known: !answer.NoScore, Mate: answer.Mate, Value: answer.Score}})
	}
	c.putAnswers(asked, old.FENs, results)
	return nil
}

func (c *conversion) playout(s shard) error {
	var old struct{ Playout *search }
	if decode(s.Args, &old) && old.Playout != nil {
		c.copyAnswers(s, old.Playout)
	}
	return nil
}
