package syzygy

import (
	"encoding/csv"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func filesIn(dir string) (files []File) {
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*"+Extension))) {
		files = append(files, File{filepath.Base(path), path})
	}
	return files
}

func open(t testing.TB, dir string) *Tables {
	t.Helper()
	tables, err := Open(filesIn(dir))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = tables.Close() })
	return tables
}

func TestKnownEndings(t *testing.T) {
	tables := open(t, "testdata")
	for fen, want := range map[string]chess.Result{
		"4k3/8/4K3/4P3/8/8/8/8 w - - 0 1":      chess.WhiteWins,
		"8/4k3/8/4K3/4P3/8/8/8 w - - 0 1":      chess.Draw, // Black has the opposition
		"8/4k3/8/4K3/4P3/8/8/8 b - - 0 1":      chess.WhiteWins,
		"8/8/8/4p3/4k3/8/4K3/8 w - - 0 1":      chess.BlackWins,
		"k7/8/K7/P7/8/8/8/8 w - - 0 1":         chess.Draw,
		"k7/2Q5/8/8/8/8/8/7K b - - 0 1":        chess.Draw, // stalemate
		"k7/1R6/8/8/8/8/8/7K b - - 0 1":        chess.Draw, // the rook hangs
		"8/8/8/3k4/8/8/8/R3K3 b - - 0 1":       chess.WhiteWins,
		"8/8/8/3k4/8/8/8/R3K3 b - - 100 90":    chess.Draw,
		"R2k4/8/3K4/8/8/8/8/8 b - - 100 90":    chess.WhiteWins, // mate comes before the clock
		"8/8/8/3k4/8/8/8/R3K3 w Q - 0 1":       chess.NoResult,
		"8/8/8/3k4/8/8/8/RR2K3 w - - 0 1":      chess.NoResult,
		"8/8/8/3k4/8/8/8/4K3 w - - 0 1":        chess.Draw,
		"8/8/8/3k4/8/8/8/n3K3 w - - 0 1":       chess.Draw,
		"8/8/8/3k4/8/8/2q5/4K3 b - - 99 10000": chess.BlackWins,
	} {
		if got, _, err := tables.Result(new(must(chess.ParseFEN(fen)))); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", fen, got, err, want)
		}
	}
}

func TestPublishedAnswers(t *testing.T) {
	tables := open(t, testkit.Data(t, "syzygy"))
	text := must(os.ReadFile(testkit.Data(t, "syzygy/answers.csv")))
	answered := 0
	for _, row := range must(csv.NewReader(strings.NewReader(string(text))).ReadAll())[1:] {
		got, ok, err := tables.Probe(new(must(chess.ParseFEN(row[0]))))
		if err != nil || ok && strconv.Itoa(int(got)) != row[1] {
			t.Errorf("%s: got %d, %v; want %s", row[0], got, err, row[1])
		} else if ok {
			answered++
		}
	}
	if answered != 200 {
		t.Errorf("%d positions were answered, and the tables hold 200", answered)
	}
}

// randomPosition places an ending's men, with either colour first. If it can, half of the time it
// has a pawn just move two squares and pass one of the other side's.
func randomPosition(random *rand.Rand, m material) chess.Position {
	if random.IntN(2) == 0 {
		m = m.swapped()
	}
	enPassant := m.pawns(chess.White) > 0 && m.pawns(chess.Black) > 0 && random.IntN(2) == 0
	for {
		s := chess.EmptySetup()
		s.Turn = chess.Color(random.IntN(2))
		for piece := range chess.Piece(16) {
			for range m.count(piece) {
				s.Board[random.IntN(64)] = piece
			}
		}
		if enPassant {
			s.EnPassant = chess.MakeSquare(random.IntN(8), 5-3*int(s.Turn))
		}
		if p, err := s.Position(); err == nil && materialOf(&p) == m && enPassant == (p.LegalEnPassant() != chess.NoSquare) {
			return p
		}
	}
}

var fathomProbes = flag.Int("fathom", 3, "how many positions of each ending to give to fathom")

func TestAgreesWithFathom(t *testing.T) {
	program, dir := testkit.Program(t, "fathom"), testkit.Data(t, "syzygy")
	tables, random := open(t, dir), rand.New(rand.NewPCG(1, 1))
	names := []string{"Loss", "BlessedLoss", "Draw", "CursedWin", "Win"}
	for _, m := range endings(4) {
		probes := *fathomProbes
		if m.String() == "KPvKP" {
			probes *= 20
		}
		for range probes {
			p := randomPosition(random, m)
			if !p.HasMoves() { // Fathom refuses a game that is over.
				continue
			}
			answer := regexp.MustCompile(`\[WDL "(\w+)"\]`).FindSubmatch(must(exec.Command(program, "--path="+dir, p.FEN()).Output()))
			if got, ok, err := tables.Probe(&p); !ok || answer == nil || names[got-Loss] != string(answer[1]) {
				t.Errorf("%s: got %d, %v; fathom says %s", p.FEN(), got, err, answer)
			}
		}
	}
}

