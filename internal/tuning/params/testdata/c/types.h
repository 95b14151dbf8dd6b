#pragma once
#include <stdint.h>

#define S(mid, end) ((int)((unsigned)(end) << 16) + (mid))
#define EARLY static __attribute__((constructor(101))) void

#ifdef TUNING
#define TUNABLE static
#else
#define TUNABLE static const
#endif

typedef int8_t Small;
typedef struct { int mid, end; } Pair;

enum { PAWN, KNIGHT, KINDS };
enum Worth {
    PAWN_MID = 100, PAWN_END = 120, // used in other tables
    BOTH = PAWN_MID + PAWN_END,
};

#define TEMPO 12
#define OPEN_FILE S(20, /* and 99 */ -5)
#define TWICE(x) (2 * (x) + TEMPO)

static const int IN_HEADER[2] = {3, 4};
extern const int WORTH[KINDS], SHARED;
int from_other_file(void);
