// This file has Stockfish's binpack. A file is blocks of whole chains, each block
// after "BINP" and its length. A chain is a game: its first position in full, and
// then for each further one the number of its move and the change in its score.

package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kingmaker/kingmaker/internal/chess"
)

const (
	blockMagic   = "BINP"
	headerSize   = 8
	largestBlock = 100 << 20
	stemSize     = 34 // the first position, and the number of further ones
	largestPly   = 1<<14 - 1
)

// The nibbles of a stem that say more than which piece stands on a square.
const (
	enPassantPawn = 12 + iota
	whiteCastlingRook
	blackCastlingRook
	blackKingToMove
)

var (
	be         = binary.BigEndian
	emptySetup = chess.EmptySetup()
)

var binpackCodec = codec{
	length: blockLength, longest: headerSize + largestBlock, openEnded: true, chunkBytes: 128 << 10,
	decodeGame: decodeBinpack, appendGame: appendChain, longestGame: math.MaxUint16 + 1,
	blockBytes: 1 << 20,
	blockHeader: func(size int) []byte {
		return le.AppendUint32([]byte(blockMagic), uint32(size))
	},
}

var (
	errNoBlock    = errors.New(`no chunk starts here with "BINP" and a length of at most 100 MiB`)
	errShortChain = errors.New("the game runs past the end of its chunk")
	errMoveNumber = errors.New("a move's number is out of range")
	errLongScore  = errors.New("a score has more than 16 bits")
)

// declaredLength returns the length of a block with its header, or 0 if data does not start with one.
func declaredLength(data []byte) int {
	if len(data) < headerSize || string(data[:len(blockMagic)]) != blockMagic || le.Uint32(data[4:]) > largestBlock {
		return 0
	}
	return headerSize + int(le.Uint32(data[4:]))
}

// blockLength takes whatever has no header to reach as far as the next one.
func blockLength(data []byte) int {
	if n := declaredLength(data); n > 0 || len(data) < headerSize {
		return n
	}
	return bytes.Index(data[1:], []byte(blockMagic)) + 1
}

func decodeBinpack(c *cursor, game []Record) ([]Record, []byte, error) {
	block, declared := c.unit, declaredLength(c.unit)
	switch {
	case c.lost:
		c.at, c.lost = nextChain(block, c.at+1), false
	case c.at == 0 && declared == 0:
		c.lost = true
		return game, nil, errNoBlock
	case c.at == 0:
		c.at = headerSize
	}
	start := c.at
	game, size, err := decodeChain(game, block[start:])
	switch {
	case err == nil:
		c.at += size
		return game, block[start:c.at], nil
	case err == errShortChain && declared > len(block):
		c.unit, err = nil, fmt.Errorf("the file is truncated: its last chunk lacks %d bytes", declared-len(block))
	case start == len(block):
		c.unit = nil
		return game, nil, nil
	default:
		c.lost = true
	}
	// A wrong bit may give legal moves for a while, so none of the game is sound.
	return game[:0], nil, faultAt{start, err}
}

// nextChain finds where reading can go on after damage: at a whole chain, whose stem has not one bit out of place.
func nextChain(block []byte, at int) int {
	var game []Record
	var first Record
	for ; at+stemSize <= len(block); at++ {
		// The clock's high byte is the quickest to rule a place out.
		if block[at+30] != 0 || first.parseStem(block[at:]) != nil || !bytes.HasPrefix(block[at:], first.appendStem(nil)) {
			continue
		}
		var err error
		game, _, err = decodeChain(game[:0], block[at:])
		if err == nil {
			return at
		}
	}
	return len(block)
}

func zigzag(x int16) uint16   { return uint16(x<<1 ^ x>>15) }
func unzigzag(x uint16) int16 { return int16(x>>1) ^ -int16(x&1) }

// width is how many bits hold an index into n things, which are at most 32. Like nth and
// decodeChange it does without the instructions that find a bit, which some processors are slow at.
func width(n int) uint { return uint(widths[n&63]) }

var widths = [64]uint8{2: 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5}

