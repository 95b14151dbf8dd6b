package records

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/sys/unpack"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

var stockfishFormats = []Format{Binpack, Sfbin, Plain}

// readGames reads a file chunk by chunk, as a recipe does, and reads on after damage.
func readGames(data []byte, format Format) (games [][]Record, faults []error) {
	r, err := Open(file(data), format)
	if err != nil {
		return nil, []error{err}
	}
	defer func() { _ = r.Close() }()
	for chunk, err := range r.Chunks() {
		if err != nil {
			return games, append(faults, err)
		}
		more, damage := gamesOf(chunk)
		games, faults = append(games, more...), append(faults, damage...)
	}
	return games, faults
}

func gamesOf(chunk Chunk) (games [][]Record, faults []error) {
	for r := chunk.Reader(); ; {
		if game, _, err := r.NextGame(); err == io.EOF {
			return games, faults
		} else if err != nil {
			faults = append(faults, err)
		} else {
			games = append(games, slices.Clone(game))
		}
	}
}

func writeGames(games [][]Record, format Format) []byte {
	var out bytes.Buffer
	spec := format.Spec()
	joiner := spec.Join(&out)
	for _, game := range games {
		game = slices.Clone(game)
		for i := range game {
			spec.Fit(&game[i])
			if !spec.WholeGames {
				_ = joiner.Add(spec.Append(nil, &game[i])) // A buffer takes all.
			}
		}
		for _, run := range spec.Runs(game) {
			if spec.WholeGames {
				_ = joiner.Add(spec.AppendGame(nil, run))
			}
		}
	}
	_ = joiner.Flush()
	return out.Bytes()
}

// The files were written by Stockfish's own converter.
func TestStockfishFormatsConvertToTheReferenceBytes(t *testing.T) {
	check := func(t *testing.T, paths ...string) {
		files := map[Format][]byte{}
		for _, path := range paths {
			content := must(unpack.Open(unpack.Path(path)))
			files[ForName(path)] = must(io.ReadAll(content))
			_ = content.Close()
		}
		for from, data := range files {
			games, faults := readGames(data, Auto)
			for to, want := range files {
				if !bytes.Equal(writeGames(games, to), want) || faults != nil {
					t.Errorf("%s as %s differs from the reference: %v", from, to, faults)
				}
			}
		}
	}
	t.Run("edge", func(t *testing.T) { check(t, "testdata/edge.binpack", "testdata/edge.bin", "testdata/edge.plain") })
	t.Run("public", func(t *testing.T) {
		dir := testkit.Data(t, "binpack")
		check(t, dir+"/ep1.binpack", dir+"/ep1.plain")
		check(t, dir+"/head40k.binpack", dir+"/head40k.bin", dir+"/head40k.plain.zst")
	})
}

// randomGame prefers the rare moves, so that a short game has some.
func randomGame(random *rand.Rand, start chess.Position, plies int) (game []Record) {
	result := Result(random.IntN(3))
	for pos := start; len(game) < plies && pos.HasMoves(); {
		moves := pos.AppendMoves(nil)
		r := Record{Position: pos, Result: result, Move: moves[random.IntN(len(moves))]}
		if i := slices.IndexFunc(moves, func(m chess.Move) bool { return m.IsCastling() || m.IsEnPassant() }); i >= 0 && random.IntN(2) == 0 {
			r.Move = moves[i]
		}
		r.setMoverScore(int16(random.Uint32()) >> random.IntN(16))
		if random.IntN(10) == 0 {
			r.setMoverScore([]int16{skipScore, -32768, 32767}[random.IntN(3)])
		}
		game = append(game, r)
		pos.Play(r.Move)
	}
	return game
}

func TestRandomGamesGoThroughStockfishFormats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, start := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), chess.Start()
		if rapid.Bool().Draw(t, "Chess960") {
			start = chess.Start960(random.IntN(960), random.IntN(960))
		}
		game := randomGame(random, start, rapid.IntRange(1, 250).Draw(t, "plies"))
		games := [][]Record{game}
		for _, format := range rapid.Permutation(stockfishFormats).Draw(t, "formats") {
			var faults []error
			games, faults = readGames(writeGames(games, format), Auto)
			if faults != nil {
				t.Fatalf("%s: %v", format, faults)
			}
		}
		got, rows := slices.Concat(games...), 1
		for i, want := range game {
			// Only what standard chess lacks may be lost.
			want.Position.DropChess960Castling()
			if !want.Position.IsLegal(want.Move) {
				want.Move, rows = anyMove(&want.Position), rows+2 // It has been through binpack.
			}
			if a, b := got[i].appendPlain(nil), want.appendPlain(nil); !bytes.Equal(a, b) || got[i].Score != want.Score {
				t.Fatalf("position %d was read as\n%sand not\n%s", i, a, b)
			}
		}
		if len(got) != len(game) || len(games) > rows {
			t.Fatalf("%d positions became %d, in %d games", len(game), len(got), len(games))
		}
	})
}

func manyGames(n int) (games [][]Record) {
	random := rand.New(rand.NewPCG(1, 1))
	for range n {
		games = append(games, randomGame(random, chess.Start(), 100))
	}
	return games
}

func TestBlocksAndChunksKeepGamesWhole(t *testing.T) {
	games := slices.Repeat(manyGames(30), 120)
	data := writeGames(games, Binpack)
	first := declaredLength(data)
	if size := first - headerSize; size < 1<<20 || size > 1<<20+500 || first+declaredLength(data[first:]) != len(data) {
		t.Errorf("the first block has %d of %d bytes", first, len(data))
	}
	for format, games := range map[Format][][]Record{Binpack: games, Sfbin: games[:600], Plain: games[:250]} {
		got, faults := readGames(writeGames(games, format), Auto)
		if !slices.EqualFunc(got, games, func(a, b []Record) bool { return len(a) == len(b) }) || faults != nil {
			t.Errorf("%d games in %s were read as %d: %v", len(games), format, len(got), faults)
		}
	}
}

