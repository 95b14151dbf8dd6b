// Alpha-beta with quiescence, a hash table and the usual pruning.
#include "search.h"

#include <string.h>

#include "eval.h"
#include "io.h"
#include "table.h"

Progress progress;

static const Limits *limits;
static uint64_t path[REMEMBERED + MAX_PLY + 1]; // keys, with the root's at REMEMBERED
static int earlier_count;
static Line variations[MAX_PLY + 1];
static Move killers[MAX_PLY + 1]; // the last quiet move to cause a cut-off at each ply
static int16_t history[2][6][64]; // how often quiet moves did, by side, piece and target

// ---- Move order ----

enum { HISTORY_LIMIT = 8192, KILLER = 10000, WINNING = 20000, HASHED = 30000 };

// A Picker hands out moves, the most promising first.
typedef struct {
    MoveList list;
    int ranks[MAX_MOVES];
    int next;
} Picker;

static bool is_noisy(const Board *b, Move move) { return captured(b, move) != NO_PIECE || kind_of(move) == QUEEN; }

static int16_t *history_of(const Board *b, Move move) {
    return &history[b->side][b->type_on[from_of(move)]][to_of(move)];
}

// rank_noisy prefers the biggest victim, then the smallest attacker. It is
// negative for a capture that loses material.
static int rank_noisy(const Board *b, Move move) {
    int victim = captured(b, move);
    int gain = (victim == NO_PIECE ? 0 : victim + 1) + (kind_of(move) == QUEEN ? QUEEN : 0);
    return (exchange_holds(b, move, 0) ? WINNING : -WINNING) + 8 * gain - b->type_on[from_of(move)];
}

// order ranks the picker's moves. With no ply it uses nothing that a search has learnt.
enum { NO_PLY = -1 };
static void order(Picker *p, const Board *b, Move hashed, int ply) {
    p->next = 0;
    for (int i = 0; i < p->list.length; i++) {
        Move move = p->list.moves[i];
        if (move == hashed) p->ranks[i] = HASHED;
        else if (is_noisy(b, move)) p->ranks[i] = rank_noisy(b, move);
        else if (ply == NO_PLY) p->ranks[i] = 0;
        else p->ranks[i] = move == killers[ply] ? KILLER : *history_of(b, move);
    }
}

// pick sorts only as far as needed, since most nodes end after a move or two.
static Move pick(Picker *p, int *rank) {
    if (p->next == p->list.length) return NO_MOVE;
    int best = p->next;
    for (int i = best + 1; i < p->list.length; i++) {
        if (p->ranks[i] > p->ranks[best]) best = i;
    }
    Move move = p->list.moves[best];
    *rank = p->ranks[best];
    p->list.moves[best] = p->list.moves[p->next];
    p->ranks[best] = p->ranks[p->next];
    p->list.moves[p->next++] = move;
    return move;
}

// learn rewards the quiet move just picked, at the cost of those before it.
static void learn(const Picker *p, const Board *b, int depth, int ply) {
    int bonus = min(24 * depth * depth, 1500);
    killers[ply] = p->list.moves[p->next - 1];
    for (int i = 0; i < p->next; i++) {
        if (is_noisy(b, p->list.moves[i])) continue;
        int16_t *entry = history_of(b, p->list.moves[i]);
        *entry = (int16_t)(*entry + (i == p->next - 1 ? bonus : -bonus) - *entry * bonus / HISTORY_LIMIT);
    }
}

// ---- Limits and draws ----

// visit counts a node, and returns false once the search has to stop.
static bool visit(void) {
    if (progress.stopped) return false;
    progress.nodes++;
    if (!progress.may_stop) return true;
    if (limits->nodes && progress.nodes >= limits->nodes) progress.stopped = true;
    if (limits->hard_ms && progress.nodes % 256 == 0 && now_ms() - progress.started_ms >= limits->hard_ms) {
        progress.stopped = true;
    }
    if (progress.nodes % 8192 == 0 && stop_requested(limits->infinite)) progress.stopped = true;
    return !progress.stopped;
}

