// Package records reads and writes the formats in which network trainers take
// labelled positions: Bullet, Marlin, viriformat, and two kinds of text.
//
// The formats are other people's and have no header or version, so every record
// is checked as it is read, and a file's format is found from its content.
package records

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// A Format is a way of storing records.
type Format string

// The formats. Auto asks Open to find out.
const (
	Auto   Format = "auto"
	Bullet Format = "bullet"
	Marlin Format = "marlin"
	Viri   Format = "viri"
	Text   Format = "text"
	Texel  Format = "texel"
)

// formats is in the order that breaks ties in detection: a Bullet record can pass
// for a Marlin one, and a viriformat game starts with a Marlin record.
var formats = []Format{Bullet, Viri, Marlin, Text, Texel}

// HasScores reports whether the format stores a score.
func (f Format) HasScores() bool { return f != Texel }

// IsText reports whether a record is a line.
func (f Format) IsText() bool { return f == Text || f == Texel }

// ForName returns the format that a file's extension asks for, or Auto.
func ForName(name string) Format {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".zst"), ".gz")
	switch f := Format(strings.TrimPrefix(filepath.Ext(name), ".")); {
	case slices.Contains(formats, f):
		return f
	case f == "txt":
		return Text
	case f == "vf":
		return Viri
	}
	return Auto
}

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
	// Move is the move played, which only viriformat stores.
	Move chess.Move
}

// Append appends the record in any format but Viri, for which see AppendGame.
func (r *Record) Append(dst []byte, f Format) []byte {
	switch f {
	case Bullet:
		n := len(dst)
		dst = slices.Grow(dst, packedSize)[:n+packedSize]
		(*Packed)(dst[n:]).set(r)
		return dst
	case Marlin:
		return r.appendMarlin(dst)
	case Text, Texel:
		return r.appendLine(dst, f)
	}
	panic("records: a single position cannot be written as " + f)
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