func TestPliesNeedNotFitTheMoveNumber(t *testing.T) {
	const text = "fen 4k3/8/8/8/8/8/8/R3K3 b - - 0 1\nmove e8e7\nscore -5\nply 0\nresult -1\ne\n" +
		"fen 8/4k3/8/8/8/8/8/R3K3 w - - 1 1\nmove a1a2\nscore 5\nply 1\nresult 1\ne\n"
	for _, format := range stockfishFormats {
		games, _ := readGames([]byte(text), Auto)
		games, _ = readGames(writeGames(games, format), Auto)
		if got := writeGames(games, Plain); string(got) != text || len(games) != 1 {
			t.Errorf("through %s, in %d games:\n%s", format, len(games), got)
		}
	}
}

func TestDamagedBinpackLosesOnlyTheDamagedGame(t *testing.T) {
	games := manyGames(3)
	data := writeGames(games, Binpack)
	second, third := len(writeGames(games[:1], Binpack)), len(writeGames(games[:2], Binpack))
	for at := range third {
		damaged := slices.Clone(data)
		damaged[at] ^= 0xff
		got, faults := gamesOf(Chunk{Format: Binpack, Data: damaged})
		for i, want := range games {
			hit := i == 0 && at >= headerSize && at < second || i == 1 && at >= second
			mayGo := hit || at >= 4 && at < headerSize // A wrong length may cut the block anywhere.
			if !mayGo && !slices.ContainsFunc(got, func(game []Record) bool { return slices.Equal(game, want) }) {
				t.Errorf("damage at %d lost game %d: %v", at, i, faults)
			}
		}
	}
	for n := 1; n < len(data); n++ {
		got, faults := gamesOf(Chunk{Format: Binpack, Data: data[:n]})
		whole, start := 0, headerSize
		for _, end := range []int{second, third} {
			if n >= end {
				whole, start = whole+1, end
			}
		}
		if len(faults) != 1 || len(got) != whole {
			t.Fatalf("cut at %d: %d games, %v", n, len(got), faults)
		}
		if fault, _ := errors.AsType[*Error](faults[0]); n >= headerSize && (fault.Offset != int64(start) || !strings.Contains(fault.Reason, "truncated")) {
			t.Fatalf("cut at %d: %v", n, fault)
		}
	}
}

func TestStockfishErrorsNameThePlace(t *testing.T) {
	damage := func(name string, at int, value byte) string {
		data := must(os.ReadFile("testdata/" + name))
		data[at] = value
		return string(data)
	}
	plain := string(must(os.ReadFile("testdata/edge.plain")))
	for _, c := range []struct{ data, want string }{
		{damage("edge.binpack", 0, 'b'), `f: offset 0: bad binpack record: no chunk starts here with "BINP"`},
		{damage("edge.binpack", 7, 7), "f: offset 0: bad binpack record: no chunk starts here"},
		{damage("edge.binpack", 33, 0xfc), "f: offset 8: bad binpack record: the move e1h8 is illegal"},
		{damage("edge.bin", 78, 2), "f: offset 40: bad sfbin record: the result is 2"},
		{damage("edge.bin", 74, 0), "f: offset 40: bad sfbin record: the move e8a1 is illegal"},
		{damage("edge.bin", 0, 8)[:100], "f: offset 80: bad sfbin record: the file is truncated: it ends 20 bytes"},
		{strings.Replace(plain, "e8c8", "e8g8", 1), `f:8: bad plain record: the move "e8g8" is illegal`},
		{strings.Replace(plain, "score 32002", "score 99999", 1), `f:9: bad plain record: the score "99999"`},
		{strings.Replace(plain, "ply 1\n", "", 1), "f:7: bad plain record: expected a line each"},
		{strings.Replace(plain, "\ne\n", "\n", 1), "f:1: bad plain record: expected a line each"},
		{strings.TrimSuffix(plain, "e\n"), "f:127: bad plain record: expected a line each"},
	} {
		if _, faults := readGames([]byte(c.data), Auto); len(faults) != 1 || !strings.HasPrefix(faults[0].Error(), c.want) {
			t.Errorf("got %v\nwant %s", faults, c.want)
		}
	}
}

func FuzzStockfishReaders(f *testing.F) {
	for i, format := range stockfishFormats {
		f.Add(must(os.ReadFile("testdata/edge"+format.Spec().Extension())), uint8(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, which uint8) {
		format := stockfishFormats[int(which)%len(stockfishFormats)]
		games, _ := gamesOf(Chunk{Format: format, Data: data})
		for _, r := range slices.Concat(games...) {
			if r.Move != chess.NoMove && !slices.Contains(r.Position.AppendMoves(nil), r.Move) {
				t.Fatalf("%s was read in %s", r.Move, r.Position.FEN())
			}
		}
		written := writeGames(games, format)
		if again, faults := gamesOf(Chunk{Format: format, Data: written}); faults != nil || !bytes.Equal(writeGames(again, format), written) {
			t.Errorf("what was read does not survive writing: %v", faults)
		}
	})
}

func BenchmarkBinpack(b *testing.B) {
	data, positions := must(os.ReadFile(testkit.Data(b, "binpack/head40k.binpack"))), 0
	for b.Loop() {
		for r := (Chunk{Format: Binpack, Data: data}).Reader(); ; {
			game, _, err := r.NextGame()
			positions += len(game)
			if err != nil {
				break
			}
		}
	}
	b.ReportMetric(float64(positions)/1e6/b.Elapsed().Seconds(), "Mpositions/s")
}
