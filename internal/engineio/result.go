// What a search gives.

package engineio

import (
	"fmt"
	"slices"
	"time"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A Score is from the side to move. The zero Score is none at all.
type Score struct {
	Known bool `json:"known,omitempty"`
	Mate  bool `json:"mate,omitempty"`
	// Value is centipawns or, with Mate, moves until mate: above 0 the mover
	// mates, below 0 it is mated, and at 0 it is mated already.
	Value int `json:"value,omitempty"`
}

// MateCentipawns is what Centipawns gives for a mate on the board.
const MateCentipawns = 32000

// Centipawns puts mates on the scale too, beyond every other score, the nearest highest.
func (s Score) Centipawns() int {
	const longest = 1000
	switch {
	case !s.Mate:
		return min(max(s.Value, longest+1-MateCentipawns), MateCentipawns-longest-1)
	case s.Value > 0:
		return MateCentipawns - min(s.Value, longest)
	}
	return -MateCentipawns - max(s.Value, -longest)
}

// String writes the score as UCI does, or "none".
func (s Score) String() string {
	switch {
	case !s.Known:
		return "none"
	case s.Mate:
		return fmt.Sprint("mate ", s.Value)
	}
	return fmt.Sprint("cp ", s.Value)
}

// A Line is a move that the engine considered.
type Line struct {
	Move  chess.Move `json:"move"`
	Score Score      `json:"score"`
}

// A Result is the end of a search.
type Result struct {
	// Move is legal. It is NoMove only if the position has none, or the engine resigned.
	Move     chess.Move `json:"move"`
	Resigned bool       `json:"resigned,omitempty"`
	// Score is the last exact one, or a bound if there was no other.
	Score Score `json:"score"`
	Depth int   `json:"depth,omitempty"`
	Nodes int64 `json:"nodes,omitempty"`
	// Lines holds different legal moves, best first, when Turn.MultiPV is above 1.
	Lines []Line `json:"lines,omitempty"`
	// Elapsed is zero in a remembered result.
	Elapsed time.Duration `json:"-"`
}

// A reader collects an engine's output during one search.
type reader interface {
	// read takes a line, and reports whether it ended the search.
	read(line string) bool
	// progress returns what has been read so far.
	progress() *thinking
}

// thinking is a search's output, with its moves still unchecked text.
type thinking struct {
	lines    []writtenLine // best first; one with no score was never written
	depth    int           // the deepest mentioned
	nodes    int64
	move     string
	resigned bool
}

type writtenLine struct {
	move  string
	score Score
	depth int
	bound bool
}

func (t *thinking) progress() *thinking { return t }

// record keeps the latest line of each rank, but never a bound in place of a score.
func (t *thinking) record(rank int, line writtenLine) {
	if rank < 1 || rank > chess.MaxMoves {
		return
	}
	for len(t.lines) < rank {
		t.lines = append(t.lines, writtenLine{})
	}
	if old := &t.lines[rank-1]; !line.bound || !old.score.Known || old.bound {
		*old = line
	}
}

func (t *thinking) best() writtenLine {
	if len(t.lines) == 0 {
		return writtenLine{}
	}
	return t.lines[0]
}

// result checks what the engine said against the position.
func (t *thinking) result(position *chess.Position, multiPV int) (Result, error) {
	r := Result{Resigned: t.resigned, Score: t.best().score, Depth: t.best().depth, Nodes: t.nodes}
	if t.resigned {
		return r, nil
	}
	move, err := chess.ParseMove(position, t.move)
	if err != nil && !position.HasMoves() {
		return r, nil
	} else if err != nil {
		return r, fmt.Errorf("%w, %q", ErrIllegalMove, printable(t.move))
	}
	r.Move = move
	if multiPV < 2 {
		return r, nil
	}
	// A search cut short leaves ranks from two depths, where one move may stand twice.
	for _, line := range t.lines {
		move, err := chess.ParseMove(position, line.move)
		repeated := slices.ContainsFunc(r.Lines, func(l Line) bool { return l.Move == move })
		if err == nil && !repeated && len(r.Lines) < multiPV {
			r.Lines = append(r.Lines, Line{move, line.score})
		}
	}
	return r, nil
}
