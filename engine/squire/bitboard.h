// Sets of squares, and the squares that each piece attacks.
// Bit 0 is a1, bit 7 is h1 and bit 63 is h8.
#ifndef BITBOARD_H
#define BITBOARD_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef uint64_t Bitboard;

enum { WHITE, BLACK };
enum { PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, NO_PIECE };
enum { NO_SQUARE = 64 };

#define FILE_A 0x0101010101010101ULL
#define FILE_H (FILE_A << 7)
#define RANK_1 0xffULL
#define RANK_8 (RANK_1 << 56)

extern Bitboard knight_attacks[64], king_attacks[64];
extern Bitboard diagonals[64], antidiagonals[64];
extern Bitboard across_attacks[8][64], upward_attacks[8][64];

void bitboard_init(void);

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }
static inline int clamp(int x, int low, int high) { return min(max(x, low), high); }

static inline int file_of(int square) { return square & 7; }
static inline int rank_of(int square) { return square >> 3; }
static inline Bitboard bit(int square) { return 1ULL << square; }

// relative turns the board so that color's back rank is rank 1.
static inline int relative(int color, int square) { return square ^ (56 * color); }
static inline Bitboard back_rank(int color) { return color == WHITE ? RANK_1 : RANK_8; }

// distance counts king steps.
static inline int distance(int a, int b) {
    return max(abs(file_of(a) - file_of(b)), abs(rank_of(a) - rank_of(b)));
}

static inline int count(Bitboard set) {
    set -= (set >> 1) & 0x5555555555555555ULL;
    set = (set & 0x3333333333333333ULL) + ((set >> 2) & 0x3333333333333333ULL);
    return (int)((((set + (set >> 4)) & 0x0f0f0f0f0f0f0f0fULL) * FILE_A) >> 56);
}

// first returns the lowest square of a set that is not empty.
static inline int first(Bitboard set) {
#ifdef __GNUC__
    return __builtin_ctzll(set);
#else
    return count(~set & (set - 1));
#endif
}

static inline int pop_first(Bitboard *set) {
    int square = first(*set);
    *set &= *set - 1;
    return square;
}

static inline Bitboard forward(int color, Bitboard set) { return color == WHITE ? set << 8 : set >> 8; }
static inline Bitboard sideways(Bitboard set) { return (set & ~FILE_A) >> 1 | (set & ~FILE_H) << 1; }
static inline Bitboard pawn_attacks(int color, Bitboard pawns) { return sideways(forward(color, pawns)); }

// ranks_ahead holds every square that is further up the board for color.
static inline Bitboard ranks_ahead(int color, int square) {
    return color == WHITE ? ~RANK_1 << (square & 56) : bit(square & 56) - 1;
}

// Sliding attacks are kindergarten bitboards: one multiplication gathers the six
// inner squares of a line into an index, so the tables take only 8 KB.
static inline int file_index(Bitboard on_file_a) { return (int)((on_file_a * 0x0080402010080400ULL) >> 58); }

static inline Bitboard line_attacks(int square, Bitboard line, Bitboard occupied) {
    return across_attacks[file_of(square)][((occupied & line) * (FILE_A << 1)) >> 58] & line;
}

static inline Bitboard bishop_attacks(int square, Bitboard occupied) {
    return line_attacks(square, diagonals[square], occupied) |
           line_attacks(square, antidiagonals[square], occupied);
}

static inline Bitboard rook_attacks(int square, Bitboard occupied) {
    int file = file_of(square);
    return line_attacks(square, RANK_1 << (square & 56), occupied) |
           upward_attacks[rank_of(square)][file_index((occupied >> file) & FILE_A)] << file;
}

// piece_attacks serves every type but the pawn.
static inline Bitboard piece_attacks(int type, int square, Bitboard occupied) {
    switch (type) {
    case KNIGHT: return knight_attacks[square];
    case BISHOP: return bishop_attacks(square, occupied);
    case ROOK: return rook_attacks(square, occupied);
    case QUEEN: return bishop_attacks(square, occupied) | rook_attacks(square, occupied);
    default: return king_attacks[square];
    }
}

#endif
