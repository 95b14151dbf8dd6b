// Matches among many engines: tournaments, and the search for the commit that lost Elo.

package report

import (
	"fmt"

	"github.com/kingmaker/kingmaker/internal/results/bisection"
	"github.com/kingmaker/kingmaker/internal/results/ratings"
)

type tournamentView struct {
	Title string
	Mark  mark
	ratings.Tournament
	Verdict string
	Rows    []playerRow
}

// A playerRow has its interval drawn beside it. From, At and To are percentages of the drawing's width.
type playerRow struct {
	ratings.Player
	Place        int
	From, At, To float64
}

type bisectView struct {
	Title string
	Mark  mark
	bisection.Result
}

// Short abbreviates a commit's ID.
func (bisectView) Short(id string) string { return bisection.Short(id) }

func addRankings(p *page, w *workspace) {
	for _, s := range w.targets("tournament") {
		v := tournamentView{Title: titled("Tournament", s), Mark: s.Mark()}
		if !w.load(s, ratings.Version, &v.Tournament) || len(v.Players) < 2 {
			continue
		}
		v.Verdict, _ = v.Tournament.Verdict()
		v.Rows = playerRows(v.Players)
		p.Tournaments = append(p.Tournaments, v)
		p.Tiles = append(p.Tiles, tile{Value: v.Players[0].Name, Label: titled("leads the tournament", s), Link: "tournaments"}.of(s))
	}
	for _, s := range w.targets("bisect") {
		v := bisectView{Title: titled("Bisection", s), Mark: s.Mark()}
		if !w.load(s, bisection.Version, &v.Result) {
			continue
		}
		p.Bisections = append(p.Bisections, v)
		if v.Commit != "" {
			label := fmt.Sprintf("lost Elo, at %s", percent(v.Probability))
			p.Tiles = append(p.Tiles, tile{Value: bisection.Short(v.Commit), Label: titled(label, s), Link: "bisections"}.of(s))
		}
	}
}

func playerRows(players []ratings.Player) (rows []playerRow) {
	low, high := -1.0, 1.0
	for _, player := range players {
		low, high = min(low, player.Elo-player.EloError), max(high, player.Elo+player.EloError)
	}
	across := func(elo float64) float64 { return 3 + 94*(elo-low)/(high-low) }
	for i, player := range players {
		rows = append(rows, playerRow{player, i + 1, across(player.Elo - player.EloError), across(player.Elo), across(player.Elo + player.EloError)})
	}
	return rows
}
