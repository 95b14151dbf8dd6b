// Reads a position from FEN, and refuses one that the search could not survive.
#include "board.h"

static bool is_blank(char c) { return c == ' ' || c == '\t'; }
static bool in_field(char c) { return c && !is_blank(c); }

static const char *next_field(const char *text) {
    while (in_field(*text)) text++;
    while (is_blank(*text)) text++;
    return text;
}

static bool read_placement(Board *b, const char *text) {
    // A letter's code is its type plus one, and 8 more for Black.
    static const uint8_t CODES[256] = {
        ['P'] = 1, ['N'] = 2,  ['B'] = 3,  ['R'] = 4,  ['Q'] = 5,  ['K'] = 6,
        ['p'] = 9, ['n'] = 10, ['b'] = 11, ['r'] = 12, ['q'] = 13, ['k'] = 14,
    };
    int file = 0, rank = 7;
    for (; in_field(*text); text++) {
        int code = CODES[(unsigned char)*text];
        if (code && file < 8) {
            board_put(b, code >> 3, (code & 7) - 1, 8 * rank + file++);
        } else if (*text >= '1' && *text <= '8' && file < 8) {
            file += *text - '0';
        } else if (*text == '/' && file == 8 && rank > 0) {
            file = 0;
            rank--;
        } else {
            return false;
        }
    }
    return file == 8 && rank == 0;
}

// read_castler grants one right. Like other engines, it ignores a right whose
// king or rook has left the back rank.
static bool read_castler(Board *b, char letter) {
    int color = letter >= 'a' ? BLACK : WHITE, king = king_square(b, color);
    char name = color == WHITE ? (char)(letter - 'A' + 'a') : letter;
    Bitboard rooks = pieces(b, color, ROOK) & back_rank(color), queenside = bit(king) - 1;
    if (name == 'k') {
        rooks &= ~queenside;
        while (rooks & (rooks - 1)) pop_first(&rooks);
    } else if (name == 'q') {
        rooks &= queenside;
    } else if (name >= 'a' && name <= 'h') {
        rooks &= FILE_A << (name - 'a');
    } else {
        return letter == '-';
    }
    if (rooks && (bit(king) & back_rank(color))) b->castlers |= bit(first(rooks));
    return true;
}

// passed_square returns the square if a pawn can just have crossed it.
static int passed_square(const Board *b, int square) {
    if (rank_of(relative(b->side, square)) != 5) return NO_SQUARE;
    Bitboard path = bit(square) | forward(b->side, bit(square));
    return (pieces(b, !b->side, PAWN) & bit(square ^ 8)) && !(occupied(b) & path) ? square : NO_SQUARE;
}

const char *read_fen(Board *b, const char *text) {
    board_clear(b);
    while (is_blank(*text)) text++;
    if (!read_placement(b, text)) return "the board is not eight ranks of eight squares";
    if (count(pieces(b, WHITE, KING)) != 1 || count(pieces(b, BLACK, KING)) != 1) return "each side needs one king";
    if (b->types[PAWN] & (RANK_1 | RANK_8)) return "a pawn stands on an end rank";

    text = next_field(text);
    if ((*text != 'w' && *text != 'b') || in_field(text[1])) return "the side to move is not w or b";
    b->side = *text == 'w' ? WHITE : BLACK;
    if (king_attacked(b, !b->side)) return "the side that is not to move is in check";

    for (text = next_field(text); in_field(*text); text++) {
        if (!read_castler(b, *text)) return "the castling rights cannot be read";
    }

    text = next_field(text);
    int en_passant = NO_SQUARE;
    if (text[0] >= 'a' && text[0] <= 'h' && text[1] >= '1' && text[1] <= '8') {
        en_passant = passed_square(b, 8 * (text[1] - '1') + text[0] - 'a');
    } else if (*text != '-') {
        return "the en-passant square cannot be read";
    }

    for (text = next_field(text); *text >= '0' && *text <= '9'; text++) {
        b->quiet_plies = min(10 * b->quiet_plies + *text - '0', 1000);
    }
    board_finish(b, en_passant);
    return NULL;
}
