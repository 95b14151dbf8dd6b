// How games end.

package chess

// A Result is the outcome of a game.
type Result uint8

// The results. NoResult is "*".
const (
	NoResult Result = iota
	WhiteWins
	BlackWins
	Draw
)

// WinFor returns the result in which c wins.
func WinFor(c Color) Result { return WhiteWins + Result(c) }

// String returns the result as PGN writes it.
func (r Result) String() string { return [...]string{"*", "1-0", "0-1", "1/2-1/2"}[r&3] }

// HalfPoints returns White's score in a finished game: 0, 1 or 2.
func (r Result) HalfPoints() int { return [...]int{1, 2, 0, 1}[r&3] }

// An Ending is a rule that ends a game.
type Ending uint8

// The endings.
const (
	NotEnded Ending = iota
	Checkmate
	Stalemate
	InsufficientMaterial
	FiftyMoves
	Repetition
)

func (e Ending) String() string {
	return [...]string{"not ended", "checkmate", "stalemate", "insufficient material", "fifty moves", "repetition"}[e]
}

// Result returns the outcome of a game that ends so with the given side to move.
func (e Ending) Result(turn Color) Result {
	switch e {
	case NotEnded:
		return NoResult
	case Checkmate:
		return WinFor(turn.Other())
	default:
		return Draw
	}
}

// Allows reports whether a game that ends so, with the given side to move, can
// have that result. NotEnded allows any but NoResult.
func (e Ending) Allows(r Result, turn Color) bool {
	return r != NoResult && (e == NotEnded || e.Result(turn) == r)
}

// Mate returns Checkmate, Stalemate or NotEnded.
func (p *Position) Mate() Ending {
	switch {
	case p.HasMoves():
		return NotEnded
	case p.InCheck():
		return Checkmate
	}
	return Stalemate
}

// InsufficientMaterial reports whether neither side can ever mate: the kings
// stand with one knight at most, or with bishops that share a colour of square.
func (p *Position) InsufficientMaterial() bool {
	const light Bitboard = 0x55aa55aa55aa55aa
	pieces := p.Occupied() &^ p.byKind[King]
	if pieces == p.byKind[Knight] {
		return !pieces.several()
	}
	return pieces == p.byKind[Bishop] && (pieces&light == 0 || pieces&^light == 0)
}

// A Game is a position with enough of its past to apply every rule.
type Game struct {
	Position
	earlier []uint64 // hashes of the positions since the last capture or pawn move
}

// NewGame starts a game from a position.
func NewGame(start Position) *Game { return &Game{Position: start} }

// Play makes a move, which must be legal.
func (g *Game) Play(m Move) {
	g.earlier = append(g.earlier, g.Hash())
	g.Position.Play(m)
	if g.halfmove == 0 {
		g.earlier = g.earlier[:0]
	}
}

// Ending returns the rule that ends the game now. Draws that a player could
// claim, by threefold repetition or fifty moves, count as claimed.
func (g *Game) Ending() Ending {
	if mate := g.Mate(); mate != NotEnded {
		return mate
	}
	now, occurrences := g.Hash(), 1
	for _, hash := range g.earlier {
		if hash == now {
			occurrences++
		}
	}
	switch {
	case g.InsufficientMaterial():
		return InsufficientMaterial
	case g.halfmove >= 100:
		return FiftyMoves
	case occurrences >= 3:
		return Repetition
	}
	return NotEnded
}
