// The hand-written evaluation: material, piece placement and king safety.
// This is the file to edit. Its tables come first, and the code after them.
#include "eval.h"

#include <stdio.h>

#include "net.h"

// ---- King safety ----
//
// A king's defects are measured, weighted, added up, scaled by the size of the
// attacking army, and turned into centipawns by KING_PENALTY. evalkingdump prints
// the measurements, so the first four tables change the features of the study.
// The study's coefficients then say what the two tables of weights should be.

// For each file at or beside the king: [has our pawn][has their pawn].
static const int OPEN_FILE[2][2] = {{3, 2}, {1, 0}};

// For each enemy pawn on those files, by how many ranks it is ahead of the king.
static const int PAWN_STORM[8] = {0, 2, 3, 2, 1, 0, 0, 0};

// By the distance of the nearest enemy queen, in king steps.
static const int QUEEN_PROXIMITY[8] = {0, 5, 4, 3, 1, 0, 0, 0};

// By the king's square, with its own back rank first.
static const int KING_LOCATION[64] = {
    1, 0, 0, 2, 2, 1, 0, 1,
    1, 1, 2, 3, 3, 2, 1, 1,
    3, 3, 4, 5, 5, 4, 3, 3,
    5, 5, 6, 6, 6, 6, 5, 5,
    6, 6, 7, 7, 7, 7, 6, 6,
    7, 7, 7, 7, 7, 7, 7, 7,
    7, 7, 7, 7, 7, 7, 7, 7,
    7, 7, 7, 7, 7, 7, 7, 7,
};

// What may be true of each of the eight squares around the king.
enum { BY_PAWN, BY_MINOR, BY_ROOK, BY_QUEEN, DEFENDED, UNDEFENDED, FLIGHT, RING_FACTS };

static const int RING_WEIGHT[RING_FACTS] = {
    [BY_PAWN] = 3,
    [BY_MINOR] = 3,
    [BY_ROOK] = 3,
    [BY_QUEEN] = 3,
    [DEFENDED] = 1,   // attacked, and defended by more than the king
    [UNDEFENDED] = 4, // attacked, and not
    [FLIGHT] = -1,    // empty, and not attacked
};

// What is measured once for the king.
enum { OPEN_FILES, STORM, QUEEN_NEAR, LOCATION, MISSED_SHORT, MISSED_LONG, CASTLED, MINORS_AT_HOME, KING_FACTS };

static const int KING_WEIGHT[KING_FACTS] = {
    [OPEN_FILES] = 3,
    [STORM] = 1,
    [QUEEN_NEAR] = 2,
    [LOCATION] = 3,
    [MISSED_SHORT] = 3,
    [MISSED_LONG] = 1,
    [CASTLED] = -2,
    [MINORS_AT_HOME] = 1,
};

// Centipawns for 0, 8, 16 ... defects, with a straight line between entries.
enum { PENALTY_STEP = 8, PENALTY_STEPS = 12 };
static const int KING_PENALTY[PENALTY_STEPS + 1] = {0, 6, 18, 38, 66, 102, 148, 204, 268, 338, 410, 480, 540};

// An army of this many pawns' worth of pieces makes the defects count in full.
enum { FULL_ARMY = 31 };

// ---- Material and placement ----

// A Score has one value for the middlegame and one for the endgame.
typedef struct {
    int mid, end;
} Score;

static const int PLAIN_VALUE[6] = {100, 300, 300, 500, 900, 0};
static const Score VALUE[6] = {{85, 110}, {325, 305}, {335, 320}, {465, 540}, {970, 990}, {0, 0}};