static bool is_mated(const Board *b) {
    if (!b->in_check) return false;
    MoveList list;
    generate_legal(b, &list);
    return list.length == 0;
}

// is_draw takes a single repetition for a draw: what was best once is best again.
static bool is_draw(const Board *b, int ply) {
    if (b->quiet_plies >= 100) return !is_mated(b);
    for (int back = 4; back <= min(b->quiet_plies, ply + earlier_count); back += 2) {
        if (path[REMEMBERED + ply - back] == b->key) return true;
    }
    return board_dead(b);
}

static int static_score(const Board *b) { return clamp(evaluate(b), 1 - MATE_BOUND, MATE_BOUND - 1); }

// ---- The search ----

static int quiesce(const Board *b, int alpha, int beta, int ply) {
    if (!visit()) return 0;
    if (ply >= MAX_PLY) return static_score(b);
    int best = b->in_check ? ply - MATE : static_score(b), rank;
    if (best >= beta) return best;

    Picker p;
    (b->in_check ? generate_all : generate_noisy)(b, &p.list);
    order(&p, b, NO_MOVE, NO_PLY);
    for (Move move; best < beta && (move = pick(&p, &rank));) {
        if (rank <= 0 && best > -MATE_BOUND) break; // only quiet or losing moves are left
        Board next;
        if (board_play(b, move, &next)) best = max(best, -quiesce(&next, -beta, -max(alpha, best), ply + 1));
    }
    return best;
}

// The table holds mates as distances from its own position, not from the root.
static int shift_mate(int score, int plies) {
    return score >= MATE_BOUND ? score + plies : score <= -MATE_BOUND ? score - plies : score;
}

static void extend_variation(int ply, Move move) {
    Line *line = &variations[ply];
    const Line *rest = line + 1;
    line->moves[0] = move;
    memcpy(line->moves + 1, rest->moves, (size_t)rest->length * sizeof(Move));
    line->length = rest->length + 1;
}

static int search(const Board *b, int alpha, int beta, int depth, int ply);

// search_later tries to show cheaply that a move after the first is no better
// than alpha, and searches it in full only if that fails.
static int search_later(const Board *next, int alpha, int beta, int depth, int reduction, int ply) {
    int score = -search(next, -alpha - 1, -alpha, depth - 1 - reduction, ply + 1);
    if (score > alpha && reduction) score = -search(next, -alpha - 1, -alpha, depth - 1, ply + 1);
    if (score > alpha && score < beta) score = -search(next, -beta, -alpha, depth - 1, ply + 1);
    return score;
}

// stands_well reports whether the mover reaches beta without trying a move:
// by a wide margin near the leaves, or even after passing.
static bool stands_well(const Board *b, int eval, int beta, int depth, int ply) {
    if (eval < beta || abs(beta) >= MATE_BOUND) return false;
    if (depth <= 5 && eval - 90 * depth >= beta) return true;
    bool has_pieces = b->colors[b->side] & ~(b->types[PAWN] | b->types[KING]); // else passing may be best
    if (depth < 3 || !has_pieces) return false;
    Board next;
    board_pass(b, &next);
    return -search(&next, -beta, 1 - beta, depth - 4 - depth / 5, ply + 1) >= beta;
}

// hopeless reports whether a move that gives no check can be skipped near the leaves.
// While every move so far has lost much, something is threatened, and the quiet move
// that saves it may come last.
static bool hopeless(const Board *b, Move move, int tried, int loss, int deficit, int depth) {
    if (depth > 5) return false;
    bool tried_enough = tried >= 4 + 2 * depth * depth && loss < 100;
    if (!is_noisy(b, move) && (tried_enough || deficit >= 60 + 90 * depth)) return true;
    return !exchange_holds(b, move, -90 * depth);
}

static int late_reduction(int tried, int depth, bool principal) {
    if (depth < 3 || tried < 3) return 0;
    return clamp(!principal + (tried >= 6) + (tried >= 14) + depth / 7, 0, depth - 2);
}

