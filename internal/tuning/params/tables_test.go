package params_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/engineio"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
	"github.com/kingmaker/kingmaker/internal/tuning/constants"
	"github.com/kingmaker/kingmaker/internal/tuning/csource"
	"github.com/kingmaker/kingmaker/internal/tuning/lexer"
	"github.com/kingmaker/kingmaker/internal/tuning/params"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sourcesIn(t *testing.T, folder, newline string) (files []lexer.File) {
	entries, err := os.ReadDir(filepath.Join("testdata", folder))
	check(t, err)
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join("testdata", folder, entry.Name()))
		check(t, err)
		files = append(files, lexer.File{Name: entry.Name(), Text: strings.ReplaceAll(string(text), "\n", newline)})
	}
	return files
}

func write(t *testing.T, dir string, files []lexer.File) {
	for _, f := range files {
		check(t, os.WriteFile(filepath.Join(dir, f.Name), []byte(f.Text), 0o666))
	}
}

func run(t *testing.T, dir, input, values string, command ...string) string {
	t.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(input), append(os.Environ(), csource.ValuesVariable+"="+values)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

// describe lists each table with its values.
func describe(set *params.Set) (text string) {
	for _, p := range set.Parameters {
		if p.Index == 0 {
			text += "; " + p.Table
		}
		text += " " + p.Format(p.Value)
	}
	return strings.TrimPrefix(text, "; ")
}

func TestTheProbeBuildComputesWhatThePatchedSourceDoes(t *testing.T) {
	strict := []string{"-O2", "-Wall", "-Wextra", "-Wshadow", "-Wpedantic", "-Werror", "-o", "program"}
	for _, c := range []struct {
		folder, newline string
		build           []string
		want            string
		unused          []string
	}{
		{"c", "\r\n", []string{"gcc", "-std=c11", "-flto", "-Wno-pedantic", "main.c", "other.c"},
			"WORTH 300 310; PASSED 0 0 -14 25 1 1 60 175; DESIGNATED 5 -6 7 -8; NAMED 9 40; NARROW -3 16; FIRST 21; SECOND 22 23; FOLLOWS 2; " +
				"SIZED 30; mutable_weights 31 32; STATIC_LOCAL 41 42; PLAIN_LOCAL 43; SHARED 7; PAWN_MID 100; PAWN_END 120; TEMPO 12; OPEN_FILE 20 -5; IN_HEADER 3 4",
			[]string{"PASSED[4]", "PASSED[5]"}},
		{"cpp", "\n", []string{"g++", "-std=c++17", "early.cpp", "main.cpp"},
			"Passed -62 -81 3 8; Lazy 1400; FromFunction 3; Bonus 31; SHARED 41 42; PawnValue 128; Limit 10; MOBILITY -1000 12; DEDUCED 13 14; CALLED 15 16; " +
				"BRACED 17 18; MEMBER 21 22; OLD_STYLE 23; IN_CLASS 24; field 25", nil},
	} {
		t.Run(c.folder, func(t *testing.T) {
			testkit.Program(t, c.build[0])
			testkit.Program(t, "patch")
			sources, build := sourcesIn(t, c.folder, c.newline), slices.Concat(c.build[:1], strict, c.build[1:])
			set, err := params.FromTables(params.Choice{Tables: []string{"*:*"}}, params.Evaluation, sources)
			check(t, err)
			if got := describe(set); got != c.want {
				t.Fatalf("found\n%s, want\n%s", got, c.want)
			}
			plainDir, probeDir := t.TempDir(), t.TempDir()
			write(t, plainDir, sources)
			write(t, probeDir, slices.Concat(sources, set.ProbeSources(constants.Parse(sources))))
			run(t, plainDir, "", "", build...)
			run(t, probeDir, "", "", build...)
			plain := run(t, plainDir, "", "", "./program")
			if got := run(t, probeDir, "", "", "./program"); got != plain {
				t.Errorf("with no values the probe build printed\n%s, and the plain one\n%s", got, plain)
			}

			values, all := set.Values(), ""
			for i, p := range set.Parameters {
				values[i] += float64(1 + 7*i%23)
				if p.Table == "NAMED" || p.Table == "FIRST" {
					values[i] = -5
				}
				one := fmt.Sprintf("%d=%.0f,", i, values[i]/p.Unit())
				if moves := run(t, probeDir, "", one, "./program") != plain; moves == slices.Contains(c.unused, p.Name()) {
					t.Errorf("whether %s moves the probe build is %v", p.Name(), moves)
				}
				all += one
			}
			run(t, plainDir, set.Patch(values), "", "patch", "-p1")
			run(t, plainDir, "", "", build...)
			if got, want := run(t, probeDir, "", all, "./program"), run(t, plainDir, "", "", "./program"); got != want {
				t.Errorf("the probe build printed\n%s, and the patched source\n%s", got, want)
			}
		})
	}
}

func TestAConstantThatCannotVaryIsNamedWithItsLine(t *testing.T) {
	for source, want := range map[string]string{
		"#define N 4\nint a[N];":                                    "a.c:1: N cannot vary, since it is used as an array's size at a.c:2",
		"enum { N = 4 };\nstruct S {\n int a[N + 1]; };":            "it is used as an array's size at a.c:3",
		"#define N 4\n#define M (N * N)\nint a[M];":                 "M, which follows from it, is used as an array's size at a.c:3",
		"#define N 4\n#if N > 2\n#endif":                            "in an #if at a.c:2",
		"enum { N = 4 };\nint f(int x) { switch (x) {\ncase N: ;}}": "as a case label at a.c:3",
		"enum { N = 4 };\nint a[] = {[N] = 1};":                     "as a designator at a.c:2",
		"constexpr int N = 4;\nstd::array<int, N> a;":               "as a template's argument at a.c:2",
		"enum class E { N = 4 };":                                   "a member of an enum class",
		"#define N 4\nenum { A = N, B };":                           "A, which follows from it, is the start of a count of enumerators at a.c:2",
		"#define N 4\n#if defined(N)\n#endif\nint x = a[N];":        "",
	} {
		_, err := params.FromTables(params.Choice{Tables: []string{"a.c:N"}}, params.Evaluation, []lexer.File{{Name: "a.c", Text: source}})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", source, err, want)
		}
	}
}

