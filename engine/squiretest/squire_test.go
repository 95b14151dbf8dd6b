// Package squiretest tests the bundled C engine, whose own folder holds no Go.
package squiretest

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/testing/enginetest"
	"github.com/kingmaker/kingmaker/internal/testing/testkit"
)

const kiwipete = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func command(binary string, requests ...string) *exec.Cmd {
	cmd := exec.Command(binary)
	cmd.Stdin = strings.NewReader(strings.Join(requests, "\n"))
	return cmd
}

// ask pipes the requests through a new process, and returns the lines of its reply.
func ask(t testing.TB, binary string, requests ...string) []string {
	t.Helper()
	output, err := command(binary, requests...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(output), "\r", "")), "\n")
}

// An exam is a list of requests, each with the one line that must answer it.
type exam struct{ requests, replies []string }

func (e *exam) add(request, reply string) {
	e.requests, e.replies = append(e.requests, request), append(e.replies, reply)
}

func (e *exam) check(t *testing.T, binary string, setup ...string) {
	t.Helper()
	got := ask(t, binary, slices.Concat(setup, e.requests)...)
	if len(got) != len(e.replies) {
		t.Fatalf("%d replies to %d requests, beginning %q", len(got), len(e.replies), got[0])
	}
	for i, want := range e.replies {
		if got[i] != want {
			t.Fatalf("%q gives %q, want %q", e.requests[i], got[i], want)
		}
	}
}

// randomPositions returns the positions of seeded random games, half of them Double Fischer Random.
func randomPositions(games int) (positions []chess.Position) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range games {
		game := chess.NewGame(chess.Start())
		if n%2 == 1 {
			game = chess.NewGame(chess.Start960(random.IntN(960), random.IntN(960)))
		}
		for ply := 0; ply < 160 && game.Ending() == chess.NotEnded; ply++ {
			moves := game.AppendMoves(nil)
			game.Play(moves[random.IntN(len(moves))])
			positions = append(positions, game.Position)
		}
	}
	return positions
}

func TestPerftAgreesWithTheGoBoard(t *testing.T) {
	var e exam
	e.add("perft 5", "perft 4865609")
	e.add("setboard "+kiwipete+"\ngo perft 4", "perft 4085603")
	for i, p := range randomPositions(12) {
		fen := p.AppendFEN(nil, []chess.FENStyle{0, chess.Shredder, chess.AlwaysEnPassant | chess.NoCounters}[i%3])
		e.add(fmt.Sprintf("setboard %s\nperft 2", fen), fmt.Sprint("perft ", p.Perft(2)))
	}
	e.check(t, enginetest.Squire(t))
}

// TestPerftTables checks the published counts up to a number of nodes, which
// KINGMAKER_PERFT_NODES raises.
func TestPerftTables(t *testing.T) {
	limit, err := strconv.Atoi(os.Getenv("KINGMAKER_PERFT_NODES"))
	if err != nil {
		limit = 25_000
	}
	item := regexp.MustCompile(`(\w+(?:/\w+){7} [wb] \S+ [-\w]+)|(?:;\s*D?|perft )(\d+)[; ]+(\d+)`)
	for _, name := range []string{"perft-960-leorik.epd", "perft-standard-leorik.txt", "perft-960.perft", "perft-standard-tricky.perft"} {
		text, err := os.ReadFile(testkit.Data(t, "chess960/"+name))
		must(t, err)
		var e exam
		var fen string
		for _, match := range item.FindAllStringSubmatch(string(text), -1) {
			if nodes, _ := strconv.Atoi(match[3]); match[1] != "" {
				fen = match[1]
			} else if nodes <= limit {
				e.add("setboard "+fen+"\nperft "+match[2], "perft "+match[3])
			}
		}
		t.Logf("%s: %d counts", name, len(e.requests))
		e.check(t, enginetest.Squire(t))
	}
}

