package records

import (
	"bytes"
	"encoding/hex"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/sys/compression"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A file is in memory, and gives less than it is asked for.
type file []byte

func (f file) Name() string          { return "f" }
func (f file) Path() (string, error) { return "", os.ErrNotExist }
func (f file) Open() (io.ReadCloser, error) {
	return io.NopCloser(iotest.HalfReader(bytes.NewReader(f))), nil
}

// readAll returns the records before the first error.
func readAll(data []byte, format Format) (all []Record, err error) {
	r, err := Open(file(data), format)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	for {
		var record Record
		if err := r.Next(&record); err == io.EOF {
			return all, nil
		} else if err != nil {
			return all, err
		}
		all = append(all, record)
	}
}

// encode writes positions, which are one game if the format stores games.
func encode(all []Record, format Format) (data []byte) {
	if format.Spec().WholeGames {
		return format.Spec().AppendGame(nil, all)
	}
	for _, r := range all {
		data = format.Spec().Append(data, &r)
	}
	return data
}

// formats leaves out Stockfish's, which have tests of their own.
var formats = []Format{Bullet, Marlin, Viri, Text, Texel}

// The bytes are those of the bulletformat and marlinformat writers.
var vectors = []struct{ line, bullet, marlin string }{
	{"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 | 25 | 0.5\n",
		"ffff00000000ffff1342253100000000888888889bcaadb91900010404000000",
		"ffff00000000ffff1642256100000000888888889ecaade94000010019000100"},
	{"rnbqkbnr/ppp1p1pp/8/8/3pPp2/5N2/PPPPBPPP/RNBQK2R b KQkq e3 0 5 | -40 | 1.0\n",
		"ffd700003820ff9f13422531000000809088888a889bcabd2800000404000000",
		"9fff20380000d7ff1642650000020081808888889ecaade994000500d8ff0200"},
	{"8/5k2/8/3p4/8/1P6/2K3R1/8 b - - 7 52 | 512 | 1.0\n",
		"002000080002440005d80b0000000000000000000000000000fe000d0a000000",
		"004402000800200035800d00000000000000000000000000c007340000020200"},
	{"r3k2r/8/8/8/8/8/8/R3K2R w Kq - 3 20 | -7 | 0.0\n",
		"910000000000009153b3bd00000000000000000000000000f9ff000404000000",
		"910000000000009153e6bd0000000000000000000000000040031400f9ff0000"},
}

func TestUpstreamVectors(t *testing.T) {
	for _, v := range vectors {
		parsed := must(readAll([]byte(v.line), Auto))
		for format, want := range map[Format]string{Bullet: v.bullet, Marlin: v.marlin} {
			if got := hex.EncodeToString(encode(parsed, format)); got != want {
				t.Errorf("%s as %s:\n got %s\nwant %s", v.line, format, got, want)
			}
		}
		if got := encode(must(readAll(must(hex.DecodeString(v.marlin)), Auto)), Text); string(got) != v.line {
			t.Errorf("the Marlin record of %s was read as %s", v.line, got)
		}
	}
	got := encode(must(readAll(must(hex.DecodeString(vectors[2].bullet)), Auto)), Text)
	if want := "8/2k3r1/1p6/8/3P4/8/5K2/8 w - - 0 1 | -512 | 0.0\n"; string(got) != want {
		t.Errorf("Black's Bullet record was read as %s", got)
	}
}

// upstreamGames returns the fields of each line of testdata/viriformat.txt.
func upstreamGames() (games [][]string) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/viriformat.txt")))) {
		if line[0] != '#' {
			games = append(games, strings.Split(strings.TrimSpace(line), ";"))
		}
	}
	return games
}

func TestViriformatMatchesItsCrate(t *testing.T) {
	for _, fields := range upstreamGames() {
		start, result := must(chess.ParseFEN(fields[0])), Result(must(strconv.Atoi(fields[1])))
		pos, want := start, []Record(nil)
		for word := range strings.FieldsSeq(fields[2]) {
			move, score, _ := strings.Cut(word, ":")
			r := Record{Position: pos, Score: int16(must(strconv.Atoi(score))), Result: result, Move: must(chess.ParseMove(&pos, move))}
			want = append(want, r)
			pos.Play(r.Move)
		}
		if got := hex.EncodeToString(encode(want, Viri)); got != fields[3] {
			t.Errorf("%s:\n got %s\nwant %s", fields[0], got, fields[3])
		}
		if got := must(readAll(must(hex.DecodeString(fields[3])), Auto)); !slices.Equal(got, want) {
			t.Errorf("%s was read as\n%s", fields[0], encode(got, Text))
		}
	}
}