// search_moves tries the moves of a position, and fills in what it found.
static int search_moves(const Board *b, int alpha, int beta, int depth, int ply, Finding *found) {
    bool principal = beta - alpha > 1;
    int best = -NO_SCORE, tried = 0, rank;
    Picker p;
    generate_all(b, &p.list);
    order(&p, b, found->move, ply);
    found->bound = AT_MOST;
    for (Move move; alpha < beta && (move = pick(&p, &rank));) {
        Board next;
        if (!board_play(b, move, &next)) continue;
        bool calm = !b->in_check && !next.in_check;
        if (calm && best > -MATE_BOUND && hopeless(b, move, tried, found->eval - best, alpha - found->eval, depth)) continue;
        int reduction = calm && rank < KILLER ? late_reduction(tried, depth, principal) : 0;
        int score = tried++ ? search_later(&next, alpha, beta, depth, reduction, ply)
                            : -search(&next, -beta, -alpha, depth - 1, ply + 1);
        if (progress.stopped) return 0;
        best = max(best, score);
        if (score <= alpha) continue;
        alpha = score;
        found->move = move;
        found->bound = score < beta ? EXACT : AT_LEAST;
        if (principal) extend_variation(ply, move);
        if (score >= beta && !is_noisy(b, move)) learn(&p, b, depth, ply);
    }
    if (tried) return best;
    found->bound = EXACT;
    return b->in_check ? ply - MATE : 0;
}

static int search(const Board *b, int alpha, int beta, int depth, int ply) {
    variations[ply].length = 0;
    path[REMEMBERED + ply] = b->key;
    if (is_draw(b, ply)) return visit(), 0;
    if (b->in_check) depth = max(depth, 0) + 1;
    if (depth <= 0 || ply >= MAX_PLY - 1) return quiesce(b, alpha, beta, ply);
    if (!visit()) return 0;
    if (alpha >= MATE - ply - 1) return alpha; // a shorter mate is already known

    bool principal = beta - alpha > 1;
    Finding found = {0};
    if (!table_find(b->key, &found)) {
        found.eval = (int16_t)(b->in_check ? 0 : static_score(b));
    } else if (!principal && found.depth >= depth) {
        int score = shift_mate(found.score, -ply);
        if (found.bound & (score >= beta ? AT_LEAST : AT_MOST)) return score;
    }
    if (!principal && !b->in_check && stands_well(b, found.eval, beta, depth, ply)) return beta;

    int best = search_moves(b, alpha, beta, depth, ply, &found);
    if (progress.stopped) return 0;
    found.score = (int16_t)shift_mate(best, ply);
    found.depth = (uint8_t)depth;
    table_store(b->key, found);
    return best;
}

void search_root(const Board *b, Move *moves, int move_count, int depth, Line *line) {
    int alpha = -NO_SCORE;
    line->length = 0;
    for (int i = 0; i < move_count; i++) {
        Move move = moves[i];
        Board next;
        board_play(b, move, &next);
        bool calm = !b->in_check && !next.in_check && !is_noisy(b, move);
        int score = i ? search_later(&next, alpha, NO_SCORE, depth, calm ? late_reduction(i, depth, true) : 0, 0)
                      : -search(&next, -NO_SCORE, NO_SCORE, depth - 1, 1);
        if (progress.stopped) return;
        if (score <= alpha) continue;
        extend_variation(0, move);
        *line = variations[0];
        line->score = alpha = score;
        line->depth = depth;
        memmove(moves + 1, moves, (size_t)i * sizeof(Move));
        moves[0] = move;
    }
}

void search_start(const Game *game, const Limits *wanted) {
    limits = wanted;
    progress = (Progress){.started_ms = now_ms()};
    earlier_count = game->earlier_count;
    memcpy(path + REMEMBERED - earlier_count, game->earlier, (size_t)earlier_count * sizeof *path);
    path[REMEMBERED] = game->board.key;
    memset(killers, 0, sizeof killers);
    memset(history, 0, sizeof history);
    table_forget();
}

int quiescence_score(const Board *b) {
    progress = (Progress){0};
    return quiesce(b, -NO_SCORE, NO_SCORE, 0);
}
