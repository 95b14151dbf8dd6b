/* Tiny is an engine for tests: it compiles in an instant and cannot search. */

enum { SHELTER, PRESSURE, EXPOSURE, TERMS };

#define TEMPO 10

/* board runs from a8 to h1, with 0 for an empty square. */
void king_terms(const char board[64], int black, int terms[TERMS]);
