#include "scan.h"

INTERNAL void block_summarize(entry_layout layout, const block *in, unsigned first, unsigned end,
                              summary *sum) {
    for (unsigned i = first; i < end; i++) {
        item entry = block_item(in, i);
        summary_add(layout, sum, &entry);
    }
}

INTERNAL unsigned block_count_distinct(entry_layout layout, const block *in, unsigned end,
                                       const uint8_t *previous) {
    unsigned count = 0;
    for (unsigned i = 0; i < end; previous = block_entry(in, i++))
        count += scores_differ(layout, previous, block_entry(in, i));
    return count;
}

INTERNAL unsigned block_first_due(entry_layout layout, const block *in, unsigned first,
                                  double time) {
    for (; first < in->count; first++) {
        item entry = block_item(in, first);
        if (item_deadline(layout, &entry) <= time) break;
    }
    return first;
}

INTERNAL unsigned block_seek_weight(entry_layout layout, const block *in, double weight) {
    unsigned index = 0;
    for (; index + 1 < in->count; index++) {
        zset_score score =
            score_of_key(is_integer_field(layout, 0), entry_key(block_entry(in, index)));
        if ((weight -= score.real + (double)score.integer) < 0) break;
    }
    return index;
}