// A square is worth its file's entry (a to d, mirrored) plus its rank's.
static const Score BY_FILE[6][4] = {
    [PAWN] = {{-6, 2}, {0, 0}, {2, -2}, {8, -4}},
    [KNIGHT] = {{-28, -22}, {-8, -8}, {4, 4}, {10, 10}},
    [BISHOP] = {{-8, -8}, {4, -2}, {2, 2}, {4, 6}},
    [ROOK] = {{-5, 0}, {-3, 0}, {3, 0}, {8, 0}},
    [QUEEN] = {{-6, -12}, {-2, -4}, {2, 4}, {3, 10}},
    [KING] = {{12, -26}, {24, -6}, {2, 6}, {-12, 12}},
};
static const Score BY_RANK[6][8] = {
    [PAWN] = {{0, 0}, {-4, -4}, {-2, -4}, {4, 0}, {10, 8}, {20, 24}, {40, 44}, {0, 0}},
    [KNIGHT] = {{-20, -22}, {-8, -8}, {4, 2}, {12, 12}, {20, 14}, {22, 6}, {4, -6}, {-30, -20}},
    [BISHOP] = {{-12, -8}, {4, -3}, {8, 2}, {9, 6}, {8, 7}, {8, 4}, {-4, -2}, {-14, -6}},
    [ROOK] = {{0, -2}, {-8, -4}, {-6, -2}, {-4, 2}, {2, 5}, {8, 6}, {20, 14}, {10, 8}},
    [QUEEN] = {{0, -18}, {3, -10}, {2, 0}, {0, 8}, {0, 12}, {2, 10}, {0, 8}, {0, 2}},
    [KING] = {{6, -30}, {-6, -8}, {-20, 4}, {-30, 14}, {-36, 22}, {-40, 24}, {-40, 12}, {-40, -12}},
};

static const Score CENTRE_PAWN = {14, 0};
static const Score PASSED_PAWN[8] = {{0, 0}, {0, 6}, {0, 10}, {6, 22}, {16, 42}, {32, 72}, {50, 110}, {0, 0}};
static const Score BISHOP_PAIR = {24, 44};
enum { TEMPO = 10 };

// ---- The code ----

bool material_only;

static Score placement[6][64];

// A Side sums up one color's pieces.
typedef struct {
    Score score;
    int army;             // the plain value of all but pawns, in pawns
    Bitboard attacks[5];  // by type, seeing through the enemy king
    Bitboard all_attacks; // the same together
} Side;

// KingFacts is everything that the evaluation knows of one king's safety.
typedef struct {
    Bitboard ring[RING_FACTS];
    int facts[KING_FACTS];
    int army;
} KingFacts;

static void add(Score *sum, Score term) {
    sum->mid += term.mid;
    sum->end += term.end;
}

void eval_init(void) {
    const Bitboard centre = 0x0000001818000000ULL;
    for (int type = PAWN; type <= KING; type++) {
        for (int square = 0; square < 64; square++) {
            Score *score = &placement[type][square];
            *score = VALUE[type];
            add(score, BY_FILE[type][min(file_of(square), 7 - file_of(square))]);
            add(score, BY_RANK[type][rank_of(square)]);
            if (type == PAWN && (bit(square) & centre)) add(score, CENTRE_PAWN);
        }
    }
}

static Bitboard passed_pawns(const Board *b, int color) {
    Bitboard held = forward(!color, pieces(b, !color, PAWN));
    for (int shift = 8; shift <= 32; shift *= 2) held |= color == WHITE ? held >> shift : held << shift;
    return pieces(b, color, PAWN) & ~(held | sideways(held));
}

static inline void survey_pieces(const Board *b, int color, int type, Side *side) {
    Bitboard blockers = occupied(b) ^ pieces(b, !color, KING);
    for (Bitboard rest = pieces(b, color, type); rest;) {
        int square = pop_first(&rest);
        add(&side->score, placement[type][relative(color, square)]);
        side->army += PLAIN_VALUE[type] / 100;
        side->attacks[type] |= piece_attacks(type, square, blockers);
    }
}

static Side survey(const Board *b, int color) {
    Side side = {.score = placement[KING][relative(color, king_square(b, color))]};
    for (Bitboard rest = pieces(b, color, PAWN); rest;) {
        add(&side.score, placement[PAWN][relative(color, pop_first(&rest))]);
    }
    for (Bitboard rest = passed_pawns(b, color); rest;) {
        add(&side.score, PASSED_PAWN[rank_of(relative(color, pop_first(&rest)))]);
    }
    side.attacks[PAWN] = pawn_attacks(color, pieces(b, color, PAWN));
    survey_pieces(b, color, KNIGHT, &side);
    survey_pieces(b, color, BISHOP, &side);
    survey_pieces(b, color, ROOK, &side);
    survey_pieces(b, color, QUEEN, &side);
    for (int type = PAWN; type <= QUEEN; type++) side.all_attacks |= side.attacks[type];
    Bitboard bishops = pieces(b, color, BISHOP);
    if (bishops & (bishops - 1)) add(&side.score, BISHOP_PAIR);
    return side;
}

