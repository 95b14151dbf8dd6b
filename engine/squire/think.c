// Iterative deepening: decides how long to search, and reports what was found.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "io.h"
#include "search.h"

static int64_t elapsed_ms(void) { return now_ms() - progress.started_ms; }

// mate_in gives moves, not plies, and is negative for the side that is mated.
static int mate_in(int score) { return score > 0 ? (MATE - score + 1) / 2 : -(MATE + score) / 2; }

static void report(const Line *lines, int line_count, const Limits *limits) {
    for (int i = 0; i < line_count; i++) {
        const Line *line = &lines[i];
        bool mate = abs(line->score) >= MATE_BOUND;
        printf("info depth %d multipv %d score %s %d nodes %" PRId64, line->depth, i + 1, mate ? "mate" : "cp",
               mate ? mate_in(line->score) : line->score, progress.nodes);
        // Without a time limit the whole reply is repeatable, so it holds no time.
        if (limits->hard_ms || limits->infinite) printf(" time %" PRId64, elapsed_ms());
        fputs(" pv", stdout);
        for (int j = 0; j < line->length; j++) {
            putchar(' ');
            fputs(name_move(line->moves[j], limits->chess960).text, stdout);
        }
        putchar('\n');
    }
    // The first depths pass too quickly for anyone to watch.
    if (progress.nodes > 50000) fflush(stdout);
}

// deepen searches each line to depth. If it is stopped, the lines stay as they
// were, so that their scores can be compared; a single line takes what was found.
static void deepen(const Board *b, Limits *limits, int depth, Line *lines, int line_count) {
    static Line found[MAX_LINES];
    Move *moves = limits->moves.moves;
    for (int i = 0; i < line_count; i++) {
        Line line;
        search_root(b, moves + i, limits->moves.length - i, depth, &line);
        if (progress.stopped && (line_count > 1 || !line.length)) return;
        int place = i;
        for (; place > 0 && found[place - 1].score < line.score; place--) found[place] = found[place - 1];
        found[place] = line;
    }
    memcpy(lines, found, (size_t)line_count * sizeof *lines);
    for (int i = 0; i < line_count; i++) moves[i] = lines[i].moves[0];
}

static bool deep_enough(const Line *best, const Limits *limits) {
    if (limits->soft_ms && elapsed_ms() >= limits->soft_ms) return true;
    if (limits->nodes && progress.nodes >= limits->nodes) return true;
    if (limits->mate && best->score >= MATE_BOUND && mate_in(best->score) <= limits->mate) return true;
    if (limits->depth) return best->depth >= limits->depth;
    // Well past the length of a mate, no shorter one will turn up.
    return abs(best->score) >= MATE_BOUND && best->depth >= 2 * (MATE - abs(best->score)) + 2;
}

void think(const Game *game, Limits *limits) {
    static Line lines[MAX_LINES];
    int line_count = min(limits->lines, limits->moves.length);
    search_start(game, limits);
    if (!line_count) printf("info depth 0 score %s 0\n", game->board.in_check ? "mate" : "cp");
    for (int depth = 1; line_count && depth <= MAX_DEPTH; depth++) {
        deepen(&game->board, limits, depth, lines, line_count);
        report(lines, line_count, limits);
        if (progress.stopped || deep_enough(lines, limits)) break;
        progress.may_stop = true; // now that there is a move to play
    }
    if (limits->infinite && !progress.stopped) await_stop();
    printf("bestmove %s\n", line_count ? name_move(lines->moves[0], limits->chess960).text : "(none)");
    fflush(stdout);
}
