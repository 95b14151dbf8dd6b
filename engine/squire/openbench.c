// The commands that OpenBench expects.
#include "openbench.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "io.h"
#include "uci.h"

// Every gate runs the bench of both sides, so it takes a tenth of a second.
enum { BENCH_DEPTH = 6 };

static const char *const BENCH_FENS[] = {
    START_FEN,
    "r1bqk2r/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R b KQkq - 3 7",
    "r2q1rk1/1b2bppp/p1np1n2/1pp1p3/4P3/P1NPBN1P/BPP2PP1/R2QR1K1 w - - 0 13",
    "2kr3r/ppq2pp1/2pbpn1p/7P/3P4/3Q1N2/PPPB1PP1/1K1R3R w - - 4 17",
    "r4rk1/pp3p1p/2n3pQ/3q2N1/3P4/8/PP3PPP/R4RK1 b - - 1 19",
    "3r2k1/p4pp1/1p2b2p/2pP4/2P2B2/6P1/P4P1P/4R1K1 b - - 0 27",
    "8/1R3pk1/6p1/p6p/r6P/6P1/5PK1/8 w - - 0 41",
    "8/3k4/2p2p2/1pP2P1p/1P1K3P/4N3/6b1/8 w - - 6 52",
};

void bench(char *args) {
    int depth = atoi(args);
    int64_t nodes = 0, started = now_ms();
    ready_evaluation();
    for (size_t i = 0; i < sizeof BENCH_FENS / sizeof *BENCH_FENS; i++) {
        Game position = {0};
        Limits limits = {.lines = 1, .depth = depth > 0 ? min(depth, MAX_DEPTH) : BENCH_DEPTH};
        read_fen(&position.board, BENCH_FENS[i]);
        generate_legal(&position.board, &limits.moves);
        think(&position, &limits);
        nodes += progress.nodes;
    }
    printf("%" PRId64 " nodes %" PRId64 " nps\n", nodes, nodes * 1000 / (now_ms() - started + 1));
}

// below returns a random number under n, by SplitMix64.
static int below(uint64_t *state, int n) {
    uint64_t x = *state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return (int)((x ^ x >> 31) % (uint64_t)n);
}

// read_book returns the positions of an EPD file, or the start position for "None".
static Board *read_book(const char *path, int *length) {
    FILE *file = strcmp(path, "None") ? fopen(path, "r") : NULL;
    if (!file && strcmp(path, "None")) fail("the book cannot be opened");
    Board *book = NULL;
    char line[4096] = START_FEN;
    int room = *length = 0;
    while (file ? fgets(line, sizeof line, file) != NULL : !*length) {
        if (*length == room && !(book = realloc(book, (size_t)(room = 2 * room + 1) * sizeof *book))) {
            fail("there is no memory for the book");
        }
        line[strcspn(line, "\r\n")] = '\0';
        if (!read_fen(&book[*length], line)) ++*length;
    }
    if (file) fclose(file);
    if (!*length) fail("the book holds no position in EPD");
    return book;
}

// play_at_random returns false if the game ends on the way, or is over after it.
static bool play_at_random(Board *b, int plies, uint64_t *state) {
    for (MoveList legal;; plies--) {
        generate_legal(b, &legal);
        if (!legal.length || !plies) return legal.length && !board_dead(b);
        Board before = *b;
        board_play(&before, legal.moves[below(state, legal.length)], b);
    }
}

static void print_castling(const Board *b) {
    if (!b->castlers) putchar('-');
    for (int color = WHITE; color <= BLACK; color++) {
        for (int file = 7; file >= 0; file--) {
            if (!(b->castlers & bit(56 * color + file))) continue;
            putchar((file == 7 ? 'K' : file == 0 ? 'Q' : 'A' + file) + ('a' - 'A') * color);
        }
    }
}

static void print_fen(const Board *b, int move_number) {
    for (int rank = 7; rank >= 0; rank--) {
        for (int file = 0, empty = 0; file < 8; file++) {
            int square = 8 * rank + file;
            bool taken = occupied(b) & bit(square);
            empty += !taken;
            if (empty && (taken || file == 7)) putchar('0' + empty);
            if (!taken) continue;
            putchar((b->colors[WHITE] & bit(square) ? "PNBRQK" : "pnbrqk")[b->type_on[square]]);
            empty = 0;
        }
        putchar(rank ? '/' : ' ');
    }
    printf("%c ", b->side == WHITE ? 'w' : 'b');
    print_castling(b);
    if (b->en_passant == NO_SQUARE) printf(" -");
    else printf(" %c%c", 'a' + b->en_passant % 8, '1' + b->en_passant / 8);
    printf(" %d %d\n", b->quiet_plies, move_number);
}

void genfens(char *args) {
    enum { PLIES = 8, MOST_FAILURES = 1000 };
    long wanted = atol(next_word(&args));
    uint64_t state = 0;
    const char *path = "None";
    for (const char *word; *(word = next_word(&args));) {
        if (!strcmp(word, "seed")) state = strtoull(next_word(&args), NULL, 10);
        else if (!strcmp(word, "book")) path = next_word(&args);
    }
    int length;
    Board *book = read_book(path, &length);
    for (int failures = 0; wanted > 0; failures++) {
        if (failures > MOST_FAILURES) fail("no game can be played from the book's positions");
        Board b = book[below(&state, length)];
        int plies = PLIES + below(&state, 2), move_number = 1 + (b.side + plies) / 2;
        if (!play_at_random(&b, plies, &state)) continue;
        fputs("info string genfens ", stdout);
        print_fen(&b, move_number);
        wanted--;
        failures = 0;
    }
    free(book);
}
