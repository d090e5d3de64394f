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

/* A read of `count` entries, at least one, from `index` up or down. */
typedef struct {
    size_t index, count;
    bool downward;
    bool integers;
    zset_entry *entries;
    uint64_t *stamps; /* NULL if they are not wanted */
} reading;

INLINE void reading_emit(const reading *read, size_t at, item entry) {
    read->entries[at] = (zset_entry){entry.member, score_of_key(read->integers, entry.key)};
    if (read->stamps) read->stamps[at] = entry.stamp;
}

#endif
