package merged

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	notnil "github.com/notnil/chess"

	"github.com/kingmaker/kingmaker/artifacts"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sample"
	"github.com/kingmaker/kingmaker/recipes/games"
	"github.com/kingmaker/kingmaker/recipes/internal/studytest"
)

const (
	// Black is mated at ply 33, and is in check at plies 31, 29 and 21.
	opera     = "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7 O-O-O Rd8 Rxd7 Rxd7 Rd1 Qe6 Bxd7+ Nxd7 Qb8+ Nxb8 Rd8 "
	fools     = "f3 e5 g4 Qh4 "
	shuffling = "Nf3 Nf6 Ng1 Ng8 "
)

// draw has 44 plies, so its window is plies 20 to 24.
var draw = strings.Repeat(shuffling, 11) + "1/2-1/2\n\n"

func defaults() Params {
	p := studytest.Defaults[Params]()
	p.Mining.Rules.MinPieces = 6 // Little is left at the end of the opera game.
	return p
}

func mineText(t *testing.T, p Params, pgn string, shardSize int) studytest.Result {
	t.Helper()
	read := studytest.Defaults[games.Params]()
	read.ShardSize, read.Dedupe = shardSize, false
	return studytest.Build(t, "merged",
		&artifacts.Stage{Recipe: Recipe.With("king", p), Inputs: []artifacts.Input{{Role: "games", Stage: "games", Output: "index"}}},
		&artifacts.Stage{
			Name: "games", Recipe: games.Recipe.With("games", read),
			Inputs:  []artifacts.Input{{Role: "pgn", Path: "in.pgn", Data: []byte(pgn)}},
			Outputs: []artifacts.Output{{Name: "index"}, {Name: "sources"}, {Name: "summary"}, {Name: "rejected"}},
		})
}

func TestPositivesStepBackOutOfCheck(t *testing.T) {
	for before, ply := range map[int]int{0: 27, 2: 27, 6: 27, 8: 25, 10: 23} {
		p := defaults()
		p.Mining.PliesBefore = before
		row := mineText(t, p, opera+"1-0\n\n"+draw, 1<<20).Rows()[0]

		oracle := notnil.NewGame()
		for _, move := range strings.Fields(opera)[:ply] {
			if err := oracle.MoveStr(move); err != nil {
				t.Fatal(err)
			}
		}
		want := fmt.Sprint(oracle.FEN(), " 1 b ", ply, " 33")
		if got := strings.Join([]string{row["fen"], row["label"], row["mated_color_or_sampled_color"], row["ply"], row["total_plies"]}, " "); got != want {
			t.Errorf("%d plies before: got %s, want %s", before, got, want)
		}
	}
}

func TestEveryGameIsAccountedFor(t *testing.T) {
	pgn := opera + "1-0\n\n" + opera + "0-1\n\n" + opera + "*\n\n" + fools + "0-1\n\n" + shuffling + "1-0\n\n" + shuffling + "1/2-1/2\n\n" +
		strings.Repeat(draw, 5) + "[FEN \"7k/8/6K1/8/8/8/8/Q7 b - - 0 1\"]\n\nKg8 Qa8 1-0\n"
	got := fmt.Sprint(mineText(t, defaults(), pgn, 1<<20).Built().Counts)
	want := "[{games 12} {no_usable_result 2} {not_mate_or_draw 1} {endgame_mates 1} {early_mates 1} {draws_without_window 1} {positives 1} {control_pool 5} {controls 3}]"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheWindowIncludesBothEnds(t *testing.T) {
	p := defaults()
	p.Mining.ControlsPerGame, p.ControlRatio = 100, 100
	var plies []string
	for _, row := range mineText(t, p, draw+opera+"1-0\n", 1<<20).Rows() {
		plies = append(plies, row["ply"])
	}
	if got := strings.Join(plies, " "); got != "20 21 22 23 24 25" { // The last is the positive.
		t.Errorf("plies are %s", got)
	}
}

func TestControlsAreDrawnEvenly(t *testing.T) {
	// The games all differ, and each has a window of plies 0 to 3.
	pgn := strings.Repeat(opera+"1-0\n\n", 4)
	for i := range 8 * 8 * 7 {
		pgn += fmt.Sprintf("%c4 %c5 %c3 %c6 1/2-1/2\n\n", 'a'+i%8, 'a'+i/8%8, 'a'+(i%8+1+i/64)%8, 'a'+(i/8+1)%8)
	}
	p := defaults()
	p.Mining.Rules.MinPly, p.Mining.Rules.EndGuard, p.ControlRatio = 0, 1, 100
	result := mineText(t, p, pgn, 1<<20)
	var tally [4]int
	for _, row := range result.Rows()[4:] {
		ply, _ := strconv.Atoi(row["ply"])
		tally[ply]++
	}
	for ply, n := range tally {
		if n < 70 || n > 130 {
			t.Errorf("ply %d was picked %d times of 400", ply, n)
		}
	}
	result.Check("control_spread", recipe.Pass, "")
}

func TestRowsFollowFromTheSeedAndNotTheShards(t *testing.T) {
	if testing.Short() {
		t.Skip("reads the sample three times")
	}
	p := studytest.Defaults[Params]()
	p.ControlRatio = 1
	whole := mineText(t, p, string(sample.PGN), 4<<20).Built().Text
	if mineText(t, p, string(sample.PGN), 1<<17).Built().Text != whole {
		t.Error("smaller shards gave other rows")
	}
	p.Mining.Seed++
	if mineText(t, p, string(sample.PGN), 4<<20).Built().Text == whole {
		t.Error("another seed gave the same rows")
	}
}

func TestAnEmptyStudyNamesTheRule(t *testing.T) {
	for says, pgn := range map[string]string{
		"none of 1 games ends in a mate":          draw,
		"1 come too early for king.min_ply (20)":  fools + "0-1\n\n" + draw,
		"none of 1 games is drawn":                opera + "1-0\n",
		"none of 1 drawn games has a middlegame ": opera + "1-0\n\n" + shuffling + "1/2-1/2\n",
	} {
		mineText(t, defaults(), pgn, 1<<20).Fails(says)
	}
}
