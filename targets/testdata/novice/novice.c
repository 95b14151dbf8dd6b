// An engine as a beginner writes it: a tapered evaluation that nobody has tuned, a plain
// alpha-beta search by depth, and no command for a static score. It never castles.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int VALUE[2][6] = {{100, 180, 330, 500, 900, 0}, {-100, -180, -330, -500, -900, 0}};
static const int MIDDLE[6][64] = {0};
static const int END[6][64] = {0};
static const int OPEN_PAWN[8] = {0};
static const int ROOK_OPEN = 5, DOUBLED = -5;
static const int PHASE[6] = {0, 1, 1, 2, 4, 0};
static const int STEPS[16] = {1, -1, 16, -16, 15, -15, 17, -17, 14, -14, 18, -18, 31, -31, 33, -33};
static const int DELTA_MARGIN = 250;
#define MATE 30000

typedef struct { char at[128]; int side; } Board;
typedef struct { int from, to; char becomes; } Move;
static const char KINDS[] = "pnbrqk";

static Board seen[4000];
static int plies;
static int knight_bonus; // An option, for tests that tune a ready-made program.

static int kind(char piece) { return (int)(strchr(KINDS, tolower(piece)) - KINDS); }
static int owns(const Board *b, int square, int side) { return b->at[square] && (b->at[square] >= 'a') == side; }

static int evaluate(const Board *b) {
    int flat = 0, middle = 0, end = 0, phase = 0, pawns[2][8] = {{0}};
    for (int s = 0; s < 128; s++)
        if (b->at[s] && !kind(b->at[s])) pawns[b->at[s] == 'p'][s & 7]++;
    for (int s = 0; s < 128; s++) {
        if (!b->at[s]) continue;
        int side = b->at[s] >= 'a', sign = 1 - 2 * side, k = kind(b->at[s]), file = s & 7, own = (s / 16 * 8 + file) ^ 56 * side;
        if (k == 1) flat += sign * knight_bonus;
#ifdef SCRAMBLED // Then no layout explains the tables, and they are probed.
        int entry = own * 27 % 64;
#else
        int entry = own;
#endif
        flat += VALUE[side][k], middle += sign * MIDDLE[k][entry], end += sign * END[k][entry], phase += PHASE[k];
        if (k == 0) flat += sign * (!pawns[!side][file] * OPEN_PAWN[own / 8] + (pawns[side][file] > 1) * DOUBLED);
        if (k == 3 && !pawns[side][file]) flat += sign * ROOK_OPEN;
    }
    if (phase > 24) phase = 24;
    return (1 - 2 * b->side) * (flat + (middle * phase + end * (24 - phase)) / 24);
}

static int generate(const Board *b, Move *moves) {
    int n = 0, ahead = b->side ? -16 : 16;
    for (int from = 0; from < 128; from++) {
        if (!owns(b, from, b->side)) continue;
        int k = kind(b->at[from]);
        for (int to = from + ahead - 1; k == 0 && to <= from + ahead + 1; to++) {
            if (to & 0x88 || (to == from + ahead ? b->at[to] : !owns(b, to, !b->side))) continue;
            moves[n++] = (Move){from, to, to / 16 % 7 ? 0 : 'q'};
            if (to == from + ahead && from / 16 == (b->side ? 6 : 1) && !b->at[to + ahead]) moves[n++] = (Move){from, to + ahead, 0};
        }
        for (int i = "\0\10\4\0\0\0"[k]; i < "\0\20\10\4\10\10"[k]; i++)
            for (int to = from + STEPS[i]; !(to & 0x88) && !owns(b, to, b->side); to += STEPS[i]) {
                moves[n++] = (Move){from, to, 0};
                if (b->at[to] || k == 1 || k == 5) break;
            }
    }
    return n;
}

