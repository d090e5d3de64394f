/* Turning totals on, and summing scores. */
#include "../set/totals.h"
#include "../set/watch.h"

zset_status zset_keep_totals(zset *set) {
    if (set->layout.totals) return ZSET_OK;
    set_watch *watch = set->is_watched ? watch_lock(set) : NULL;
    set->layout.totals = !set->has_lanes || skiplist_keep_totals(set->list);
    set_update_is_plain(set);
    if (watch) watch_unlock(watch, 0);
    return set->layout.totals ? ZSET_OK : ZSET_NO_MEMORY;
}

zset_status zset_sum(const zset *set, zset_range range, uint32_t flags, zset_score *sums) {
    TRY(allow_flags(flags, ZSET_REVERSE));
    TRY(set_expect_totals(set));
    size_t count = set_clamp(set, range);
    size_t first = count ? set_mirror(set, set_downward(set, flags), range.first, count) : 0;
    summary sum;
    zset_score fields[ZSET_MAX_FIELDS];
    set_summarize(set, first, first + count, &sum);
    for (unsigned i = 0; i < field_count(set->layout); i++)
        TRY(summary_sum(set->layout, &sum, i, &fields[i]));
    memcpy(sums, fields, field_count(set->layout) * sizeof *sums);
    return ZSET_OK;
}
