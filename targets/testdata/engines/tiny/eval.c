/* King safety, from the distance between each piece and the king. */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "eval.h"

static const int PRESSURE_AT[8] = {0, 9, 6, 3, 1, 0, 0, 0};

void king_terms(const char board[64], int black, int terms[TERMS])
{
    int king = (int)((const char *)memchr(board, black ? 'k' : 'K', 64) - board);

    terms[SHELTER] = terms[PRESSURE] = 0;
    terms[EXPOSURE] = black ? king / 8 : 7 - king / 8;
    for (int square = 0; square < 64; square++) {
        int files = abs(square % 8 - king % 8), ranks = abs(square / 8 - king / 8);
        int distance = files > ranks ? files : ranks;

        if (board[square] == (black ? 'p' : 'P'))
            terms[SHELTER] += distance <= 2;
        else if (board[square] && !islower(board[square]) == black)
            terms[PRESSURE] += PRESSURE_AT[distance];
    }
}
