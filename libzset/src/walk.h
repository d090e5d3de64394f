/* Passing over a set, and filling a new one, a chunk at a time. */
#ifndef ZSET_WALK_H
#define ZSET_WALK_H

#include "set.h"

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

typedef struct {
    const zset *set;
    zset_range left; /* of ranks in the walk's direction */
    bool downward;
} walk;

INLINE walk walk_range(const zset *set, zset_range range, uint32_t flags) {
    return (walk){set, {range.first, set_clamp(set, range)}, set_downward(set, flags)};
}

INLINE walk walk_upward(const zset *set) {
    return (walk){set, {0, set_size(set)}, false};
}

/* False when nothing is left. */
INTERNAL bool walk_next(walk *over, chunk *some);

/* Adds a chunk to a set that is being filled in bulk, leaving out members that it already has. */
INTERNAL zset_status chunk_add_to(zset *set, const chunk *some);

/* Makes a set with the options and the arrival count of `model`, and has `fill` fill it in bulk
 * with between `least` and `most` members. */
typedef zset_status (*filler)(zset *set, const void *source);
INTERNAL zset_status build_like(const zset *model, size_t least, size_t most, filler fill,
                                const void *source, zset **result);

#endif
