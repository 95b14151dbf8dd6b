package play

// This file reads games as the first release stored them, which is as the PGN that AppendPGN writes.

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/recipe"
)

var errNotOurPGN = errors.New("these are not games as the first release stored them")

// TranscriptOfPGN converts games that were played with that limit.
func TranscriptOfPGN(text []byte, limit engineio.Limit) (transcript []byte, _ error) {
	parts := strings.Split(string(text), "\n\n")
	for n := 0; 2*n+1 < len(parts); n++ {
		tags, moves := parts[2*n], parts[2*n+1]
		g := &Game{players: [2]Player{{Limit: limit}, {Limit: limit}}}
		if _, rest, found := strings.Cut(tags, "\n[FEN \""); found {
			g.opening.FEN, _, _ = strings.Cut(rest, `"`)
		}
		if err := g.readMoves(moves); err != nil {
			return nil, err
		}
		// Nothing may be lost or misread.
		if !bytes.HasSuffix(g.AppendPGN(nil, "", ""), []byte("\n\n"+moves+"\n\n")) {
			return nil, errNotOurPGN
		}
		transcript = g.AppendTranscript(transcript)
	}
	return transcript, nil
}

var ourToken = regexp.MustCompile(`\{[^}]*\}|\S+`)

func (g *Game) readMoves(text string) error {
	_, board, err := g.opening.replay()
	tokens := ourToken.FindAllString(text, -1)
	if err != nil || len(tokens) < 2 {
		return errNotOurPGN
	}
	if err := g.readEnd(tokens[len(tokens)-2], tokens[len(tokens)-1]); err != nil {
		return err
	}
	for _, token := range tokens[:len(tokens)-1] {
		comment, isComment := strings.CutPrefix(token, "{")
		switch comment, _, _ = strings.Cut(strings.TrimSuffix(comment, "}"), ","); {
		case strings.HasSuffix(token, "."), isComment && len(g.searches) == 0:
		case !isComment:
			move, err := chess.ParseMove(&board.Position, token)
			if err != nil {
				return err
			}
			board.Play(move)
			g.moves, g.searches = append(g.moves, move), append(g.searches, engineio.Result{})
		case comment == "book":
			g.opening.Moves, g.searches = g.moves, nil
		default:
			readComment(comment, &g.searches[len(g.searches)-1])
		}
	}
	return nil
}

func (g *Game) readEnd(comment, result string) error {
	for _, g.Result = range storedResults {
		for _, e := range endings {
			g.End = e.end
			if g.Result.String() == result && strings.HasSuffix(comment, g.closingWords()+"}") {
				return nil
			}
		}
	}
	return errNotOurPGN
}

// readComment undoes describe. What it cannot read shows when the game is written again.
func readComment(comment string, search *engineio.Result) {
	for word := range strings.FieldsSeq(comment) {
		if spent, err := time.ParseDuration(word); err == nil {
			search.Elapsed = spent
		}
		score, depth, found := strings.Cut(word, "/")
		if !found {
			continue
		}
		search.Depth, _ = strconv.Atoi(depth)
		number, _ := strconv.ParseFloat(strings.Replace(score, "M", "", 1), 64)
		search.Score = engineio.Score{Known: true, Value: int(math.Round(100 * number))}
		if strings.Contains(score, "M") {
			search.Score = engineio.Score{Known: true, Mate: true, Value: int(math.Ceil(number / 2))}
		}
	}
}

// upgrade takes over the pairs of a gate.
func (m *Match) upgrade(job recipe.Job, first recipe.FirstRelease) error {
	for _, old := range first.Shards() {
		var t pairTask
		var was struct {
			Candidate, Baseline engineio.Settings
			Rules               struct{ Limit engineio.Limit }
		}
		made, err := old.Load(job)
		if err != nil || json.Unmarshal(old.Args, &t) != nil || json.Unmarshal(old.Args, &was) != nil {
			continue
		}
		t.Purpose = m.Purpose
		t.Sides = [2]Side{{Engine: was.Candidate, Limit: was.Rules.Limit}, {Engine: was.Baseline, Limit: was.Rules.Limit}}
		made.Out, err = TranscriptOfPGN(made.Out, was.Rules.Limit)
		if err != nil {
			continue
		}
		if err := first.Keep(t.task(job), made); err != nil {
			return err
		}
	}
	return nil
}
