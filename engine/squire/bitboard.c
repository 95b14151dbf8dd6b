// Fills the attack tables.
#include "bitboard.h"

Bitboard knight_attacks[64], king_attacks[64];
Bitboard diagonals[64], antidiagonals[64];
Bitboard across_attacks[8][64], upward_attacks[8][64];

// slide walks both ways along a line, as far as the first occupied square.
static Bitboard slide(int square, int file_step, int rank_step, Bitboard occupied) {
    Bitboard seen = 0;
    for (int way = -1; way <= 1; way += 2) {
        int file = file_of(square), rank = rank_of(square);
        do {
            file += way * file_step;
            rank += way * rank_step;
            if (file < 0 || file > 7 || rank < 0 || rank > 7) break;
            seen |= bit(8 * rank + file);
        } while (!(occupied & bit(8 * rank + file)));
    }
    return seen;
}

static void init_square(int square) {
    diagonals[square] = slide(square, 1, 1, 0);
    antidiagonals[square] = slide(square, 1, -1, 0);
    for (int to = 0; to < 64; to++) {
        int files = abs(file_of(to) - file_of(square)), ranks = abs(rank_of(to) - rank_of(square));
        if (files * ranks == 2) knight_attacks[square] |= bit(to);
        if (distance(square, to) == 1) king_attacks[square] |= bit(to);
    }
}

void bitboard_init(void) {
    for (int square = 0; square < 64; square++) init_square(square);
    for (int inner = 0; inner < 64; inner++) {
        Bitboard on_rank = (Bitboard)inner << 1, on_file = 0;
        for (Bitboard rest = on_rank; rest;) on_file |= bit(8 * pop_first(&rest));
        for (int i = 0; i < 8; i++) {
            across_attacks[i][inner] = slide(i, 1, 0, on_rank) * FILE_A;
            upward_attacks[i][file_index(on_file)] = slide(8 * i, 0, 1, on_file);
        }
    }
}