func (r *Record) appendStem(dst []byte) []byte {
	pos := &r.Position
	var nibbles [16]byte
	passed := pos.LegalEnPassant() ^ 8
	for i, b := 0, pos.Occupied(); b != 0; i, b = i+1, b&(b-1) {
		square := b.First()
		piece := pos.At(square)
		code := 2*byte(piece.Kind()) + byte(piece.Color())
		switch {
		case square == passed:
			code = enPassantPawn
		case pos.CastlingRooks().Has(square):
			code = whiteCastlingRook + byte(piece.Color())
		case pos.Turn() == chess.Black && piece == chess.MakePiece(chess.Black, chess.King):
			code = blackKingToMove
		}
		nibbles[i/2] |= code << (i % 2 * 4)
	}
	t, promoted := typeOf(r.Move)
	dst = append(be.AppendUint64(dst, uint64(pos.Occupied())), nibbles[:]...)
	dst = be.AppendUint16(dst, uint16(t)<<14|uint16(r.Move.From())<<8|uint16(r.Move.To())<<2|promoted)
	dst = be.AppendUint16(dst, zigzag(r.moverScore()))
	dst = be.AppendUint16(dst, zigzag(int16(r.moverResult()))<<14|uint16(min(r.Ply(), largestPly)))
	return append(dst, 0, byte(pos.HalfmoveClock()))
}

func (r *Record) parseStem(stem []byte) (err error) {
	s, occupied := emptySetup, chess.Bitboard(be.Uint64(stem))
	if occupied.Count() > 32 {
		return errCrowded
	}
	for i := 0; occupied != 0; i, occupied = i+1, occupied&(occupied-1) {
		square, code := occupied.First(), stem[8+i/2]>>(i%2*4)&15
		piece := chess.MakePiece(chess.Color(code&1), chess.Kind(code>>1))
		switch code {
		case enPassantPawn:
			if square.Rank() != 3 && square.Rank() != 4 {
				return errPieceCode
			}
			piece, s.EnPassant = chess.MakePiece(chess.Color(square.Rank()-3), chess.Pawn), square^8
		case whiteCastlingRook, blackCastlingRook:
			piece = chess.MakePiece(chess.Color(code-whiteCastlingRook), chess.Rook)
			s.CastlingRooks |= square.Bit()
		case blackKingToMove:
			piece, s.Turn = chess.MakePiece(chess.Black, chess.King), chess.Black
		}
		s.Board[square&63] = piece
	}
	move, resultAndPly := be.Uint16(stem[24:]), be.Uint16(stem[28:])
	s.HalfmoveClock = int(stem[31])
	if r.Position, err = s.Position(); err != nil {
		return err
	}
	r.renumber(int(resultAndPly & largestPly))
	r.setMoverScore(unzigzag(be.Uint16(stem[26:])))
	if err := r.setMoverResult(int(unzigzag(resultAndPly >> 14))); err != nil {
		return err
	}
	return r.setMove(moveType(move>>14), move>>8, move>>2, move)
}

// renumber gives the position the move number of a ply, which is all that binpack stores.
func (r *Record) renumber(ply int) {
	r.Position.SetFullmoveNumber(ply/2 + 1)
	r.setPly(ply)
}

// choices returns the squares that a piece's moves are numbered by, whether or not they are legal.
// Each counts 1<<shift times, which is once for each promotion. A king's castlings follow them.
func choices(pos *chess.Position, from chess.Square) (squares, castlings chess.Bitboard, shift uint) {
	us, occupied := pos.Turn(), pos.Occupied()
	own := pos.ByColor(us)
	switch pos.At(from).Kind() {
	case chess.Knight:
		return chess.KnightAttacks(from) &^ own, 0, 0
	case chess.Bishop:
		return chess.BishopAttacks(from, occupied) &^ own, 0, 0
	case chess.Rook:
		return chess.RookAttacks(from, occupied) &^ own, 0, 0
	case chess.Queen:
		return (chess.BishopAttacks(from, occupied) | chess.RookAttacks(from, occupied)) &^ own, 0, 0
	case chess.King:
		return chess.KingAttacks(from) &^ own, pos.CastlingRooks() & own, 0
	}
	squares = pos.Reach(from)
	if from.Rank() == 6-5*int(us) {
		return squares, 0, 2
	}
	if pos.EnPassant() != chess.NoSquare && pos.LegalEnPassant() != chess.NoSquare {
		squares |= chess.PawnAttacks(us, from) & pos.EnPassant().Bit()
	}
	return squares, 0, 0
}

