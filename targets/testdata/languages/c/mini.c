#include <stdio.h>
#include <string.h>

static const int MATERIAL[12] = {100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0};
static const int PAWN_RANKS[8] = {0};
static const float TEMPO = 0.1f;
static const int LAST_RANK = 7;
#define MARGIN 50

static int evaluate(const char *fen) {
    static const char pieces[] = "PNBRQKpnbrqk";
    int score = 0, row = 0;
    for (; *fen != ' '; fen++) {
        const char *piece = strchr(pieces, *fen);
        int rank = LAST_RANK - row;
        row += *fen == '/';
        if (piece) score += MATERIAL[piece - pieces];
        if (*fen == 'P') score += PAWN_RANKS[rank & 7];
        if (*fen == 'p') score -= PAWN_RANKS[row];
    }
    return (int)(TEMPO * 100) + (fen[1] == 'w' ? score : -score);
}

int main(void) {
    char line[200], fen[200] = "";
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (!strncmp(line, "position fen ", 13)) strcpy(fen, line + 13);
        if (!strcmp(line, "eval\n")) printf("eval: %dcp\n", evaluate(fen));
        if (!strcmp(line, "uci\n")) printf("id name mini %d\nuciok\n", MARGIN);
        if (!strcmp(line, "isready\n")) puts("readyok");
        fflush(stdout);
    }
    return 0;
}
