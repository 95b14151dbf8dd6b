package matched

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/data/study"
	"github.com/kingmaker/kingmaker/internal/recipe"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
	"github.com/kingmaker/kingmaker/recipes/internal/studytest"
)

const header = "fen,label,mated_color_or_sampled_color,game_id,ply,total_plies,minorsathome,attackerarmyscaler\n"

type row struct {
	fen                      string
	label, ply, minors, army int
}

func mated(minors, army int) row   { return row{studytest.Middlegame, 1, 92, minors, army} }
func control(minors, army int) row { return row{studytest.Middlegame, 0, 50, minors, army} }

func file(rows ...row) string {
	text := []byte(header)
	for i, r := range rows {
		text = fmt.Appendf(text, "%s,%d,w,g%d,%d,100,%d,%d\n", r.fen, r.label, i, r.ply, r.minors, r.army)
	}
	return string(text)
}

// match treats the text as a user's file, so that every check runs.
func match(t *testing.T, text string) studytest.Result {
	t.Helper()
	p := studytest.Defaults[Params]()
	p.RowRules = new(studytest.Defaults[study.Rules]())
	return studytest.Run(t, Recipe.With("king", p), "features", text, "matched")
}

// sound returns rows that pass every check: controls lie evenly from ply 20 to 80.
func sound() (rows []row) {
	for i := range 61 {
		rows = append(rows, mated(i%3, 10+i%9), row{studytest.Middlegame, 0, 20 + i, i % 3, 10 + i%9})
	}
	return rows
}

func TestSoundDataPassesEveryCheck(t *testing.T) {
	result := match(t, file(sound()...))
	for _, name := range []string{"middlegame", "defender_to_move", "control_window", "match_rate", "exact_columns", "radius_balance"} {
		result.Check(name, recipe.Pass, "")
	}
	result.Check("control_spread", recipe.Pass, "median ply / total is 0.50")
}

func TestChecksFireOnFaultyData(t *testing.T) {
	controlAt := func(ply int) row { return row{studytest.Middlegame, 0, ply, 0, 10} }
	repeat := func(rows ...row) []row { return slices.Repeat(rows, 30) }
	for _, test := range []struct {
		fault, check string
		status       recipe.Status
		says         string
		rows         []row
	}{
		{"a bare king is mated", "middlegame", recipe.Fail, "1 rows are not middlegames, the first at in.csv:124", append(sound(), row{studytest.Endgame, 1, 92, 0, 9})},
		{"a control in the opening", "control_window", recipe.Fail, "1 controls lie before king.min_ply", append(sound(), controlAt(19))},
		{"a control inside the guard", "control_window", recipe.Fail, "in.csv:124", append(sound(), controlAt(81))},
		{"the earliest plies always won", "control_spread", recipe.Warn, "controls bunch around 1%", repeat(mated(0, 10), controlAt(20))},
		{"the attacker is to move", "defender_to_move", recipe.Warn, "in 1 rows", append(sound(), row{strings.Replace(studytest.Middlegame, " w ", " b ", 1), 1, 92, 0, 10})},
		{"a radius as wide as the column's range", "radius_balance", recipe.Warn, "attackerarmyscaler is", repeat(mated(0, 2), mated(0, 1), control(0, 0), control(0, 1))},
		{"matching starves", "match_rate", recipe.Warn, "only 30 of 60 positives found a control (50.0%): raise king.control_ratio", repeat(mated(0, 10), mated(4, 10), control(0, 10), control(0, 10))},
	} {
		t.Run(test.fault, func(t *testing.T) { match(t, file(test.rows...)).Check(test.check, test.status, test.says) })
	}
}

func TestCloserMatchesComeFirst(t *testing.T) {
	// Whichever positive draws the lower lot, the only control must go to its equal.
	for _, rows := range [][]row{{mated(0, 11), mated(0, 10), control(0, 10)}, {mated(0, 10), mated(0, 11), control(0, 10)}} {
		result := match(t, file(rows...))
		got := result.Rows()
		if len(got) != 2 || got[0]["attackerarmyscaler"] != "10" || got[1]["pair_id"] != "1" || result.Counts.Get("unmatched") != 1 {
			t.Errorf("got %v and counts %v", got, result.Counts)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := file(sound()...)
	want := match(t, clean).Built().Text
	for name, text := range map[string]string{
		"BOM and CRLF":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"semicolons":    strings.ReplaceAll(clean, ",", ";") + ";;;;;;;\n",
		"tabs":          strings.ReplaceAll(clean, ",", "\t"),
		"loose spacing": "\n" + strings.ReplaceAll(strings.ReplaceAll(clean, ",", " , "), "\n", "\n \n"),
		"capitals":      strings.Replace(clean, "fen,label", "FEN,Label", 1),
		"words":         strings.Replace(clean, "game_id", "Game Id", 1),
		"ends of lines": strings.ReplaceAll(clean, "\n", ",\n"),
		"Excel's hint":  "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"compressed":    string(compression.Zstd.Append(nil, []byte(clean))),
	} {
		if got := match(t, text).Built().Text; got != want {
			t.Errorf("%s gives other rows:\n%.300s", name, got)
		}
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	pair := file(mated(0, 10), control(0, 10))
	for says, text := range map[string]string{
		"in.csv:1: the table needs a header":                                "",
		"in.csv:1: the table needs a header with the columns fen and label": strings.TrimPrefix(pair, header),
		`in.csv:2: label is "2"`:                                            strings.Replace(pair, ",1,w", ",2,w", 1),
		`in.csv:2: attackerarmyscaler is "NaN"`:                             strings.Replace(pair, ",10\n", ",NaN\n", 1),
		"in.csv:3: the row has 7 cells":                                     strings.TrimSuffix(pair, ",10\n"),
		"exactly one king":                                                  strings.Replace(pair, "2KR3R", "3R3R", 1),
		`did you mean "minors_at_home"?`:                                    strings.Replace(pair, "minorsathome", "minors_at_home", 1),
		"name it in king.matched":                                           strings.Replace(pair, "game_id", "pair_id", 1),
		"there are 1 and 0":                                                 file(mated(0, 10)),
		"none of 1 positives resembles":                                     file(mated(0, 10), control(0, 13)),
		"in.csv:2: the row is longer than 16 MiB":                           header + strings.Repeat("x", 17<<20),
	} {
		match(t, text).Fails(says)
	}
}