func appendChain(dst []byte, game []Record) []byte {
	// Trainers look at each record's move, and fail on one that is not legal. A position that lacks its move is a chain by itself.
	if game[0].Move == chess.NoMove {
		game = []Record{game[0]}
		game[0].Move = anyMove(&game[0].Position)
		game[0].Skip = game[0].Skip || game[0].Move == chess.NoMove
	}
	dst = be.AppendUint16(game[0].appendStem(dst), uint16(len(game)-1))
	before := func(set chess.Bitboard, s chess.Square) int { return (set & (s.Bit() - 1)).Count() }
	var held uint64 // bits that are not yet a whole byte, at the low end
	var count uint
	write := func(value int, n uint) { held, count = held<<n|uint64(value), count+n }
	for i := 1; i < len(game); i++ {
		pos, move := &game[i].Position, game[i].Move
		own := pos.ByColor(pos.Turn())
		write(before(own, move.From()), width(own.Count()))

		squares, castlings, shift := choices(pos, move.From())
		t, promoted := typeOf(move)
		number := before(squares, move.To())<<shift | int(promoted)
		if t == castling {
			number = squares.Count() + before(castlings, move.To())
		}
		write(number, width(squares.Count()<<shift+castlings.Count()))

		change := int(zigzag(game[i].moverScore() + game[i-1].moverScore()))
		for ; change > 15; change >>= 4 {
			write(16|change&15, 5)
		}
		for write(change, 5); count >= 8; count -= 8 {
			dst = append(dst, byte(held>>(count-8)))
		}
	}
	if count > 0 {
		dst = append(dst, byte(held<<(8-count)))
	}
	return dst
}

// decodeChain also returns how many bytes the chain takes.
func decodeChain(game []Record, data []byte) (_ []Record, size int, err error) {
	if len(data) < stemSize {
		return game, 0, errShortChain
	}
	game = slices.Grow(game, 1)[:1]
	if err := game[0].parseStem(data); err != nil {
		return game, 0, err
	}
	further, stream := int(be.Uint16(data[32:])), data[stemSize:]
	if further > 0 && game[0].Move == chess.NoMove {
		return game, 0, errors.New("a game goes on from a position with no move")
	} else if 5*further > 8*len(stream) { // Each score takes that many bits at least.
		return game, 0, errShortChain
	}
	game = slices.Grow(game, further)[:1+further]
	at, ply, score := uint(0), game[0].Ply(), game[0].moverScore()
	misnumbered := game[0].plyOffset != 0 || ply+further > 2*math.MaxInt16-2 // Otherwise playing keeps the count.
	// The game is played in one place and copied from there, so that no move waits for a copy.
	r := game[0]
	for i := 1; i < len(game); i++ {
		r.Position.Play(r.Move)
		if misnumbered {
			r.renumber(ply + i)
		}

		// A position takes at most 29 bits, so one word holds it.
		word := wordAt(stream, at/8) << (at % 8)
		moveBits, err := r.decodeMove(word)
		change, scoreBits := decodeChange(word << (moveBits & 63))
		at += moveBits + scoreBits
		switch {
		case at > 8*uint(len(stream)):
			return game, 0, errShortChain
		case err != nil:
			return game, 0, err
		case change > math.MaxUint16:
			return game, 0, errLongScore
		}
		score = unzigzag(uint16(change)) - score
		r.setMoverScore(score)
		game[i] = r
	}
	return game, stemSize + int(at+7)/8, nil
}

