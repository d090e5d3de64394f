/* Filling an empty set from long arrays, on the guess that no member is repeated.
 *
 * Staging every row would take more memory than the set. So only their indexes are sorted, and only
 * into parts: ranges of keys with few enough rows for the cache. One part at a time is then staged,
 * sorted and appended. The set's own dict finds any repeat. */
#include "../set/builder.h"
#include "../set/sort.h"
#include "batch.h"

enum { DIGIT_BITS = IF_TINY(3, 16), DIGITS = 1 << DIGIT_BITS, PART_ROWS = IF_TINY(4, 8192) };

typedef struct {
    uint64_t low;
    unsigned shift;
    size_t part_count, largest_part;
    uint32_t part_of_digit[DIGITS]; /* at first, each digit's count */
    uint32_t ends[DIGITS];          /* of each part in `indexes`; at first, its start */
    uint32_t indexes[];
} partition;

INLINE uint64_t key_at_row(const zset *set, const batch *all, size_t i) {
    zset_score buffer[ZSET_MAX_FIELDS];
    uint64_t key = 0;
    key_of_score(set_integers(set), *array_score(&all->scores, i, buffer), &key);
    return key;
}

INLINE size_t digit_at_row(const partition *parts, const zset *set, const batch *all, size_t i) {
    return (size_t)((key_at_row(set, all, i) - parts->low) >> parts->shift);
}

/* Digits divide the keys' range evenly. Keys seldom do, so a part is as many digits as it needs. */
static void partition_rows(partition *parts, const zset *set, batch all) {
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < all.count; i++) {
        uint64_t key = key_at_row(set, &all, i);
        low = MIN(low, key);
        high = MAX(high, key);
    }
    memset(parts, 0, sizeof *parts);
    parts->low = low;
    parts->shift = MAX(bit_length(high - low), DIGIT_BITS) - DIGIT_BITS;
    for (size_t i = 0; i < all.count; i++)
        parts->part_of_digit[digit_at_row(parts, set, &all, i)]++;

    for (size_t digit = 0, start = 0, size; digit < DIGITS; start += size) {
        for (size = 0; digit < DIGITS && size < PART_ROWS; digit++) {
            size += parts->part_of_digit[digit];
            parts->part_of_digit[digit] = (uint32_t)parts->part_count;
        }
        parts->ends[parts->part_count++] = (uint32_t)start;
        parts->largest_part = MAX(parts->largest_part, size);
    }
    for (size_t i = 0; i < all.count; i++)
        parts->indexes[parts->ends[parts->part_of_digit[digit_at_row(parts, set, &all, i)]]++] =
            (uint32_t)i;
}

typedef struct {
    staging stage;
    staged *spare;
    uint8_t (*packed)[8];
} part_rows;

INLINE void prefetch_row(const batch *all, size_t i) {
    const zset_score_array *scores = &all->scores;
    prefetch(all->members.integers ? (const void *)(all->members.integers + i)
                                   : all->members.members + i);
    if (scores->count == 1) return;
    prefetch(scores->scores  ? (const void *)(scores->scores + i)
             : scores->reals ? (const void *)(scores->reals + i)
                             : scores->integers + i);
}

static void stage_part(part_rows *part, const zset *set, batch all, const uint32_t *indexes,
                       size_t count) {
    enum { AHEAD = 24 };
    part->stage.count = 0;
    for (size_t i = 0; i < count; i++) {
        prefetch_row(&all, indexes[MIN(i + AHEAD, count - 1)]);
        zset_member member = array_member(&all.members, indexes[i], part->packed[i]);
        staged *row = staging_append(&part->stage, &member, 1);
        row->key = key_at_row(set, &all, indexes[i]);
        if (set->arrival)
            set_store_arrival(set, staged_extras(&part->stage, row), set->arrivals + indexes[i]);
    }
}

static zset_status append_parts(builder *build, const batch *all, const partition *parts,
                                part_rows *part) {
    for (size_t i = 0, start = 0; i < parts->part_count; start = parts->ends[i++]) {
        stage_part(part, build->set, *all, parts->indexes + start, parts->ends[i] - start);
        if (!sort_staged_with(&part->stage, part->spare)) return ZSET_CORRUPT;
        TRY(staging_put_rows(&part->stage, build));
        TRY(builder_flush(build));
    }
    return ZSET_OK;
}

static zset_status fill_from_parts(zset *set, const batch *all, const partition *parts) {
    const size_t row_size = sizeof(staged) + 8;
    part_rows part = {.spare = scratch_allocate(set_allocator(set), parts->largest_part, row_size)};
    if (!part.spare) return ZSET_NO_MEMORY;
    part.packed = (uint8_t(*)[8])(part.spare + parts->largest_part);
    builder build;
    zset_status status = builder_begin(&build, set, all->count, true);
    if (status == ZSET_OK)
        status =
            staging_init_list(&part.stage, set_allocator(set), set->layout, parts->largest_part);
    if (status == ZSET_OK) status = append_parts(&build, all, parts, &part);
    staging_free(&part.stage);
    scratch_release(set_allocator(set), part.spare, parts->largest_part, row_size);
    return builder_finish(&build, status);
}

INTERNAL zset_status write_distinct_in_bulk(zset *set, const batch *all) {
    if (all->count > ZSET_MAX_MEMBERS) return ZSET_SKIPPED;
    const size_t words = sizeof(partition) / sizeof(uint32_t) + all->count;
    partition *parts = scratch_allocate(set_allocator(set), words, sizeof(uint32_t));
    if (!parts) return ZSET_NO_MEMORY;
    partition_rows(parts, set, *all);
    zset_status status = fill_from_parts(set, all, parts);
    scratch_release(set_allocator(set), parts, words, sizeof(uint32_t));
    if (status != ZSET_OK) return status == ZSET_CORRUPT ? ZSET_SKIPPED : status;
    if (set->arrival) set->arrivals += all->count;
    set->revision++;
    return ZSET_OK;
}
