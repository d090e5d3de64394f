/* Totals and deadlines over a range, in either encoding. One block is simply read through. */
#ifndef ZSET_TOTALS_H
#define ZSET_TOTALS_H

#include "set.h"

INLINE zset_status set_expect_totals(const zset *set) {
    return set->layout.totals ? ZSET_OK : ZSET_NO_TOTALS;
}

/* These need totals. A summary's count of distinct scores is not to be used. */
INTERNAL void set_summarize(const zset *set, size_t first, size_t end, summary *sum);

/* How many distinct scores are ahead of the entry at an index. */
INTERNAL size_t set_dense_rank(const zset *set, bool downward, size_t index);

/* The index at which the sum of the first field passes the point, or the last. */
INTERNAL size_t set_seek_weight(const zset *set, weight_search *search);

/* In a set with records, the first index that is due at its time, or its size. None before `from`
 * is. */
INTERNAL size_t set_first_due(const zset *set, size_t from);

/* Removes up to `limit` members that are due at the set's time, and returns how many. */
INTERNAL size_t set_expire(zset *set, size_t limit);

#endif
