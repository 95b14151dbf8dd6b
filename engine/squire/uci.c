// The UCI commands.
#include "uci.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "eval.h"
#include "io.h"
#include "net.h"
#include "table.h"

Game game;
bool has_position;

static int multi_pv = 1;
static bool chess960;
static char eval_file[4096], eval_shape[256];
static bool net_is_current;

// Time kept back on each move for the pipe and a busy machine.
enum { OVERHEAD_MS = 20 };

void uci_identify(char *args) {
    (void)args;
    puts("id name Squire");
    puts("id author the Kingmaker authors");
    printf("option name Hash type spin default %d min 1 max %d\n", DEFAULT_HASH_MB, MAX_HASH_MB);
    puts("option name Threads type spin default 1 min 1 max 1");
    printf("option name MultiPV type spin default 1 min 1 max %d\n", MAX_LINES);
    puts("option name UCI_Chess960 type check default false");
    puts("option name EvalFile type string default <empty>");
    puts("option name EvalShape type string default <empty>");
    puts("option name MaterialOnly type check default false");
    puts("uciok");
}

void ready_evaluation(void) {
    if (net_is_current) return;
    // Going on without the network would pass off other scores as its own.
    const char *error = net_load(eval_file, eval_shape);
    if (error) fail(error);
    net_is_current = true;
}

void uci_ready(char *args) {
    (void)args;
    ready_evaluation();
    puts("readyok");
}

static bool same_word(const char *a, const char *b) {
    for (; *a && tolower((unsigned char)*a) == tolower((unsigned char)*b); a++) b++;
    return !*a && !*b;
}

// number reads a count, held within 0 and most.
static int64_t number(const char *text, int64_t most) {
    long long value = strtoll(text, NULL, 10);
    return value < 0 ? 0 : value > most ? most : value;
}

static int positive(const char *text, int most) { return max((int)number(text, most), 1); }

static void set_net_option(char *option, size_t room, const char *value) {
    snprintf(option, room, "%s", strcmp(value, "<empty>") ? value : "");
    net_is_current = false;
}

void uci_set_option(char *args) {
    next_word(&args); // "name"
    const char *name = next_word(&args);
    next_word(&args); // "value"
    const char *value = args + strspn(args, " \t");
    if (same_word(name, "Hash")) {
        if (!table_resize(positive(value, MAX_HASH_MB))) fail("there is no memory for a hash table of that size");
    } else if (same_word(name, "MultiPV")) {
        multi_pv = positive(value, MAX_LINES);
    } else if (same_word(name, "UCI_Chess960")) {
        chess960 = same_word(value, "true");
    } else if (same_word(name, "MaterialOnly")) {
        material_only = same_word(value, "true");
    } else if (same_word(name, "EvalFile")) {
        set_net_option(eval_file, sizeof eval_file, value);
    } else if (same_word(name, "EvalShape")) {
        set_net_option(eval_shape, sizeof eval_shape, value);
    } else if (!same_word(name, "Threads")) {
        printf("Error (unknown option): %s\n", name);
    }
}

const char *set_position(const char *fen) {
    const char *error = read_fen(&game.board, fen);
    game.earlier_count = 0;
    has_position = !error;
    return error;
}

static void play(Move move) {
    Board before = game.board;
    board_play(&before, move, &game.board);
    if (game.earlier_count == REMEMBERED) {
        memmove(game.earlier, game.earlier + 1, (REMEMBERED - 1) * sizeof *game.earlier);
        game.earlier_count--;
    }
    game.earlier[game.earlier_count++] = before.key;
    if (!game.board.quiet_plies) game.earlier_count = 0;
}

void uci_position(char *args) {
    char *moves = strstr(args, "moves");
    const char *error = set_position(strcmp(next_word(&args), "startpos") ? args : START_FEN);
    if (error) printf("Error (illegal position): %s\n", error);
    if (error || !moves) return;
    moves += strlen("moves");
    for (const char *text; *(text = next_word(&moves));) {
        Move move = read_move(&game.board, text);
        if (move == NO_MOVE) {
            printf("Error (illegal move): %s\n", text);
            has_position = false;
            return;
        }
        play(move);
    }
}

// budget shares out the mover's clock. left is negative if there is none.
static void budget(Limits *limits, int64_t left, int64_t increment, int moves_to_go) {
    if (left < 0) return;
    int64_t usable = left > 2 * OVERHEAD_MS ? left - OVERHEAD_MS : left / 2;
    int64_t share = usable / (moves_to_go ? moves_to_go + 1 : 30) + increment / 2;
    int64_t most = 1 + (3 * share < usable / 2 ? 3 * share : usable / 2);
    limits->soft_ms = 1 + share * 2 / 3;
    if (!limits->hard_ms || most < limits->hard_ms) limits->hard_ms = most;
}

static void add_root_move(MoveList *list, Move move) {
    for (int i = 0; i < list->length; i++) {
        if (list->moves[i] == move) return;
    }
    if (move != NO_MOVE) list->moves[list->length++] = move;
}

static void read_limits(Limits *limits, char *args) {
    bool white = game.board.side == WHITE;
    int64_t left = -1, increment = 0;
    int moves_to_go = 0;
    for (const char *word; *(word = next_word(&args));) {
        if (!strcmp(word, "depth")) limits->depth = positive(next_word(&args), MAX_DEPTH);
        else if (!strcmp(word, "mate")) limits->mate = positive(next_word(&args), MAX_DEPTH);
        else if (!strcmp(word, "movetime")) limits->hard_ms = positive(next_word(&args), INT32_MAX);
        else if (!strcmp(word, "movestogo")) moves_to_go = positive(next_word(&args), 50);
        else if (!strcmp(word, white ? "wtime" : "btime")) left = number(next_word(&args), INT32_MAX);
        else if (!strcmp(word, white ? "winc" : "binc")) increment = number(next_word(&args), INT32_MAX);
        else if (!strcmp(word, "infinite")) limits->infinite = true;
        else if (!strcmp(word, "nodes")) {
            int64_t nodes = number(next_word(&args), INT64_MAX);
            limits->nodes = nodes ? nodes : 1;
        } else add_root_move(&limits->moves, read_move(&game.board, word)); // after "searchmoves"
    }
    budget(limits, left, increment, moves_to_go);
    if (limits->mate && !limits->depth) limits->depth = 4 * limits->mate + 4; // reductions hide mates for a while
    if (!limits->depth && !limits->nodes && !limits->hard_ms) limits->infinite = true;
}

void uci_go(char *args) {
    if (!strncmp(args, "perft", strlen("perft"))) {
        uci_perft(args + strlen("perft"));
        return;
    }
    if (!has_position) {
        puts("bestmove (none)");
        return;
    }
    ready_evaluation();
    Limits limits = {.lines = multi_pv, .chess960 = chess960};
    read_limits(&limits, args);
    if (!limits.moves.length) generate_legal(&game.board, &limits.moves);
    think(&game, &limits);
}

void uci_perft(char *args) {
    if (has_position) printf("perft %" PRIu64 "\n", perft(&game.board, (int)number(args, MAX_DEPTH)));
    else puts("perft none");
}
