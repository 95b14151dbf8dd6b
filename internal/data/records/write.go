// This file fits records to what a format can store, and joins rows into a file.

package records

import (
	"cmp"
	"fmt"
	"io"
	"iter"

	"github.com/kingmaker/kingmaker/internal/chess"
)

// Append appends a record, in a format that does not store whole games. It must
// have been through Fit, and be one to skip only if the format marks those.
func (s *Spec) Append(dst []byte, r *Record) []byte { return s.codec.append(r, dst) }

// AppendGame appends one of Runs as a row, in a format that stores whole games.
func (s *Spec) AppendGame(dst []byte, game []Record) []byte { return s.codec.appendGame(dst, game) }

// CheckResult refuses a record whose result the format cannot store. None is ever made up or rounded.
func (s *Spec) CheckResult(r *Record) error {
	switch {
	case r.Result <= Win || r.Skip || s.NoResults || r.Result == Fraction && s.Fractions:
		return nil
	case r.Result == Fraction:
		return fmt.Errorf("%s stores only wins, draws and losses, and %s has the result %v; write texel, or give the file to tune or net as it is",
			s, r.Position.FEN(), r.fraction)
	}
	return fmt.Errorf("%s needs the result of a game, and these positions have only scores; write the format scores, or give the file to tune or net as it is", s)
}

// Fit takes from a record the castling rights that the format cannot store, and
// its move if that uses one. It reports which of the two it took.
func (s *Spec) Fit(r *Record) (rights, move bool) {
	if !s.StandardCastling || !r.Position.NeedsChess960() {
		return false, false
	}
	r.Position.DropChess960Castling()
	move = r.Move.IsCastling() && !r.Position.CastlingRooks().Has(r.Move.To())
	if move {
		r.Move = chess.NoMove
	}
	return true, move
}

// anyMove returns a legal move, a quiet one if there is any so that trainers' filters keep the position, or else NoMove.
func anyMove(p *chess.Position) chess.Move {
	var room [256]chess.Move
	moves := p.AppendMoves(room[:0])
	for _, move := range moves {
		if !p.IsCapture(move) && !move.IsPromotion() && !move.IsCastling() {
			return move
		}
	}
	if len(moves) == 0 {
		return chess.NoMove
	}
	return moves[0]
}

// Runs cuts a game, which has been through Fit, into the rows that the format needs for it, and gives
// the index of each one's first position. A row has one result, and no position that the format cannot store.
func (s *Spec) Runs(game []Record) iter.Seq2[int, []Record] {
	stores := func(r *Record) bool { return (!r.Skip || s.MarksSkips) && (r.Move != chess.NoMove || !s.NeedsMoves) }
	// A position with no move can only be a row by itself.
	joins := func(a, b *Record) bool {
		return stores(b) && a.Result == b.Result && a.Move != chess.NoMove && b.Move != chess.NoMove
	}
	return func(yield func(int, []Record) bool) {
		for first, end := 0, 1; first < len(game); first, end = end, end+1 {
			if !stores(&game[first]) {
				continue
			}
			for end < len(game) && end-first != s.codec.longestGame && joins(&game[end-1], &game[end]) {
				end++
			}
			if !yield(first, game[first:end]) {
				return
			}
		}
	}
}

// Blocks reports whether a file is more than its rows end to end, and so must be written by a Joiner.
func (s *Spec) Blocks() bool { return s.codec.blockHeader != nil }

// A Joiner writes rows as a file. Flush must follow the last.
type Joiner struct {
	codec *codec
	out   io.Writer
	block []byte
	size  int // at which a block ends
}

// plainBlock is for formats without blocks, whose rows are gathered only because each write has its cost.
const plainBlock = 32 << 10

// Join starts a file.
func (s *Spec) Join(out io.Writer) *Joiner {
	return &Joiner{codec: &s.codec, out: out, size: cmp.Or(s.codec.blockBytes, plainBlock)}
}

// Add writes one row.
func (j *Joiner) Add(row []byte) error {
	j.block = append(j.block, row...)
	if len(j.block) >= j.size {
		return j.Flush()
	}
	return nil
}

// Flush ends the present block.
func (j *Joiner) Flush() (err error) {
	if len(j.block) == 0 {
		return nil
	}
	if j.codec.blockHeader != nil {
		_, err = j.out.Write(j.codec.blockHeader(len(j.block)))
	}
	if err == nil {
		_, err = j.out.Write(j.block)
	}
	j.block = j.block[:0]
	return err
}
