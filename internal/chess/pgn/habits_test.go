package pgn

import (
	"fmt"
	"strings"
	"testing"
)

// both shows a text's games, which must not depend on the short cuts or the shard size.
func both(t *testing.T, text string, show func(*Game) string) string {
	t.Helper()
	text += strings.Repeat(" ", 40) // The short cuts leave the end of a text alone.
	fast := strings.Join(readAll(t, text, show), " | ")
	if slow := strings.Join(collect(t, strings.NewReader(text), 1, &Reader{general: true}, show), " | "); slow != fast {
		t.Errorf("%q gives %s, but without short cuts %s", text, fast, slow)
	}
	return fast
}

func TestOtherProgramsMovetext(t *testing.T) {
	const italian, played = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 ", "e2e4 e7e5 g1f3 g8f6 f1c4 f8c5 "
	const dutch = "line 1: ambiguous move Pf3: other pawn moves have no P, so it may be a Dutch knight; use the English letters"
	for text, want := range map[string]string{
		"1. e4 e5\n1. d4 d5\n1.c4 c5\n":      "e2e4 e7e5 * | d2d4 d7d5 * | c2c4 c7c5 *",
		"1. e4\r\n1. d4\r\n1. Nf3 d5\r\n":    "e2e4 * | d2d4 * | g1f3 d7d5 *",
		"1. e5 e4\n1. d4 d5\n":               "line 1: illegal move 1. e5 | d2d4 d7d5 *",
		"1. e4\n1. e5\n2. Nf3\n2... Nc6 1-0": "e2e4 e7e5 g1f3 b8c6 1-0",
		"1. e4\n1... e5 1-0":                 "e2e4 e7e5 1-0",

		"[Result \"0-0\"]\n\n" + italian + "0-0\n":                        played + "*",
		"[Result \"0-0\"]\n\n" + italian + "4. 0-0 0-0 0-0 {both late}\n": played + "e1g1 e8g8 *",
		"[Result \"0-0\"]\n\n0-0\n\n[Result \"1-0\"]\n\n1. e4 1-0":        "* | e2e4 1-0",
		"[Event \"No result\"]\n\n1. e4 e5 0-0":                           "e2e4 e7e5 *",
		"[Result \"1-0\"]\n\n" + italian + "0-0":                          played + "e1g1 1-0",
		"[Result \"1-0\"]\n\n1. e4 e5 0-0":                                "line 3: illegal move 2. 0-0",
		"[Result \"1/2-0\"]\n\n1. e4 1/2-0":                               "e2e4 *",

		"1. e4 e5 2. Pf3 Pc6 3. d4 d6 1-0": dutch,
		"1. Pf3 d5 2. Pe5 1-0":             dutch,
		"1. Pe4 Pe5 2. Nf3 Pd6 1-0":        "e2e4 e7e5 g1f3 d7d6 1-0",

		"[Variant \"Regular\"]\n1. e4 *":  "e2e4 *",
		"[Variant \"wild/fr\"]\n1. e4 *":  "e2e4 *",
		"[Variant \"wild/5\"]\n1. e4 *\n": "line 1: unsupported variant wild/5",
	} {
		if got := both(t, text, outline); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestALineBreakWithinATag(t *testing.T) {
	const fen = "4k3/pppp4/8/8/8/8/PPPP4/4K3 w - - 0 15"
	for _, lineBreak := range []string{"\r", "\n", "\r\n"} {
		game := "[Event \"Two" + lineBreak + "lines\"]\n[FEN \"" + fen + lineBreak + "\"]\n[Result \"1/2-1/2\"]\n\n1/2-1/2\n\n"
		got := both(t, game+game, func(g *Game) string { return g.Tags.Get("Event") + g.Start.FEN() + outline(g) })
		if want := "Two lines" + fen + "1/2-1/2"; got != want+" | "+want {
			t.Errorf("with %q: %s", lineBreak, got)
		}
	}
}

func TestKQkqIsChess960OnlyOnEvidence(t *testing.T) {
	const castled, stepped = "r4rk1/pppq1ppp/8/8/8/8/PPPQ1PPP/R4RK1 w ", "r4k1r/pppq1ppp/8/8/8/8/PPPQ1PPP/R4K1R w "
	show := func(g *Game) string {
		return fmt.Sprint(strings.Fields(g.Start.FEN())[2], " ", strings.Fields(g.End.FEN())[2], " ", g.Chess960, " ", g.Fault)
	}
	for _, c := range []struct{ fen, rest, want string }{
		{castled + "KQkq - 0 10", "*", "- - false <nil>"},
		{stepped + "KQkq - 0 10", "10. a3 *", "- - false <nil>"},
		{"r3k2r/8/8/8/8/8/8/1R2K2R w KQkq -", "1. O-O *", "Kkq kq false <nil>"},
		{stepped + "HAha - 0 10", "*", "KQkq KQkq true <nil>"},
		{stepped + "KQkq - 0 10", "10. O-O *", "KQkq kq true <nil>"},
		{stepped + "KQkq - 0 10", "[Variant \"Chess960\"]\n*", "KQkq KQkq true <nil>"},
		{"bqnbnrkr/pppppppp/8/8/8/8/PPPPPPPP/BQNBNRKR w KQkq - 0 1", "*", "KQkq KQkq true <nil>"},
		{"bq1bnrkr/pppppppp/3n4/8/8/3N4/PPPPPPPP/BQ1BNRKR w KQkq - 2 2", "*", "KQkq KQkq true <nil>"},
		{"bqnbnrkr/pppppppp/8/8/8/8/PPPPPPPP/BQNBNRKR w HFhf - 0 1;", "*", "KQkq KQkq true <nil>"},
		{castled + "- - hmvc 3; fmvn 9;", "*", "- - false <nil>"},
	} {
		if got := both(t, "[FEN \""+c.fen+"\"]\n"+c.rest, show); got != c.want {
			t.Errorf("%s with %q gives %s, want %s", c.fen, c.rest, got, c.want)
		}
	}
	told := collect(t, strings.NewReader("[FEN \""+stepped+"KQkq -\"]\n*"), 1, &Reader{Chess960: true}, show)
	if told[0] != "KQkq KQkq true <nil>" {
		t.Errorf("a reader that is told gives %s", told)
	}
}

func TestOtherProgramsScores(t *testing.T) {
	const book, timed = "[%eval 0,1] [%emt 00:00:00]|", ",18] [%emt 00:00:30]"
	// The comments of six moves give White's scores, with # for plies to mate.
	for comments, want := range map[string]string{
		"+0.30/12 1|-0.30/12 1|+1000.03/9 1|-1000.02/9 1|+M3/9 1|-M2/9 1":                 "30 30 #5 #4 #3 #2",
		"+319.96/9|-327.67/9|+299.95/9|-9013.83/9|+250.00/9|-200.00/9":                    "#4 #1 #5 #500 25000 20000",
		strings.Repeat(book, 4) + "[%eval 35" + timed + "|[%eval -30" + timed:             "book book book book 35 30",
		"[%eval -150,9]|[%eval 160,9]|[%eval -300,9]|[%eval 320,9]|[%eval -700,9]|":       "-150 -160 -300 -320 -700 -",
		"[%eval -150,9]|[%eval -160,9]|[%eval -300,9]|[%eval -320,9]|[%eval -32760,9]|":   "-150 -160 -300 -320 #-7 -",
		"[%eval -150" + timed + "|[%eval -160" + timed + "||||":                           "-150 -160 - - - -",
		"[%eval 0,1] [%emt 0:00:02]|[%eval 12,9]||||":                                     "0 12 - - - -",
		"+0.57 17/28 583 363004|-0.51 17/22 520 671767|0.00 16/20 4 2|-M2 16/21 410 21||": "57 51 0 #2 - -",
		"book|book|+0.57|-0.51|0.00|-M2":                                                  "book book 57 51 0 #2",
		"+1.57|+1.51|1.60|+1.55|+1.70|+1.80":                                              "157 151 160 155 170 180",
		"31/12 40ms|-25/11 38ms|450/12 40ms|-470/12 40ms|M3/9 2ms|-M2/9 2ms":              "31 25 450 470 #3 #2",
		"31/12|-25/11|450/12|-470/12|M3/9|-M2/9":                                          "31 25 450 470 #3 #2",
		"|||||7.5/9 won the event.":                                                       "",
		"|||||7.5/9":                                                                      "",
		"|||||1/2":                                                                        "",
		"+0.10/9|-0.10/9||||7,5/9":                                                        "10 10 - - - -",
		"0.52|1.20|3.00|0.10|0.33|9.01":                                                   "",
		"31cp/12|-25cp/11|+450cp/12|-470cp/12|M3/9|-M2/9":                                 "unread 31cp/12",
		"d12 +0.31|d12 -0.25|d13 +0.40|||":                                                "unread d12 +0.31",
	} {
		text := ""
		for i, comment := range strings.Split(comments, "|") {
			text += strings.Fields("e4 e5 Nf3 Nc6 Bb5 a6")[i] + " "
			if comment != "" {
				text += "{" + comment + "} "
			}
		}
		got := both(t, text+"1-0", func(g *Game) string {
			var words []string
			for _, s := range g.Scores {
				words = append(words, [...]string{"-", "book", fmt.Sprint(s.Value), fmt.Sprint("#", s.Value)}[s.Kind])
			}
			if g.UnreadScore != nil {
				words = append(words, "unread", string(g.UnreadScore))
			}
			return strings.Join(words, " ")
		})
		if got != want {
			t.Errorf("%s gives %q, want %q", comments, got, want)
		}
	}
}
