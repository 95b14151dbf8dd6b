package ratings

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/kingmaker/kingmaker/internal/results/elo"
)

func named(n int) (players []Player) {
	for i := range n {
		players = append(players, Player{Name: strconv.Itoa(i)})
	}
	return players
}

// simulate plays a round robin or a gauntlet whose expected scores follow the ratings. An opening favours one colour,
// and suits some players better than others, whomever they meet.
func simulate(random *rand.Rand, truth []float64, openings int, gauntlet bool) (pairs []Pair) {
	for opening := range openings {
		bias, suits := 0.3*(2*random.Float64()-1), make([]float64, len(truth))
		for i := range suits {
			suits[i] = 0.35 * (2*random.Float64() - 1)
		}
		for second := range truth {
			for first := second + 1; first < len(truth) && (second == 0 || !gauntlet); first++ {
				mean := 1 / (1 + math.Pow(10, (truth[second]-truth[first])/400))
				pair := Pair{First: first, Second: second, Opening: opening}
				for game, colour := range []float64{bias, -bias} {
					score := mean + min(mean, 1-mean)*(colour+suits[first]-suits[second])
					draws, luck := 0.8*min(score, 1-score), random.Float64()
					if luck < score-draws/2 {
						pair.Halves[game] = 2
					} else if luck < score+draws/2 {
						pair.Halves[game] = 1
					}
				}
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

func TestIntervalsHoldTheTrueRatings(t *testing.T) {
	for _, c := range []struct {
		truth    []float64
		openings int
		gauntlet bool
	}{
		{[]float64{-90, -20, 0, 30, 80}, 100, false},
		{[]float64{-150, -10, 10, 150}, 30, false},
		{[]float64{0, -60, 20, 40}, 100, true},
	} {
		random := rand.New(rand.NewPCG(1, uint64(c.openings)))
		held, tried := 0, 0
		for range 600 {
			ranked, err := Rank(named(len(c.truth)), simulate(random, c.truth, c.openings, c.gauntlet))
			if err != nil {
				t.Fatal(err)
			}
			for _, player := range ranked {
				i, _ := strconv.Atoi(player.Name)
				tried++
				if math.Abs(player.Elo-c.truth[i]) <= player.EloError {
					held++
				}
			}
		}
		share := float64(held) / float64(tried)
		t.Logf("%+v: %.1f%%", c, 100*share)
		if share < 0.93 || share > 0.97 {
			t.Errorf("%+v: the intervals hold the truth %.1f%% of the time", c, 100*share)
		}
	}
}

func pairsOf(first, second int, counts elo.Pairs) (pairs []Pair) {
	for halves, count := range counts {
		for range count {
			pairs = append(pairs, Pair{First: first, Second: second, Opening: len(pairs), Halves: [2]int{halves / 2, halves - halves/2}})
		}
	}
	return pairs
}

func TestTwoPlayersGetTheFiguresOfAGate(t *testing.T) {
	counts := elo.Pairs{34, 54, 63, 64, 75}
	ranked, err := Rank(named(2), pairsOf(1, 0, counts))
	if err != nil {
		t.Fatal(err)
	}
	want, best := counts.Estimate(), ranked[0]
	if best.Name != "1" || math.Abs(2*best.Elo-*want.Elo) > 0.02 || math.Abs(2*best.EloError-*want.EloError) > 0.4 ||
		math.Abs(*best.BetterThanNext-*want.LOS) > 0.001 || best.Games() != 580 || best.Wins != ranked[1].Losses {
		t.Errorf("got %+v, want half of %s", ranked, want.EloText())
	}
}

// The games are those of a round robin at depth 2, and the ratings what `ordo -a 0 -z 200.24` made of its PGN.
func TestRatingsAgreeWithOrdos(t *testing.T) {
	players := []Player{{Name: "squire"}, {Name: "material"}, {Name: "stockfish"}, {Name: "classical"}}
	want := map[string]float64{"stockfish": 153.0, "squire": 112.1, "classical": -38.6, "material": -226.4}
	var pairs []Pair
	for sides, counts := range map[[2]int]elo.Pairs{
		{1, 0}: {11, 0, 0, 1, 0}, {2, 0}: {3, 1, 3, 1, 4}, {2, 1}: {0, 0, 4, 0, 8},
		{3, 0}: {5, 1, 3, 1, 2}, {3, 1}: {1, 0, 4, 0, 7}, {3, 2}: {8, 0, 4, 0, 0},
	} {
		pairs = append(pairs, pairsOf(sides[0], sides[1], counts)...)
	}
	ranked, err := Rank(players, pairs)
	if err != nil {
		t.Fatal(err)
	}
	for _, player := range ranked {
		if math.Abs(player.Elo-want[player.Name]) > 0.1 {
			t.Errorf("%s has %g, want %g", player.Name, player.Elo, want[player.Name])
		}
	}
}

func TestAPlayerThatWinsEverythingHasAFiniteRating(t *testing.T) {
	for _, openings := range []int{1, 50} {
		var pairs []Pair
		for opening := range openings {
			pairs = append(pairs, Pair{1, 0, opening, [2]int{1, 1}}, Pair{2, 0, opening, [2]int{2, 2}}, Pair{2, 1, opening, [2]int{2, 2}})
		}
		ranked, err := Rank(named(3), pairs)
		if _, unwritable := json.Marshal(ranked); err != nil || unwritable != nil {
			t.Fatal(err, unwritable)
		}
		_, hasWinner := Tournament{Players: ranked}.Verdict()
		if got := fmt.Sprint(ranked[0].Name, " ", hasWinner, " ", *ranked[1].BetterThanNext); got != fmt.Sprint("2 ", openings > 1, " 0.5") {
			t.Errorf("%d openings give %s: %+v", openings, got, ranked)
		}
	}
	if _, err := Rank(named(3), []Pair{{First: 1}}); err == nil {
		t.Error("a player with no games was ranked")
	}
}
