package pgn

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/sys/unpack"
)

func uciMoves(g *Game) string {
	words := make([]string, len(g.Moves))
	for i, move := range g.Moves {
		words[i] = move.UCI(g.Chess960)
	}
	return strings.Join(words, " ")
}

// outline gives a game's moves and result, or its fault.
func outline(g *Game) string {
	if g.Fault != nil {
		return fmt.Sprintf("line %d: %s", g.Fault.Line, g.Fault.Cause)
	}
	return strings.TrimSpace(uciMoves(g) + " " + g.Result.String())
}

// describe gives all that is known of a game.
func describe(g *Game) string {
	return fmt.Sprintf("%d %q %q %s %s %v %v %v", g.Line, g.Text, g.Tags, outline(g), g.End.FEN(), g.Scores, g.Chess960, g.NullMove)
}

// collect reads a text in shards of the given size, and shows each game.
func collect(t testing.TB, text io.Reader, size int, reader *Reader, show func(*Game) string) (games []string) {
	t.Helper()
	cutter := NewCutter(size)
	for shard, err := range cutter.Cut(unpack.Text(text)) {
		if err != nil {
			t.Fatal(err)
		}
		reader.Reset(shard.Text, shard.Line)
		for g := range reader.Games() {
			games = append(games, show(g))
		}
		cutter.Recycle(shard.Text)
	}
	return games
}

var sharedReader Reader

func readAll(t testing.TB, text string, show func(*Game) string) []string {
	t.Helper()
	return collect(t, strings.NewReader(text), 1<<16, &sharedReader, show)
}

func TestCases(t *testing.T) {
	table, err := os.ReadFile("testdata/cases/expected.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range slices.Collect(strings.Lines(string(table)))[1:] {
		cells := strings.Split(strings.TrimSpace(row), "\t")
		text, err := os.ReadFile("testdata/cases/" + cells[0])
		if err != nil {
			t.Fatal(err)
		}
		games := readAll(t, string(text), func(g *Game) string {
			if g.Fault != nil {
				return "reject\t-\t-\t-"
			}
			return fmt.Sprintf("ok\t%d\t%s\t%s", len(g.Moves), g.End.FEN(), uciMoves(g))
		})
		number, _ := strconv.Atoi(cells[2])
		if strconv.Itoa(len(games)) != cells[1] || games[number-1] != strings.Join(cells[3:], "\t") {
			t.Errorf("got %q\nwant %q", games, row)
		}
	}
}

const (
	header = "[Event \"A\"]\n[Site \"B\"]\n\n"
	clean  = header + "1. e4 e5 2. Nf3 Nc6 1-0\n\n"
	played = "e2e4 e7e5 g1f3 b8c6 "
)

// sameAsClean holds other ways to write the game in clean.
var sameAsClean = []string{
	strings.ReplaceAll(clean, "\n", "\r\n"),
	strings.ReplaceAll(clean, "\n", "\r"),
	strings.ReplaceAll(clean, "\n", "\n\n\n"),
	strings.ReplaceAll(clean, "\n", "  \t\n  "),
	strings.ReplaceAll(clean, "\n", " "),
	strings.ReplaceAll(clean, " ", "\x00 "),
	strings.TrimSpace(clean),
	bom + clean + "\x1a",
	"Round 1 of the\n1. Open (see [1])\n" + clean + "2 games, e4 in both\n{ between\n1. d4 * }\n-----",
	"1. e4 e5 2. Nf3 Nc6 1-0\n",
	"e4 e5 Nf3 Nc6 1-0\n",
	header + "1.e4 1...e5 2 Nf3 2. ... Nc6 1-0 ",
	header + "1.\u00a0e4 1… e5 2.♘f3± ♞c6 1–0\n",
	header + "1. e2-e4 e7e5 2. Ng1xf3+ Nb8c6# 1-0\n",
	header + "1. e4! $1 e5?!$2 +/- 2. Nf3+- N Nc6 (=) [#] 1-0\n",
	header + "{a}1. e4{b (}e5(1... c5 {)} (1... d5 ; )\n) 2. zz 0-1)2. Nf3; {\n% 1-0\nNc6 1-0\n",
	header + "1. e4 {\n[Event \"quoted\"]\nhere} e5 {a {nested} d5 {one} too} 2. Nf3) Nc6} 1-0\n",
	"[Event \"A\"]\n% note\n; note\n[Round 3]\n[Site \"B]\n[Result \"1-0\"]\n1. e4 e5 2. Nf3 Nc6\n",
	"[Event \"A\"]\n[Result \"1-0\"]\n\n1. e4 e5 2. Nf3 Nc6\n\nSent from a phone.\n",
	"[Event \"A\"][Result \"1-0\"] [Variant \"From Position\"]1. e4 e5 2. Nf3 Nc6 0-1\n",
	"[Event \"A\"]\n[Result \"?\"]\n[FEN \"\"]\n1. e4 e5 2. Nf3 Nc6 1-0\n",
	header + "1. e4 e5 2. Nf3 Nc6 3. -- Ke1 4. Z0 1-0\n",
}

