/* Summaries within one block, by reading its entries. */
#ifndef ZSET_SCAN_H
#define ZSET_SCAN_H

#include "../entry/summary.h"
#include "block.h"

/* Adds the entries from `first` up to `end` to a summary, but for its distinct scores. */
INTERNAL void block_summarize(entry_layout layout, const block *in, unsigned first, unsigned end,
                              summary *sum);

/* How many of the entries before `end` have a score that differs from the one before. `previous` is
 * the entry that precedes the block, or NULL. */
INTERNAL unsigned block_count_distinct(entry_layout layout, const block *in, unsigned end,
                                       const uint8_t *previous);

/* The first entry from `first` on whose deadline is not after `time`, or the count. */
INTERNAL unsigned block_first_due(entry_layout layout, const block *in, unsigned first,
                                  double time);

/* The entry at which the sum of the first field passes the point, or the last. */
INTERNAL unsigned block_seek_weight(entry_layout layout, const block *in, weight_search *search);

/* The earliest deadline in a block but at one index, which may be its count. */
INTERNAL double block_earliest_without(entry_layout layout, const block *in, unsigned index);

/* A field's word of floats in a block, but for the entry at one index. */
INTERNAL double block_sum_without(entry_layout layout, const block *in, unsigned index,
                                  unsigned field, unsigned word);

/* Either may be NULL, for no entry. */
INLINE bool scores_differ(entry_layout layout, const uint8_t *a, const uint8_t *b) {
    return !a || !b || entry_key(a) != entry_key(b) ||
           !bytes_equal(entry_extras(a), entry_extras(b), layout.field_bytes);
}

#endif
