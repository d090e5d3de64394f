/* Reading records into columns, and summing their scores. */
#include "../set/totals.h"
#include "../set/walk.h"

INLINE zset_status check_columns(const zset *set, const zset_columns *columns) {
    if (columns->payloads && !set->layout.payloads) return ZSET_NO_PAYLOADS;
    return columns->deadlines && !set->layout.deadlines ? ZSET_NO_EXPIRY : ZSET_OK;
}

INLINE void fill_row(entry_layout layout, zset_columns columns, size_t row, const uint8_t *stored) {
    item entry = entry_item(stored);
    if (columns.members) columns.members[row] = entry.member;
    for (unsigned i = 0; columns.scores && i < field_count(layout); i++)
        columns.scores[row * field_count(layout) + i] =
            score_of_key(is_integer_field(layout, i), item_field(layout, &entry, i));
    if (columns.payloads) columns.payloads[row] = extras_payload(layout, entry.extras);
    if (columns.deadlines) columns.deadlines[row] = item_deadline(layout, &entry);
}

static void clear_row(entry_layout layout, zset_columns columns, size_t row) {
    if (columns.members) columns.members[row] = (zset_member){0};
    for (unsigned i = 0; columns.scores && i < field_count(layout); i++)
        columns.scores[row * field_count(layout) + i] = zset_integer(0);
    if (columns.payloads) columns.payloads[row] = (zset_member){0};
    if (columns.deadlines) columns.deadlines[row] = 0;
}

zset_status zset_read_columns(const zset *set, zset_range range, uint32_t flags,
                              const zset_columns *columns, size_t capacity, size_t *count) {
    TRY(allow_flags(flags, ZSET_REVERSE));
    TRY(check_columns(set, columns));
    const entry_layout layout = set->layout;
    const zset_columns to = *columns;
    walk over = walk_range(set, (zset_range){range.first, MIN(range.count, capacity)}, flags);
    *count = over.left;
    for (size_t row = 0; over.left;) {
        block_slice slice = walk_slice(&over, ZSET_ALL);
        for (size_t end = row + slice.count; row < end; row++, slice.offsets += slice.step)
            fill_row(layout, to, row, block_at(slice.in, *slice.offsets));
    }
    return ZSET_OK;
}

zset_status zset_get_columns(const zset *set, const zset_member *members, size_t count,
                             const zset_columns *columns, uint8_t *found) {
    TRY(check_columns(set, columns));
    for (size_t i = 0; i < count; i++) TRY(set_check_member(set, members[i]));
    for (size_t row = 0; row < count;) {
        lookup some[CHUNK];
        size_t size = MIN(count - row, CHUNK);
        if (size == 1)
            some[0] = set_find(set, members[row]);
        else
            set_find_many(set, members + row, size, some);
        for (size_t i = 0; i < size; i++, row++) {
            if ((found[row] = some[i].entry != NULL))
                fill_row(set->layout, *columns, row, some[i].entry);
            else
                clear_row(set->layout, *columns, row);
        }
    }
    return ZSET_OK;
}

zset_status zset_keep_totals(zset *set) {
    if (!set->layout.totals && set->has_lanes && !skiplist_keep_totals(set->list))
        return ZSET_NO_MEMORY;
    set->layout.totals = true;
    return ZSET_OK;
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
