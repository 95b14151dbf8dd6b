// Generating, judging, reading and writing moves.
#include "moves.h"

#include <string.h>

static void add(MoveList *list, int from, int to, int kind) {
    list->moves[list->length++] = new_move(from, to, kind);
}

static void add_pawn_move(MoveList *list, int from, int to, bool quiet_too) {
    if (!(bit(to) & (RANK_1 | RANK_8))) {
        add(list, from, to, PLAIN);
        return;
    }
    for (int type = QUEEN; type >= (quiet_too ? KNIGHT : QUEEN); type--) add(list, from, to, type);
}

static void add_pawn_moves(const Board *b, MoveList *list, bool quiet_too) {
    int us = b->side, step = us == WHITE ? 8 : -8;
    Bitboard pawns = pieces(b, us, PAWN), empty = ~occupied(b);
    for (Bitboard victims = pawn_attacks(us, pawns) & b->colors[!us]; victims;) {
        int to = pop_first(&victims);
        for (Bitboard from = pawn_attacks(!us, bit(to)) & pawns; from;) {
            add_pawn_move(list, pop_first(&from), to, quiet_too);
        }
    }
    if (b->en_passant != NO_SQUARE) {
        for (Bitboard from = pawn_attacks(!us, bit(b->en_passant)) & pawns; from;) {
            add(list, pop_first(&from), b->en_passant, EN_PASSANT);
        }
    }
    Bitboard once = forward(us, pawns) & empty & (quiet_too ? ~0ULL : back_rank(!us));
    Bitboard twice = forward(us, once) & empty & RANK_1 << (us == WHITE ? 24 : 32);
    while (once) {
        int to = pop_first(&once);
        add_pawn_move(list, to - step, to, quiet_too);
    }
    while (twice) {
        int to = pop_first(&twice);
        add(list, to - 2 * step, to, PLAIN);
    }
}

static inline void add_piece_moves(const Board *b, MoveList *list, Bitboard targets) {
    for (int type = KNIGHT; type <= KING; type++) {
        for (Bitboard movers = pieces(b, b->side, type); movers;) {
            int from = pop_first(&movers);
            for (Bitboard to = piece_attacks(type, from, occupied(b)) & targets; to;) {
                add(list, from, pop_first(&to), PLAIN);
            }
        }
    }
}

// span holds the squares from a to b on one rank, with both ends.
static Bitboard span(int a, int b) { return (bit(max(a, b)) << 1) - bit(min(a, b)); }

static bool may_castle(const Board *b, int king, int rook) {
    Bitboard others = occupied(b) ^ bit(king) ^ bit(rook), walk = span(king, castled_king(king, rook));
    if (others & (walk | span(rook, castled_rook(king, rook)))) return false;
    while (walk) {
        if (attackers(b, pop_first(&walk), occupied(b)) & b->colors[!b->side]) return false;
    }
    return true;
}

void generate_all(const Board *b, MoveList *list) {
    list->length = 0;
    add_pawn_moves(b, list, true);
    add_piece_moves(b, list, ~b->colors[b->side]);
    for (Bitboard rooks = b->castlers & b->colors[b->side]; rooks;) {
        int king = king_square(b, b->side), rook = pop_first(&rooks);
        if (may_castle(b, king, rook)) add(list, king, rook, CASTLING);
    }
}

void generate_noisy(const Board *b, MoveList *list) {
    list->length = 0;
    add_pawn_moves(b, list, false);
    add_piece_moves(b, list, b->colors[!b->side]);
}

void generate_legal(const Board *b, MoveList *list) {
    generate_all(b, list);
    int kept = 0;
    for (int i = 0; i < list->length; i++) {
        Board next;
        if (board_play(b, list->moves[i], &next)) list->moves[kept++] = list->moves[i];
    }
    list->length = kept;
}

uint64_t perft(const Board *b, int depth) {
    if (depth <= 0) return 1;
    MoveList list;
    generate_all(b, &list);
    uint64_t total = 0;
    for (int i = 0; i < list.length; i++) {
        Board next;
        if (board_play(b, list.moves[i], &next)) total += perft(&next, depth - 1);
    }
    return total;
}

bool exchange_holds(const Board *b, Move move, int threshold) {
    static const int WORTH[] = {100, 320, 320, 500, 950, 20000, 0};
    if (kind_of(move) != PLAIN) return threshold <= 0;
    int to = to_of(move), type = b->type_on[from_of(move)], side = b->side;
    Bitboard blockers = occupied(b) ^ bit(from_of(move));

    // lead is how far the side that has just captured is above its goal. Whoever
    // is ahead may stop; whoever is behind must take back or has lost.
    int lead = WORTH[b->type_on[to]] - threshold;
    if (lead < 0) return false;
    while (lead < WORTH[type]) {
        Bitboard takers = attackers(b, to, blockers) & blockers & b->colors[!side];
        if (!takers) break;
        lead = WORTH[type] - lead - 1;
        side = !side;
        for (type = PAWN; !(takers & b->types[type]);) type++;
        blockers ^= bit(first(takers & b->types[type]));
    }
    return side == b->side;
}

MoveName name_move(Move move, bool chess960) {
    int from = from_of(move), to = to_of(move);
    bool classical = file_of(from) == 4 && (bit(to) & (FILE_A | FILE_H));
    if (kind_of(move) == CASTLING && classical && !chess960) to = castled_king(from, to);
    return (MoveName){{(char)('a' + file_of(from)), (char)('1' + rank_of(from)), (char)('a' + file_of(to)),
                       (char)('1' + rank_of(to)), is_promotion(move) ? "pnbrq"[kind_of(move)] : '\0', '\0'}};
}

Move read_move(const Board *b, const char *text) {
    if (strlen(text) < 4) return NO_MOVE;
    int from = 8 * (text[1] - '1') + text[0] - 'a';
    MoveList list;
    generate_all(b, &list);
    for (int i = 0; i < list.length; i++) {
        Move move = list.moves[i];
        if (from_of(move) != from) continue;
        if (strcmp(text, name_move(move, false).text) && strcmp(text, name_move(move, true).text)) continue;
        Board next;
        return board_play(b, move, &next) ? move : NO_MOVE;
    }
    return NO_MOVE;
}
