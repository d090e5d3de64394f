#include "walk.h"

INLINE void enter_block(walk *over, position at) {
    const zset *set = over->set;
    over->rest = block_slice_from(at, over->downward);
    if ((over->is_long || over->left > over->rest.count) && set->has_lanes &&
        skiplist_exceeds_cache(set->list))
        skiplist_prefetch_neighbour(set->list, at.in, over->downward, over->is_long);
}

ALWAYS_INLINE walk walk_at(const zset *set, position first, size_t count, bool downward) {
    walk over = {set, .left = count, .downward = downward, .is_long = count > LONG_WALK};
    enter_block(&over, first);
    return over;
}

ALWAYS_INLINE block_slice walk_slice(walk *over, size_t most) {
    ASSERT(over->left && most);
    if (!over->rest.count) {
        block *next = skiplist_neighbour(over->rest.in, over->downward);
        enter_block(over, (position){next, over->downward ? next->count - 1U : 0});
    }
    block_slice slice = over->rest;
    slice.count = MIN(MIN(slice.count, over->left), most);
    over->rest.offsets += slice.step * (ptrdiff_t)slice.count;
    over->rest.count -= slice.count;
    over->left -= slice.count;
    return slice;
}

INTERNAL size_t walk_next(walk *over, item *items) {
    size_t done = 0;
    while (over->left && done < CHUNK) {
        block_slice slice = walk_slice(over, CHUNK - done);
        for (; slice.count; slice.count--, slice.offsets += slice.step)
            items[done++] = entry_item(block_at(slice.in, *slice.offsets));
    }
    return done;
}
