package enginetime

import (
	"fmt"
	"testing"

	"github.com/kingmaker/kingmaker/internal/engineio/transcript"
	"github.com/kingmaker/kingmaker/internal/sys/digest"
	"github.com/kingmaker/kingmaker/manifest"
)

func TestGamesInPGNBecomeATranscript(t *testing.T) {
	const text = `[Event "Gate"]

1. f3 {book} e5 {+0.29/7 0.012s} 2. g4 {-M2/7 1.500s} Qh4#
{+M1/6 0.000s, Black mates} 0-1

[Event "Gate"]
[FEN "8/8/8/3k4/8/8/8/R3K3 w - - 0 1"]

{White wins by adjudication: SyzygyTB} 1-0

`
	data, ok := transcriptOfPGN([]byte(text), true)
	games, err := transcript.Read(data)
	if !ok || err != nil {
		t.Fatal(ok, err)
	}
	var got string
	for _, g := range games {
		got += fmt.Sprintf("%s %s %v", g.End, g.Result, g.Moves)
		for _, search := range g.Searches {
			got += fmt.Sprintf(" %s/%d/%s", search.Score, search.Depth, search.Elapsed)
		}
		got += ";"
	}
	if want := "checkmates 0-1 [f2f3 e7e5 g2g4 d8h4] cp 29/7/12ms mate -1/7/1.5s mate 1/6/0s;tablebase_wins 1-0 [];"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, ok := transcriptOfPGN([]byte("[Event \"?\"]\n\n1. e5 {White mates} 1-0\n\n"), false); ok {
		t.Error("an illegal move is converted")
	}
}

func TestOnlyObservedFilesThatBothBuildsHaveAreCompared(t *testing.T) {
	file := func(name, content string, observed bool) manifest.Input {
		in := manifest.Input{Role: "engine", Name: name, Observed: observed}
		in.Digest = digest.OfString(content)
		return in
	}
	program, weights := file("mine", "1", false), file(".observed/weights", "1", true)
	for name, c := range map[string]struct {
		now  []manifest.Input
		same bool
	}{
		"more is observed now":   {[]manifest.Input{program, weights, file(".observed/libm.so", "1", true)}, true},
		"less is observed now":   {[]manifest.Input{program}, true},
		"other weights":          {[]manifest.Input{program, file(".observed/weights", "2", true)}, false},
		"another program":        {[]manifest.Input{file("mine", "2", false), weights}, false},
		"one more declared file": {[]manifest.Input{program, file("net", "1", false), weights}, false},
	} {
		if got := sameFiles([]manifest.Input{program, weights}, c.now, "engine"); got != c.same {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
