// The search. Each one starts from nothing, so the same request always gives the
// same answer, whatever was asked before.
#ifndef SEARCH_H
#define SEARCH_H

#include "moves.h"

enum { MAX_DEPTH = 64, MAX_PLY = 128, MAX_LINES = 64 };

// Mate in n plies scores MATE - n. Evaluations stay below MATE_BOUND.
enum { MATE = 32000, MATE_BOUND = MATE - MAX_PLY, NO_SCORE = MATE + 1 };

// A repetition cannot reach back past the fifty-move rule.
enum { REMEMBERED = 100 };

// A Game is a position with the keys of those before it, the latest last.
typedef struct {
    Board board;
    uint64_t earlier[REMEMBERED];
    int earlier_count;
} Game;

// Limits holds what "go" asked for. Zero means no limit.
typedef struct {
    int depth, mate;
    int64_t nodes;
    int64_t soft_ms, hard_ms; // start no new depth after the first; stop at the second
    bool infinite;
    int lines; // MultiPV
    bool chess960;
    MoveList moves; // the legal moves to choose from
} Limits;

// A Line is a principal variation.
typedef struct {
    int score, depth, length;
    Move moves[MAX_PLY];
} Line;

// think searches ever deeper, and prints info lines and the best move.
void think(const Game *game, Limits *limits);

// quiescence_score resolves the captures in a position.
int quiescence_score(const Board *b);

// The rest is what think uses.

typedef struct {
    int64_t started_ms, nodes;
    bool may_stop, stopped;
} Progress;

extern Progress progress;

void search_start(const Game *game, const Limits *limits);

// search_root finds the best of moves, and puts it first. If the search is
// stopped, line is the best found so far, or has length 0.
void search_root(const Board *b, Move *moves, int move_count, int depth, Line *line);

#endif
