package nnue

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

var fens = []string{
	chess.StartFEN,
	"rnbqkbnr/ppp1p1pp/8/8/3pPp2/5N2/PPPPBPPP/RNBQK2R b KQkq e3 0 5",
	"8/5k2/8/3p4/8/1P6/2K3R1/8 b - - 7 52",
	"r3k2r/8/8/8/8/8/8/R3K2R w Kq - 3 20",
	"r1bq1rk1/pp2bppp/2n1pn2/3p4/3P4/2NBPN2/PPQ2PPP/2KR3R w - - 0 11",
	"8/8/4k3/8/8/3K4/8/7Q w - - 0 1",
}

func boardOf(t *testing.T, fen string) *Board {
	t.Helper()
	p, err := chess.ParseFEN(fen)
	if err != nil {
		t.Fatal(err)
	}
	b := BoardOf(&p)
	return &b
}

func open(name string, file []byte) (Net, error) {
	shape, err := ShapeOfFile(name)
	if err != nil {
		return nil, err
	}
	return Parse(shape, file)
}

func checkEvals(t *testing.T, name string, file []byte, tolerance int, want ...int) {
	t.Helper()
	net, err := open(name, file)
	if err != nil {
		t.Fatal(err)
	}
	for i, w := range want {
		if got := net.Eval(boardOf(t, fens[i])); max(got-w, w-got) > tolerance {
			t.Errorf("%s gives %d for %s, want %d", name, got, fens[i], w)
		}
	}
}

// synthetic is a net with 5 king buckets, 16 neurons and 8 outputs, and no padding.
func synthetic() (file []byte) {
	x := uint32(1)
	for range 61720 {
		x = (1103515245*x + 12345) % (1 << 31)
		file = binary.LittleEndian.AppendUint16(file, uint16(x>>16%129-64))
	}
	return file
}

// The expected values in the next two tests come from the engines' own code.
func TestBucketsAndMirroring(t *testing.T) {
	checkEvals(t, "16HL-S-5io8-x.nnue", synthetic(), 0, -681, -728, -80, -449, -180, 118)
}

func TestPublishedNets(t *testing.T) {
	read := func(name string) []byte {
		file, err := os.ReadFile(testkit.Data(t, "nets/"+name))
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	for name, want := range map[string][]int{
		"16HL-S-5732M-Tmix-Q5-v19.nnue":  {35, -172, -1701, 48, -1548, 1950},
		"128HL-S-5732M-Tmix-Q5-v19.nnue": {78, -315, -2186, 62, -1417, 2322},
	} {
		checkEvals(t, name, read(name), 0, want...)
	}
	text, err := zstd.DecodeTo(nil, read("1024.quantized_weights.zst"))
	if err != nil {
		t.Fatal(err)
	}
	checkEvals(t, "1024.quantized_weights", text, 1, 12, -9, -821, -25)
}

func TestBadFilesAreRefused(t *testing.T) {
	zeros := strings.Repeat("0,", PieceSquares)
	for _, c := range []struct{ name, file, want string }{
		{"16HL-S-5io8-x.nnue", string(synthetic()[:100000]), "has 123456 bytes (123440 without padding), but this file has 100000"},
		{"16HL-S-x.nnue", string(synthetic()), "has 24704 bytes (24674 without padding), but this file has 123440"},
		{"16HL-S-x.nnue", "", "but this file has 0"},
		{"1.quantized_weights", "", "has 772 values, but this file has 0"},
		{"2.quantized_weights", zeros + "0,0,0,1", "has 1542 values, but this file has 772"},
		{"1.quantized_weights", "300," + zeros[2:] + "0,0,0,1", `value 1 is "300"`},
		{"1.quantized_weights", zeros + "0,NaN,0,1", `value 770 is "NaN"`},
		{"best.nnue", "", "gives no shape"},
		{"0HL-S-x.nnue", "", "1 to 8192 neurons, not 0"},
		{"16HL-S-3io8-x.nnue", "", "king buckets"},
		{"16HL-S-5io0-x.nnue", "", "output buckets"},
	} {
		if _, err := open(c.name, []byte(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestFileNamesGiveTheirShape(t *testing.T) {
	for _, name := range []string{"leorik-3.1", "leorik-3.2", "shallowguess"} {
		shape, err := Named(name, 48)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := ShapeOfFile(shape.FileName()); err != nil || got != shape {
			t.Errorf("%s reads as %v (%v), want %v", shape.FileName(), got, err, shape)
		}
	}
}

func TestLeorikFileIsRoundedAndPadded(t *testing.T) {
	shape, _ := Named("leorik-3.1", 1)
	w := Weights{shape, make([]float32, PieceSquares), []float32{-0.499}, []float32{0.26, -1}, []float32{MaxWeight}}
	got := w.File()[2*PieceSquares:]
	want := []byte("\x81\xff\x11\x00\xc0\xff\x3a\x7e" + strings.Repeat("bullet", 10))[:64]
	if !slices.Equal(got, want) {
		t.Errorf("the file ends %q, want %q", got, want)
	}
}

// One neuron is at 0.5 and has the output weight 1 in the mover's view, and the output bias is 0.25: 0.5 × 400 centipawns in all.
func TestOtherQuantisationFactors(t *testing.T) {
	shape, _ := Named("leorik-3.1", 1)
	shape.QA, shape.QB = 180, 128
	w := Weights{shape, make([]float32, PieceSquares), []float32{0.5}, []float32{1, 0}, []float32{0.25}}
	if got, want := w.File()[2*PieceSquares:][:8], []byte("\x5a\x00\x80\x00\x00\x00\x80\x16"); !slices.Equal(got, want) {
		t.Errorf("the file ends %q, want %q", got, want)
	}
	net, err := Parse(shape, w.File())
	if err != nil || net.Eval(boardOf(t, fens[2])) != 200 {
		t.Errorf("the net does not evaluate to 200: %v", err)
	}
}

func TestBoardOfFeatures(t *testing.T) {
	got, err := BoardOfFeatures([]uint16{27, 333, 425, 630, 754})
	if want := boardOf(t, fens[2]); err != nil || got != *want {
		t.Errorf("got %x (%v), want %x", got, err, *want)
	}
	if lead := got.Material(); lead != [5]int8{3: -1} {
		t.Errorf("the lead in material is %v, want a rook down", lead)
	}
	crowd := []uint16{320, 767}
	for pawn := range uint16(31) {
		crowd = append(crowd, 8+pawn)
	}
	for _, features := range [][]uint16{nil, {320}, {320, 321, 767}, {320, 704}, {320, 767, 770}, crowd} {
		if _, err := BoardOfFeatures(features); err == nil {
			t.Errorf("%v was accepted", features)
		}
	}
}
