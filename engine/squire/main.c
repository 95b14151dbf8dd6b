// Squire, Kingmaker's bundled chess engine. This file reads commands, and holds
// the xboard-style ones that Kingmaker uses to ask about single positions.
#include <stdio.h>
#include <string.h>

#include "eval.h"
#include "io.h"
#include "openbench.h"
#include "table.h"
#include "uci.h"

static void set_board(char *fen) {
    const char *error = set_position(fen);
    if (error) printf("Error (illegal position): %s\n", error);
}

static void eval_quiescence(char *args) {
    (void)args;
    ready_evaluation();
    if (has_position) printf("evalqs %d %d\n", evaluate(&game.board), quiescence_score(&game.board));
    else puts("evalqs none");
}

static void eval_static(char *args) {
    (void)args;
    ready_evaluation();
    if (has_position) printf("eval %d\n", evaluate(&game.board));
    else puts("eval none");
}

#if KING_DEFECT_DUMP
static void eval_king_dump(char *args) {
    const char *color = next_word(&args);
    if (strcmp(color, "w") && strcmp(color, "b")) puts("Error (say w or b): evalkingdump");
    else if (has_position) print_king_dump(&game.board, *color == 'w' ? WHITE : BLACK);
    else puts("kingdump none");
}
#endif

static void ping(char *args) { printf("pong %s\n", args); }

static void new_game(char *args) {
    (void)args;
    set_position(START_FEN);
}

static void ignore(char *args) { (void)args; }

static const struct {
    const char *name;
    void (*run)(char *args);
} COMMANDS[] = {
    {"setboard", set_board},
    {"evalqs", eval_quiescence},
#if KING_DEFECT_DUMP
    {"evalkingdump", eval_king_dump},
#endif
    {"position", uci_position},
    {"go", uci_go},
    {"isready", uci_ready},
    {"ucinewgame", new_game},
    {"uci", uci_identify},
    {"setoption", uci_set_option},
    {"perft", uci_perft},
    {"eval", eval_static},
    {"bench", bench},
    {"genfens", genfens},
    {"ping", ping},
    {"new", new_game},
    {"stop", ignore},
    {"debug", ignore},
    {"xboard", ignore},
    {"nopost", ignore},
    {"post", ignore},
    {"force", ignore},
    {"easy", ignore},
    {"", ignore},
};

static void run(const char *name, char *args) {
    for (size_t i = 0; i < sizeof COMMANDS / sizeof *COMMANDS; i++) {
        if (strcmp(name, COMMANDS[i].name)) continue;
        COMMANDS[i].run(args);
        return;
    }
    printf("Error (unknown command): %s\n", name);
}

int main(int argc, char **argv) {
    io_init();
    bitboard_init();
    board_init();
    eval_init();
    if (!table_resize(DEFAULT_HASH_MB)) fail("there is no memory for the hash table");
    set_position(START_FEN);
    for (int i = 1; i < argc; i++) {
        // The words of "bench 8" may come as one argument or as two.
        const char *name = next_word(&argv[i]);
        if (strcmp(name, "bench") && strcmp(name, "genfens")) continue;
        run(name, *argv[i] || i + 1 == argc ? argv[i] : argv[i + 1]);
        return 0;
    }
    for (char *line; (line = read_line());) {
        const char *name = next_word(&line);
        if (!strcmp(name, "quit")) break;
        run(name, line);
    }
    return 0;
}