// Every value must be the best of those that its moves lead to, which any wrong index would break.
func TestValuesFollowFromTheMoves(t *testing.T) {
	check := func(t *testing.T, dir string, probes int) {
		tables, random := open(t, dir), rand.New(rand.NewPCG(2, 2))
		for _, file := range filesIn(dir) {
			m, _ := parseMaterial(strings.TrimSuffix(file.Name, Extension))
			for range probes {
				p, best := randomPosition(random, m), Loss
				if p.Mate() == chess.Stalemate {
					best = Draw
				}
				for _, move := range p.AppendMoves(nil) {
					next := p
					next.Play(move)
					best = max(best, -must(tables.search(&next, Loss, Win)))
				}
				// A move can take a win over the fifty-move limit, so only the signs must agree.
				if got := must(tables.search(&p, Loss, Win)); min(max(got, -1), 1) != min(max(best, -1), 1) {
					t.Fatalf("%s has the value %d, and its best move %d", p.FEN(), got, best)
				}
			}
		}
	}
	t.Run("own", func(t *testing.T) { check(t, "testdata", 1000) })
	t.Run("published", func(t *testing.T) { check(t, testkit.Data(t, "syzygy"), 300) })
}

func TestOwnTablesEqualThePublishedOnes(t *testing.T) {
	own, published, random := open(t, "testdata"), open(t, testkit.Data(t, "syzygy")), rand.New(rand.NewPCG(3, 3))
	for _, m := range endings(3) {
		for range 4000 {
			p := randomPosition(random, m)
			ours, _, err := own.Result(&p)
			if theirs, _, theirErr := published.Result(&p); ours != theirs || err != nil || theirErr != nil {
				t.Fatalf("they differ on %s", p.FEN())
			}
		}
	}
}

func TestBadTablesAreNamed(t *testing.T) {
	queen := must(os.ReadFile("testdata/KQvK.rtbw"))
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{"KQvK.rtbw", nil, "KQvK.rtbw: it is truncated, to 0 bytes"},
		{"KQvK.rtbw", queen[:20], "KQvK.rtbw: it is truncated, to 20 bytes"},
		{"KQvK.rtbw", queen[:len(queen)-64], "KQvK.rtbw: it is truncated, to"},
		{"KQvK.rtbw", append(slices.Clone(queen), 0), "KQvK.rtbw: it is damaged"},
		{"KQvK.rtbw", []byte("<html>not found</html>"), "KQvK.rtbw: it is not a win-draw-loss table"},
		{"KRvK.rtbw", queen, "KRvK.rtbw: it holds another ending than KRvK"},
		{"KQvKR.rtbw", queen, "KQvKR.rtbw: it holds another ending than KQvKR"},
		{"KQ.rtbw", queen, "KQ.rtbw: its name is not that of an ending"},
	} {
		path := filepath.Join(t.TempDir(), c.name)
		if err := os.WriteFile(path, c.data, 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Open([]File{{c.name, path}}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestMissingTablesAreNamed(t *testing.T) {
	some := must(Open(filesIn("testdata")[1:]))
	defer func() { _ = some.Close() }()
	if got := some.Missing(); !slices.Equal(got, []string{"KBvK.rtbw"}) {
		t.Errorf("missing: %v", got)
	}
	if counts := []int{len(endings(4)), len(endings(5)), len(endings(6)), len(endings(7))}; !slices.Equal(counts, []int{35, 145, 510, 1511}) {
		t.Errorf("there are %v endings of up to 4, 5, 6 and 7 men", counts)
	}
	files := slices.DeleteFunc(filesIn(testkit.Data(t, "syzygy")), func(f File) bool { return f.Name == "KNvKN.rtbw" })
	if _, err := Open(files); err == nil || !strings.Contains(err.Error(), "KNvKN.rtbw is missing, and captures in KBNvKN") {
		t.Errorf("got %v", err)
	}
}

func FuzzTable(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/KQvK.rtbw")), "KQvK")
	f.Add([]byte(magic+"\x42\x00\x11\x01\x09\x06\x0e"), "KPvKP")
	f.Fuzz(func(_ *testing.T, data []byte, name string) {
		var t table
		if m, ok := parseMaterial(name); ok && t.parse(data, m) == nil {
			random := rand.New(rand.NewPCG(4, 4))
			for range 20 {
				p := randomPosition(random, m)
				_, _ = t.lookUp(&p, materialOf(&p) != m || t.sides == 1 && p.Turn() == chess.Black) // It must only not crash.
			}
		}
	})
}

func BenchmarkProbe(b *testing.B) {
	tables, random := open(b, testkit.Data(b, "syzygy")), rand.New(rand.NewPCG(5, 5))
	var positions []chess.Position
	for _, m := range endings(4) {
		positions = append(positions, randomPosition(random, m))
	}
	for i := 0; b.Loop(); i++ {
		_, _, _ = tables.Result(&positions[i%len(positions)])
	}
}

func TestAWinThatTakesTooLongIsADraw(t *testing.T) {
	tables := open(t, testkit.Data(t, "syzygy"))
	for fen, want := range map[string]WDL{"4B1k1/8/6K1/n7/8/4N3/8/8 w - -": CursedWin, "8/8/7n/8/1N4b1/1k6/8/K7 w - -": BlessedLoss} {
		p := must(chess.ParseFEN(fen))
		result, certain, _ := tables.Result(&p)
		if value, _, err := tables.Probe(&p); value != want || result != chess.Draw || !certain {
			t.Errorf("%s has the value %d, %v", fen, value, err)
		}
	}
}
