#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>

#include "types.h"

#if 0
Prose { with 1 brace
const int DEAD = 1;
#endif

const int WORTH[KINDS] = {S(PAWN_MID, PAWN_END), S(300, 310)};
const int PASSED[] = {
    S(  0,  0), S(-14, 25), // rank 2
#ifdef NEVER
    S(  1,  1),
#endif
    S( 60,175),
};
TUNABLE Pair DESIGNATED[3] = {[2] = {.mid = 5, .end = -6}, [PAWN] = {+7, - 8}};
static const struct { const char *name; Small weight; } NAMED[] = {{"a \" 1", 9}, {"'", '2' - 40}};
static const Small NARROW[2] __attribute__((aligned(16))) = {-3, 0x10};
static const int FIRST = 21, SECOND[2] = {22, 23u};
static const int *const POINTERS[] = {SECOND, &FIRST};
static const int FOLLOWS = FIRST * 2;
static const int SIZED = sizeof(int[4]) + 30;
static const uint64_t MASKS[2] = {1, 0xFF00000000000000ULL};
static const double FRACTION = 1.5e+3;
int mutable_weights[2] = {31, 32};
_Static_assert(TEMPO > 0, "it is a bonus");

static int precomputed;
EARLY precompute(void) { precomputed = DESIGNATED[2].mid + FOLLOWS; }

#ifdef NEVER
static int local(long n) {
#else
static int local(int n) {
#endif
    static const int STATIC_LOCAL[2] = {41, 42};
    const int PLAIN_LOCAL = 43;
    const int worked_out = n + 1;
    switch (n) {
    case 1: return STATIC_LOCAL[n] * worked_out + PLAIN_LOCAL;
    default: return STATIC_LOCAL[0];
    }
}

int main(void) {
    int all[] = {
        WORTH[0], WORTH[1], BOTH, TWICE(SHARED), OPEN_FILE, IN_HEADER[0], PASSED[0], PASSED[2], DESIGNATED[0].mid, DESIGNATED[0].end,
        DESIGNATED[2].end, NAMED[0].weight, NAMED[1].weight, NARROW[0], NARROW[1], POINTERS[0][0], SECOND[1], *POINTERS[1], SIZED,
        (int)MASKS[0], (int)FRACTION, mutable_weights[0], mutable_weights[1], precomputed, local(0), local(1), from_other_file(),
    };
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) printf("%d\n", all[i]);
    return 0;
}
