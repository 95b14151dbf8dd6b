#include <cstdio>
#include <cstring>

#define SEARCH_PARAM(name, value, least, most) constexpr int name = value
SEARCH_PARAM(MARGIN, 50, 0, 100);
constexpr int MATERIAL[12] = {100, 250, 330, 500, 900, 0, -100, -250, -330, -500, -900, 0};
constexpr int PAWN_RANKS[8] = {};
constexpr double TEMPO = 0.1;
constexpr int LAST_RANK = 7;

static int evaluate(const char *fen) {
    const char *pieces = "PNBRQKpnbrqk";
    int score = 0, row = 0;
    for (; *fen != ' '; fen++) {
        int rank = LAST_RANK - row;
        row += *fen == '/';
        if (auto piece = std::strchr(pieces, *fen)) score += MATERIAL[piece - pieces];
        if (*fen == 'P') score += PAWN_RANKS[rank & 7];
        if (*fen == 'p') score -= PAWN_RANKS[row];
    }
    return int(TEMPO * 100) + (fen[1] == 'w' ? score : -score);
}

int main() {
    char line[200], fen[200] = "";
    while (std::fgets(line, sizeof line, stdin) && std::strcmp(line, "quit\n")) {
        if (!std::strncmp(line, "position fen ", 13)) std::strcpy(fen, line + 13);
        if (!std::strcmp(line, "eval\n")) std::printf("static eval: %dcp\n", evaluate(fen));
        if (!std::strcmp(line, "uci\n")) std::printf("id name mini %d\nuciok\n", MARGIN);
        if (!std::strcmp(line, "isready\n")) std::puts("readyok");
        std::fflush(stdout);
    }
}
