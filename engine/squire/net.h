// Evaluation by a network of Leorik's and Bullet's shape:
// (768 x inputs -> hidden) x 2 -> 1 x outputs, with squared clipped ReLU.
#ifndef NET_H
#define NET_H

#include "board.h"

enum { MAX_HIDDEN = 4096, MAX_INPUT_BUCKETS = 5 };

typedef struct {
    int hidden; // 0 when no network is loaded
    int inputs, outputs; // the numbers of buckets
    bool mirrored;
    int16_t *weights; // [768 x inputs][hidden], and the memory of all four arrays
    const int16_t *biases; // [hidden]
    const int16_t *output_weights; // [outputs][2 x hidden], the mover's half first
    const int16_t *output_biases; // [outputs]
} Net;

extern Net net;

// net_load reads the file at path, or if path is empty the network that was built
// in, if there is one. shape, unless empty, overrides the shape in the file's
// name. It returns NULL, or why the network was refused.
const char *net_load(const char *path, const char *shape);

// net_prepare must be called whenever net has changed.
void net_prepare(void);

int net_evaluate(const Board *b);

#endif
