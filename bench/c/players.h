/* Sets of players, for the benchmarks that time libzset alone. */
#ifndef BENCH_PLAYERS_H
#define BENCH_PLAYERS_H

#include <zset.h>

#include "measure.h"

enum { NAME_SIZE = 14 };

static inline void must(zset_status status) {
    if (status != ZSET_OK) abort();
}

static inline zset *new_set(const zset_options *options) {
    zset *set;
    must(zset_new(options, &set));
    return set;
}

static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) abort();
    return memory;
}

static inline void shuffle(zset_entry *entries, size_t count) {
    for (size_t i = count; i > 1; i--) {
        size_t j = next_random() % i;
        zset_entry last = entries[i - 1];
        entries[i - 1] = entries[j];
        entries[j] = last;
    }
}

/* Players numbered from `first`, in random order, with random scores. Their names lie in that
 * order, after the entries, as a batch that was just parsed would have them. */
static inline zset_entry *make_players(size_t first, size_t count) {
    zset_entry *players = allocate(count, sizeof *players + NAME_SIZE);
    for (size_t i = 0; i < count; i++) players[i].score.integer = (int64_t)(first + i);
    shuffle(players, count);
    for (size_t i = 0; i < count; i++) {
        char name[32], *kept = (char *)(players + count) + i * NAME_SIZE;
        snprintf(name, sizeof name, "player:%07lx", (unsigned long)players[i].score.integer);
        players[i] = (zset_entry){{memcpy(kept, name, NAME_SIZE), NAME_SIZE},
                                  zset_real((double)(next_random() % 1000000000))};
    }
    return players;
}

static inline void add_each(zset *set, const zset_entry *players, size_t count) {
    for (size_t i = 0; i < count; i++)
        must(zset_add(set, players[i].member, players[i].score, 0, NULL));
}

static inline void report(const char *name, double figure) {
    printf("%s\t%.6g\n", name, figure);
}

#endif
