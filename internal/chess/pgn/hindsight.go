// What only a whole game can settle: which comments were scores and from whose
// side, what the letter P meant, and whether the castling rights were Chess960's.

package pgn

import (
	"bytes"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// doubts are the open questions of the game being read.
type doubts struct {
	scores   []doubtfulScore
	chessGUI bool // a comment has that program's way of writing times

	// Of the comments that are not commands, unread look like a score but give none.
	comments, unread int
	firstUnread      []byte
	understood       bool // a comment surely gave centipawns, so the others need no counting

	profile []byte // what follows "[%evp" before the first move

	lettered      int    // the moves that were played with a P
	firstLettered []byte // the first that was written so
	letteredAt    int

	castling bool // the start has Chess960 rights on the word of KQkq alone
	// forfeit means that the Result tag is 0-0, and decided that it is a real result.
	forfeit, decided bool
}

type doubtfulScore struct {
	move    int
	form    form
	comment []byte
}

func (r *Reader) settleDoubts() {
	g, d := &r.game, &r.doubts
	if d.firstLettered != nil && pawnMoves(g) > d.lettered {
		// Any later fault follows from this one.
		g.Fault = nil
		r.reject(d.letteredAt, "ambiguous move %s: other pawn moves have no P, so it may be a Dutch knight; use the English letters", excerpt(d.firstLettered))
	}
	if g.Fault != nil {
		return
	}
	if d.castling {
		settleCastling(g)
	}
	if len(d.scores) > 0 {
		r.dropProse()
		r.settleSide()
	}
	if d.unread >= 2 && 2*d.unread > d.comments && !g.Scores.has(Centipawns) {
		// Mates are written much alike everywhere. Without the rest they would be a skewed sample.
		g.UnreadScore, g.Scores = d.firstUnread, g.Scores[:0]
	}
	if d.profile != nil {
		r.applyProfile(d.profile)
	}
}

func pawnMoves(g *Game) (n int) {
	board := g.Start
	for _, move := range g.Moves {
		if board.At(move.From()).Kind() == chess.Pawn {
			n++
		}
		board.Play(move)
	}
	return n
}

// settleCastling keeps the rights of Chess960 only if the game uses one.
func settleCastling(g *Game) {
	standard := g.Start
	standard.DropChess960Castling()
	for _, move := range g.Moves {
		if move.IsCastling() && !standard.Setup().CastlingRooks.Has(move.To()) {
			g.Chess960 = true
			return
		}
	}
	g.Start = standard
	g.End.DropChess960Castling()
}

// dropProse keeps scores that a person might have written only if they come as
// an engine's do: move after move, of one side at least, and with signs.
func (r *Reader) dropProse() {
	g, d := &r.game, &r.doubts
	count, first, hasSigns := 0, len(g.Moves), false
	for _, s := range d.scores {
		if s.form&maybeProse != 0 {
			count, first, hasSigns = count+1, min(first, s.move), hasSigns || s.form&maybeTime == 0
		}
	}
	for _, score := range g.Scores[min(first, len(g.Scores)):] {
		if score.Kind == Mate {
			count++
		}
	}
	if count >= 2 && 3*count >= len(g.Moves)-first && hasSigns {
		return
	}
	for _, s := range d.scores {
		if s.form&maybeProse != 0 {
			g.Scores[s.move] = Score{}
			if hasSigns {
				d.noteUnread(s.comment)
			}
		}
	}
	if !g.Scores.Any() && !g.Scores.has(Book) {
		g.Scores = g.Scores[:0]
	}
}

// settleSide turns Black's scores round if they are not from the side that they were taken for.
// From the right side, a clear advantage keeps its sign from one move to the next.
func (r *Reader) settleSide() {
	const clear, most, enough = 50, 500, 100
	g, d := &r.game, &r.doubts
	if r.Side == WhiteSide || r.Side == MoverSide {
		return
	}
	size := func(s Score) int32 {
		if s.Kind == Mate {
			return most
		}
		return min(max(s.Value, -s.Value), most)
	}
	agreement := int32(0)
	for _, s := range d.scores {
		this, last := g.Scores.OfMove(s.move), g.Scores.OfMove(s.move-1)
		switch weight := min(size(this), size(last)); {
		case weight < clear || s.form&eitherSide == 0:
		case (this.Value > 0) == (last.Value > 0):
			agreement += weight
		default:
			agreement -= weight
		}
	}
	chessGUI := agreement < enough && (d.chessGUI || bytes.Contains(g.Header, []byte("ChessGUI")))
	for _, s := range d.scores {
		wrong := s.form&eitherSide != 0 && (agreement <= -enough || chessGUI && s.form&byMover == 0)
		if wrong && s.move < len(g.Scores) && g.Start.Turn()^chess.Color(s.move&1) == chess.Black {
			g.Scores[s.move].Value *= -1
		}
	}
}

func (d *doubts) noteUnread(comment []byte) {
	d.unread++
	if d.firstUnread == nil {
		d.firstUnread = comment
	}
}

// looksLikeScore accepts a short comment with a number that has a sign, or a depth after it.
func looksLikeScore(comment []byte) bool {
	const longest = 120
	for i := 0; i < len(comment) && len(comment) <= longest; i++ {
		c, before := comment[i], at(comment, i-1)
		if isDigit(at(comment, i+1)) && (c == '/' && (isDigit(before) || isDigit(comment[0])) || (c == '+' || c == '-') && !isDigit(before) && !isLetter(before)) {
			return !bytes.Contains(comment, []byte("1/2-1/2"))
		}
	}
	return false
}
