package squiretest

// This file tests the evaluations: by hand, by material and by network.

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/engine"
	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/net/nnue"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

func TestMaterialAndQuiescence(t *testing.T) {
	var e exam
	e.add("evalqs", "evalqs 0 0")
	e.add("setboard 4k3/8/8/3q4/4P3/8/8/4K3 w - -\nevalqs", "evalqs -800 100")
	e.add("setboard 4k3/8/2p5/3p4/8/8/8/3QK3 w - -\nevalqs", "evalqs 700 700") // the pawn is defended
	e.add("setboard 4k3/8/8/8/8/8/1p6/4K3 b - -\nevalqs", "evalqs 100 900")
	e.add("setboard q3k3/2N5/8/8/8/8/8/4K3 b - -\nevalqs", "evalqs 600 -300") // in check, it cannot stand
	e.check(t, enginetest.Squire(t), "setoption name MaterialOnly value true")
}

func TestColoursAreTreatedAlike(t *testing.T) {
	var requests, mirrored []string
	for _, p := range randomPositions(10) {
		setup := p.Setup()
		for square := range chess.Square(64) {
			setup.Board[square^56] = p.At(square)
			if p.At(square) != chess.NoPiece {
				setup.Board[square^56] = chess.MakePiece(p.At(square).Color().Other(), p.At(square).Kind())
			}
		}
		setup.Turn, setup.CastlingRooks, setup.EnPassant = setup.Turn.Other(), setup.CastlingRooks.Flip(), chess.NoSquare
		mirror, err := setup.Position()
		must(t, err)
		requests, mirrored = append(requests, "setboard "+p.FEN()+"\neval"), append(mirrored, "setboard "+mirror.FEN()+"\neval")
	}
	(&exam{mirrored, ask(t, enginetest.Squire(t), requests...)}).check(t, enginetest.Squire(t))
}

func TestKingDump(t *testing.T) {
	// Black's king is on g8 with no g-pawn, facing a queen on h6, a knight on g5,
	// a rook on f1 and a pawn on e6.
	const position = "setboard 1n3rk1/5p1p/4P2Q/6N1/8/8/8/1K3R2 b - - 0 30"
	reply := strings.Fields(ask(t, enginetest.SquireDump(t), "uci", position, "evalkingdump b")[10])
	set := slices.DeleteFunc(slices.Clone(reply), func(field string) bool { return strings.HasSuffix(field, "=0") })
	want := strings.Fields(`kingdump sq0_offboard=1 sq1_offboard=1 sq2_offboard=1
		sq3_atk_queen=1 sq3_undef=1 sq4_flight=1
		sq5_atk_pawn=1 sq5_atk_minor=1 sq5_atk_rook=1 sq5_def=1 sq6_atk_queen=1 sq6_undef=1
		sq7_atk_minor=1 sq7_atk_queen=1 sq7_undef=1
		filestormopenfile=5 filestorm=5 queenproximity=4 castled=1 minorsathome=1 attackerarmyscaler=17`)
	if len(reply) != 1+8*8+10 || !slices.Equal(set, want) {
		t.Errorf("got %d fields, with\n%s\nwant\n%s", len(reply), set, want)
	}
	if got := ask(t, enginetest.Squire(t), "evalkingdump w"); got[0] != "Error (unknown command): evalkingdump" {
		t.Errorf("the plain build answers %q", got)
	}
}

var netPositions = []string{
	chess.StartFEN,
	"rnbqkbnr/ppp1p1pp/8/8/3pPp2/5N2/PPPPBPPP/RNBQK2R b KQkq e3 0 5",
	"8/5k2/8/3p4/8/1P6/2K3R1/8 b - - 7 52",
	"r3k2r/8/8/8/8/8/8/R3K2R w Kq - 3 20",
	"r1bq1rk1/pp2bppp/2n1pn2/3p4/3P4/2NBPN2/PPQ2PPP/2KR3R w - - 0 11",
	"8/8/4k3/8/8/3K4/8/7Q w - - 0 1",
}

// netExam expects the given scores, which come from Leorik's own code.
func netExam(scores ...int) *exam {
	var e exam
	for i, score := range scores {
		e.add("setboard "+netPositions[i]+"\neval", fmt.Sprint("eval ", score))
	}
	return &e
}

// syntheticValues is the size of a net with 5 king buckets, 16 neurons and 8 outputs.
const syntheticValues = 61720

var syntheticExam = netExam(-681, -728, -80, -449, -180, 118)

// writeNet writes pseudo-random weights from -reach to reach.
func writeNet(t *testing.T, name string, values int, reach uint32) (path string, file []byte) {
	x := uint32(1)
	for range values {
		x = (1103515245*x + 12345) % (1 << 31)
		file = binary.LittleEndian.AppendUint16(file, uint16(x>>16%(2*reach+1)-reach))
	}
	path = filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, file, 0o644))
	return path, file
}

