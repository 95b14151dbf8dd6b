package engineio

// This file keeps an engine's answers, under the engine and the question alone.

import (
	"encoding/json"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

// topic names one kind of question to an engine. The graph adds the engine's binary and files.
func (s Settings) topic(kind string, detail any) string {
	topic, _ := json.Marshal([]any{DialogueVersion, kind, detail, s.Fingerprint()}) // These types always have a JSON form.
	return string(topic)
}

// storedAnswers opens the answers to one kind of question.
func (s *Session) storedAnswers(kind string, detail any) recipe.Memo {
	if s.answers == nil {
		return forgetful{}
	}
	return s.answers.Answers(s.settings.topic(kind, detail), s.settings.Role)
}

// memo is storedAnswers, unless the settings say to keep none.
func (s *Session) memo(kind string, detail any) recipe.Memo {
	if s.settings.Forget {
		return forgetful{}
	}
	return s.storedAnswers(kind, detail)
}

type forgetful struct{}

func (forgetful) Get(string) (string, bool) { return "", false }
func (forgetful) Put(string, string)        {}

// Searches are the stored results of one engine's searches with one limit.
type Searches struct{ memo recipe.Memo }

// StoredSearches opens what Session.Analyse has stored, with no session.
func StoredSearches(store recipe.AnswerStore, settings Settings, limit Limit) Searches {
	return Searches{store.Answers(settings.SearchTopic(limit), settings.Role)}
}

// SearchTopic is the topic under which searches with that limit are stored, each as a Result in JSON under its FEN.
func (s Settings) SearchTopic(limit Limit) string { return s.topic("search", limit) }

// Get returns the result for a position, or nil.
func (s Searches) Get(position *chess.Position) (result *Result) {
	answer, ok := s.memo.Get(position.FEN())
	if !ok || json.Unmarshal([]byte(answer), &result) != nil {
		return nil
	}
	return result
}

func (s Searches) put(position *chess.Position, result Result) {
	answer, _ := json.Marshal(result) // A Result always has a JSON form.
	s.memo.Put(position.FEN(), string(answer))
}
