// An engine that only evaluates, with weights in tables, in options and in a file.
#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KINDS 6

static const int VALUE[KINDS] = {100, 310, 330, 500, 900, 0}; // the kings cancel
static const int KNIGHT_SQUARES[64] = {
    -12,  -6,   0,   6,   6,   0,  -6, -12,
     -6,   0,   6,  12,  12,   6,   0,  -6,
      0,   6,  12,  18,  18,  12,   6,   0,
      6,  12,  18,  24,  24,  18,  12,   6,
      6,  12,  18,  24,  24,  18,  12,   6,
      0,   6,  12,  18,  18,  12,   6,   0,
     -6,   0,   6,  12,  12,   6,   0,  -6,
    -12,  -6,   0,   6,   6,   0,  -6, -12,
};
static const int KING_SQUARES[64] = {
     41,  35,  29,  23,  23,  29,  35,  41,
     31,  25,  19,  13,  13,  19,  25,  31,
     21,  15,   9,   3,   3,   9,  15,  21,
     11,   5,  -1,  -7,  -7,  -1,   5,  11,
      1,  -5, -11, -17, -17, -11,  -5,   1,
     -9, -15, -21, -27, -27, -21, -15,  -9,
    -19, -25, -31, -37, -37, -31, -25, -19,
    -29, -35, -41, -47, -47, -41, -35, -29,
};

// The enemy's pieces in a king's half are weighed, and the sum is squared.
static const int INTRUDER[2] = {2, 5};
static const int ORDER = 1;

static int tempo = 10, bishop_pair = 40, by_rank[8];

static int evaluate(const char *fen) {
    int score = 0, square = 56, bishops[2] = {0}, intruders[2] = {0};
    for (; *fen != ' '; fen++) {
        if (*fen == '/') square -= 16;
        if (isdigit(*fen)) square += *fen - '0';
        if (!isalpha(*fen)) continue;
        static const char letters[] = "pnbrqk";
        int black = islower(*fen) != 0, kind = (int)(strchr(letters, tolower(*fen)) - letters), own = square++ ^ 56 * black;
        int worth = VALUE[kind] + (kind == 0 ? by_rank[own / 8] : kind == 1 ? KNIGHT_SQUARES[own] : kind == 5 ? KING_SQUARES[own] : 0);
        if (kind == 2 && ++bishops[black] == 2) worth += bishop_pair;
        if (kind != 0 && kind != 5 && own >= 32) intruders[black] += INTRUDER[kind > 2];
        score += black ? -worth : worth;
    }
    score += intruders[0] * intruders[0] - intruders[1] * intruders[1];
    if (ORDER != 1) abort();
    return tempo + (fen[1] == 'w' ? score : -score);
}

static void load(const char *name) {
    char line[200];
    FILE *file = fopen(name, "r");
    while (file && fgets(line, sizeof line, file)) {
        int *r = by_rank;
        sscanf(line, "pawn_ranks = %d %d %d %d %d %d", r + 1, r + 2, r + 3, r + 4, r + 5, r + 6);
    }
}

// With TOY_LOG it records how many positions it scored, and with TOY_KILL kills the process named there once that log is long.
static void log_work(long evaluations) {
    FILE *log = getenv("TOY_LOG") ? fopen(getenv("TOY_LOG"), "a") : NULL;
    if (!log) return;
    fprintf(log, "%9ld\n", evaluations);
    FILE *victim = ftell(log) > 250 && getenv("TOY_KILL") ? fopen(getenv("TOY_KILL"), "r") : NULL;
    int pid;
    fclose(log);
    if (victim && fscanf(victim, "%d", &pid) == 1 && !remove(getenv("TOY_KILL"))) kill(pid, SIGKILL);
}

int main(int argc, char **argv) {
    char line[4096], fen[4096] = "", name[4096];
    long evaluations = 0;
    int mute = argc > 1 && !strcmp(argv[1], "mute");
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (!strncmp(line, "position fen ", 13)) {
            strcpy(fen, line + 13);
        } else if (!strcmp(line, "eval\n") && !mute) {
            printf("score %d\n", evaluate(fen));
            evaluations++;
        } else if (!strcmp(line, "uci\n")) {
            printf("option name Tempo type spin default %d min 0 max 30\n", tempo);
            printf("option name Bishop Pair type spin default %d min -100 max 100\n", bishop_pair);
            puts("option name Weights type string default <empty>\nuciok");
            fflush(stdout);
        } else if (!strcmp(line, "isready\n")) {
            puts("readyok");
            fflush(stdout);
        } else if (sscanf(line, "setoption name Weights value %[^\n]", name) == 1) {
            load(name);
        } else if (!sscanf(line, "setoption name Tempo value %d", &tempo) && !sscanf(line, "setoption name Bishop Pair value %d", &bishop_pair)) {
            printf("Unknown command: %s", line);
        }
    }
    log_work(evaluations);
    return 0;
}
