// Package records reads and writes the formats in which network trainers take
// labelled positions: Bullet, Marlin, viriformat, and two kinds of text.
//
// The formats are other people's and have no header or version, so every record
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
