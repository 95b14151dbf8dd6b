package pgn

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	oracle "github.com/notnil/chess"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func realText(t testing.TB, name string) []byte {
	t.Helper()
	r, err := unpack.OpenText(unpack.Path(testkit.Data(t, name)))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	text, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// TestRealFiles holds each file to testdata/real.tsv, at a tiny shard size as at a large one.
func TestRealFiles(t *testing.T) {
	table, err := os.ReadFile(filepath.Join("testdata", "real.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(table)) {
		name, want, _ := strings.Cut(strings.TrimSpace(row), "\t")
		if name[0] == '#' || testing.Short() && !strings.HasPrefix(name, "odd/p") {
			continue
		}
		text := realText(t, name)
		plies, mates, faults := 0, 0, ""
		whole := collect(t, bytes.NewReader(text), 4<<20, &sharedReader, func(g *Game) string {
			if g.Fault != nil {
				faults += "\t" + outline(g)
			} else if plies += len(g.Moves); g.End.Mate() == chess.Checkmate {
				mates++
			}
			return describe(g)
		})
		if got := fmt.Sprintf("%d\t%d\t%d%s", len(whole), plies, mates, faults); got != want {
			t.Errorf("got %s\t%s\nwant %s", name, got, want)
		}
		if !slices.Equal(whole, collect(t, bytes.NewReader(text), 1, &Reader{general: true}, describe)) {
			t.Errorf("%s: the games depend on the shard size or the short cuts", name)
		}
	}
}

func TestAgreesWithNotnilChess(t *testing.T) {
	games := 400
	if testing.Short() {
		games = 10
	}
	for g, err := range Read(bytes.NewReader(realText(t, "games/small.pgn"))) {
		if err != nil || g.Fault != nil {
			t.Fatal(g, err)
		}
		option, err := oracle.PGN(bytes.NewReader(g.Text))
		if err != nil {
			t.Fatalf("line %d: %v", g.Line, err)
		}
		positions, board := oracle.NewGame(option).Positions(), g.Start
		if len(positions) != len(g.Moves)+1 {
			t.Fatalf("line %d: %d moves, want %d", g.Line, len(g.Moves), len(positions)-1)
		}
		for ply, want := range positions {
			got, legal := string(board.AppendFEN(nil, chess.AlwaysEnPassant)), board.AppendMoves(nil)
			if got != want.String() || len(legal) != len(want.ValidMoves()) {
				t.Fatalf("line %d, ply %d: %s with %d moves, want %s with %d", g.Line, ply, got, len(legal), want, len(want.ValidMoves()))
			}
			if ply < len(g.Moves) {
				board.Play(g.Moves[ply])
			}
		}
		games--
		if games == 0 {
			break
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"games/mates.pgn.zst", "engine-games/cutechess-leandor-2025.pgn.zst", "engine-games/lichess-eval-clk.pgn.zst"} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			text := realText(b, name)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				for sharedReader.Reset(text, 1); sharedReader.next(); {
				}
			}
		})
	}
}
