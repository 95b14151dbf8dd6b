package trace

import "testing"

const najdorf = `[Event "A [bracket] and a {brace"]
[Result "*"]

1.e4 c5 $1 2. Nf3!? {d4 (is "other")} d6 (2... Nc6 (2... e6) 3. Bb5) 3. Bf1-b5+ Bd7 ; Nc6
4. 0-0 Bxb5 *

[Event "The next game"]

1. d4`

// The deep audit must be able to fail: a row that is not the game's position is told from one that is.
func TestRowsAgainstTheirGame(t *testing.T) {
	for _, test := range []struct {
		ply  int
		row  string
		want bool
	}{
		{0, "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1,0.50", true},
		{7, "rn1qkbnr/pp1bpppp/3p4/1Bp5/4P3/5N2/PPPP1PPP/RNBQ1RK1 b kq - 3 4;score:1", true},
		{7, "rn1qkbnr/pp1bpppp/3p4/1Bp5/4P3/5N2/PPPP1PPP/RNBQ1RK1 b Qkq - 3 4", false},
		{7, "rn1qkbnr/pp1bpppp/3p4/1Bp5/4P3/5N2/PPPP1PPP/RNBQ1RK1 w kq - 3 4", false},
		{8, "rn1qkbnr/pp1bpppp/3p4/1Bp5/4P3/5N2/PPPP1PPP/RNBQ1RK1 w kq - 3 4", false},
		{1, "27X305X91X204X123X13,0.07", false},
	} {
		check := Check{}
		check.add(sampled{&Origin{Row: test.row, Ply: &test.ply}, 1}, najdorf, false)
		if check.Skipped > 0 || (check.Agreed == 1) != test.want || (len(check.Wrong) == 1) == test.want {
			t.Errorf("%s at ply %d gives %+v", test.row, test.ply, check)
		}
	}
	if _, err := replay(najdorf, 9); err == nil {
		t.Error("the replay runs on into the next game")
	}
}
