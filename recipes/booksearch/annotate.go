// Writing an opening back as it came, with the engines' scores added.

package booksearch

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess/openings"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/results/bookresult"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

const maxEvalTag = "MaxEval"

func annotated(line openings.Line, engines []bookresult.Engine, answers []bookresult.Answer) string {
	if line.Game != nil {
		i, score := bookresult.Largest(answers)
		return withTag(line.Game, strings.TrimSuffix(fmt.Sprintf("%d by %s, %s", score, engines[i].Name, answers[i].Move), ", "))
	}
	var parts []string
	for i, answer := range answers {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %d %s", engines[i].Name, answer.Score, answer.Move)))
	}
	return line.Record.WithComment(strings.Join(parts, ", ")) + "\n"
}

var closingToken = regexp.MustCompile(`(\*|1-0|0-1|1/2-1/2)$`)

// withTag keeps a game's tags and movetext, but not the blank lines, spaces and line ends of whatever saved it.
func withTag(game *pgn.Game, maxEval string) string {
	var text []byte
	for _, tag := range game.Tags {
		if string(tag.Name) != maxEvalTag {
			text = pgn.AppendTag(text, string(tag.Name), tag.Value())
		}
	}
	text = append(pgn.AppendTag(text, maxEvalTag, maxEval), '\n')
	movetext := strings.TrimSpace(unpack.String(game.Text[min(len(game.Header), len(game.Text)):]))
	if !closingToken.MatchString(movetext) {
		movetext += "\n" + game.Result.String() // Without one, other programs run two games together.
	}
	for line := range strings.Lines(movetext) {
		line = strings.TrimSpace(line)
		if line != "" {
			text = append(append(text, line...), '\n')
		}
	}
	return string(text) + "\n"
}
