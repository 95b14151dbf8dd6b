package constants_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/tuning/constants"
	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
)

var sources = []struct{ file, text, want string }{
	{"a.c", "#define N 2\nconst int Z[2][N] = {{0}};\nconst float F = 1.5f;\nint seen[4] = {0};\nvoid f() { seen[1]++; }", "N 2; Z 0 0 0 0; F 1.5; seen 0"},
	{"a.cpp", "#define P(n, v, a, b) constexpr int n = v\nP(margin, 40, 0, 100);\nP(wrong, 7, 0, 5);\nstatic_assert(x, 1, 0, 2 == 2);", "margin 40 (0..100)"},
	{"a.rs", "type Score = u8;\npub const A: [Score; 2] = [1, 2];\nstatic Z: [[S; 2]; 1] = [[S(0, 0); 2]; 1];\nenum E { X = 3 }\n" +
		"impl<'a> T<'a> { const B: i16 = -4; fn f(x: i32) { let mut n = 0; let c = 5; let d = g(x, 6); } }\nparams! { rfp = 40, 0, 100, 5; }",
		"A 1 2 (0..255); Z 0 0 0 0; B -4 (-32768..32767); c 5; rfp 40 (0..100)"},
	{"a.go", "const (\n\tA int16 = 1\n\tB = iota\n)\nvar Z = [2]int{}\nvar W = W{MG: 2,\n\tEG: 3}\nfunc f() {\n\tn := 0\n\tt := []int{1, 2, 3, 4}\n}",
		"A 1 (-32768..32767); Z 0 0; W 2 3; t 1 2 3 4"},
	{"A.java", "class A { static final int B = 1, C = -2; static final int[][] T = new int[6][];\n" +
		"static { T[PAWN] = new int[] {3, 4};\nT[KING] = new int[] {5, 6}; }\nint f() { int n = 7; for (int i = 8; ; ) {} } }", "B 1; C -2; T 3 4 5 6"},
	{"a.kt", "object W {\n  const val A = 1\n  val T = shortArrayOf(\n2, 3)\n  fun f() { var n = 4 }\n}", "A 1; T 2 3 (-32768..32767)"},
	{"a.cs", "class A { static ReadOnlySpan<sbyte> T => [1, -2]; int F() => G(x => 3); public int P { get; } = 4; }", "T 1 -2 (-128..127); P 4"},
	{"a.zig", "pub const T = [_]i32{ 1, 2 };\nconst W = struct { const B: u8 = 3; };\nfn f() void { var n: i32 = 4; }", "T 1 2; B 3 (0..255)"},
	{"a.py", "V = {'P': 1,\n 'N': 2}\nZ = [0] * 2\nM = V['P'] * 10\nclass E:\n  def __init__(self, d=3):\n    self.w = 4\n    n = 5\n  K = 6\n", "V 1 2; Z 0 0; w 4; K 6"},
	{"a.js", "export const W = { mg: 1, eg: [2, 3] }\nlet t = 0.5\nconst f = x => x + 4\nfunction g() { let n = 5; const B = 6 }", "W 1 2 3; t 0.5; B 6"},
}

func TestConstantsAreFoundInEveryLanguage(t *testing.T) {
	for _, c := range sources {
		program := constants.Parse([]lexer.File{{Name: c.file, Text: c.text}})
		var found []string
		for _, constant := range program.Constants {
			text := constant.Name
			for _, l := range constant.Literals {
				text += " " + program.Text(c.file)[l.Start:l.End]
			}
			if l := constant.Literals[0]; l.Max < 1e5 {
				text += fmt.Sprintf(" (%g..%g)", l.Min, l.Max)
			}
			found = append(found, strings.TrimSuffix(text, "f"))
		}
		if got := strings.Join(found, "; "); got != c.want {
			t.Errorf("%s has\n%s, want\n%s", c.file, got, c.want)
		}
	}
}

func TestTheSourcesRuleSomeOut(t *testing.T) {
	const source = `
const int PAWN = 1, QUEEN_VALUE = 900, SHIFT = 20, MASK = 0xff, SCALE = 256, UNUSED = 5, PHASE[] = {1, 2}, RANK[] = {7, 6};
const int MG[] = {10, 20};
int nodes = 0, tempo = 10;
int f(int p) {
	int copy[sizeof MG / 4];
	nodes++, tempo = p;
	return MG[PAWN] + MG[RANK[p]] + (p == QUEEN_VALUE) + (1 << SHIFT) + MASK + p / (2 * SCALE) + PHASE[p] + tempo;
}`
	want := map[string]string{
		"PAWN": "an index", "SHIFT": "a mask", "MASK": "a mask", "SCALE": "a divisor", "UNUSED": "never used",
		"PHASE": "the game phase", "RANK": "an index", "nodes": "a variable",
	}
	program := constants.Parse([]lexer.File{{Name: "a.c", Text: source}})
	for _, c := range program.Constants {
		if got := program.NoWeight(c); (got == "") != (want[c.Name] == "") || !strings.Contains(got, want[c.Name]) {
			t.Errorf("of %s it says %q, want %q", c.Name, got, want[c.Name])
		}
	}
}

func TestAWeightOf0ThatOnlyATunerSetsIsTried(t *testing.T) {
	program := constants.Parse([]lexer.File{
		{Name: "engine/eval.go", Text: "var Mobility int16 = 0\nvar Nodes int = 0\nfunc eval() int16 {\n\tseen[0] = seen[1]\n\tNodes = Nodes + 1\n\treturn 3 * Mobility\n}\n"},
		{Name: "tuner/tuner.go", Text: "func set() {\n\tengine.Mobility = weights[0]\n}\n"},
	})
	if mobility, nodes := program.NoWeight(program.Constants[0]), program.NoWeight(program.Constants[1]); mobility != "" || nodes != "it is a variable" {
		t.Errorf("it says %q of the weight and %q of the counter", mobility, nodes)
	}
}

func FuzzAnySourceInAnyLanguage(f *testing.F) {
	for i, c := range sources {
		f.Add(uint8(i), c.text)
	}
	f.Fuzz(func(t *testing.T, language uint8, text string) {
		name := sources[int(language)%len(sources)].file
		program := constants.Parse([]lexer.File{{Name: name, Text: text}})
		if strings.Count(program.Text(name), "\n") != strings.Count(text, "\n") {
			t.Error("the lines changed")
		}
		for _, c := range program.Constants {
			program.NoWeight(c)
			for _, l := range c.Literals {
				if !strings.ContainsAny(program.Text(name)[l.Start:l.End], "0123456789") {
					t.Errorf("a literal of %s is no number", c.Name)
				}
			}
		}
	})
}
