package pgn

import (
	"fmt"
	"testing"
)

func TestScoreComments(t *testing.T) {
	cp := func(value int32) Score { return Score{Value: value, Kind: Centipawns} }
	mate := func(plies int32) Score { return Score{Value: plies, Kind: Mate} }
	after := func(s Score) Score { s.After = true; return s }
	// Each comment follows a move of Black's.
	for _, c := range []struct {
		comment string
		side    ScoreSide
		want    Score
	}{
		{"+0.29/14 0.52s", "auto", cp(-29)},
		{"-12.57/9 1.2s, Black loses on time", "", cp(1257)},
		{"0.00/1", "", cp(0)},
		{"+0.00/1 0s", "", Score{Kind: Book}},
		{"0.00/0", "", Score{Kind: Book}},
		{"0.00/1 0.002s", "", cp(0)},
		{"+0.00/10 0s", "", cp(0)},
		{"(e5) +0.00/33 12s", "", cp(0)},
		{"+0.29/14", WhiteSide, cp(29)},
		{"-M4/20", "", mate(4)},
		{"+M1/3, Black mates", "", mate(-1)},
		{"(e7-e5 Ng1-f3) +0,31/14 3", "", cp(-31)},
		{"book", "", Score{Kind: Book}},
		{" book, mb=+0+0+0+0+0,", "", Score{Kind: Book}},
		{"d=30, pd=Nf3, pv=e5 a8=Q, wv=0.74, ", "", cp(74)},
		{"d=30,\nwv=-M15,", "", mate(-15)},
		{" ev=-0.24, d=29, n=39, ", "", cp(-24)},
		{"ev=0.24, d=29,", MoverSide, cp(-24)},
		{"ev=0.00, d=1, s=0 kN/s, n=0, pv=e5,", "", Score{Kind: Book}},
		{" [%eval 0.5] [%clk 0:03:00] ", "", after(cp(50))},
		{"Dubious.} {[%clk 0:01:00] [%eval -1.105,14]", "", after(cp(-111))},
		{"[%eval 3]", "", after(cp(300))},
		{"[%eval #-4]", "", after(mate(-8))},
		{"[%eval #4]", "", after(mate(7))},
		{"[%eval #0]", "", after(mate(-1))},
		{"[%eval 31,14]", "", cp(31)},
		{"[%eval 31,14]", MoverSide, cp(-31)},
		{"[%eval -32760,14]", "", mate(-7)},
		{"/0 0.001s", "", Score{}},
		{"0.52s", "", Score{}},
		{"1/2-1/2 was fair", "", Score{}},
		{"(0.30 -> 1.10) Dubious.", "", Score{}},
		{"booked", "", Score{}},
		{"prev=1.0", "", Score{}},
		{"} (1... c5 {+0.35/9}) {", "", Score{}},
	} {
		reader := Reader{Side: c.side}
		game := "1. e4 e5 {" + c.comment + "} 2. Nf3 Nc6 3. Bb5 a6 *\n"
		reader.Reset([]byte(game+game), 1)
		for _, reader.general = range []bool{false, true} {
			if !reader.next() || reader.game.Scores.OfMove(1) != c.want {
				t.Errorf("{%s} gives %+v, want %+v", c.comment, reader.game.Scores, c.want)
			}
		}
	}
}

func TestScoresBelongToThePositionSearched(t *testing.T) {
	for text, want := range map[string]string{
		"1. e4 {+0.10/1} e5 {+0.20/1} *":                                     "10 -20 0 ",
		"1. e4 {[%eval 0.1]} e5 {[%eval 0.2]} *":                             "0 10 20 ",
		"[Result \"*\"]\n{[%evp 0,3,18,32767,\n-29997,9]} 1. e4 e5 2. f4 *":  "18 0 -3 0 ",
		"[Result \"*\"]\n{[%evp 1,2,30,25]} 1. e4 e5 {[%eval 7,20]} 2. f4 *": "0 7 25 0 ",
	} {
		got := readAll(t, text, func(g *Game) (values string) {
			for ply := range len(g.Moves) + 1 {
				values += fmt.Sprint(g.Scores.OfPosition(ply).Value, " ")
			}
			return values
		})
		if got[0] != want {
			t.Errorf("%s gives %s, want %s", text, got[0], want)
		}
	}
}