static void measure_ring(const Board *b, int us, const Side sides[2], KingFacts *k) {
    const Side *enemy = &sides[!us];
    Bitboard ring = king_attacks[king_square(b, us)];
    Bitboard attacked = ring & (enemy->all_attacks | king_attacks[king_square(b, !us)]);
    k->ring[BY_PAWN] = ring & enemy->attacks[PAWN];
    k->ring[BY_MINOR] = ring & (enemy->attacks[KNIGHT] | enemy->attacks[BISHOP]);
    k->ring[BY_ROOK] = ring & enemy->attacks[ROOK];
    k->ring[BY_QUEEN] = ring & enemy->attacks[QUEEN];
    k->ring[DEFENDED] = attacked & sides[us].all_attacks;
    k->ring[UNDEFENDED] = attacked & ~sides[us].all_attacks;
    k->ring[FLIGHT] = ring & ~attacked & ~occupied(b);
}

static void measure_files(const Board *b, int us, KingFacts *k) {
    int king = king_square(b, us);
    Bitboard ours = pieces(b, us, PAWN), theirs = pieces(b, !us, PAWN), files = 0;
    for (int file = max(file_of(king) - 1, 0); file <= min(file_of(king) + 1, 7); file++) {
        Bitboard squares = FILE_A << file;
        k->facts[OPEN_FILES] += OPEN_FILE[(ours & squares) != 0][(theirs & squares) != 0];
        files |= squares;
    }
    for (Bitboard storm = theirs & files & ranks_ahead(us, king); storm;) {
        k->facts[STORM] += PAWN_STORM[abs(rank_of(pop_first(&storm)) - rank_of(king))];
    }
}

// A FEN does not say who has castled. A king counts as castled when it has no
// rights left and stands on a wing of its first two ranks with no rook shut in.
static void measure_castling(const Board *b, int us, KingFacts *k) {
    int king = king_square(b, us), file = file_of(king);
    Bitboard rights = b->castlers & b->colors[us];
    Bitboard toward_a = back_rank(us) & (bit(file) - 1) * FILE_A;
    Bitboard toward_h = back_rank(us) & ~toward_a & ~(FILE_A << file);
    Bitboard shut_in = pieces(b, us, ROOK) & (file < 4 ? toward_a : toward_h);
    bool castled = !rights && !shut_in && (file <= 2 || file >= 6) && rank_of(relative(us, king)) <= 1;
    k->facts[CASTLED] = castled;
    k->facts[MISSED_SHORT] = !castled && !(rights & toward_h);
    k->facts[MISSED_LONG] = !castled && !(rights & toward_a);
}

static KingFacts measure_king(const Board *b, int us, const Side sides[2]) {
    const Bitboard knight_homes = 0x42 * FILE_A, bishop_homes = 0x24 * FILE_A;
    int king = king_square(b, us), nearest = 8;
    KingFacts k = {.army = min(sides[!us].army, FULL_ARMY)};
    measure_ring(b, us, sides, &k);
    measure_files(b, us, &k);
    measure_castling(b, us, &k);
    for (Bitboard queens = pieces(b, !us, QUEEN); queens;) nearest = min(nearest, distance(king, pop_first(&queens)));
    k.facts[QUEEN_NEAR] = nearest < 8 ? QUEEN_PROXIMITY[nearest] : 0;
    k.facts[LOCATION] = KING_LOCATION[relative(us, king)];
    Bitboard at_home = (pieces(b, us, KNIGHT) & knight_homes) | (pieces(b, us, BISHOP) & bishop_homes);
    k.facts[MINORS_AT_HOME] = count(at_home & back_rank(us));
    return k;
}

static int king_penalty(const Board *b, int us, const Side sides[2]) {
    KingFacts k = measure_king(b, us, sides);
    int defects = 0;
    for (int i = 0; i < RING_FACTS; i++) defects += RING_WEIGHT[i] * count(k.ring[i]);
    for (int i = 0; i < KING_FACTS; i++) defects += KING_WEIGHT[i] * k.facts[i];
    defects = clamp(defects * k.army / FULL_ARMY, 0, PENALTY_STEP * PENALTY_STEPS - 1);
    const int *step = &KING_PENALTY[defects / PENALTY_STEP];
    return step[0] + (step[1] - step[0]) * (defects % PENALTY_STEP) / PENALTY_STEP;
}

