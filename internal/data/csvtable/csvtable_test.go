package csvtable

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

func hasFEN(h Header) bool { return h.Find("fen") >= 0 && h.Find("eval", "score") >= 0 }

// rows lists each row as its line and cells, or its error.
func rows(t testing.TB, text string) (listed []string) {
	t.Helper()
	table, err := Open(strings.NewReader(text), hasFEN)
	if err != nil {
		t.Fatal(err)
	}
	for table != nil {
		cells, line, err := table.Read()
		switch {
		case errors.Is(err, io.EOF):
			return listed
		case errors.Is(err, ErrTooLong):
			return append(listed, err.Error())
		case err != nil:
			listed = append(listed, err.Error())
		default:
			listed = append(listed, fmt.Sprintf("%d%q", line, cells))
		}
	}
	return []string{"no header"}
}

func TestRowsKeepTheirLines(t *testing.T) {
	long := strings.Repeat("x", 2*HeadSize)
	for text, want := range map[string]string{
		"fen,score\na,1\nb,2":                            `2["a" "1"] 3["b" "2"]`,
		"My data, 2026\n\nFEN;Score (cp)\r\na ; 1,5\r\n": `4["a" "1,5"]`,
		"sep=\t\n\"Fen\"\t\"Eval\"\n\t1\n":               `3["" "1"]`,
		"fen|score\n||\n\na|1|||\nb|2|3\nc\n":            `4["a" "1"] 5["b" "2" "3"] 6["c"]`,
		"fen,score\n\"a\n\"\"b\"\"\n\", 1\nc,2\n":        `2["a\n\"b\"" "1"] 5["c" "2"]`,
		"fen,score\na\"b,1\nc,2\n":                       `line 2: bare " in non-quoted-field 3["c" "2"]`,
		"fen,score\na,1\n\"b,2\nc,3\n":                   `2["a" "1"] line 3: extraneous or missing " in quoted-field`,
		"fen,score\n" + long + ",1\nc,2\n":               `2["` + long + `" "1"] 3["c" "2"]`,
		"fen,result\na,1\n":                              "no header",
	} {
		if got := strings.Join(rows(t, text), " "); got != want {
			t.Errorf("%.80q gives %.200s, want %.200s", text, got, want)
		}
	}
}

func TestAnUnclosedQuoteTakesBoundedMemory(t *testing.T) {
	got := rows(t, "fen,score\n\"a,1\n"+strings.Repeat(strings.Repeat("b", 1000)+",2\n", MaxRow/900))
	if len(got) != 1 || !strings.Contains(got[0], "line 2: the row is longer than 16 MiB") {
		t.Errorf("got %.200q", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("a,1\n\"b\n\",2\n")
	f.Fuzz(func(t *testing.T, body string) {
		if got := rows(t, "fen,score\n"+body); len(got) > strings.Count(body, "\n")+1 {
			t.Errorf("%d rows come from %q", len(got), body)
		}
	})
}
