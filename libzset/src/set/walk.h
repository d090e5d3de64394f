/* Passing over a range of entries, in either direction. */
#ifndef ZSET_WALK_H
#define ZSET_WALK_H

#include "set.h"

/* A walk of more entries is likely to go on, so whole leaves are worth prefetching. */
enum { LONG_WALK = 16 };

typedef struct {
    const zset *set;
    block_slice rest; /* of the block that it is in */
    size_t left;
    bool downward, is_long;
} walk;

/* Over `count` entries that exist, from one of them up or down. */
ALWAYS_INLINE walk walk_at(const zset *set, position first, size_t count, bool downward);

INLINE walk walk_from(const zset *set, size_t index, size_t count, bool downward) {
    return count ? walk_at(set, set_seek(set, index), count, downward) : (walk){.set = set};
}

INLINE walk walk_range(const zset *set, zset_range range, uint32_t flags) {
    bool downward = set_downward(set, flags);
    return walk_from(set, set_mirror(set, downward, range.first, 1), set_clamp(set, range),
                     downward);
}

INLINE walk walk_upward(const zset *set) {
    return walk_from(set, 0, set_size(set), false);
}

/* Up to `most` more entries, and at least one. Some must be left. */
ALWAYS_INLINE block_slice walk_slice(walk *over, size_t most);

/* Reads up to CHUNK more, and returns how many: 0 when none is left. */
INTERNAL size_t walk_next(walk *over, item *items);

#endif
