// The static evaluation.
#ifndef EVAL_H
#define EVAL_H

#include "board.h"

// material_only makes evaluate count the pieces and nothing else.
extern bool material_only;

void eval_init(void);

// evaluate scores a position in centipawns for the side to move: by material
// alone if asked to, else by the network if one is loaded, else by eval.c's terms.
int evaluate(const Board *b);

#if KING_DEFECT_DUMP
// print_king_dump writes one line with what the evaluation sees around color's king.
void print_king_dump(const Board *b, int color);
#endif

#endif