// drawGame returns the positions of a random Double Fischer Random game.
func drawGame(t *rapid.T) (all []Record) {
	number := rapid.IntRange(0, 959)
	start := chess.Start960(number.Draw(t, "white"), number.Draw(t, "black"))
	result := Result(rapid.IntRange(0, 2).Draw(t, "result"))
	pos := start
	for n := rapid.IntRange(1, 150).Draw(t, "plies"); n > 0 && pos.HasMoves(); n-- {
		move := rapid.SampledFrom(pos.AppendMoves(nil)).Draw(t, "move")
		all = append(all, Record{Position: pos, Score: rapid.Int16Min(-math.MaxInt16).Draw(t, "score"), Result: result, Move: move})
		pos.Play(move)
	}
	return all
}

// moverView is what a Bullet record should keep, worked out square by square.
func moverView(r Record) Record {
	s, flip := chess.EmptySetup(), chess.Square(0)
	if r.Position.Turn() == chess.Black {
		flip, r.Score, r.Result = 56, -r.Score, Win-r.Result
	}
	for square := range chess.NoSquare {
		piece := r.Position.At(square)
		s.Board[square^flip] = chess.MakePiece(piece.Color()^r.Position.Turn(), piece.Kind())
	}
	r.Position = must(s.Position())
	return r
}

func TestEachFormatRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		game := drawGame(t)
		format := rapid.SampledFrom(formats).Draw(t, "format")
		data, want := encode(game, format), slices.Clone(game)
		for i := range want {
			switch format {
			case Bullet:
				want[i] = moverView(want[i])
			case Texel:
				want[i].Score = 0
			}
		}
		data = rapid.SampledFrom([]compression.Format{compression.None, compression.Zstd, compression.Gzip}).Draw(t, "pack").Append(nil, data)
		if got := must(readAll(data, Auto)); !bytes.Equal(encode(got, Text), encode(want, Text)) {
			t.Fatalf("wrote\n%s\nread\n%s", encode(want, Text), encode(got, Text))
		}
		r := must(Open(file(data), format))
		defer func() { _ = r.Close() }()
		for _, record := range want {
			var p Example
			if err := r.NextExample(&p); err != nil || !bytes.Equal(p.Packed[:], Bullet.Spec().Append(nil, &record)) {
				t.Fatalf("%s was packed as %x: %v", record.Position.FEN(), p.Packed, err)
			}
		}
	})
}