func TestChoosingAndFixing(t *testing.T) {
	sources := []lexer.File{{Name: "src/a.c", Text: "typedef unsigned char u8;\nconst u8 A[] = {1, 2, 3, 4};\n#define N 2\nint B[N] = {5, 6};"}}
	for _, c := range []struct {
		tables, fixed []string
		want          string
	}{
		{[]string{"src/*.c:[AB]"}, []string{"A[1-2]", "src/a.c:B[0]"}, "A[0] 0..255, A[3] 0..255, B[1]"},
		{[]string{"*"}, []string{"N", "A"}, "B[0]"},
		{[]string{"a.c:A"}, nil, `"a.c" matches none of the engine's sources; did you mean "src/a.c"?`},
		{[]string{"src/a.c:AA"}, nil, `did you mean "src/a.c:A"?`},
		{[]string{"A"}, []string{"A[4]"}, `fixed: "A[4]" is not among the parameters`},
		{[]string{"A"}, []string{"*"}, "nothing to tune"},
	} {
		set, err := params.FromTables(params.Choice{Tables: c.tables, Fixed: c.fixed}, params.Evaluation, sources)
		got := fmt.Sprint(err)
		if err == nil {
			var names []string
			for _, p := range set.Parameters {
				names = append(names, fmt.Sprintf("%s %g..%g", p.Name(), p.Min, p.Max))
			}
			got = strings.Join(names, ", ")
		}
		if err == nil && !strings.HasPrefix(got, c.want) || !strings.Contains(got, c.want) {
			t.Errorf("%v without %v gave %s, want %s", c.tables, c.fixed, got, c.want)
		}
	}
}

func TestBoundsAndOrder(t *testing.T) {
	sources := []lexer.File{{Name: "a.py", Text: "STORM = [60, 40, 20, 10]\nPAIRS = [(1, 9), (2, 8), (3, 7)]\nZEROS = [0] * 2\n"}}
	choice := params.Choice{Tables: []string{"*"}, Bounds: []string{"STORM[0-1] = 30..70", "PAIRS = ..9"}, Decreasing: []string{"STORM"}, Increasing: []string{"PAIRS"}}
	set, err := params.FromTables(choice, params.Evaluation, sources)
	check(t, err)
	values := set.Written([]float64{0, 90, 20, 25, 1, 5, 0, 6, 3, 20, 0, 0})
	got := set.Text("a.py", set.InOrder(values, []float64{3, 1, 1, 4, 1, 1, 9, 1, 1, 1, 1, 1}))
	if want := "STORM = [40, 40, 24, 24]\nPAIRS = [(0, 5), (0, 6), (3, 9)]\nZEROS = [0] * 2\n"; got != want {
		t.Errorf("got\n%s, want\n%s", got, want)
	}
	choice.Bounds = []string{"STORM = 0..50"}
	if _, err := params.FromTables(choice, params.Evaluation, sources); err == nil || !strings.Contains(err.Error(), "STORM[0] is 60 now") {
		t.Errorf("a bound that the value breaks gave %v", err)
	}
}

func TestSearchParametersAreProbedAndWrittenBack(t *testing.T) {
	testkit.Program(t, "g++")
	sources := []lexer.File{{Name: "a.cpp", Text: `extern "C" int printf(const char *, ...);
#define PARAM(name, value, least, most) constexpr int name = value;
#define SEARCH_PARAM(name, value, least, most, step) PARAM(name, value, least, most)
SEARCH_PARAM(margin, 40, -10, 100, 5);
constexpr int twice = 2 * margin, other = 3;
int main() { printf("%d", twice + other); }
`}}
	set, err := params.FromTables(params.Choice{}, params.Search, sources)
	check(t, err)
	if p := set.Parameters[0]; len(set.Parameters) != 1 || p.Min != -10 || p.Max != 100 || !strings.Contains(set.Patch([]float64{-7}), "+SEARCH_PARAM(margin, -7, -10, 100, 5);") {
		t.Fatalf("found %+v", set.Parameters)
	}
	dir := t.TempDir()
	write(t, dir, set.ProbeSources(constants.Parse(sources)))
	run(t, dir, "", "", "g++", "-o", "program", "a.cpp")
	if got := run(t, dir, "", "0=-7", "./program"); got != "-11" {
		t.Errorf("the probe build printed %s", got)
	}
}

