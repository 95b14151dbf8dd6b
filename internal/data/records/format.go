// This file is the table of formats. A new one takes its codec and a row here.

package records

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Format names a way of storing records. Ask its Spec what it can do.
type Format string

// The formats. Auto asks Open to find out.
const (
	Auto    Format = "auto"
	Bullet  Format = "bullet"
	Marlin  Format = "marlin"
	Viri    Format = "viri"
	Text    Format = "text"
	Texel   Format = "texel"
	Binpack Format = "binpack"
	Sfbin   Format = "sfbin"
	Plain   Format = "plain"
	PGN     Format = "pgn"
	Scores  Format = "scores"
	CChess  Format = "cchess"
	Lichess Format = "lichess"
)

// A Spec says what a format stores, and how.
type Spec struct {
	Name Format
	// Title is how a sentence names it, where Name will not do.
	Title string
	// Extensions are those that ask for the format. Its files get the first. One that is only read has none.
	Extensions []string
	// CommonExtension says that files of other formats often have its extension too.
	CommonExtension bool

	Scores           bool // stores a score
	NoResults        bool // stores no result
	Fractions        bool // can be written with a result that is no win, draw or loss
	OpenSides        bool // its labels are White's by custom only
	Moves            bool // stores the move played
	WholeGames       bool // a row is a game, and not a position
	MoverOnly        bool // stores only what the mover sees: no colours, rights or move number
	IsText           bool // rows are made of lines
	MarksSkips       bool // can hold a position that is not for training
	NeedsMoves       bool // cannot hold a position without its move
	StandardCastling bool // has no castling but with the king on the e-file and the rook in a corner

	codec codec
}

// specs is in the order of help texts, which also breaks ties in detection.
var specs = []*Spec{
	{Name: Bullet, Extensions: []string{"bullet"}, Scores: true, MoverOnly: true, codec: bulletCodec},
	{Name: Marlin, Extensions: []string{"marlin"}, Scores: true, codec: marlinCodec},
	{Name: Viri, Title: "viriformat", Extensions: []string{"viri", "vf"}, Scores: true, Moves: true, WholeGames: true, NeedsMoves: true, codec: viriCodec},
	{Name: Text, Extensions: []string{"text", "txt"}, Scores: true, IsText: true, OpenSides: true, codec: textCodec},
	{Name: Texel, Title: "Texel's format", Extensions: []string{"texel"}, IsText: true, Fractions: true, OpenSides: true, codec: texelCodec},
	{Name: Binpack, Extensions: []string{"binpack"}, Scores: true, Moves: true, WholeGames: true, MarksSkips: true, StandardCastling: true, codec: binpackCodec},
	{Name: Sfbin, Extensions: []string{"bin", "sfbin"}, CommonExtension: true, Scores: true, Moves: true, MarksSkips: true, StandardCastling: true, codec: sfbinCodec},
	{Name: Plain, Extensions: []string{"plain"}, Scores: true, Moves: true, IsText: true, MarksSkips: true, StandardCastling: true, codec: plainCodec},
	{Name: PGN, Title: "PGN", Extensions: []string{"pgn"}, Scores: true, Moves: true, WholeGames: true, IsText: true, MarksSkips: true, NeedsMoves: true, codec: pgnCodec},
	{Name: Scores, Extensions: []string{"scores"}, Scores: true, NoResults: true, IsText: true, OpenSides: true, codec: scoresCodec},
	{Name: CChess, Title: "c-chess-cli's samples", Scores: true, IsText: true, codec: cchessCodec},
	{Name: Lichess, Title: "Lichess's evaluations", Scores: true, NoResults: true, IsText: true, codec: lichessCodec},
}

// A codec reads and writes one format. It has either parse and append or, for
// whole games, decodeGame and appendGame. One that is only written lacks the first, and one that is only read the second.
type codec struct {
	// A unit is what can be cut from a stream without decoding it, which is usually a row.
	// It has size bytes, or else length finds its end, and gives 0 if data does not reach it.
	size   int
	length func(data []byte) int
	// lines says that each unit is one line.
	lines bool
	// longest bounds a unit, if windowSize is too small for one.
	longest int
	// openEnded hands the codec what is left at the end of a file. Otherwise that is a truncated unit.
	openEnded bool
	// chunkBytes is how much of a file is a moment's work, if not the usual amount.
	chunkBytes int

	parse  func(r *Record, row []byte) error
	append func(r *Record, dst []byte) []byte
	// filler tells the lines that hold no record and are no fault.
	filler func(line []byte) bool
	// check is a quicker and less thorough test of a row than parse, if there is one.
	check func(row []byte) error

	// decodeGame appends the positions of the cursor's next game, and returns its row too.
	// With an error, they are those before the damage that can be trusted.
	decodeGame func(c *cursor, dst []Record) (game []Record, row []byte, err error)
	appendGame func(dst []byte, game []Record) []byte
	// longestGame bounds the positions in a row, unless it is 0.
	longestGame int

	// Where rows are gathered into blocks, each follows a header, and ends once it has blockBytes.
	blockHeader func(size int) []byte
	blockBytes  int

	// For detection, mend may close the last unit of a file's head, and foreign
	// may tell that a valid row is more likely another format's.
	mend    func(head []byte) []byte
	foreign func(row []byte) bool
	// surveyed leaves the format to surveyText, as a valid row or two say too little.
	surveyed bool
}

// Spec returns the format's row of the table. What is no format, such as Auto, stores nothing.
func (f Format) Spec() *Spec {
	for _, s := range specs {
		if s.Name == f {
			return s
		}
	}
	return &Spec{Name: f}
}

// Choices lists the formats of a set, for a key's tag oneof: "@readable" is all that can be read, "@records" those that
// games can be made into and read back from, "@games" those that store whole games, and "@binary" those that are not text.
func (Format) Choices(set string) (names []string) {
	for _, s := range specs {
		if set == "readable" && s.Readable() || set == "records" && s.HoldsGames() || set == "games" && s.WholeGames || set == "binary" && !s.IsText {
			names = append(names, string(s.Name))
		}
	}
	return names
}

// List names the formats of a set of Choices, and then the others, as "a, b or c".
func List(set string, others ...string) string {
	names := append(Auto.Choices(set), others...)
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}

// FileNames returns the name that a file with this stem has in each format of the set "records".
func FileNames(stem string) (names []string) {
	for _, name := range Auto.Choices("records") {
		names = append(names, stem+Format(name).Spec().Extension())
	}
	return names
}

// ForName returns the format that a file's extension asks for, or Auto.
func ForName(name string) Format {
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".zst"), ".gz")
	for _, s := range specs {
		if slices.Contains(s.Extensions, strings.TrimPrefix(filepath.Ext(name), ".")) {
			return s.Name
		}
	}
	return Auto
}

// Extension returns the ending of the format's files, with its dot.
func (s *Spec) Extension() string { return "." + s.Extensions[0] }

// Readable reports whether Open takes the format.
func (s *Spec) Readable() bool { return s.codec.parse != nil || s.codec.decodeGame != nil }

// HoldsGames reports whether the positions and results of games can be written in the format and read back.
func (s *Spec) HoldsGames() bool { return s.Readable() && len(s.Extensions) > 0 && !s.NoResults }

func (s *Spec) String() string {
	if s.Title != "" {
		return s.Title
	}
	return string(s.Name)
}