func TestTruncationIsNeverMisread(t *testing.T) {
	viri := must(hex.DecodeString(upstreamGames()[0][3] + upstreamGames()[1][3]))
	all := must(readAll(viri, Viri))[10:]
	for _, format := range formats {
		data := viri
		if format != Viri {
			data = encode(all[:4], format)
		}
		whole := must(readAll(data, format))
		for n := range len(data) {
			got, err := readAll(data[:n], format)
			if !slices.Equal(got, whole[:len(got)]) {
				t.Fatalf("%s cut at %d gave other records", format, n)
			}
			onBoundary := n == 0 || n == len(upstreamGames()[0][3])/2
			if format != Viri {
				size := len(encode(got, format))
				onBoundary = n == size || format.Spec().IsText && n == size-1
			}
			if (err == nil) != onBoundary {
				t.Errorf("%s cut at %d: error %v", format, n, err)
			}
		}
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	damage := func(records string, at int, value byte) string {
		data := must(hex.DecodeString(records))
		data[at] = value
		return string(data)
	}
	bullet, marlin := vectors[0].bullet+vectors[2].bullet, vectors[0].marlin+vectors[2].marlin
	line, viri := vectors[0].line, upstreamGames()[0][3]
	for _, c := range []struct {
		format     Format
		data, want string
	}{
		{Auto, damage(bullet, 58, 3), "f: offset 32: bad bullet record: the result is 3"},
		{Auto, damage(bullet, 59, 200), "f: offset 32: bad bullet record: the king squares"},
		{Auto, damage(bullet, 40, 0x65), "f: offset 32: bad bullet record: a piece has an unknown code"},
		{Auto, damage(bullet, 40, 0x55), "f: offset 32: bad bullet record: each side needs exactly one king"},
		{Auto, damage(bullet, 3, 1), "f: offset 0: bad bullet record: more than 32"},
		{Auto, damage(bullet, 31, 0)[:50], "f: offset 32: bad bullet record: the file is truncated: it ends 18 bytes into"},
		{Auto, damage(marlin, 56, 65), "f: offset 32: bad marlin record: the en-passant square is 65"},
		{Auto, damage(marlin, 40, 0x75), "f: offset 32: bad marlin record: a piece has an unknown code"},
		{Auto, damage(viri, 40, 0), "f: offset 40: bad viri record: the move a1e5 is illegal in rnbqkb1r/"},
		{Marlin, damage(bullet, 31, 0), "f: offset 0: these are bullet records, not marlin"},
		{Auto, line + "\r\n" + strings.Replace(line, "25", "99999", 1), `f:3: bad text record: the score "99999"`},
		{Auto, line + strings.Replace(line, "0.5", "0.7", 1), `f:2: bad text record: the result "0.7"`},
		{Auto, line + strings.Replace(line, "K", "R", 1), "f:2: bad text record: each side needs exactly one king"},
		{Auto, line + strings.Repeat("x", windowSize+1), "f: offset 68: no text record ends within"},
		{Texel, chess.StartFEN + "\n", `f:1: bad texel record: expected "FEN [result]"`},
		{Auto, "1. e4 e5\n", "f:1: this text has no records"},
	} {
		if _, err := readAll([]byte(c.data), c.format); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}

func TestOtherWritersText(t *testing.T) {
	const fen = "8/5k2/8/3p4/8/1P6/2K3R1/8 b - -"
	for _, line := range []string{"\ufeff" + fen + " [1.0]\r\n", fen + ` c9 "1-0";`, fen + " [1-0]", fen + "|+0|1\n"} {
		if got, want := string(encode(must(readAll([]byte(line), Auto)), Texel)), fen+" 0 1 [1.0]\n"; got != want {
			t.Errorf("%q was read as %q", line, got)
		}
	}
}

func TestRecordsThatStartLikeAnotherFile(t *testing.T) {
	for magic, line := range map[string]string{
		"\xff\xfe":     "4k3/8/8/8/8/P7/1PPPPPPP/RNBQKBNR w - - 0 1 | 1 | 0.5\n",
		"\x1f\x8b\x08": "4k3/8/8/8/8/3P4/PP1P3P/RNBQK3 w - - 0 1 | 1 | 0.5\n",
	} {
		data := encode(must(readAll([]byte(line), Text)), Bullet)
		if got := encode(must(readAll(data, Auto)), Text); string(got) != line || !bytes.HasPrefix(data, []byte(magic)) {
			t.Errorf("%x was read as %s", data, got)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{vectors[1].bullet, vectors[1].marlin, upstreamGames()[0][3]} {
		f.Add(must(hex.DecodeString(seed)))
	}
	f.Add([]byte(vectors[1].line))
	f.Add([]byte(placeholders.Replace("$W | 7")))
	f.Add([]byte(placeholders.Replace("$W [0.55]")))
	f.Fuzz(func(t *testing.T, data []byte) {
		all, _ := readAll(data, Auto)
		format := Text
		for _, r := range all {
			switch r.Result {
			case NoResult:
				format = Scores
			case Fraction:
				format = Texel
			}
		}
		text := encode(all, format)
		if again := encode(must(readAll(text, format)), format); !bytes.Equal(again, text) {
			t.Errorf("read\n%s\nand then\n%s", text, again)
		}
	})
}

func BenchmarkNextExample(b *testing.B) {
	viri := bytes.Repeat(must(hex.DecodeString(upstreamGames()[0][3])), 5000)
	all := must(readAll(viri, Viri))
	for _, format := range formats {
		data := viri
		if format != Viri {
			data = encode(all, format)
		}
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				r := must(Open(file(data), format))
				for p := new(Example); r.NextExample(p) == nil; {
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(all)), "ns/record")
		})
	}
}
