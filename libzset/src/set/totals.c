#include "totals.h"

#include "../block/scan.h"

INTERNAL void set_summarize(const zset *set, size_t first, size_t end, summary *sum) {
    summary_clear(set->layout, sum);
    if (first == end) return;
    if (set->has_lanes)
        skiplist_summarize(set->list, first, end, sum);
    else
        block_summarize(set->layout, set->pack, (unsigned)first, (unsigned)end, sum);
}

/* In the entries up to an index, with it. */
static size_t count_distinct(const zset *set, size_t last) {
    return set->has_lanes ? skiplist_count_distinct(set->list, set_seek(set, last))
                          : block_count_distinct(set->layout, set->pack, (unsigned)last + 1, NULL);
}

INTERNAL size_t set_dense_rank(const zset *set, bool downward, size_t index) {
    size_t count = count_distinct(set, index);
    return downward ? count_distinct(set, set_size(set) - 1) - count : count - 1;
}

INTERNAL size_t set_seek_weight(const zset *set, weight_search *search) {
    return set->has_lanes ? skiplist_seek_weight(set->list, search)
                          : block_seek_weight(set->layout, set->pack, search);
}

INTERNAL size_t set_first_due(const zset *set, size_t from) {
    double time = set->records->time;
    if (!set->layout.deadlines || set->records->earliest > time) return set_size(set);
    if (set->has_lanes) return skiplist_first_due(set->list, time);
    return set->pack ? block_first_due(set->layout, set->pack, (unsigned)from, time) : 0;
}

static double earliest_deadline(const zset *set) {
    if (set->has_lanes) return skiplist_earliest(set->list);
    summary sum;
    set_summarize(set, 0, set_size(set), &sum);
    return sum.words[EARLIEST].real;
}

INTERNAL size_t set_expire(zset *set, size_t limit) {
    record_state *state = set->records;
    size_t removed = 0;
    for (size_t first = 0, count; removed < limit; removed += count) {
        if ((first = set_first_due(set, first)) >= set_size(set)) break;
        position at = set_seek(set, first);
        for (count = 1; count < limit - removed && at.index + count < at.in->count; count++) {
            item next = block_item(at.in, at.index + (unsigned)count);
            if (item_deadline(set->layout, &next) > state->time) break;
        }
        set_remove_quietly(set, first, count);
    }
    state->earliest = earliest_deadline(set);
    return removed;
}