func TestOrdinaryFormsReadAsACleanFile(t *testing.T) {
	for _, text := range sameAsClean {
		got := readAll(t, strings.Repeat(text, 3), outline)
		if !slices.Equal(got, slices.Repeat([]string{played + "1-0"}, 3)) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

// oddGames maps a text to the outlines of its games, joined by bars.
var oddGames = map[string]string{
	header + "1. e4 e5\n2. Ke3 Nc6 {1-0} 1-0\n":                      "line 5: illegal move 2. Ke3",
	header + "1. e4 Sf6 1-0\n":                                       "line 4: unreadable move 1... Sf6",
	header + "1. e4\n\nthen e5 1-0\n":                                "line 6: unreadable move 1... then",
	header + "1. e4\n{never closed e5 1-0\n":                         "line 5: unclosed comment",
	header + "1. e4 (1. d4 e5 1-0\n":                                 "line 4: unclosed variation",
	"{ never closed\n1. e4 *\n":                                      "line 1: unclosed comment",
	"[Event \"A\"]\n[Variant \"Atomic\"]\n1. e4 *\n":                 "line 2: unsupported variant Atomic",
	"[Event \"A\"]\n[FEN \"8/8/8/8/8/8/8/K7 w - -\"]\n*\n":           "line 2: bad FEN tag: each side needs exactly one king",
	header + header + "*\n":                                          "*|*",
	header + "1. e4 ½-½ 1. d4 1/2-1/2 1. c4 \xbd-\xbd\n":             "e2e4 1/2-1/2|d2d4 1/2-1/2|c2c4 1/2-1/2",
	"1. e4 e5\n\n1. d4 d5\n\n2. c4\n":                                "e2e4 e7e5 *|d2d4 d7d5 c2c4 *",
	"1. e4 a6 2. e5 d5 3. exd6 e.p. b5 4. a3 b4 5. c4 bxc3ep*\n":     "e2e4 a7a6 e4e5 d7d5 e5d6 b7b5 a2a3 b5b4 c2c4 b4c3 *",
	"[FEN \"4k3/P7/8/8/8/8/8/4K2R b K -\"]\n1...Kd7 2.0-0 Kc7 a8Q\n": "e8d7 e1g1 d7c7 a7a8q *",
}

func TestOddGamesCostNoOther(t *testing.T) {
	for text, want := range oddGames {
		if got := strings.Join(readAll(t, text+clean, outline), "|"); got != want+"|"+played+"1-0" {
			t.Errorf("%q gives %q, want %q and the clean game", text, got, want)
		}
	}
}

func TestTextLineAndSkippedLines(t *testing.T) {
	got := readAll(t, "title\n\n"+clean+"more\n"+clean, func(g *Game) string { return fmt.Sprintf("%d %s", g.Line, g.Text) })
	if game := strings.TrimSpace(clean); !slices.Equal(got, []string{"3 " + game, "9 " + game}) || sharedReader.SkippedLines != 2 {
		t.Errorf("got %q and %d skipped lines", got, sharedReader.SkippedLines)
	}
}

func TestTagValues(t *testing.T) {
	for line, want := range map[string]string{
		`[Event "The \"Q\" [B] \\ 2"]`:  `The "Q" [B] \ 2`,
		`[Event "Open \"]`:              `Open \`,
		`[Event "The "Loud" Cup"]`:      `The "Loud" Cup`,
		`[Event "a \"] b"]`:             `a "] b`,
		`[Event "C:\new"] [Round "1"]`:  `C:\new`,
		`[ Event  "A" ]`:                `A`,
		`[Event "Krush, I]`:             `Krush, I`,
		"[Event \"Z\xfcrich \x80\"]":    "Zürich €",
		`[Round "1"][Event "Zürich"] *`: "Zürich",
	} {
		tags := ParseHeader(nil, []byte(line+"\n[Site \"a long enough value\"]\n"))
		if got := tags.Get("Event"); got != want {
			t.Errorf("%s gives %q, want %q", line, got, want)
		}
	}
}

func FuzzWrittenTagsStayText(f *testing.F) {
	for _, value := range []string{`a"] [Site "b`, `\`, `\"]`, "a\n[Site \"b\"]", `"]`} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		value = strings.ToValidUTF8(value, "")
		tags := ParseHeader(nil, AppendTag(AppendTag(nil, "Event", value), "Round", "1"))
		want := strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(value)
		if len(tags) != 2 || tags.Get("Event") != want {
			t.Errorf("%q reads back as %q", value, tags)
		}
	})
}

// FuzzPGN checks that games are legal, and depend neither on the cuts nor on the short cuts.
func FuzzPGN(f *testing.F) {
	for _, text := range sameAsClean {
		f.Add(text + text)
	}
	for text := range oddGames {
		f.Add(text + clean)
	}
	f.Add(header + "1. e4 {+0.31/14 1s} e5 {[%eval #-4]} 2. Nf3 {d=1, wv=M3,} Nc6 {book} *\n" + clean)
	slow := Reader{general: true}
	f.Fuzz(func(t *testing.T, text string) {
		text = text[:min(len(text), 1<<14)]
		whole := collect(t, strings.NewReader(text), 1<<16, &slow, func(g *Game) string {
			board := g.Start
			for _, move := range g.Moves {
				if !board.IsLegal(move) {
					t.Fatalf("%v is illegal in %s", move, board.FEN())
				}
				board.Play(move)
			}
			if board != g.End || len(g.Scores) != 0 && len(g.Scores) != len(g.Moves) || !bytes.HasPrefix(g.Text, bytes.TrimRightFunc(g.Header, func(c rune) bool { return c <= ' ' })) {
				t.Fatalf("the game is at odds with itself: %s", describe(g))
			}
			if stored := ParseHeader(nil, g.Header); fmt.Sprintf("%q", stored) != fmt.Sprintf("%q", g.Tags) {
				t.Fatalf("the header alone gives %q, not %q", stored, g.Tags)
			}
			return describe(g)
		})
		if cut := collect(t, strings.NewReader(text), 1, &sharedReader, describe); !slices.Equal(whole, cut) {
			t.Fatalf("whole: %q\ncut: %q", whole, cut)
		}
	})
}

func TestReadingAllocatesNothing(t *testing.T) {
	text := []byte(strings.Repeat(header+"1. e4 {+0.31/14 1s} e5 (1... c5) 2. Nf3! $1 Nc6 {[%eval 0.3]} 1-0\n\n", 20))
	var reader Reader
	if n := testing.AllocsPerRun(3, func() {
		for reader.Reset(text, 1); reader.next(); {
		}
	}); n != 0 {
		t.Errorf("reading allocates %v times", n)
	}
}
