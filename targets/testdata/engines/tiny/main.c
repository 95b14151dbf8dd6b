/* Enough of UCI to be asked about positions. Each one is noted in the file $ASKED. */

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "eval.h"

static char board[64], fen[256];

static void set_board(const char *text)
{
    strcpy(fen, text);
    memset(board, 0, sizeof board);
    for (int square = 0; square < 64 && *text > ' '; text++) {
        if (isdigit(*text))
            square += *text - '0';
        else if (*text != '/')
            board[square++] = *text;
    }
}

static void trace(void)
{
    static const char *const NAMES[TERMS] = {"pawn shelter", "pressure", "exposure"};
    FILE *asked = getenv("ASKED") ? fopen(getenv("ASKED"), "a") : NULL;
    int white[TERMS], black[TERMS];

    if (asked) {
        fputs(fen, asked);
        fclose(asked);
    }
    king_terms(board, 0, white);
    king_terms(board, 1, black);
    puts("King safety");
    for (int term = 0; term < TERMS; term++)
        printf("| %s | %d | %d |\n", NAMES[term], white[term], black[term]);
    puts("end");
}

int main(void)
{
    char line[256];

    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (!strcmp(line, "uci\n"))
            printf("id name Tiny, tempo %d, built %s\nuciok\n", TEMPO, __DATE__);
        else if (!strcmp(line, "isready\n"))
            puts("readyok");
        else if (!strncmp(line, "position fen ", 13))
            set_board(line + 13);
        else if (TRACE && !strcmp(line, "trace\n"))
            trace();
        else if (strcmp(line, "ucinewgame\n"))
            printf("Unknown command: %s", line);
        fflush(stdout);
    }
    return 0;
}
