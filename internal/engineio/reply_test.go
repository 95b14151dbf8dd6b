package engineio

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
)

func position(t testing.TB, fen string) *chess.Position {
	t.Helper()
	p, err := chess.ParseFEN(strings.Replace(fen, "startpos", chess.StartFEN, 1))
	if err != nil {
		t.Fatal(err)
	}
	return &p
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// readAll gives a reader an engine's output, and reports whether the search ended.
func readAll(r reader, output string) bool {
	for line := range strings.Lines(output) {
		if r.read(strings.TrimSpace(line)) {
			return true
		}
	}
	return false
}

func checkReply(t *testing.T, r reader, output, fen, score, move string) {
	t.Helper()
	if !readAll(r, output) {
		t.Fatalf("%q did not end the search", output)
	}
	result, err := r.progress().result(position(t, fen), 1)
	played := "none"
	if result.Move != chess.NoMove {
		played = result.Move.UCI(false)
	}
	if err != nil || result.Score.String() != score || played != move {
		t.Errorf("%q gave %s, %s, %v; want %s, %s", output, result.Score, played, err, score, move)
	}
}

func TestUCICases(t *testing.T) {
	for _, row := range strings.Split(strings.TrimSpace(readFile(t, "testdata/expected-uci.tsv")), "\n")[1:] {
		fields := strings.Split(row, "\t")
		checkReply(t, &uciReader{}, readFile(t, "testdata/"+fields[0]), fields[1], fields[2], fields[3])
	}
	checkReply(t, &uciReader{}, "info depth 1 score cp 5 upperbound\nbestmove e2e4", "startpos", "cp 5", "e2e4")
	checkReply(t, &uciReader{}, "info score mate -2\ninfo string score cp 9\nbestmove e2e4", "startpos", "mate -2", "e2e4")
}

func TestXboardReplies(t *testing.T) {
	for _, c := range []struct{ output, score, move string }{
		{"1 6 0 7 a2a4\n4 -12 0 1171 d2d4 d7d5\n# move a2a3\nmove d2d4", "cp -12", "d2d4"},
		{"white(1): 5. 100003 12 900 1. Nf3\nwhite(1): move Nf3", "mate 3", "g1f3"},
		{"5 -100002 12 900 e4\n1. ... e4", "mate -2", "e2e4"},
		{"5 20 1 9 e4\n6 90 1 12 e4!\nMy move is : e2e4", "cp 20", "e2e4"},
		{"resign", "none", "none"},
	} {
		checkReply(t, &xboardReader{}, c.output, "startpos", c.score, c.move)
	}
}

func TestDumpShapes(t *testing.T) {
	both := Dialogue{BothKings: true}
	for _, c := range []struct {
		dialogue Dialogue
		text     string
		want     []value // for Black's king; nil for an error
	}{
		{Dialogue{}, "open=1 storm=-2", []value{{"open", 1}, {"storm", -2}}},
		{Dialogue{}, `{"open": 1, "storm": 0.5}`, []value{{"open", 1}, {"storm", 0.5}}},
		{Dialogue{Names: []string{"open", "_", "storm"}}, "1 7 2", []value{{"open", 1}, {"storm", 2}}},
		{both, "| open files | 1 | 3 |\n-----\n| storm | 2 | 4 |", []value{{"open_files", 3}, {"storm", 4}}},
		{both, "open=1 storm=2\nopen=3 storm=4", []value{{"open", 3}, {"storm", 4}}},
		{Dialogue{White: "w_", Black: "b_"}, "w_open=1 b_open=3 phase=9", []value{{"open", 3}, {"phase", 9}}},
		{both, "open 1 2\nstorm 3", nil},
		{Dialogue{}, "open 1 2", nil},
		{Dialogue{}, "1 2", nil},
		{Dialogue{Names: []string{"open"}}, "1 2", nil},
	} {
		got, err := c.dialogue.ofKing(appendValues(nil, c.text), chess.Black)
		if !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%q gave %v, %v; want %v", c.text, got, err, c.want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for want, bad := range map[string]interface{ Validate() error }{
		"one limit":          Limit{Nodes: 1, Depth: 1},
		"optional increment": Limit{Clock: "10+NaN"},
		"regular expression": Dialogue{Reply: "("},
		"{colour}":           Dialogue{Request: []string{"dump {colour}"}},
		"pawns":              Dialogue{Unit: "pawn"},
		"prefixes":           Dialogue{White: "w"},
	} {
		if err := bad.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, which should mention %q", bad, err, want)
		}
	}
}

func FuzzSearchReply(f *testing.F) {
	f.Add(readFile(f, "testdata/u2-multipv.uci"))
	f.Add("4 100001 0 144 e2e4\nmove Nf3\n")
	f.Add("info score mate -9223372036854775808 multipv\nbestmove")
	start := chess.Start()
	f.Fuzz(func(t *testing.T, output string) {
		for _, r := range []reader{&uciReader{}, &xboardReader{}} {
			readAll(r, output)
			result, err := r.progress().result(&start, 3)
			if err == nil && !result.Resigned && !start.IsLegal(result.Move) {
				t.Errorf("took the illegal move %s", result.Move)
			}
			if cp := result.Score.Centipawns(); cp > MateCentipawns || cp < -MateCentipawns {
				t.Errorf("%s is %d centipawns", result.Score, cp)
			}
		}
	})
}

func FuzzDialogueReply(f *testing.F) {
	f.Add("kingdump a=1 b=2\nend", true)
	f.Add("Final evaluation +1e308 (white side)\nevalqs 1", false)
	var scripts []*script
	for _, d := range append(slices.Clone(knownEvals), Dialogue{Reply: "kingdump", End: "^end"}, Dialogue{White: "a", Black: "b"}) {
		s, err := d.compile()
		if err != nil {
			f.Fatal(err)
		}
		scripts = append(scripts, s)
	}
	f.Fuzz(func(t *testing.T, output string, both bool) {
		(&xboard{pipe: &pipe{stream: &recorder{}}, features: map[string]string{}}).takeGreeting(output)
		for _, s := range scripts {
			l := listener{script: s}
			for line := range strings.Lines(output) {
				_, text := l.hear(line)
				d := s.Dialogue
				d.BothKings = both
				d.static(appendValues(nil, text), chess.Black)
				values, _ := d.ofKing(appendValues(nil, text), chess.Black)
				if slices.ContainsFunc(values, func(v value) bool { return v.name == "" || strings.ContainsAny(v.name, ",\"\n") }) {
					t.Errorf("%v holds a name that cannot head a column", values)
				}
			}
		}
	})
}
