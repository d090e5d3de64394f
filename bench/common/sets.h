/* Building libzset's sets for a benchmark. Only calls that release 1.0 has are used, so that each
 * program also builds against it. */
#ifndef BENCH_SETS_H
#define BENCH_SETS_H

#include <zset.h>

#include "members.h"

static inline void must(zset_status status) {
    if (status == ZSET_OK) return;
    fprintf(stderr, "%s\n", zset_strerror(status));
    exit(1);
}

/* Stops a benchmark whose calls returned a wrong result. */
static inline void expect(int condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "expected %s\n", what);
    exit(1);
}

static inline zset *new_set(const zset_options *options) {
    zset *set;
    must(zset_new(options, &set));
    return set;
}

static inline zset_score random_score(void) {
    return zset_real((double)(next_random() % 1000000000));
}

static inline uint32_t *shuffled_ids(size_t first, size_t count) {
    uint32_t *ids = allocate(count, sizeof *ids);
    for (size_t i = 0; i < count; i++) ids[i] = (uint32_t)(first + i);
    shuffle(ids, count);
    return ids;
}

/* The member is valid until the next call. */
static inline zset_member player(size_t id) {
    static char name[PLAYER_SIZE];
    return (zset_member){name, write_player(name, (uint32_t)id)};
}

static inline void add_player(zset *set, size_t id) {
    must(zset_add(set, player(id), random_score(), 0, NULL));
}

/* Players numbered from `first`, in random order, with random scores. Their names lie in that
 * order, after the entries, as a batch that was just parsed would have them. */
static inline zset_entry *make_players(size_t first, size_t count) {
    zset_entry *players = allocate(count, sizeof *players + PLAYER_SIZE);
    uint32_t *ids = shuffled_ids(first, count);
    for (size_t i = 0; i < count; i++) {
        char *name = (char *)(players + count) + i * PLAYER_SIZE;
        players[i] = (zset_entry){{name, write_player(name, ids[i])}, random_score()};
    }
    free(ids);
    return players;
}

static inline void add_each(zset *set, const zset_entry *entries, size_t count) {
    for (size_t i = 0; i < count; i++)
        must(zset_add(set, entries[i].member, entries[i].score, 0, NULL));
}

static inline void trim(zset *set, size_t size) {
    must(zset_remove_range(set, (zset_range){size, ZSET_ALL}, 0, NULL));
}

#endif
