// Plays moves, and keeps each position's hash key up to date.
#include "board.h"

#include <string.h>

static uint64_t piece_keys[2][6][64], castler_keys[64], en_passant_keys[NO_SQUARE + 1], black_key;

// next_key is SplitMix64 from a fixed start, so that every run searches alike.
static uint64_t next_key(void) {
    static uint64_t state;
    uint64_t x = state += 0x9e3779b97f4a7c15ULL;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
    return x ^ x >> 31;
}

void board_init(void) {
    for (int square = 0; square < 64; square++) {
        for (int type = PAWN; type <= KING; type++) {
            piece_keys[WHITE][type][square] = next_key();
            piece_keys[BLACK][type][square] = next_key();
        }
        castler_keys[square] = next_key();
        en_passant_keys[square] = next_key();
    }
    black_key = next_key();
}

static void toggle(Board *b, int color, int type, int square) {
    b->types[type] ^= bit(square);
    b->colors[color] ^= bit(square);
    b->key ^= piece_keys[color][type][square];
}

void board_put(Board *b, int color, int type, int square) {
    toggle(b, color, type, square);
    b->type_on[square] = (uint8_t)type;
}

static void lift(Board *b, int color, int square) {
    toggle(b, color, b->type_on[square], square);
    b->type_on[square] = NO_PIECE;
}

static void hash_castlers(Board *b, Bitboard rooks) {
    while (rooks) b->key ^= castler_keys[pop_first(&rooks)];
}

// offer_en_passant records the square only if the side to move can use it, so
// that positions with the same moves have the same key.
static void offer_en_passant(Board *b, int square) {
    if (!(pawn_attacks(!b->side, bit(square)) & pieces(b, b->side, PAWN))) return;
    b->en_passant = square;
    b->key ^= en_passant_keys[square];
}

static void change_turn(Board *b) {
    b->key ^= black_key ^ en_passant_keys[b->en_passant];
    b->en_passant = NO_SQUARE;
    b->side ^= 1;
}

void board_clear(Board *b) {
    *b = (Board){.en_passant = NO_SQUARE};
    memset(b->type_on, NO_PIECE, sizeof b->type_on);
}

void board_finish(Board *b, int en_passant) {
    if (b->side == BLACK) b->key ^= black_key;
    hash_castlers(b, b->castlers);
    if (en_passant != NO_SQUARE) offer_en_passant(b, en_passant);
    b->in_check = king_attacked(b, b->side);
}

bool board_play(const Board *b, Move move, Board *next) {
    int us = b->side, from = from_of(move), to = to_of(move), type = b->type_on[from];
    *next = *b;
    next->quiet_plies = type == PAWN ? 0 : b->quiet_plies + 1;
    lift(next, us, from);
    if (kind_of(move) == CASTLING) {
        lift(next, us, to);
        board_put(next, us, KING, castled_king(from, to));
        board_put(next, us, ROOK, castled_rook(from, to));
    } else {
        if (captured(b, move) != NO_PIECE) {
            lift(next, !us, kind_of(move) == EN_PASSANT ? to ^ 8 : to);
            next->quiet_plies = 0;
        }
        board_put(next, us, is_promotion(move) ? kind_of(move) : type, to);
    }
    if (king_attacked(next, us)) return false;

    Bitboard lost = b->castlers & (bit(from) | bit(to) | (type == KING ? back_rank(us) : 0));
    next->castlers ^= lost;
    hash_castlers(next, lost);
    change_turn(next);
    if (type == PAWN && (from ^ to) == 16) offer_en_passant(next, to ^ 8);
    next->in_check = king_attacked(next, !us);
    return true;
}

void board_pass(const Board *b, Board *next) {
    *next = *b;
    next->quiet_plies = 0; // no repetition reaches back across a pass
    change_turn(next);
}

bool board_dead(const Board *b) {
    const Bitboard dark = 0xaa55aa55aa55aa55ULL;
    if (b->types[PAWN] | b->types[ROOK] | b->types[QUEEN]) return false;
    if (b->types[KNIGHT]) return count(occupied(b)) <= 3;
    return !(b->types[BISHOP] & dark) || !(b->types[BISHOP] & ~dark);
}
