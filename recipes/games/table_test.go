package games

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess/pgn"
)

// describe lists each game of a text as its line, and its fault or its plies, result and White's tags.
func describe(t *testing.T, table string) (games []string) {
	t.Helper()
	text, err := asPGN(strings.NewReader(table))
	if err != nil {
		t.Fatal(err)
	}
	for g, err := range pgn.Read(text) {
		switch {
		case err != nil:
			return append(games, err.Error())
		case g.Fault != nil:
			games = append(games, fmt.Sprintf("%d: %s", g.Fault.Line, g.Fault.Cause))
		default:
			games = append(games, strings.TrimSpace(fmt.Sprintln(g.Line, len(g.Moves), g.Result, g.Tags.Get("White"), g.Tags.Get("WhiteElo"))))
		}
	}
	return games
}

func TestTablesOfGames(t *testing.T) {
	for table, want := range map[string]string{
		"winner,white_id,white_rating,moves\nwhite,al,1500,e4 e5\n\nBo,Bo,9,d4\ndraw,\"c\"\"d\",1,\n": `2 2 1-0 al 1500|4 1 1-0 Bo 9|5 0 1/2-1/2 c"d 1`,
		"Games\r\nResult;AN\r\n0-1;1. e4 { [%clk 0:01:00] } e5 0-1\r\nResult;AN\r\n;1. d4 1-0\r\n":    "3 2 0-1|5 1 1-0",
		"id,pgn\n1,\"[White \"\"A\"\"]\n\n1. e4 1-0\n\"\n2,\"[White \"\"B\"\"]\n\n1. e5 0-1\"\n":      "2 1 1-0 A|8: illegal move 1. e5",
		"result,moves\n1-0,\"['e4', 'e5']\"\n":                                                        "2 2 1-0",
		"result,moves\n1-0,e4 {open\n0-1,d4\n":                                                        "2: unclosed comment|3 1 0-1",
		"result,moves\n1,e4\n1-0,40\n1-0,e4,e5\n1-0,e\"4\n": "2: the result \"1\" is not white, black, draw, 1-0, 0-1 or 1/2-1/2|" +
			"3: the column moves holds 40, and no moves|4: the row has 3 cells, and the header 2|5: bare \" in non-quoted-field",
		"id,winner,moves\ng1,white,e4\nTotal,,\n":                          "2 1 1-0|3: the row has neither moves nor a result, and so is no game",
		"Good moves, bad moves\n[White \"A\"]\n1. e4 {moves,result} 1-0\n": "2 1 1-0 A",
	} {
		if got := strings.Join(describe(t, table), "|"); got != want {
			t.Errorf("%q gives\n%s, want\n%s", table, got, want)
		}
	}
}

func FuzzTableOfGames(f *testing.F) {
	f.Add("white,al,\"e4 e5\"\ndraw,b,\"[Event \"\"x\"\"]\n1. d4\"\n")
	f.Fuzz(func(t *testing.T, rows string) {
		for _, game := range describe(t, "winner,white,moves\n"+rows) {
			var line int
			if _, err := fmt.Sscanf(game, "%d", &line); err != nil || line < 2 || line > strings.Count(rows, "\n")+2 {
				t.Errorf("%q is not on a line of %q", game, rows)
			}
		}
	})
}
