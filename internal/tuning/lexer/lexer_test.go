package lexer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

func TestCommentsAndStringsHideTheirNumbers(t *testing.T) {
	for file, source := range map[string]string{
		"a.cpp":  "1 /* 9 */ R\"x(9 \" )\" 9)x\" '9' // 9 \\\n 9\n 2'000",
		"a.rs":   "1 /* 9 /* 9 */ 9 */ &'a str '9' \"9\n9\" r#\"9 \" 9\"# 2_000..",
		"a.go":   "1 `9 \\` '\\'' /* 9 */ // 9 \\\n 2_000",
		"a.java": "1 \"\"\"\n 9 \" 9\n\"\"\" \"\\\" 9\" 2_000",
		"a.kt":   "1 /* /* 9 */ 9 */ \"\"\"9\n9\"\"\" 2_000",
		"a.cs":   "#region 9\n1 \"9\" 2_000",
		"a.zig":  "1 \\\\ 9\n // 9\n 2_000",
		"a.py":   "\ufeff1 # 9\r\n'''9\n' 9''' \"9\" '9' 2_000",
		"a.js":   "1 `9\n9` '9' // 9\n 2_000",
	} {
		var numbers []string
		for _, token := range lexer.LanguageOf(file).Tokens(source) {
			if token.Kind == lexer.Number {
				numbers = append(numbers, strings.NewReplacer("_", "", "'", "").Replace(token.Text))
			}
		}
		if got := strings.Join(numbers, " "); got != "1 2000" {
			t.Errorf("%s has the numbers %s", file, got)
		}
	}
}

func TestLiterals(t *testing.T) {
	for _, c := range []struct{ file, value, want string }{
		{"a.c", "{[3] = -5, S(+2, 010), T[1], sizeof(int[4]), 1.5f}", "-5 +2 010=8 1.5f/3"},
		{"a.c", "{1, 0x100000000}", ""},
		{"a.c", "{X - 1, 1e3, 0.12345}", "1~ 0.12345/5"},
		{"a.rs", "[S(-1_i16, 2), [0; 4], 3 as i32, 250.0]", "-1_i16=-1 2 3 250.0/1"},
		{"a.go", "[2][3]int{0: {1}, 1: {-2}}", "1 -2"},
		{"a.zig", "[2][_]i32{ .{ 4, 5 } }", "4 5"},
		{"a.py", "{1: [10, 20], 'N': (-3,)}", "10 20 -3"},
		{"a.java", "new float[] {1f, 0x10}", "1f/2 0x10=16"},
	} {
		language := lexer.LanguageOf(c.file)
		var got []string
		for _, l := range language.Literals(language.Tokens(c.value), lexer.AnyInteger) {
			text := c.value[l.Start:l.End]
			if l.Decimals > 0 {
				text += fmt.Sprint("/", l.Decimals)
			} else if fmt.Sprint(l.Value) != strings.TrimPrefix(text, "+") {
				text += fmt.Sprint("=", l.Value)
			}
			if l.Operand {
				text += "~"
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s in %s gave %q, want %q", c.value, c.file, got, c.want)
		}
	}
}
