// Package ratings ranks the players of a tournament, and defines its result file.
package ratings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/results/elo"
)

// Version is that of the result file's format.
const Version = 1

// A Tournament is the content of tournament.json.
type Tournament struct {
	Version int    `json:"version"`
	Limit   string `json:"limit"`
	// Players come best first.
	Players []Player `json:"players"`
	Matches []Match  `json:"matches"`
}

// A Player is one row of the ranking.
type Player struct {
	Name   string `json:"name"`
	Commit string `json:"commit,omitempty"`
	// Elo is counted from the mean of all the players. EloError is half the width of its 95% interval.
	Elo      float64 `json:"elo"`
	EloError float64 `json:"elo_error"`
	// BetterThanNext is the chance that it is stronger than the player below it. The last has none.
	BetterThanNext *float64 `json:"better_than_next"`
	Wins           int      `json:"wins"`
	Draws          int      `json:"draws"`
	Losses         int      `json:"losses"`
}

// Games returns how many it played.
func (p Player) Games() int { return p.Wins + p.Draws + p.Losses }

// Score returns its share of the points.
func (p Player) Score() float64 { return (float64(p.Wins) + float64(p.Draws)/2) / float64(p.Games()) }

// EloText returns its rating with the error.
func (p Player) EloText() string { return fmt.Sprintf("%+.1f ± %.1f", p.Elo, p.EloError) }

// A Match is what two players made of each other, from the first's side.
type Match struct {
	First  string    `json:"first"`
	Second string    `json:"second"`
	Pairs  elo.Pairs `json:"pairs"`
	elo.Estimate
	// SpeedRatio is the first's speed over the second's, if they were given equal time.
	SpeedRatio float64 `json:"speed_ratio,omitempty"`
}

// A Pair is two games from one opening.
type Pair struct {
	// First and Second are the players' indexes.
	First, Second int
	// Opening is the same for the pairs, of any players, that had the same opening.
	Opening int
	// Halves holds the first player's half-points in each game.
	Halves [2]int
}

// Rank fills in the players' figures, and sorts them. Each must be linked to each other by some chain of pairs.
func Rank(players []Player, pairs []Pair) ([]Player, error) {
	fitted, err := fit(len(players), pairs)
	if err != nil {
		return nil, err
	}
	players = slices.Clone(players)
	for _, pair := range pairs {
		for _, halves := range pair.Halves {
			players[pair.First].addGame(halves)
			players[pair.Second].addGame(2 - halves)
		}
	}
	order := make([]int, len(players))
	for i := range players {
		order[i] = i
		players[i].Elo, players[i].EloError = round(fitted.elo(i), 2), round(fitted.eloError(i), 2)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(players[j].Elo, players[i].Elo) })
	var ranked []Player
	for place, i := range order {
		if place+1 < len(order) {
			players[i].BetterThanNext = new(round(fitted.chanceBetter(i, order[place+1]), 4))
		}
		ranked = append(ranked, players[i])
	}
	return ranked, nil
}

func (p *Player) addGame(halves int) {
	switch halves {
	case 0:
		p.Losses++
	case 1:
		p.Draws++
	default:
		p.Wins++
	}
}

// round drops the digits in which kinds of CPU differ. Adding 0 turns -0 into 0.
func round(x float64, places int) float64 {
	return math.Round(x*math.Pow10(places))/math.Pow10(places) + 0
}

// clearChance is the chance of being better at which a lead counts as shown, as it does in a gate.
const clearChance = 0.975

// Verdict says whether the tournament has a winner.
func (t Tournament) Verdict() (text string, hasWinner bool) {
	first, second := t.Players[0], t.Players[1]
	if *first.BetterThanNext >= clearChance {
		return first.Name + " is the strongest", true
	}
	return fmt.Sprintf("%s leads %s, which may be chance", first.Name, second.Name), false
}
