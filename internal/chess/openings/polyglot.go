package openings

// This file reads a Polyglot book as the lines that lead from the start position to where the book ends.
//
// The file is entries of 16 bytes, big-endian and sorted: a position's key in 8, a move in 2, its weight in 2, and 4 unused.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/kingmaker/kingmaker/internal/chess"
	"github.com/kingmaker/kingmaker/internal/chess/pgn"
)

const (
	entrySize = 16
	// largestPolyglot bounds memory, since the whole book is held in it.
	largestPolyglot = 512 << 20
	// longestLine is where a line is cut, in plies.
	longestLine = 100
	// polyglotHead is how much of a file shows that it is a Polyglot book, which has no mark.
	polyglotHead = 4 * entrySize
)

type polyglot []byte

func (b polyglot) entries() int        { return len(b) / entrySize }
func (b polyglot) key(i int) uint64    { return binary.BigEndian.Uint64(b[i*entrySize:]) }
func (b polyglot) move(i int) uint16   { return binary.BigEndian.Uint16(b[i*entrySize+8:]) }
func (b polyglot) weight(i int) uint16 { return binary.BigEndian.Uint16(b[i*entrySize+10:]) }

// firstDamaged returns the first entry that is out of order or holds no move of chess, or -1.
func (b polyglot) firstDamaged() int {
	for i := range b.entries() {
		if i > 0 && b.key(i) < b.key(i-1) || b.move(i)>>12 > uint16(chess.Queen) {
			return i
		}
	}
	return -1
}

// isPolyglot takes the start of a file. Text has no zero bytes, unless it is UTF-16, where every other byte is one.
func isPolyglot(head []byte) bool {
	book := polyglot(head)
	if book.entries() == 0 || !bytes.Contains(head, []byte{0}) || book.firstDamaged() >= 0 {
		return false
	}
	lastKey := book[(book.entries()-1)*entrySize:][:8]
	return bytes.Count(lastKey, []byte{0}) < 3 || book.key(book.entries()-1)>>32 == 0
}

func readPolyglot(name string, file io.Reader, yield func(Line, error) bool) {
	data, err := io.ReadAll(io.LimitReader(file, largestPolyglot+1))
	book := polyglot(data)
	switch damaged := book.firstDamaged(); {
	case err != nil:
	case len(book) > largestPolyglot:
		err = fmt.Errorf("%s is a Polyglot book of more than %d MiB, which is the most that is read", name, largestPolyglot>>20)
	case damaged >= 0:
		err = fmt.Errorf("the Polyglot book %s is damaged at byte %d, where an entry is out of order or has no move", name, damaged*entrySize)
	case len(book)%entrySize != 0:
		err = fmt.Errorf("the Polyglot book %s is cut short in the entry at byte %d", name, book.entries()*entrySize)
	}
	if err != nil {
		yield(Line{}, err)
		return
	}
	w := bookWalk{book: book, seen: map[uint64]bool{}, yield: yield}
	if start := chess.Start(); len(book.playable(polyglotKey(&start))) == 0 {
		yield(Line{}, fmt.Errorf("the Polyglot book %s has no move for the start position", name))
	} else {
		w.from(start, 0, nil, 0)
	}
}

// playable lists a position's entries. A weight of 0 marks a move that is not to be played.
func (b polyglot) playable(key uint64) (entries []int) {
	first := sort.Search(b.entries(), func(i int) bool { return b.key(i) >= key })
	for i := first; i < b.entries() && b.key(i) == key; i++ {
		if b.weight(i) > 0 {
			entries = append(entries, i)
		}
	}
	return entries
}

// A bookWalk visits each position once, so transpositions give no more lines.
type bookWalk struct {
	book   polyglot
	seen   map[uint64]bool
	reader pgn.Reader
	yield  func(Line, error) bool
}

// from yields the lines through a position, which the entry last and the movetext led to. It reports whether more are wanted.
func (w *bookWalk) from(position chess.Position, plies int, movetext []byte, last int) bool {
	key := polyglotKey(&position)
	if w.seen[key] {
		return true
	}
	w.seen[key] = true
	entries := w.book.playable(key)
	if len(entries) == 0 || plies == longestLine {
		// As a game, a line can be written out like that of any other book.
		w.reader.Reset(append(movetext, '*'), last+1)
		for game := range w.reader.Games() {
			return w.yield(fromPGN(game), nil)
		}
		return true
	}
	if position.Turn() == chess.White {
		movetext = fmt.Appendf(movetext, "%d. ", position.FullmoveNumber())
	}
	legal := position.AppendMoves(nil)
	for _, entry := range entries {
		i := slices.IndexFunc(legal, func(move chess.Move) bool { return polyglotMove(move) == w.book.move(entry) })
		if i < 0 {
			fault := fmt.Sprintf("the move at byte %d is illegal in %s", entry*entrySize, position.FEN())
			if !w.yield(Line{Number: entry + 1, Fault: fault}, nil) {
				return false
			}
			continue
		}
		next := position
		next.Play(legal[i])
		if !w.from(next, plies+1, append(movetext, position.SAN(legal[i])+" "...), entry) {
			return false
		}
	}
	return true
}

// polyglotMove encodes a move. Castling is the king taking its rook, there as here.
func polyglotMove(move chess.Move) uint16 {
	code := uint16(move.From())<<6 | uint16(move.To())
	if move.IsPromotion() {
		code |= uint16(move.Promotion()) << 12
	}
	return code
}

func polyglotKey(p *chess.Position) (key uint64) {
	const castling, enPassant, whiteToMove = 768, 772, 780
	for square := range chess.Square(64) {
		if piece := p.At(square); piece != chess.NoPiece {
			key ^= polyglotRandom[128*int(piece.Kind())+64*int(piece.Color().Other())+int(square)]
		}
	}
	for i, rook := range []chess.Square{7, 0, 63, 56} { // h1, a1, h8, a8
		if p.CastlingRooks().Has(rook) {
			key ^= polyglotRandom[castling+i]
		}
	}
	// The file counts if a pawn stands beside the one that has just moved, even if it is pinned.
	if passed := p.EnPassant(); passed != chess.NoSquare {
		pawn, takers := passed^8, p.Pieces(p.Turn(), chess.Pawn)
		if pawn.File() > 0 && takers.Has(pawn-1) || pawn.File() < 7 && takers.Has(pawn+1) {
			key ^= polyglotRandom[enPassant+pawn.File()]
		}
	}
	if p.Turn() == chess.White {
		key ^= polyglotRandom[whiteToMove]
	}
	return key
}
