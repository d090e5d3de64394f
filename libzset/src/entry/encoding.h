/* What the two encodings, listpack.h and bigset.h, have in common. */
#ifndef ZSET_ENCODING_H
#define ZSET_ENCODING_H

#include "item.h"
#include "score.h"

/* What looking a member up found, for the write that follows. */
typedef struct {
    uint64_t hash;
    uint64_t key;   /* these two if it is present */
    uint32_t where; /* an index in a listpack, or a record's handle */
    bool present;
} lookup;

/* The most entries that the calls which overlap their cache misses take at once. */
enum { CHUNK = IF_TINY(4, 64) };

typedef struct {
    size_t count;
    zset_member members[CHUNK];
    uint64_t keys[CHUNK], stamps[CHUNK];
} chunk;

INLINE item chunk_item(const chunk *some, size_t index) {
    return (item){some->keys[index], some->stamps[index], some->members[index]};
}

INLINE void chunk_put(chunk *some, size_t index, item entry) {
    some->members[index] = entry.member;
    some->keys[index] = entry.key;
    some->stamps[index] = entry.stamp;
}

/* A read of `count` entries, at least one, from `index` up or down. */
typedef struct {
    size_t index, count;
    bool downward;
    bool integers;
    zset_entry *entries;
    uint64_t *stamps; /* NULL if they are not wanted */
} reading;

INLINE void reading_emit(const reading *read, size_t at, item entry) {
    /* In order, the sign changes once at most, so a branch on it is cheaper than none. */
    zset_score score = score_of_key(read->integers, entry.key | KEY_OF_ZERO);
    if (__builtin_expect_with_probability(entry.key < KEY_OF_ZERO, 0, 1))
        score = score_of_key(read->integers, entry.key);
    read->entries[at] = (zset_entry){entry.member, score};
    if (read->stamps) read->stamps[at] = entry.stamp;
}

#endif