// endgame adjusts the lead of the side that is ahead: without pawns a minor piece
// more does not win, and a bare king has to be driven to the edge.
static int endgame(const Board *b, int strong, const Side sides[2], int lead) {
    if (!pieces(b, strong, PAWN) && sides[strong].army - sides[!strong].army <= 3) return lead / 8;
    if (b->colors[!strong] != pieces(b, !strong, KING)) return lead;
    int bare = king_square(b, !strong);
    int off_centre = abs(2 * file_of(bare) - 7) + abs(2 * rank_of(bare) - 7);
    return lead + 6 * off_centre + 12 * (7 - distance(bare, king_square(b, strong)));
}

static int hand_written(const Board *b) {
    int us = b->side;
    Side sides[2] = {survey(b, WHITE), survey(b, BLACK)};
    int phase = min(sides[WHITE].army + sides[BLACK].army, 2 * FULL_ARMY);
    int mid = sides[us].score.mid - sides[!us].score.mid, end = sides[us].score.end - sides[!us].score.end;
    int score = (mid * phase + end * (2 * FULL_ARMY - phase)) / (2 * FULL_ARMY);
    score += king_penalty(b, !us, sides) - king_penalty(b, us, sides);
    return TEMPO + (score >= 0 ? endgame(b, us, sides, score) : -endgame(b, !us, sides, -score));
}

static int material(const Board *b) {
    int score = 0;
    for (int type = PAWN; type <= QUEEN; type++) {
        score += PLAIN_VALUE[type] * (count(pieces(b, b->side, type)) - count(pieces(b, !b->side, type)));
    }
    return score;
}

int evaluate(const Board *b) {
    if (material_only) return material(b);
    return net.hidden ? net_evaluate(b) : hand_written(b);
}

#if KING_DEFECT_DUMP

// To give another engine this command, copy the idea: call the function that the
// evaluation calls, and print each of its numbers as name=integer on one line.

// print_slot writes the facts of one square of the ring. They are single digits,
// so they are filled into a ready line: a study asks for millions of them.
static void print_slot(const KingFacts *k, int slot, Bitboard square) {
    char line[] = " sq#_offboard=? sq#_atk_pawn=? sq#_atk_minor=? sq#_atk_rook=? sq#_atk_queen=?"
                  " sq#_def=? sq#_undef=? sq#_flight=?";
    int fact = -1;
    for (char *c = line; *c; c++) {
        if (*c == '#') *c = (char)('0' + slot);
        if (*c != '?') continue;
        *c = (fact < 0 ? !square : (k->ring[fact] & square) != 0) ? '1' : '0';
        fact++;
    }
    fputs(line, stdout);
}

void print_king_dump(const Board *b, int color) {
    Side sides[2] = {survey(b, WHITE), survey(b, BLACK)};
    KingFacts k = measure_king(b, color, sides);
    int king = king_square(b, color), slot = 0;
    fputs("kingdump", stdout);
    for (int rank = rank_of(king) + 1; rank >= rank_of(king) - 1; rank--) {
        for (int file = file_of(king) - 1; file <= file_of(king) + 1; file++) {
            bool on_board = file >= 0 && file < 8 && rank >= 0 && rank < 8;
            if (!on_board || 8 * rank + file != king) print_slot(&k, slot++, on_board ? bit(8 * rank + file) : 0);
        }
    }
    const int *f = k.facts;
    printf(" filestormopenfile=%d filestormpawn=%d filestorm=%d", f[OPEN_FILES], f[STORM], f[OPEN_FILES] + f[STORM]);
    printf(" queenproximity=%d initloc=%d", f[QUEEN_NEAR], f[LOCATION]);
    printf(" misscastleshort=%d misscastlelong=%d castled=%d", f[MISSED_SHORT], f[MISSED_LONG], f[CASTLED]);
    printf(" minorsathome=%d attackerarmyscaler=%d\n", f[MINORS_AT_HOME], k.army);
}

#endif