func TestTheSameRequestGivesTheSameAnswer(t *testing.T) {
	squire := enginetest.Squire(t)
	request := "position fen " + kiwipete + "\ngo nodes 20000\nevalqs"
	alone := ask(t, squire, request)
	later := ask(t, squire, "go depth 8", request, "position fen "+kiwipete+" moves e1g1", "go depth 6", request, "quit")
	if !slices.Equal(alone, later[len(later)-len(alone):]) {
		t.Errorf("alone:\n%q\nafter other searches:\n%q", alone, later)
	}
}

func TestSearches(t *testing.T) {
	const mateIn2 = "position fen kbK5/pp6/1P6/8/8/8/8/R7 w - -\n"
	const castles = "position fen 4k3/8/8/8/8/8/8/4K2R w K -\n"
	for _, c := range []struct{ request, ending string }{
		{"go depth 5", `info depth 5 .*\nbestmove`},
		{"go nodes 3000", `nodes 3000 .*\nbestmove`},
		{"go nodes 1", `^info depth 1 .*\nbestmove`},
		{"go movetime 20", `time \d+ .*\nbestmove`},
		{"go wtime 100 btime 99999999 winc 1 binc 1 movestogo 10", `time \d+ .*\nbestmove`},
		{"go wtime 0 btime 0", `bestmove [a-h]`},
		{"go infinite", `bestmove [a-h]`}, // the end of input stops it
		{"go depth 60\nstop", `bestmove [a-h]`},
		{"go depth 2 searchmoves a2a3 a2a3", `bestmove a2a3`},
		{"setoption name MultiPV value 3\ngo depth 2", `depth 2 multipv 1 .*\n.* multipv 2 .*\n.* multipv 3 .*\nbestmove`},
		{mateIn2 + "go mate 2", `score mate 2 .*\nbestmove a1a6`},
		{mateIn2[:len(mateIn2)-1] + " moves a1a6\ngo depth 6", `score mate -1 .*\nbestmove`},
		{"position fen k7/1Q6/1K6/8/8/8/8/8 b - -\ngo depth 3", `score mate 0\nbestmove \(none\)`},
		{"position fen k7/2Q5/1K6/8/8/8/8/8 b - -\ngo depth 3", `score cp 0\nbestmove \(none\)`},
		{"position fen k7/8/8/8/8/8/8/KQ6 w - - 99 90\ngo depth 4", `score cp 0 .*\nbestmove`},
		{"position fen k7/2Q5/1K6/8/8/8/8/8 w - - 99 90\ngo depth 4", `score mate 1 .*\nbestmove`},
		{"position fen 7k/8/8/8/8/8/1Q6/K7 b - - moves h8g8 b2c2 g8h8 c2b2\ngo depth 4", `score cp 0 .*\nbestmove h8g8`},
		// Black can attack the queen, and pruning must not hide her quiet retreats.
		{"position fen rnbqkb1r/p3pp1p/1pp2n2/3pN1p1/8/3PPQ2/PPP2PPP/R1B1KBNR b KQkq -\ngo depth 2", `score cp -?[12]?\d?\d .*\nbestmove`},
		{castles + "go depth 1 searchmoves e1h1", `bestmove e1g1`},
		{"setoption name UCI_Chess960 value true\n" + castles + "go depth 1 searchmoves e1g1", `bestmove e1h1`},
	} {
		reply := strings.Join(ask(t, enginetest.Squire(t), c.request), "\n")
		if !regexp.MustCompile(c.ending + `.*$`).MatchString(reply) {
			t.Errorf("%q gives\n%s\nwhich should end in %s", c.request, reply, c.ending)
		}
	}
}

func TestAnInfiniteSearchListens(t *testing.T) {
	cmd := exec.Command(enginetest.Squire(t))
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	lines := bufio.NewScanner(out)
	for _, step := range [][2]string{{"go infinite\nisready\n", "readyok"}, {"stop\n", "bestmove"}} {
		_, err := io.WriteString(in, step[0])
		must(t, err)
		for lines.Scan() && strings.HasPrefix(lines.Text(), "info") {
			continue
		}
		if !strings.HasPrefix(lines.Text(), step[1]) {
			t.Errorf("%q gives %q", step[0], lines.Text())
		}
	}
	must(t, in.Close())
	must(t, cmd.Wait())
}

