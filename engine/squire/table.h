// The hash table, which remembers positions for the length of one search.
#ifndef TABLE_H
#define TABLE_H

#include "board.h"

enum { DEFAULT_HASH_MB = 4, MAX_HASH_MB = 4096 };
enum { AT_MOST = 1, AT_LEAST = 2, EXACT = AT_MOST | AT_LEAST };

typedef struct {
    Move move;
    int16_t score, eval;
    uint8_t depth, bound;
} Finding;

// table_resize returns false, and keeps the old table, if there is no memory.
bool table_resize(int megabytes);

// table_forget empties the table at no cost.
void table_forget(void);

// table_find leaves *found alone if the position is not there.
bool table_find(uint64_t key, Finding *found);
void table_store(uint64_t key, Finding finding);

#endif