func wordAt(data []byte, at uint) uint64 {
	if at+8 <= uint(len(data)) {
		return be.Uint64(data[at:])
	}
	var padded [8]byte
	copy(padded[:], data[at:])
	return be.Uint64(padded[:])
}

// decodeMove reads a move from the top of a word, and returns how many bits it took.
func (r *Record) decodeMove(word uint64) (used uint, err error) {
	pos := &r.Position
	own := pos.ByColor(pos.Turn())
	pieces := tallyOf(own)
	pieceBits := width(pieces.count())
	piece := int(word >> 1 >> (^pieceBits & 63))
	if piece >= pieces.count() {
		return pieceBits, errMoveNumber
	}
	from := pieces.nth(own, piece)
	squares, castlings, shift := choices(pos, from)
	word <<= pieceBits & 63
	if castlings|chess.Bitboard(shift) != 0 {
		used, err = r.decodeRareMove(word, from, squares, castlings, shift)
		return pieceBits + used, err
	}
	targets := tallyOf(squares)
	moveBits := width(targets.count())
	number := int(word >> 1 >> (^moveBits & 63))
	used = pieceBits + moveBits
	if number >= targets.count() {
		return used, errMoveNumber
	}
	to := targets.nth(squares, number)
	r.Move = chess.MakeMove(from, to)
	if to == pos.EnPassant() && pos.At(from).Kind() == chess.Pawn {
		r.Move = chess.MakeEnPassant(from, to)
	} else if pos.KeepsKingSafe(from, to) {
		return used, nil
	}
	return used, r.checkMove()
}

// decodeRareMove goes on with a pawn that promotes, or a king that has a right to castle.
func (r *Record) decodeRareMove(word uint64, from chess.Square, squares, castlings chess.Bitboard, shift uint) (used uint, err error) {
	steps := squares.Count() << shift
	used = width(steps + castlings.Count())
	switch number := int(word >> 1 >> (^used & 63)); {
	case number >= steps+castlings.Count():
		return used, errMoveNumber
	case number >= steps:
		r.Move = chess.MakeCastling(from, tallyOf(castlings).nth(castlings, number-steps))
	case shift != 0:
		r.Move = chess.MakePromotion(from, tallyOf(squares).nth(squares, number>>shift), chess.Knight+chess.Kind(number&3))
	default:
		r.Move = chess.MakeMove(from, tallyOf(squares).nth(squares, number))
	}
	return used, r.checkMove()
}

// decodeChange reads groups of a "more" bit and four of value from the top of a word.
// It does not loop, since their number cannot be predicted. Too many give a change beyond 16 bits.
func decodeChange(word uint64) (change uint32, used uint) {
	// The product gathers the four "more" bits.
	groups := groupCounts[word>>48&0x8421*0x1111>>12&15]
	all := word>>59&15 | word>>50&0xf0 | word>>41&0xf00 | word>>32&0xf000 | 1<<16
	return uint32(all) & (1<<(4*groups&31) - 1), 5 * uint(groups)
}

var groupCounts = [16]uint8{1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5}

// A tally has in each byte how many squares of a set lie on that rank and those below.
type tally uint64

const ones = 0x0101010101010101

func tallyOf(set chess.Bitboard) tally {
	set -= set >> 1 & 0x5555555555555555
	set = set&0x3333333333333333 + set>>2&0x3333333333333333
	return tally((set + set>>4) & 0x0f0f0f0f0f0f0f0f * ones)
}

func (t tally) count() int { return int(t >> 56) }

// nth returns the square of the set that has n others before it, without a branch.
func (t tally) nth(set chess.Bitboard, n int) chess.Square {
	const highs = 0x80 * ones
	first := (tally(n)*ones | highs - t) & highs >> 4 * ones >> 56 & 56
	return chess.Square(first) + nthInByte[byte(set>>first)][(tally(n)-t<<8>>first)&7]
}

var nthInByte = func() (table [256][8]chess.Square) {
	for set := range chess.Bitboard(256) {
		for n, b := 0, set; b != 0; n, b = n+1, b&(b-1) {
			table[set][n] = b.First()
		}
	}
	return table
}()
