/* Passing over a set, and filling a new one, a chunk at a time. */
#ifndef ZSET_WALK_H
#define ZSET_WALK_H

#include "set.h"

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

/* Makes a set with the options and the arrival count of `model`, and fills it as set_fill does. */
INTERNAL zset_status build_like(const zset *model, size_t least, size_t most, filler fill,
                                const void *source, zset **result);

#endif
