// Package nnue reads, writes and evaluates quantised networks of two families:
// Leorik's and Bullet's, (768 x I -> H) x 2 -> 1 x O, and ShallowGuess's,
// 768 -> H -> 1. Its evaluations equal those engines' own.
package nnue

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

// A Family is a network's arithmetic and file format.
type Family int

// The families.
const (
	// Leorik has both sides' views, squared clipped ReLU and an int16 file.
	Leorik Family = iota
	// ShallowGuess has the mover's view, ReLU and a text file.
	ShallowGuess
	// Custom is any other. Its file is only passed on, from an outside trainer to an engine.
	Custom
)

const (
	// PieceSquares is the number of features in one king bucket.
	PieceSquares = 768
	// MaxHidden bounds the hidden layer, and so what a file's name can make us allocate.
	MaxHidden = 8192
	// UsualScale is that of Leorik and Squire.
	UsualScale = 400
	// UsualQA and UsualQB are the quantisation factors of Leorik, Squire and Bullet's examples.
	UsualQA, UsualQB = 255, 64
)

// A Shape is everything about a network but its weights.
type Shape struct {
	Family        Family
	Hidden        int
	KingBuckets   int // 1 or 5
	OutputBuckets int // 1 to 32
	// Mirrored views keep their king on files a to d.
	Mirrored bool
	// Scale is the centipawns in one unit of Leorik's output, or 0 for the usual 400. No file stores it.
	Scale int `json:",omitempty"`
	// QA and QB are what 1.0 is quantised to in the hidden layer and in an output weight, or 0 for the usual ones. No file stores them either.
	QA int `json:",omitempty"`
	QB int `json:",omitempty"`
	// File is the name of a custom net.
	File string `json:",omitempty"`
}

// Named returns the shape that an engine uses, with the given hidden size.
func Named(name string, hidden int) (Shape, error) {
	s := Shape{Hidden: hidden, KingBuckets: 1, OutputBuckets: 1}
	switch name {
	case "leorik-3.1":
	case "leorik-3.2":
		s.KingBuckets, s.OutputBuckets, s.Mirrored = 5, 8, true
	case "shallowguess":
		s.Family = ShallowGuess
	default:
		return Shape{}, fmt.Errorf("%q is not a shape: use leorik-3.1, leorik-3.2 or shallowguess", name)
	}
	return s, s.check()
}

// ShapeOfFile reads the shape from a file's base name, as the engines do: the
// files themselves have no header.
func ShapeOfFile(name string) (Shape, error) {
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // the patterns admit only short runs of digits
		return n
	}
	s := Shape{KingBuckets: 1, OutputBuckets: 1}
	leorikName := regexp.MustCompile(`^(\d{1,9})HL(?:-S-(\d{1,9})io(\d{1,9}))?(?:[-.]|$)`)
	shallowGuessName := regexp.MustCompile(`^(\d{1,9})\.quantized_weights(?:\.|$)`)
	if m := shallowGuessName.FindStringSubmatch(name); m != nil {
		s.Family, s.Hidden = ShallowGuess, number(m[1])
	} else if m := leorikName.FindStringSubmatch(name); m != nil {
		s.Hidden = number(m[1])
		if m[2] != "" {
			s.KingBuckets, s.OutputBuckets, s.Mirrored = number(m[2]), number(m[3]), true
		}
	} else {
		return Shape{}, fmt.Errorf("the name %q gives no shape: expected one like 128HL-S-x.nnue, 640HL-S-5io8-x.nnue or 512.quantized_weights", name)
	}
	return s, s.check()
}

func (s Shape) check() error {
	switch {
	case s.Hidden < 1 || s.Hidden > MaxHidden:
		return fmt.Errorf("a hidden layer has 1 to %d neurons, not %d", MaxHidden, s.Hidden)
	case s.KingBuckets != 1 && s.KingBuckets != 5:
		return fmt.Errorf("only the layouts with 1 and 5 king buckets are known, not %d", s.KingBuckets)
	case s.OutputBuckets < 1 || s.OutputBuckets > MaxPieces:
		return fmt.Errorf("a net has 1 to %d output buckets, not %d", MaxPieces, s.OutputBuckets)
	}
	return nil
}

// FileName returns a name from which the engine reads this shape.
func (s Shape) FileName() string {
	switch {
	case s.Family == Custom:
		return s.File
	case s.Family == ShallowGuess:
		return fmt.Sprintf("%d.quantized_weights", s.Hidden)
	case s.Mirrored:
		return fmt.Sprintf("%dHL-S-%dio%d-kingmaker.nnue", s.Hidden, s.KingBuckets, s.OutputBuckets)
	}
	return fmt.Sprintf("%dHL-S-kingmaker.nnue", s.Hidden)
}

func (s Shape) String() string {
	switch {
	case s.Family == Custom:
		return "custom"
	case s.Family == ShallowGuess:
		return fmt.Sprintf("768 -> %d -> 1", s.Hidden)
	case s.Mirrored:
		return fmt.Sprintf("(768x%d -> %d)x2 -> 1x%d", s.KingBuckets, s.Hidden, s.OutputBuckets)
	}
	return fmt.Sprintf("(768 -> %d)x2 -> 1", s.Hidden)
}

// Features is the number of inputs of one view.
func (s Shape) Features() int { return PieceSquares * s.KingBuckets }

// Views is 2 when the opponent's view counts as well as the mover's.
func (s Shape) Views() int {
	if s.Family == ShallowGuess {
		return 1
	}
	return 2
}

// Centipawns is the worth of one unit of the output, whose sigmoid is the
// mover's winning chance.
func (s Shape) Centipawns() float64 {
	if s.Family == ShallowGuess {
		return 1 / 0.003
	}
	return float64(s.scale())
}

func (s Shape) qa() int64 { return int64(cmp.Or(s.QA, UsualQA)) }
func (s Shape) qb() int64 { return int64(cmp.Or(s.QB, UsualQB)) }

func (s Shape) scale() int64 { return int64(cmp.Or(s.Scale, UsualScale)) }
