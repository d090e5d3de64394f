/* Reading records into columns. */
#include "../set/walk.h"

INLINE zset_status check_columns(const zset *set, const zset_columns *columns) {
    if (columns->payloads && !set->layout.payloads) return ZSET_NO_PAYLOADS;
    return columns->deadlines && !set->layout.deadlines ? ZSET_NO_EXPIRY : ZSET_OK;
}

INLINE zset_score field_of(entry_layout layout, const uint8_t *stored, unsigned field) {
    item entry = {entry_key(stored), entry_extras(stored), {0}};
    return score_of_key(is_integer_field(layout, field), item_field(layout, &entry, field));
}

INLINE const uint8_t *slice_entry(block_slice slice, size_t i) {
    return block_at(slice.in, slice.offsets[(ptrdiff_t)i * slice.step]);
}

/* A column at a time, so that no loop tests what is asked for. */
INLINE void fill_rows(entry_layout layout, const zset_columns *columns, size_t row,
                      block_slice slice) {
    const size_t fields = field_count(layout);
    zset_member *members = columns->members, *payloads = columns->payloads;
    zset_score *scores = columns->scores;
    double *deadlines = columns->deadlines;
    for (size_t i = 0; members && i < slice.count; i++)
        members[row + i] = entry_member(slice_entry(slice, i));
    for (unsigned field = 0; scores && field < fields; field++)
        for (size_t i = 0; i < slice.count; i++)
            scores[(row + i) * fields + field] = field_of(layout, slice_entry(slice, i), field);
    for (size_t i = 0; payloads && i < slice.count; i++)
        payloads[row + i] = extras_payload(layout, entry_extras(slice_entry(slice, i)));
    for (size_t i = 0; deadlines && i < slice.count; i++)
        deadlines[row + i] = load_double(entry_extras(slice_entry(slice, i)) + layout.tie_size);
}

INLINE void fill_row(entry_layout layout, const zset_columns *columns, size_t row,
                     const uint8_t *stored) {
    const uint8_t *extras = entry_extras(stored);
    if (columns->members) columns->members[row] = entry_member(stored);
    for (unsigned field = 0; columns->scores && field < field_count(layout); field++)
        columns->scores[row * field_count(layout) + field] = field_of(layout, stored, field);
    if (columns->payloads) columns->payloads[row] = extras_payload(layout, extras);
    if (columns->deadlines) columns->deadlines[row] = load_double(extras + layout.tie_size);
}

static void clear_row(entry_layout layout, const zset_columns *columns, size_t row) {
    if (columns->members) columns->members[row] = (zset_member){0};
    for (unsigned i = 0; columns->scores && i < field_count(layout); i++)
        columns->scores[row * field_count(layout) + i] = zset_integer(0);
    if (columns->payloads) columns->payloads[row] = (zset_member){0};
    if (columns->deadlines) columns->deadlines[row] = 0;
}

zset_status zset_read_columns(const zset *set, zset_range range, uint32_t flags,
                              const zset_columns *columns, size_t capacity, size_t *count) {
    TRY(allow_flags(flags, ZSET_REVERSE));
    TRY(check_columns(set, columns));
    const entry_layout layout = set->layout;
    walk over = walk_range(set, (zset_range){range.first, MIN(range.count, capacity)}, flags);
    *count = over.left;
    for (size_t row = 0; over.left;) {
        block_slice slice = walk_slice(&over, ZSET_ALL);
        fill_rows(layout, columns, row, slice);
        row += slice.count;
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
        set_find_many(set, members + row, size, some);
        for (size_t i = 0; i < size; i++, row++) {
            if ((found[row] = some[i].entry != NULL))
                fill_row(set->layout, columns, row, some[i].entry);
            else
                clear_row(set->layout, columns, row);
        }
    }
    return ZSET_OK;
}
