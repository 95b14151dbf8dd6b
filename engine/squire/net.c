// Runs the network, updating its first layer only for the pieces that moved.
#include "net.h"

#include <string.h>

// Where the loader can choose between versions of a function, one binary uses
// AVX2 and still runs without it. The arithmetic is exact either way.
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

enum { ACTIVATION_UNIT = 255, OUTPUT_UNIT = 64, CENTIPAWNS = 400 };

Net net;

// An Accumulator is the first layer for the pieces that it last saw. A search
// evaluates close relatives in turn, so few pieces differ from one to the next.
// Each king bucket keeps its own, which makes a king's move no special case.
typedef struct {
    Bitboard seen[2][6];
    int16_t sums[MAX_HIDDEN];
} Accumulator;

static Accumulator accumulators[2][MAX_INPUT_BUCKETS][2]; // by view, bucket and mirroring

// Whether an activation times any output weight fits 16 bits, as trainers ensure.
static bool narrow_weights;

void net_prepare(void) {
    for (int view = WHITE; view <= BLACK; view++) {
        for (int i = 0; i < 2 * net.inputs; i++) {
            Accumulator *a = &accumulators[view][i / 2][i % 2];
            memset(a->seen, 0, sizeof a->seen);
            memcpy(a->sums, net.biases, (size_t)net.hidden * sizeof *a->sums);
        }
    }
    narrow_weights = true;
    for (int i = 0; i < 2 * net.hidden * net.outputs; i++) {
        if (abs(net.output_weights[i]) * ACTIVATION_UNIT > INT16_MAX) narrow_weights = false;
    }
}

static int king_bucket(int king) {
    if (net.inputs == 1) return 0;
    return rank_of(king) > 2 ? 4 : file_of(king) / 2 + (rank_of(king) > 0 ? 2 : 0);
}

// exchange_rows adds one row of weights and takes away another.
static inline void exchange_rows(int16_t *restrict sums, const int16_t *in, const int16_t *out, int n) {
    for (int i = 0; i < n; i++) sums[i] = (int16_t)(sums[i] + in[i] - out[i]);
}

// accumulate brings one side's view up to date and returns its sums.
VECTORISED static const int16_t *accumulate(const Board *b, int view) {
    static const int16_t NO_ROW[MAX_HIDDEN];
    int king = king_square(b, view), n = net.hidden;
    bool mirror = net.mirrored && file_of(king) >= 4;
    int flip = relative(view, mirror ? 7 : 0), bucket = king_bucket(king ^ flip);
    Accumulator *a = &accumulators[view][bucket][mirror];
    for (int color = WHITE; color <= BLACK; color++) {
        for (int type = PAWN; type <= KING; type++) {
            Bitboard now = pieces(b, color, type), before = a->seen[color][type];
            if (now == before) continue;
            a->seen[color][type] = now;
            const int16_t *rows = net.weights + (768 * bucket + 384 * (color != view) + 64 * type) * n;
            for (Bitboard came = now & ~before, went = before & ~now; came | went;) {
                const int16_t *in = came ? rows + (pop_first(&came) ^ flip) * n : NO_ROW;
                const int16_t *out = went ? rows + (pop_first(&went) ^ flip) * n : NO_ROW;
                exchange_rows(a->sums, in, out, n);
            }
        }
    }
    return a->sums;
}

static inline int16_t activation(int16_t sum) {
    int16_t positive = sum > 0 ? sum : 0;
    return positive < ACTIVATION_UNIT ? positive : ACTIVATION_UNIT;
}

// weigh returns the sum of each squared activation times its weight.
VECTORISED static int64_t weigh(const int16_t *sums, const int16_t *weights) {
    enum { RUN = 256 }; // this many narrow terms cannot overflow 32 bits
    int64_t total = 0;
    if (!narrow_weights) {
        for (int i = 0; i < net.hidden; i++) total += (int64_t)activation(sums[i]) * activation(sums[i]) * weights[i];
        return total;
    }
    for (int start = 0; start < net.hidden; start += RUN) {
        int32_t part = 0;
        for (int i = start, end = min(start + RUN, net.hidden); i < end; i++) {
            int16_t a = activation(sums[i]);
            part += (int16_t)(a * weights[i]) * a;
        }
        total += part;
    }
    return total;
}

int net_evaluate(const Board *b) {
    int pieces_per_bucket = (32 + net.outputs - 1) / net.outputs;
    int bucket = min((count(occupied(b)) - 2) / pieces_per_bucket, net.outputs - 1);
    const int16_t *weights = net.output_weights + 2 * net.hidden * bucket;
    int64_t sum = weigh(accumulate(b, b->side), weights) + weigh(accumulate(b, !b->side), weights + net.hidden);
    return (int)((sum / ACTIVATION_UNIT + net.output_biases[bucket]) * CENTIPAWNS / (ACTIVATION_UNIT * OUTPUT_UNIT));
}
