package pgn

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func numberedGames(from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "[Round \"%d\"]\n%s", i, clean)
	}
	return text.String()
}

func shardsOf(t *testing.T, text io.Reader, size int) (shards []string) {
	t.Helper()
	for shard, err := range NewCutter(size).Cut(text) {
		if err != nil {
			t.Fatal(err)
		}
		shards = append(shards, string(shard.Text))
	}
	return shards
}

func TestAddingGamesChangesFewShards(t *testing.T) {
	const size = 4096
	first, second, added := numberedGames(0, 7000), numberedGames(7000, 14000), numberedGames(20000, 20140)
	before := shardsOf(t, strings.NewReader(first+second), size)
	if mean := len(first+second) / len(before); strings.Join(before, "") != first+second || mean < size*3/4 || mean > size*5/4 {
		t.Fatalf("the shards do not add up to the text, or their mean size %d is far from %d", mean, size)
	}
	if !slices.Equal(before, shardsOf(t, iotest.HalfReader(strings.NewReader(first+second)), size)) {
		t.Error("the cuts depend on how the text arrives")
	}
	for _, text := range []string{added + first + second, first + added + second, first + second + added} {
		after := shardsOf(t, strings.NewReader(text), size)
		total := len(after)
		if changed := len(slices.DeleteFunc(after, func(s string) bool { return slices.Contains(before, s) })); changed*20 > total {
			t.Errorf("1%% more games changes %d of %d shards", changed, total)
		}
	}
}

func TestLimitsCostOneGame(t *testing.T) {
	limits := map[string]string{
		"line 4: more than 32000 plies":                     header + strings.Repeat("Nf3 Nf6 Ng1 Ng8 ", MaxPlies/4) + "e4 *",
		"line 4: variations are nested more than 1000 deep": header + "1. e4 " + strings.Repeat("(", 1001) + strings.Repeat(")", 1001) + " *",
		"line 1: more than 1000 tags":                       header + strings.Repeat(`[A "1"]`, 1000) + " *",
		"e2e4 *":                                            header + "1. e4 " + strings.Repeat("(", 1000) + strings.Repeat(")", 1000) + " *",
	}
	if !testing.Short() {
		limits["line 1: the game is longer than 16 MiB"] = header + "1. e4 {" + strings.Repeat("and on\n", MaxGameSize/6)
	}
	for want, text := range limits {
		got := readAll(t, text+"\n"+clean, func(g *Game) string { return fmt.Sprint(g.Line, " ", outline(g)) })
		if !slices.Equal(got, []string{"1 " + want, fmt.Sprint(strings.Count(text, "\n")+2, " ", played, "1-0")}) {
			t.Errorf("got %.200q, want %q and the clean game", got, want)
		}
	}
}

// endless repeats a byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads hundreds of megabytes")
	}
	for start, filler := range map[string]endless{"": 0, clean: 'a', header + "1. e4 ": '('} {
		var last error
		for _, last = range Read(io.MultiReader(strings.NewReader(start), filler)) {
		}
		if !errors.Is(last, ErrNoGames) || !strings.HasPrefix(last.Error(), "line ") {
			t.Errorf("%q and endless %q ends with %v", start, filler, last)
		}
	}
}

func TestGamesWithoutTagsAreCutToo(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads tens of megabytes")
	}
	game := "1. e4 {" + strings.Repeat("a", 900) + " 1-0\n\n1. d4} e5 2. Nf3 Nc6 1-0\n\n"
	count := (MaxGameSize + 3*defaultShardSize) / len(game)
	games := readAll(t, strings.Repeat(game, count), outline)
	if len(games) != count || !slices.Equal(slices.Compact(games), []string{played + "1-0"}) {
		t.Errorf("read %d games, want %d that are all alike", len(games), count)
	}
}
