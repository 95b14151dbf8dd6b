// Package records reads and writes the formats in which network trainers take
// labelled positions: Bullet's, Marlin's, viriformat, Stockfish's, and text.
//
// The formats are other people's and have no version, so every record
// is checked as it is read, and a file's format is found from its content.
package records

import "github.com/kingmaker/kingmaker/internal/chess"

// A Result is a side's share of a game in half points.
type Result uint8

// The results.
const (
	Loss Result = iota
	Draw
	Win
)

// A Record is a labelled position. Score and Result are White's.
type Record struct {
	// Position has White to move when it comes from Bullet's format, which
	// keeps only what the mover sees.
	Position chess.Position
	Score    int16
	Result   Result
	// Move is the move played, in the formats that store it.
	Move chess.Move
	// Skip marks a position that has no score and is not for training, but keeps its game whole.
	Skip bool

	// These two keep all that Stockfish's formats can say. Their ply is a field of its own,
	// which need not fit the move number, and a score of -32768 for Black is one too many for White.
	overflow  bool
	plyOffset int32
}

// setLabels sets all but the position, for a format that stores no more than this.
func (r *Record) setLabels(score int16, result Result) {
	r.Score, r.Result, r.Move = score, result, chess.NoMove
	r.Skip, r.overflow, r.plyOffset = false, false, 0
}

// Ply returns how many half-moves came before the position.
func (r *Record) Ply() int {
	return 2*(r.Position.FullmoveNumber()-1) + int(r.Position.Turn()) + int(r.plyOffset)
}

func (r *Record) setPly(ply int) { r.plyOffset += int32(ply - r.Ply()) }

// follows reports whether r is the next position of the same game.
func (r *Record) follows(last *Record) bool {
	if last.Move == chess.NoMove || r.Ply() != last.Ply()+1 || r.Result != last.Result {
		return false
	}
	next := last.Position
	next.Play(last.Move)
	return next.Repeats(&r.Position)
}

// Scores beyond MaxCentipawns are mates: 32000 less the plies to mate. The
// farthest is still above 31339, from which viriformat's own filter drops a score.
const (
	MaxCentipawns = 31000
	mateNow       = 32000
	farthestMate  = 600
)

// Centipawns returns the stored form of a score that is not a mate.
func Centipawns(score int) int16 { return int16(min(max(score, -MaxCentipawns), MaxCentipawns)) }

// MateIn returns the stored form of a mate by the winner in so many plies.
func MateIn(plies int, winner chess.Color) int16 {
	return int16(mateNow-min(max(plies, 0), farthestMate)) * (1 - 2*int16(winner))
}

// IsMate reports whether a stored score is a mate.
func IsMate(score int16) bool { return score > MaxCentipawns || score < -MaxCentipawns }