func TestAWeightWhoseAddressAMacroTakesIsProbed(t *testing.T) {
	testkit.Program(t, "gcc")
	sources := []lexer.File{{Name: "a.c", Text: `#define LISTED(x) {(int *)&(x), 1}
static int BONUS = 3;
static struct { int *at, n; } all[] = {LISTED(BONUS)};
int printf(const char *, ...);
int main(void) { printf("%d", *all[0].at); }
`}}
	set, err := params.FromTables(params.Choice{Tables: []string{"BONUS"}}, params.Evaluation, sources)
	check(t, err)
	dir := t.TempDir()
	write(t, dir, set.ProbeSources(constants.Parse(sources)))
	run(t, dir, "", "", "gcc", "-o", "program", "a.c")
	if got := run(t, dir, "", "0=8", "./program"); got != "8" {
		t.Errorf("the probe build printed %s", got)
	}
}

func TestColumnsAreKept(t *testing.T) {
	for _, c := range []struct {
		before string
		values []float64
		after  string
	}{
		{"int T[] = {S(  1,-20), S(100,  4)};", []float64{-15, 3, 7, -100}, "int T[] = {S(-15,  3), S(  7,-100)};"},
		{"int T[] = {S(  0,  0), S(  0,  0)};", []float64{-17, -64, -134, 5}, "int T[] = {S(-17,-64), S(-134, 5)};"},
		{"int T[] = {1, 200};", []float64{-10, 3}, "int T[] = {-10, 3};"},
		{"int T[] = {\n  10, 20, 30, 40,\n  50, 60, 70, 80};", []float64{9, 2, 30, 100, 5, 6, 7, 8}, "int T[] = {\n   9,  2, 30, 100,\n   5,  6,  7,  8};"},
		{"int T[] = {\n1, // a\n2, // b\n3,   // c\n};", []float64{1, 2, -30}, "int T[] = {\n1, // a\n2, // b\n-30, // c\n};"},
		{"int T[] = {X-1, 0x0A, +2, 3u, 010};", []float64{-4, 255, 5, -1, 8}, "int T[] = {X- -4, 0xFF, +5, 0u, 010};"},
	} {
		set, err := params.FromTables(params.Choice{Tables: []string{"T"}}, params.Evaluation, []lexer.File{{Name: "a.c", Text: c.before}})
		check(t, err)
		if got := set.Text("a.c", c.values); got != c.after {
			t.Errorf("got\n%s, want\n%s", got, c.after)
		}
	}
}

func TestTheNumbersOfAFile(t *testing.T) {
	const text = "\ufeff# version 3\r\n7,8\r\nrank2_bonus = -5 // was 4\r\nmobility[1]: 0.5 .25\r\nmask 0xFF\r\n"
	set, err := params.FromFile(params.Choice{}, "w.dna", []byte(text))
	check(t, err)
	if got, want := describe(set), "w.dna 7 8; rank2_bonus -5; mobility 0.500 0.250"; got != want {
		t.Fatalf("found %s, want %s", got, want)
	}
	want := strings.NewReplacer("7,8", "7,-9", "= -5", "= 11", "0.5", "-0.126").Replace(text)
	if got := set.Text("w.dna", []float64{7, -9, 11.2, -0.1259, 0.25}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOptionKeepsItsValueHoweverItIsWritten(t *testing.T) {
	for text, want := range map[string]string{"12": "12", "0.5": "0.500", "1e-3": "0.001", "2.5e-8": "0.000000025", "1e3": "1000", "0.12345678": "0.123457"} {
		set, err := params.FromOptions(params.Choice{Options: []string{"Rate"}}, []engineio.NumberOption{{Name: "Rate", Default: text, Max: 2000}})
		check(t, err)
		if got := set.Lines(set.Values()); got != "Rate, "+want+"\n" {
			t.Errorf("%s is given to the engine as %q, want %s", text, got, want)
		}
	}
}

func FuzzAnySourceIsRead(f *testing.F) {
	for _, name := range []string{"c/main.c", "c/types.h", "cpp/main.cpp", "cpp/weights.h"} {
		text, _ := os.ReadFile(filepath.Join("testdata", name))
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := params.FromTables(params.Choice{Tables: []string{"*"}}, params.Evaluation, []lexer.File{{Name: "a.c", Text: text}})
		if err != nil {
			return
		}
		values := set.Values()
		if set.Text("a.c", values) != text {
			t.Error("the same values changed the text")
		}
		for i := range values {
			values[i] -= 100
		}
		if got := set.Text("a.c", values); strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("the lines changed: %q", got)
		}
	})
}
