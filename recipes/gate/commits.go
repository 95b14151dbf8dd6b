package gate

// This file names the sides' commits in the outputs.
//
// A commit is in no key, since committing the sources, or editing a comment, changes no game. So each output
// that names commits has as its identity the digest that it would have without them.

import (
	"regexp"

	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/results/elo"
	"github.com/kingmaker/kingmaker/recipes/internal/play"
)

func namesCommits(m *elo.Match) bool { return m.CandidateCommit != "" || m.BaselineCommit != "" }

func withoutCommits(m elo.Match) *elo.Match {
	m.CandidateCommit, m.BaselineCommit = "", ""
	return &m
}

// endOfRoster matches the last of the seven tags that come first in a game.
var endOfRoster = regexp.MustCompile(`(?m)^\[Result "[^"]*"\]\n`)

func (g *gate) writePGN(pair play.Pair) error {
	if !namesCommits(&g.result) {
		return g.matchup.WritePGN(g.games, pair, "Gate")
	}
	text, err := g.matchup.AppendPGN(nil, g.job, pair, "Gate")
	if err != nil {
		return err
	}
	_, _ = g.plainGames.Write(text) // A digest takes anything.
	g.games.SetIdentity(g.plainGames.Sum())
	// The candidate has White in the first game.
	white, black := g.result.CandidateCommit, g.result.BaselineCommit
	text = endOfRoster.ReplaceAllFunc(text, func(line []byte) []byte {
		tags := append([]byte{}, line...)
		for _, tag := range [][2]string{{"WhiteCommit", white}, {"BlackCommit", black}} {
			if tag[1] != "" {
				tags = pgn.AppendTag(tags, tag[0], tag[1])
			}
		}
		white, black = black, white
		return tags
	})
	g.games.AddRows(int64(len(pair.Games)))
	_, err = g.games.Write(text)
	return err
}