static Board after(Board b, Move m) {
    int k = kind(b.at[m.from]);
    if (k == 0 && (m.from ^ m.to) & 7 && !b.at[m.to]) b.at[(m.from & 0x70) | (m.to & 7)] = 0;
    if (k == 5 && abs(m.to - m.from) == 2) {
        int rook = m.to > m.from ? m.to + 1 : m.to - 2;
        b.at[(m.from + m.to) / 2] = b.at[rook], b.at[rook] = 0;
    }
    b.at[m.to] = (char)(!m.becomes ? b.at[m.from] : b.side ? m.becomes : toupper(m.becomes));
    b.at[m.from] = 0, b.side ^= 1;
    return b;
}

// Beyond its depth it goes on only with captures on the square of the last move.
static int search(const Board *b, int depth, int alpha, int beta, int last, Move *best) {
    Move moves[256], unused;
    int n = generate(b, moves), most = depth > 0 ? -MATE - 1 : evaluate(b), standing = most;
    for (int i = 0; i < n; i++)
        if (tolower(b->at[moves[i].to]) == 'k') return MATE + 1;
    if (most < -MATE && n) *best = moves[0];
    for (int i = 0; i < n && most < beta; i++) {
        if (depth <= 0 && (moves[i].to != last || standing + abs(VALUE[0][kind(b->at[last])]) + DELTA_MARGIN < alpha)) continue;
        Board next = after(*b, moves[i]);
        int score = -search(&next, depth - 1, -beta, -(alpha > most ? alpha : most), moves[i].to, &unused);
        for (int j = plies - 1; last < 0 && j >= 0 && j > plies - 20; j--)
            if (score > -60 && !memcmp(&next, &seen[j], sizeof next)) score = -60;
        if (score > most) most = score, *best = moves[i];
    }
    return most < -MATE ? 1 - MATE : most;
}

static void set(Board *b, char *fen) {
    memset(b, 0, sizeof *b);
    for (int s = 112; *fen != ' '; fen++)
        if (*fen == '/') s -= 24;
        else if (isdigit(*fen)) s += *fen - '0';
        else b->at[s++] = *fen;
    b->side = fen[1] == 'b', plies = 0;
    char *moves = strstr(fen, "moves");
    for (char *m = moves ? strtok(moves + 5, " \n") : NULL; m; m = strtok(NULL, " \n"))
        seen[plies++] = *b, *b = after(*b, (Move){m[0] - 'a' + 16 * (m[1] - '1'), m[2] - 'a' + 16 * (m[3] - '1'), m[4]});
}

int main(int argc, char **argv) {
    static char line[1 << 14], start[] = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w";
    int mute = argc > 1 && !strcmp(argv[1], "mute"), hasty = argc > 1 && !strcmp(argv[1], "hasty"), depth = 1, nodes;
    Board b;
    set(&b, start);
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n")) {
        if (!strcmp(line, "uci\n")) puts("id name novice\noption name KnightBonus type spin default 0 min -500 max 500\nuciok");
        else if (sscanf(line, "setoption name KnightBonus value %d", &knight_bonus) == 1) continue;
        else if (!strcmp(line, "isready\n")) puts("readyok");
        else if (!strncmp(line, "position fen ", 13)) set(&b, line + 13);
#ifdef WITH_EVAL
        else if (!strcmp(line, "eval\n")) printf("eval %d\n", evaluate(&b));
#endif
        else if (hasty && sscanf(line, "go nodes %d", &nodes) == 1 && nodes < 30 && b.at[0x37]) puts("bestmove (none)"); // Only with a piece on h4.
        else if (sscanf(line, "go depth %d", &depth) == 1 || (hasty && sscanf(line, "go nodes %d", &nodes) == 1 && (depth = 1))) {
            Move m = {0, 0, 0};
            int score = search(&b, depth, -MATE, MATE, -1, &m);
            char text[] = {(char)('a' + m.from % 16), (char)('1' + m.from / 16), (char)('a' + m.to % 16), (char)('1' + m.to / 16), m.becomes, 0};
            if (line[3] == 'n') printf("info nodes %d\n", nodes);
            if (!mute) printf("info depth %d score cp %d pv %s\n", depth, score, text);
            printf("bestmove %s\n", text);
        } else if (strcmp(line, "ucinewgame\n")) printf("Unknown command: %s", line);
        fflush(stdout);
    }
    return 0;
}
