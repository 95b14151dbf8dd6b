// Package records reads and writes the formats in which network trainers take
// labelled positions: Bullet's, Marlin's, viriformat, Stockfish's, and text.
// It also reads the tables and databases in which evaluations are published.
//
// The formats are other people's and have no version, so every record
// is checked as it is read, and a file's format is found from its content.
package records

import (
	"math"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A Result is a side's share of a game: in half points, up to Win.
type Result uint8

// The results.
const (
	Loss Result = iota
	Draw
	Win
	// Fraction is any other share, which Record.Points gives. Only text can hold one.
	Fraction
	// NoResult is that of a position that has only a score.
	NoResult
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

	fraction float32
}

// Points returns White's share of the game, from 0 to 1, if the record has a result.
func (r *Record) Points() (points float32, known bool) {
	if r.Result == Fraction {
		return r.fraction, true
	}
	return float32(r.Result) / 2, r.Result != NoResult
}

func (r *Record) setPoints(points float32) {
	r.Result, r.fraction = Fraction, points
	if points == 0 || points == 0.5 || points == 1 {
		r.Result, r.fraction = Result(2*points), 0
	}
}

// TakeLabels gives the record another's score and result.
func (r *Record) TakeLabels(from *Record) {
	r.Score, r.Result, r.fraction = from.Score, from.Result, from.fraction
}

// setLabels sets all but the position, for a format that stores no more than this.
func (r *Record) setLabels(score int16, result Result) {
	r.Score, r.Result, r.Move = score, result, chess.NoMove
	r.Skip, r.overflow, r.plyOffset, r.fraction = false, false, 0, 0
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

// MateInMoves is MateIn for a count of the winner's moves, as engines give it.
func MateInMoves(moves int, winner, mover chess.Color) int16 {
	plies := 2 * min(moves, farthestMate)
	if winner == mover {
		plies--
	}
	return MateIn(plies, winner)
}

// negated gives a score from the other side.
func negated(score int16) int16 { return -max(score, -math.MaxInt16) }

// IsMate reports whether a stored score is a mate.
func IsMate(score int16) bool { return score > MaxCentipawns || score < -MaxCentipawns }
