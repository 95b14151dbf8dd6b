package heldout

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
	"github.com/kingmaker/kingmaker/internal/sample"
)

type row struct {
	position chess.Position
	game     int
}

// sampleRows returns the positions of some real games, filtered as training data usually are.
func sampleRows(t *testing.T, games int) (rows []row) {
	t.Helper()
	text, err := zstd.NewReader(bytes.NewReader(sample.PGN))
	if err != nil {
		t.Fatal(err)
	}
	defer text.Close()
	n := 0
	for g, err := range pgn.Read(text) {
		if err != nil {
			t.Fatal(err)
		}
		position := g.Start
		for ply, move := range g.Moves {
			if ply >= 16 && !position.InCheck() && !position.IsCapture(move) {
				rows = append(rows, row{position, n})
			}
			position.Play(move)
		}
		n++
		if n == games {
			break
		}
	}
	return rows
}

// repeating gives so many rows, going round the boards.
func repeating(rows int, boards []chess.Nibbles) (int64, Boards) {
	return int64(rows), func(visit func(chess.Nibbles)) error {
		for i := range rows {
			visit(boards[i%len(boards)])
		}
		return nil
	}
}

func ranksOf(t *testing.T, boards []chess.Nibbles) []float32 {
	t.Helper()
	rows, each := repeating(len(boards), boards)
	ranking, err := Rank(rows, each, 1)
	if err != nil {
		t.Fatal(err)
	}
	ranks := make([]float32, len(boards))
	for i, board := range boards {
		ranks[i] = ranking.Of(int64(i), board)
	}
	return ranks
}

func TestGamesStayTogetherInAnyOrderAndView(t *testing.T) {
	rows := sampleRows(t, 1000)
	order := rand.New(rand.NewPCG(1, 1)).Perm(len(rows))
	var played, shuffled []chess.Nibbles
	for i := range rows {
		played = append(played, rows[i].position.Nibbles(chess.White))
		other := &rows[order[i]].position
		shuffled = append(shuffled, other.Nibbles(other.Turn()))
	}
	ranks := ranksOf(t, played)
	for i, rank := range ranksOf(t, shuffled) {
		if rank != ranks[order[i]] {
			t.Fatalf("%s has the rank %v, and %v once shuffled", rows[order[i]].position.FEN(), ranks[order[i]], rank)
		}
	}
	const share, gap = 0.1, 5
	var held, pairs, together float64
	for i := range len(rows) - gap {
		if ranks[i] >= share {
			continue
		}
		held++
		if rows[i+gap].game == rows[i].game {
			pairs++
			if ranks[i+gap] < share {
				together++
			}
		}
	}
	if got := held / float64(len(rows)); got < 0.09 || got > 0.11 {
		t.Errorf("%.3f of the rows are held out, want %v", got, share)
	}
	// A split by rows gives 0.1, and one by pawn structures about 0.25.
	if together/pairs < 0.8 {
		t.Errorf("only %.2f of the held-out rows have the row %d further on in their game held out too", together/pairs, gap)
	}
}

func moversBoards(rows []row) (boards []chess.Nibbles) {
	for _, r := range rows {
		boards = append(boards, r.position.Nibbles(r.position.Turn()))
	}
	return boards
}

func TestMillionsOfRowsInTheOrderOfPlayAreSplitByRuns(t *testing.T) {
	boards := moversBoards(sampleRows(t, 100))
	rows, each := repeating(manyRows+1, boards)
	ranking, err := Rank(rows, each, 1)
	if err != nil {
		t.Fatal(err)
	}
	first := ranking.Of(0, boards[0])
	if ranking.Of(runLength-1, boards[runLength-1]) != first || ranking.Of(runLength, boards[runLength]) == first {
		t.Error("the ranks do not change with the runs")
	}
}

func TestAShuffledFileAmongOrderedOnesRulesOutRuns(t *testing.T) {
	boards := moversBoards(sampleRows(t, 200))
	tail := boards[len(boards)*9/10:]
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(tail), func(i, j int) { tail[i], tail[j] = tail[j], tail[i] })
	if inOrder, err := inOrderOfPlay(repeating(len(boards), boards)); inOrder || err != nil {
		t.Errorf("a tenth of the rows is shuffled, yet all count as in order: %v", err)
	}
}

func TestTooManyShuffledRowsAreRefused(t *testing.T) {
	defer func(most int) { mostStructures = most }(mostStructures)
	mostStructures = 100
	boards := moversBoards(sampleRows(t, 20))
	rows, each := repeating(len(boards), boards)
	if _, err := Rank(rows, each, 1); !errors.Is(err, ErrTooMany) {
		t.Errorf("got %v", err)
	}
}

func TestAStructureOfManyGamesIsSharedOut(t *testing.T) {
	var boards []chess.Nibbles
	for _, r := range sampleRows(t, 2000) {
		if r.position.Pieces(chess.White, chess.Pawn)|r.position.Pieces(chess.Black, chess.Pawn) == 0 {
			boards = append(boards, r.position.Nibbles(chess.White))
		}
	}
	low := 0
	for _, rank := range ranksOf(t, boards) {
		if rank < 0.5 {
			low++
		}
	}
	if low < len(boards)*2/5 || low > len(boards)*3/5 || len(boards) < 100 {
		t.Errorf("%d of %d pawnless positions are in the lower half", low, len(boards))
	}
}
