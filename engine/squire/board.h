// A position, and how a move changes it. Positions are copied, never unmade.
#ifndef BOARD_H
#define BOARD_H

#include "bitboard.h"

typedef struct {
    Bitboard types[6], colors[2];
    Bitboard castlers; // the rooks that may still castle, which covers Chess960
    uint64_t key;
    uint8_t type_on[64];
    int side;
    int en_passant; // NO_SQUARE unless a pawn stands ready to capture
    int quiet_plies; // since the last capture or pawn move
    bool in_check;
} Board;

// A move holds from, to and kind in 6, 6 and 4 bits. Castling is written as the
// king taking its own rook. A promotion's kind is the new piece's type.
typedef uint16_t Move;
enum { NO_MOVE };
enum { PLAIN, CASTLING = QUEEN + 1, EN_PASSANT };

static inline Move new_move(int from, int to, int kind) { return (Move)(from | to << 6 | kind << 12); }
static inline int from_of(Move move) { return move & 63; }
static inline int to_of(Move move) { return move >> 6 & 63; }
static inline int kind_of(Move move) { return move >> 12; }
static inline bool is_promotion(Move move) { return kind_of(move) >= KNIGHT && kind_of(move) <= QUEEN; }

// Where the king and the rook stand after castling.
static inline int castled_king(int king, int rook) { return (king & 56) + (rook > king ? 6 : 2); }
static inline int castled_rook(int king, int rook) { return (king & 56) + (rook > king ? 5 : 3); }

static inline Bitboard pieces(const Board *b, int color, int type) { return b->colors[color] & b->types[type]; }
static inline Bitboard occupied(const Board *b) { return b->colors[WHITE] | b->colors[BLACK]; }
static inline int king_square(const Board *b, int color) { return first(pieces(b, color, KING)); }

// captured returns the type that a move takes, or NO_PIECE.
static inline int captured(const Board *b, Move move) {
    if (kind_of(move) == CASTLING) return NO_PIECE;
    return kind_of(move) == EN_PASSANT ? PAWN : b->type_on[to_of(move)];
}

// attackers finds the pieces of both colors that bear on a square.
static inline Bitboard attackers(const Board *b, int square, Bitboard blockers) {
    return (pawn_attacks(WHITE, bit(square)) & pieces(b, BLACK, PAWN)) |
           (pawn_attacks(BLACK, bit(square)) & pieces(b, WHITE, PAWN)) |
           (knight_attacks[square] & b->types[KNIGHT]) | (king_attacks[square] & b->types[KING]) |
           (bishop_attacks(square, blockers) & (b->types[BISHOP] | b->types[QUEEN])) |
           (rook_attacks(square, blockers) & (b->types[ROOK] | b->types[QUEEN]));
}

static inline bool king_attacked(const Board *b, int color) {
    return attackers(b, king_square(b, color), occupied(b)) & b->colors[!color];
}

void board_init(void);

// To set up a position, call board_clear, board_put for each piece, set the side
// and the castlers, and call board_finish.
void board_clear(Board *b);
void board_put(Board *b, int color, int type, int square);
void board_finish(Board *b, int en_passant);

// board_play writes the position after a generated move to next, and returns
// false if the move leaves the mover in check.
bool board_play(const Board *b, Move move, Board *next);
void board_pass(const Board *b, Board *next);

// board_dead reports whether too little is left for either side to mate.
bool board_dead(const Board *b);

#define START_FEN "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"

// read_fen returns NULL, or what is wrong with the text. It takes four fields or
// six, and X-FEN or Shredder castling.
const char *read_fen(Board *b, const char *text);

#endif
