/* A member's rank, of each kind. */
#ifndef ZSET_RANK_H
#define ZSET_RANK_H

#include "../set/totals.h"

enum { TIED_RANKS = ZSET_SHARED | ZSET_DENSE };

INLINE zset_status check_rank_flags(const zset *set, uint32_t flags) {
    if (LIKELY(!(flags & ~ZSET_REVERSE))) return ZSET_OK;
    TRY(allow_flags(flags, ZSET_REVERSE | TIED_RANKS));
    if ((flags & TIED_RANKS) == TIED_RANKS) return ZSET_CLASHING_RANKS;
    return flags & ZSET_DENSE ? set_expect_totals(set) : ZSET_OK;
}

/* The shared or the dense rank of the entry at a position, whose index that is. */
INTERNAL size_t tied_rank(const zset *set, uint32_t flags, position at, size_t index);

INLINE size_t rank_of_found(const zset *set, const lookup *found, uint32_t flags) {
    size_t index = set_index_of(set, found);
    if (UNLIKELY(flags & TIED_RANKS))
        return tied_rank(set, flags, set_position_of(set, found), index);
    return set_mirror(set, set_downward(set, flags), index, 1);
}

#endif