func evalFile(path string) string { return "setoption name EvalFile value " + path }

func TestSyntheticNet(t *testing.T) {
	path, _ := writeNet(t, "16HL-S-5io8-test.nnue", syntheticValues, 64)
	syntheticExam.check(t, enginetest.Squire(t), evalFile(path))
	if got := ask(t, enginetest.Squire(t), evalFile(path), "evalqs"); got[0] != "evalqs -681 -681" {
		t.Errorf("evalqs gives %q", got)
	}
	path, _ = writeNet(t, "32HL-misnamed net.bin", syntheticValues, 64)
	syntheticExam.check(t, enginetest.Squire(t), evalFile(path), "setoption name EvalShape value 16HL-S-5io8")
}

func TestPublishedNets(t *testing.T) {
	netExam(35, -172, -1701, 48, -1548, 1950).check(t, enginetest.Squire(t), evalFile(testkit.Data(t, "nets/16HL-S-5732M-Tmix-Q5-v19.nnue")))
	netExam(78, -315, -2186, 62, -1417, 2322).check(t, enginetest.Squire(t), evalFile(testkit.Data(t, "nets/128HL-S-5732M-Tmix-Q5-v19.nnue")))
}

// Squire carries its first layer from each position to the next, and the Go code starts afresh.
func TestIncrementalUpdatesAgreeWithGo(t *testing.T) {
	for _, c := range []struct {
		name   string
		values int
		reach  uint32
	}{
		{"16HL-S-5io8-a.nnue", syntheticValues, 64},
		{"300HL-S-odd-size.nnue", 771*300 + 1, 40},
		{"8HL-S-1io2-large-weights.nnue", 769*8 + 2*17, 300},
	} {
		path, file := writeNet(t, c.name, c.values, c.reach)
		shape, err := nnue.ShapeOfFile(c.name)
		must(t, err)
		net, err := nnue.Parse(shape, file)
		must(t, err)
		var e exam
		for _, p := range randomPositions(6) {
			board := nnue.BoardOf(&p)
			e.add("setboard "+p.FEN()+"\neval", fmt.Sprint("eval ", net.Eval(&board)))
		}
		e.check(t, enginetest.Squire(t), evalFile(path))
	}
}

func TestBadNetsAreRefused(t *testing.T) {
	for _, c := range []struct {
		name   string
		values int
		want   string
	}{
		{"16HL-S-5io8-cut.nnue", 50000, "has 100000 bytes, but (768x5 -> 16)x2 -> 1x8 needs 123440, or 123456 with padding"},
		{"16HL-S-long.nnue", syntheticValues, "has 123440 bytes, but (768x1 -> 16)x2 -> 1x1 needs 24674, or 24704"},
		{"16HL-S-empty.nnue", 0, "has 0 bytes"},
		{"net.nnue", syntheticValues, "set EvalShape"},
		{"16HL-S-3io8-x.nnue", syntheticValues, "1 or 5 king buckets"},
	} {
		path, _ := writeNet(t, c.name, c.values, 64)
		output, err := command(enginetest.Squire(t), evalFile(path), "isready", "evalqs").CombinedOutput()
		if text := string(output); err == nil || !strings.Contains(text, c.want) || strings.Count(text, "\n") != 1 {
			t.Errorf("%s: %v: %s", c.name, err, output)
		}
	}
}

func TestMakefile(t *testing.T) {
	programs := []string{"make", "bmake"}
	if testing.Short() {
		programs = programs[:1]
	}
	for _, program := range programs {
		t.Run(program, func(t *testing.T) {
			tree := t.TempDir()
			must(t, os.CopyFS(tree, engine.Squire()))
			build := func(flags ...string) string {
				cmd := exec.Command(testkit.Program(t, program), append(flags, "CFLAGS=-O0 -Werror")...)
				cmd.Dir = tree
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
				return filepath.Join(tree, "squire")
			}
			net, _ := writeNet(t, "net.bin", syntheticValues, 64)
			syntheticExam.check(t, build("EVALFILE="+net, "EVALSHAPE=16HL-S-5io8"))

			// This is the trap that Kingmaker's clean builds avoid.
			if got := ask(t, build("KING_DEFECT_DUMP=1"), "evalkingdump w"); !strings.HasPrefix(got[0], "Error") {
				t.Errorf("a changed flag rebuilt the objects: %q", got)
			}
			build("clean")
			if got := ask(t, build("KING_DEFECT_DUMP=1"), "evalkingdump w"); !strings.HasPrefix(got[0], "kingdump sq0") {
				t.Errorf("after make clean it answers %q", got)
			}
		})
	}
}
