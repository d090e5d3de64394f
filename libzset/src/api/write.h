/* What the writes of entries and of records share. */
#ifndef ZSET_WRITE_H
#define ZSET_WRITE_H

#include "../util/base.h"

INLINE zset_status check_write_flags(uint32_t flags) {
    if (LIKELY(!flags)) return ZSET_OK;
    TRY(allow_flags(flags, ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT));
    bool clash = (flags & ZSET_NX && flags != ZSET_NX) || (flags & ZSET_GT && flags & ZSET_LT);
    return clash ? ZSET_CLASHING_FLAGS : ZSET_OK;
}

/* `order` compares the new score with the old. */
INLINE bool is_stopped_by_order(uint32_t flags, int order) {
    return UNLIKELY(flags) && ((flags & ZSET_GT && order <= 0) || (flags & ZSET_LT && order >= 0));
}

/* `outcomes` counts how many writes of a batch had each. */
INLINE void report_outcomes(const size_t outcomes[3], size_t *added, size_t *updated,
                            size_t *done) {
    if (added) *added = outcomes[ZSET_ADDED];
    if (updated) *updated = outcomes[ZSET_UPDATED];
    if (done) *done = outcomes[ZSET_UNCHANGED] + outcomes[ZSET_ADDED] + outcomes[ZSET_UPDATED];
}

#endif
