// Generating, judging, reading and writing moves.
#ifndef MOVES_H
#define MOVES_H

#include "board.h"

// Games need 218. This is enough for any arrangement that a FEN can describe.
enum { MAX_MOVES = 1024 };

typedef struct {
    int length;
    Move moves[MAX_MOVES];
} MoveList;

// These two may include moves that leave the king in check: see board_play.
// Noisy moves are captures and promotions to a queen.
void generate_all(const Board *b, MoveList *list);
void generate_noisy(const Board *b, MoveList *list);

void generate_legal(const Board *b, MoveList *list);

// perft counts the legal sequences of depth moves.
uint64_t perft(const Board *b, int depth);

// exchange_holds reports whether the trades on a move's target square gain at
// least threshold centipawns.
bool exchange_holds(const Board *b, Move move, int threshold);

typedef struct {
    char text[6];
} MoveName;

// name_move gives UCI notation. In Chess960 castling is the king taking its rook.
MoveName name_move(Move move, bool chess960);

// read_move takes either way of writing castling, and gives NO_MOVE for an illegal move.
Move read_move(const Board *b, const char *text);

#endif
