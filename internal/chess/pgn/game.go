// Package pgn reads games as people and programs really write them, and checks
// every main-line move.
//
// A Cutter splits a stream into shards of whole games, and a Reader parses a
// shard without allocating for a move. Read does both.
package pgn

import (
	"io"
	"iter"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// The limits of one game. A game past any of them is rejected.
const (
	MaxGameSize = 16 << 20
	MaxPlies    = 32_000
	maxNesting  = 1_000
	maxTags     = 1_000
)

// A Game is one game of a text. It and its slices last until the next game is read.
type Game struct {
	// Text is the game as written, from its first tag to its closing token.
	Text []byte
	// Header is the start of Text that holds the tags.
	Header []byte
	// Line is the number of the game's first line, from 1.
	Line int
	Tags Tags
	// Fault says why the game is rejected. If it is set, the fields below mean nothing.
	Fault *Fault

	// Start and End are the positions before and after Moves.
	Start, End chess.Position
	Moves      []chess.Move
	// Scores has one entry a move, or none if no move has a score or is marked as book.
	Scores Scores
	// UnreadScore is one of the game's comments, if most look like scores and are in no known form.
	UnreadScore []byte
	// Result is the Result tag, or else the closing token.
	Result chess.Result
	// Forfeit is set if the game ended by the clock, a lost connection or a broken rule, so that Result says nothing of the board.
	Forfeit bool
	// Chess960 is set by the Variant tag, or by castling rights that standard chess lacks and that are meant.
	Chess960 bool
	// NullMove is set if the main line has one. Moves stops before it.
	NullMove bool
}

// A Fault is the reason for rejecting a game.
type Fault struct {
	Line  int // where it shows
	Cause string
}

// Read yields the games of a stream of text, such as unpack.OpenText gives, in
// bounded memory. Rejected games are among them; an error ends the stream.
func Read(text io.Reader) iter.Seq2[*Game, error] {
	return func(yield func(*Game, error) bool) {
		var reader Reader
		// Buffers for shards of the usual size would cost more than reading a small file does.
		cutter := NewCutter(defaultShardSize / 32)
		for shard, err := range cutter.Cut(text) {
			if err != nil {
				yield(nil, err)
				return
			}
			reader.Reset(shard.Text, shard.Line)
			for game := range reader.Games() {
				if !yield(game, nil) {
					return
				}
			}
			cutter.Recycle(shard.Text)
		}
	}
}
