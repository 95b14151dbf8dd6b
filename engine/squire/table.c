// The hash table. Each entry carries the number of the search that wrote it, so
// a short search does not pay for clearing megabytes.
#include "table.h"

#include <string.h>

typedef struct {
    uint32_t check, era;
    Finding finding;
} Entry;

static Entry *entries;
static size_t entry_count;
static uint32_t era = 1;

bool table_resize(int megabytes) {
    size_t wanted = (size_t)megabytes * (1024 * 1024 / sizeof(Entry));
    Entry *fresh = calloc(wanted, sizeof(Entry));
    if (!fresh) return false;
    free(entries);
    entries = fresh;
    entry_count = wanted;
    return true;
}

void table_forget(void) {
    if (++era) return;
    memset(entries, 0, entry_count * sizeof(Entry));
    era = 1;
}

static Entry *entry_for(uint64_t key) { return &entries[(key >> 32) * entry_count >> 32]; }
static bool holds(const Entry *entry, uint64_t key) { return entry->era == era && entry->check == (uint32_t)key; }

bool table_find(uint64_t key, Finding *found) {
    const Entry *entry = entry_for(key);
    if (!holds(entry, key)) return false;
    *found = entry->finding;
    return true;
}

void table_store(uint64_t key, Finding finding) {
    Entry *entry = entry_for(key);
    if (finding.move == NO_MOVE && holds(entry, key)) finding.move = entry->finding.move;
    *entry = (Entry){(uint32_t)key, era, finding};
}