func TestNoAnswerForThePreviousPosition(t *testing.T) {
	for _, request := range []string{
		"setboard",
		"setboard 8/8/8/8/8/8/8/8 w - -",
		"setboard k7/8/8/8/8/8/8/K7/8 w - -",
		"setboard k8/8/8/8/8/8/8/K7 w - -",
		"setboard k6P/8/8/8/8/8/8/K7 w - -",
		"setboard k6R/8/8/8/8/8/8/K7 w - -",
		"setboard k7/8/8/8/8/8/8/K7 x - -",
		"setboard k7/8/8/8/8/8/8/K7 w Z -",
		"setboard k7/8/8/8/8/8/8/K7 w - z9",
		"position startpos moves e2e4 e2e4",
	} {
		got := ask(t, enginetest.SquireDump(t), "xboard", "nopost", request, "evalqs", "evalkingdump w", "go depth 1", "ping 7")
		want := []string{"evalqs none", "kingdump none", "bestmove (none)", "pong 7"}
		if !strings.HasPrefix(got[0], "Error (illegal") || !slices.Equal(got[1:], want) {
			t.Errorf("%q gives %q", request, got)
		}
	}
}

func BenchmarkEvalqs(b *testing.B) {
	var requests []string
	for _, p := range randomPositions(200) {
		requests = append(requests, "setboard "+p.FEN(), "evalqs")
	}
	squire := enginetest.Squire(b)
	for b.Loop() {
		must(b, command(squire, requests...).Run())
	}
	b.ReportMetric(float64(b.N*len(requests)/2)/b.Elapsed().Seconds(), "positions/s")
}

func BenchmarkSearch(b *testing.B) {
	const nodes = 1_000_000
	squire := enginetest.Squire(b)
	for b.Loop() {
		must(b, command(squire, fmt.Sprint("go nodes ", nodes)).Run())
	}
	b.ReportMetric(float64(b.N*nodes)/b.Elapsed().Seconds(), "nodes/s")
}

func TestOpenBenchCommands(t *testing.T) {
	run := func(args ...string) []string {
		output, err := exec.Command(enginetest.Squire(t), args...).Output()
		must(t, err)
		return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(output), "\r", "")), "\n")
	}
	signature := func(lines []string) string {
		match := regexp.MustCompile(`^(\d+) nodes \d+ nps$`).FindStringSubmatch(lines[len(lines)-1])
		if match == nil {
			t.Fatalf("the bench ends with %q", lines[len(lines)-1])
		}
		return match[1]
	}
	usual, shallow := signature(run("bench")), signature(run("bench", "3"))
	other := signature(ask(t, enginetest.Squire(t), "setoption name MaterialOnly value true", "bench 3"))
	if usual == shallow || shallow != signature(run("bench 3")) || shallow == other {
		t.Errorf("the signatures are %s, %s at depth 3, and %s with another evaluation", usual, shallow, other)
	}

	openings, turns := run("genfens 200 seed 18446744073709551615 book None", "quit"), map[chess.Color]bool{}
	for _, line := range openings {
		fen := strings.TrimPrefix(line, "info string genfens ")
		position, err := chess.ParseFEN(fen)
		must(t, err)
		if position.FEN() != fen && string(position.AppendFEN(nil, chess.AlwaysEnPassant)) != fen || !position.HasMoves() {
			t.Errorf("%q is no opening", line)
		}
		turns[position.Turn()] = true
	}
	if len(slices.Compact(slices.Sorted(slices.Values(openings)))) != 200 || len(turns) != 2 || run("genfens 1 seed 2 book None", "quit")[0] == openings[0] {
		t.Errorf("the openings lack variety: %q", openings)
	}
}
