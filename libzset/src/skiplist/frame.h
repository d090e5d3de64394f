/* Hints: 32 bits that stand for an entry within one node of the skiplist.
 *
 * A node's frame is a function from entries to hints that never reverses their order, so unequal
 * hints settle a comparison, and only equal ones send it to the records. Any frame is right for
 * any entry; a frame that fits the node's entries makes equal hints rare.
 *
 *     hint = [ (key - base) >> shift | tie_bits of the member, after a common prefix ]
 *
 * Tie bits may follow the key's only if those lose nothing. Round scores make that so: their keys
 * lie on a grid, 2^shift apart. A key off the grid gets all ones for tie bits, which puts it past
 * the grid point below it. Whatever lies outside the frame gets its first or its last hint. */
#ifndef ZSET_FRAME_H
#define ZSET_FRAME_H

#include "../entry/item.h"

enum { FRAME_PREFIX = 29, LEAST_HINT = 1 };
#define MOST_HINT (UINT32_MAX - 1)

typedef struct {
    uint64_t base;
    uint8_t shift;
    uint8_t tie_bits;
    uint8_t prefix_size;
    uint8_t prefix[FRAME_PREFIX];
} frame;

/* For entries that are not known yet. */
#define WIDEST_FRAME ((frame){.shift = 32})

/* A frame for `count` entries in order, at least one. `tied` says that their keys will be met
 * again even if they do not repeat here. */
INTERNAL frame frame_fit(bool arrival, const item *entries, unsigned count, bool tied);

/* What follows the prefix in a member that lacks it, or in a probe that reaches past a prefix. */
INTERNAL uint64_t frame_odd_window(const frame *view, zset_member member, reach how);

INLINE uint32_t frame_hint(const frame *view, bool arrival, const item *entry, reach how) {
    if (UNLIKELY(entry->key < view->base)) return LEAST_HINT;
    uint64_t offset = entry->key - view->base, steps = offset >> view->shift;
    uint64_t hint = MIN(steps, MOST_HINT);
    if (view->tie_bits) {
        zset_member member = entry->member;
        uint64_t window;
        if (arrival)
            window = entry->stamp;
        else if (LIKELY(how != PAST_PREFIX && member.size >= view->prefix_size &&
                        bytes_equal(member.data, view->prefix, view->prefix_size)))
            window = member_window(member, view->prefix_size);
        else
            window = member.size || how == PAST_PREFIX ? frame_odd_window(view, member, how) : 0;
        window |= -(uint64_t)(steps << view->shift != offset);
        hint = hint << view->tie_bits | window >> (64 - view->tie_bits);
        hint = MIN(hint, MOST_HINT);
    }
    return (uint32_t)MAX(hint, LEAST_HINT);
}

#endif
