// One stored game.

package gameset

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
)

// An ID is a hash of a game's start position and moves. Duplicates share one.
type ID uint64

// Append appends the ID as 16 hexadecimal digits.
func (id ID) Append(dst []byte) []byte {
	var raw [8]byte
	binary.BigEndian.PutUint64(raw[:], uint64(id))
	return hex.AppendEncode(dst, raw[:])
}

func (id ID) String() string { return string(id.Append(nil)) }

// ParseID reads what String writes.
func ParseID(text string) (ID, error) {
	id, err := strconv.ParseUint(text, 16, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a game id of 16 hexadecimal digits", text)
	}
	return ID(id), nil
}

// A Game is a game whose moves are known to be legal.
type Game struct {
	// Index is the game's place in its shard, for recipe.Shard.Row. It must not
	// shape any output, since it changes with the shard size.
	Index int
	ID    ID
	Start chess.Position
	Moves []chess.Move
	// Scores come from the comments; ask them with OfMove, OfPosition and Any.
	Scores pgn.Scores
	// Result is what the game claims. See Labelled.
	Result chess.Result
	// Ending is Checkmate, Stalemate or NotEnded, as found on the board.
	Ending chess.Ending
	// Labelled is set if Result may label rows: there is one, it is no forfeit, and Ending does not contradict it.
	Labelled bool
	// Chess960 is set if an engine has to be told so.
	Chess960 bool

	header []byte
	tags   pgn.Tags
}

// Tags returns the game's tags in the order written. They are parsed on first use.
func (g *Game) Tags() pgn.Tags {
	if len(g.tags) == 0 {
		g.tags = pgn.ParseHeader(g.tags, g.header)
	}
	return g.tags
}

// Player returns the name of one side's player, or "".
func (g *Game) Player(c chess.Color) string { return g.Tags().Get(c.String()) }
