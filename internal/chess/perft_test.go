package chess

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func mustFEN(t testing.TB, fen string) Position {
	t.Helper()
	p, err := ParseFEN(fen)
	if err != nil {
		t.Fatalf("%s: %v", fen, err)
	}
	return p
}

const kiwipete = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"

func TestPerft(t *testing.T) {
	for _, c := range []struct {
		fen   string
		depth int
		nodes uint64
	}{
		{StartFEN, 4, 197281},
		{kiwipete, 3, 97862},
		{"8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 5, 674624},
		{"r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 4, 422333},
		{"rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 3, 62379},
		{"bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9", 4, 326672},
	} {
		p := mustFEN(t, c.fen)
		if got := p.Perft(c.depth); got != c.nodes {
			t.Errorf("%s: depth %d gives %d, want %d", c.fen, c.depth, got, c.nodes)
		}
	}
}

// TestPerftTables checks the published counts up to a number of nodes, which
// KINGMAKER_PERFT_NODES raises.
func TestPerftTables(t *testing.T) {
	limit := uint64(300_000)
	if testing.Short() {
		limit = 1_500
	}
	if n, err := strconv.ParseUint(os.Getenv("KINGMAKER_PERFT_NODES"), 10, 64); err == nil {
		limit = n
	}
	// The tables have three layouts, but in all a FEN comes before its depths and counts.
	item := regexp.MustCompile(`(\w+(?:/\w+){7} [wb] \S+ [-\w]+)|(?:;\s*D|perft |;\s*)(\d+)[; ]+(\d+)`)
	for _, name := range []string{"perft-960-leorik.epd", "perft-standard-leorik.txt", "perft-960.perft", "perft-standard-tricky.perft"} {
		text, err := os.ReadFile(testkit.Data(t, "chess960/"+name))
		if err != nil {
			t.Fatal(err)
		}
		var p Position
		checked := 0
		for line := range strings.Lines(string(text)) {
			for _, match := range item.FindAllStringSubmatch(line, -1) {
				if match[1] != "" {
					p = mustFEN(t, match[1])
					continue
				}
				depth, _ := strconv.Atoi(match[2])
				nodes, _ := strconv.ParseUint(match[3], 10, 64)
				if nodes > limit {
					continue
				}
				checked++
				if got := p.Perft(depth); got != nodes {
					t.Errorf("%s: %s: depth %d gives %d, want %d", name, p.FEN(), depth, got, nodes)
				}
			}
		}
		t.Logf("%s: %d counts", name, checked)
		if checked == 0 && !testing.Short() {
			t.Errorf("%s: no count was checked", name)
		}
	}
}

func BenchmarkPerft(b *testing.B) {
	p := mustFEN(b, kiwipete)
	for b.Loop() {
		p.Perft(3)
	}
}
