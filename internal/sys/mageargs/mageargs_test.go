package mageargs

import (
	"slices"
	"strings"
	"testing"
)

func TestNext(t *testing.T) {
	for _, test := range []struct{ words, positional, args, rest string }{
		{"All|-PGN=Twic/*.pgn|-json", "", "all|-pgn=Twic/*.pgn|-json", ""},
		{"-v|-t|5m|games|model|-jobs=2", "", "games", "model|-jobs=2"},
		{"trace|-line=7|-file=my rows.txt", "file|line", "trace|--|my rows.txt|7", ""},
		{"status|-target=model,training:twic|-check", "target", "status|-check|--|model|training:twic", ""},
		{"tool|-args=filter_pgn 'a b.pgn' c.pgn 'WhiteElo>1'", "", "tool|filter_pgn|a b.pgn|c.pgn|WhiteElo>1", ""},
	} {
		args, rest, err := Next(strings.Split(test.words, "|"), strings.Split(test.positional, "|")...)
		if got := []string{strings.Join(args, "|"), strings.Join(rest, "|")}; err != nil || !slices.Equal(got, []string{test.args, test.rest}) {
			t.Errorf("%s gives %q and %v, want %q and %q", test.words, got, err, test.args, test.rest)
		}
	}
	if _, _, err := Next([]string{"tool", "-args=a 'b"}); err == nil {
		t.Error("an unclosed quote is accepted")
	}
}

func TestSplitSettings(t *testing.T) {
	for list, want := range map[string]string{
		"seed=2, king.l2=3":                             "seed=2|king.l2=3",
		"games.pgn=a.pgn,b.pgn,engines.x.flags=A=1,B=2": "games.pgn=a.pgn,b.pgn|engines.x.flags=A=1,B=2",
		`stages.x.cmd=["a", "b,king.l2=3"] seed=1`:      `stages.x.cmd=["a", "b,king.l2=3"]|seed=1`,
	} {
		if got := strings.Join(SplitSettings(list, []string{"seed"}), "|"); got != want {
			t.Errorf("%s gives %s, want %s", list, got, want)
		}
	}
}
