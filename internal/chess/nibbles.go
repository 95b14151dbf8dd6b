// The board as trainers' records hold it, and the short ways there and back.

package chess

// Nibbles are the occupied squares, and a Piece in four bits for each of them:
// the lowest square in the lowest bits of Low, and the seventeenth in those of High.
type Nibbles struct {
	Occupied  Bitboard
	Low, High uint64
}

// CastlingRook is the kind, in Nibbles only, of a rook that may castle.
const CastlingRook Kind = 6

// Nibbles returns the board as a side sees it: from the first rank, with its own pieces White.
func (p *Position) Nibbles(view Color) (n Nibbles) {
	if quickBits {
		n.Occupied, n.Low, n.High = gatherBMI2(p, uint64(view&1))
		return n
	}
	return p.gatherPortable(view & 1)
}

func (p *Position) gatherPortable(view Color) Nibbles {
	occupied, flip := p.Occupied(), 56*Square(view)
	if view == Black {
		occupied = occupied.Flip()
	}
	var words [2]uint64
	for half, rest := 0, occupied; half < 2; half++ {
		for shift := uint(0); rest != 0 && shift < 64; rest, shift = rest&(rest-1), shift+4 {
			words[half] |= uint64(p.At(rest.First()^flip)^Piece(view)<<3) << shift
		}
	}
	return Nibbles{occupied, words[0], words[1]}
}

// planes hold, for each bit of a Piece, the squares on which it is set.
type planes [4]Bitboard

// SetNibbles is Setup.Position for a board of at most 32 pieces, none of a kind above CastlingRook.
// After an error the position must not be used.
func (p *Position) SetNibbles(n Nibbles, turn Color, enPassant Square, halfmove, fullmove int) error {
	var bit planes
	n.scatter(&bit)
	castling := bit[1] & bit[2]
	bit[0], bit[2] = bit[0]|castling, bit[2]&^castling
	p.setPlanes(n.Occupied, &bit)
	return p.complete(turn, castling, enPassant, halfmove, fullmove)
}

// SetAroundKings is Set for a setup whose board is given apart, as Stockfish's records list it: the
// 62 squares that hold no king, from the eighth rank down. The kings must be on two squares.
func (p *Position) SetAroundKings(n Nibbles, white, black Square, s *Setup) error {
	var bit planes
	n.scatter(&bit)
	first, second := min(white^56, black^56).Bit(), max(white^56, black^56).Bit()
	place := func(set Bitboard) Bitboard {
		// Adding the squares from a king's on to themselves moves them up by one.
		set += set & -first
		return (set + set&-second).Flip()
	}
	kings := white.Bit() | black.Bit()
	bit[0], bit[1], bit[2], bit[3] = place(bit[0])|kings, place(bit[1]), place(bit[2])|kings, place(bit[3])|black.Bit()
	p.setPlanes(place(n.Occupied)|kings, &bit)
	return p.complete(s.Turn, s.CastlingRooks, s.EnPassant, s.HalfmoveClock, s.FullmoveNumber)
}

func (n Nibbles) scatter(bit *planes) {
	if quickBits {
		scatterBMI2(n.Occupied, n.Low, n.High, bit)
	} else {
		n.scatterPortable(bit)
	}
}

// setPlanes sets the pieces from planes that are empty outside the occupied squares, and which it changes.
func (p *Position) setPlanes(occupied Bitboard, bit *planes) {
	p.byKind[Pawn], p.byKind[Knight] = occupied&^(bit[0]|bit[1]|bit[2]), bit[0]&^(bit[1]|bit[2])
	p.byKind[Bishop], p.byKind[Rook] = bit[1]&^bit[0], bit[1]&bit[0]
	p.byKind[Queen], p.byKind[King] = bit[2]&^bit[0], bit[2]&bit[0]
	p.byColor[White], p.byColor[Black] = occupied&^bit[3], bit[3]

	bit[1], bit[2] = bit[1]|^occupied, bit[2]|^occupied // NoPiece has these two bits.
	if quickBits {
		spreadAVX2(bit, &p.board)
	} else {
		bit.spreadPortable(&p.board)
	}
}

// gather sets the planes from a board.
func (bit *planes) gather(board *[64]Piece) {
	if quickBits {
		planesAVX2(board, bit)
	} else {
		bit.gatherPortable(board)
	}
}

func (bit *planes) gatherPortable(board *[64]Piece) {
	*bit = planes{}
	for first := 0; first < 64; first += 8 {
		var rank Bitboard
		for file, piece := range board[first : first+8] {
			rank |= Bitboard(piece) << (8 * file)
		}
		for i := range bit {
			// The product collects the lowest bit of each byte.
			bit[i] |= rank >> i & FileA * 0x0102040810204080 >> 56 << first
		}
	}
}

func (n Nibbles) scatterPortable(bit *planes) {
	var b0, b1, b2, b3 Bitboard
	for rest, low, high := n.Occupied, Bitboard(n.Low), Bitboard(n.High); rest != 0; rest, low, high = rest&(rest-1), low>>4|high<<60, high>>4 {
		square := rest & -rest
		b0, b1, b2, b3 = b0|square&-(low&1), b1|square&-(low>>1&1), b2|square&-(low>>2&1), b3|square&-(low>>3&1)
	}
	*bit = planes{b0, b1, b2, b3}
}

func (bit *planes) spreadPortable(board *[64]Piece) {
	// This gives each bit of a rank a byte of its own.
	bytesOf := func(rank Bitboard) Bitboard { return (rank&Rank1*FileA&0x8040201008040201 + 0x7f*FileA) >> 7 & FileA }
	for first := 0; first < 64; first += 8 {
		rank := bytesOf(bit[0]>>first) | bytesOf(bit[1]>>first)<<1 | bytesOf(bit[2]>>first)<<2 | bytesOf(bit[3]>>first)<<3
		for file := range 8 {
			board[first+file] = Piece(rank >> (8 * file))
		}
	}
}
