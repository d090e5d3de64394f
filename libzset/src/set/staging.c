#include "staging.h"

#include "../os/random.h"
#include "sort.h"

INLINE uint32_t *home_slot(const staging *stage, uint64_t hash) {
    return stage->table + ((hash >> 32) * stage->capacity >> 31);
}

/* The slot that has the member, or the empty one where it would go. */
INLINE uint32_t *probe(const staging *stage, zset_member member, uint64_t hash) {
    uint32_t *slot = home_slot(stage, hash);
    while (*slot) {
        if (((*slot ^ (uint32_t)hash) & ~stage->number_mask) == 0 &&
            member_equal(member, staged_member(&stage->rows[(*slot & stage->number_mask) - 1])))
            break;
        if (++slot == stage->table + 2 * stage->capacity) slot = stage->table;
    }
    return slot;
}

INLINE uint32_t slot_for(const staging *stage, uint64_t hash, size_t number) {
    return ((uint32_t)hash & ~stage->number_mask) | (uint32_t)(number + 1);
}

static void release_table(staging *stage) {
    scratch_release(stage->allocator, stage->table, stage->capacity, 2 * sizeof *stage->table);
    stage->table = NULL;
}

INTERNAL void staging_free(staging *stage) {
    release_table(stage);
    scratch_release(stage->allocator, stage->rows, stage->capacity,
                    sizeof(staged) + staged_extras_size(stage));
}

static zset_status reserve_rows(staging *stage, size_t capacity) {
    staging larger = *stage;
    larger.capacity = capacity;
    larger.number_mask = (uint32_t)low_mask(bit_length(capacity));
    larger.rows =
        scratch_allocate(stage->allocator, capacity, sizeof(staged) + staged_extras_size(stage));
    larger.table = scratch_allocate(stage->allocator, capacity, 2 * sizeof *larger.table);
    if (!larger.rows || !larger.table) {
        staging_free(&larger);
        return ZSET_NO_MEMORY;
    }
    larger.extras = (uint8_t *)(larger.rows + capacity);
    memset(larger.table, 0, capacity * 2 * sizeof *larger.table);
    for (size_t done = 0; done < stage->count; done += CHUNK) {
        size_t count = MIN(stage->count - done, CHUNK);
        uint64_t hashes[CHUNK];
        for (size_t i = 0; i < count; i++) {
            hashes[i] = hash_member(&stage->secret, staged_member(&stage->rows[done + i]));
            prefetch(home_slot(&larger, hashes[i]));
        }
        for (size_t i = done; i < done + count; i++) {
            larger.rows[i] = stage->rows[i];
            *probe(&larger, staged_member(&stage->rows[i]), hashes[i - done]) =
                slot_for(&larger, hashes[i - done], i);
        }
    }
    member_copy(larger.extras,
                (zset_member){stage->extras, stage->count * staged_extras_size(stage)});
    staging_free(stage);
    *stage = larger;
    return ZSET_OK;
}

INTERNAL zset_status staging_init(staging *stage, const zset_allocator *allocator,
                                  entry_layout layout, size_t expected, size_t most) {
    *stage = (staging){allocator, layout, .secret = PUBLIC_SECRET};
    /* As in a listpack, few members need no secret. */
    if (most > ZSET_MAX_LISTPACK_ENTRIES)
        TRY(random_from_system(&stage->secret, sizeof stage->secret));
    return reserve_rows(stage, MIN(MAX(expected, 1), ZSET_MAX_MEMBERS));
}

INTERNAL zset_status staging_init_list(staging *stage, const zset_allocator *allocator,
                                       entry_layout layout, size_t most) {
    *stage = (staging){allocator, layout, .capacity = MAX(most, 1)};
    stage->rows =
        scratch_allocate(allocator, stage->capacity, sizeof(staged) + staged_extras_size(stage));
    if (!stage->rows) return ZSET_NO_MEMORY;
    stage->extras = (uint8_t *)(stage->rows + stage->capacity);
    return ZSET_OK;
}

INTERNAL zset_status staging_prepare(staging *stage, const zset_member *members, size_t count,
                                     uint64_t *hashes) {
    size_t needed = stage->count + count;
    if (needed > ZSET_MAX_MEMBERS) return ZSET_FULL;
    if (needed > stage->capacity)
        TRY(reserve_rows(stage, MAX(needed, MIN(2 * stage->capacity, ZSET_MAX_MEMBERS))));
    for (size_t i = 0; i < count; i++)
        prefetch(home_slot(stage, hashes[i] = hash_member(&stage->secret, members[i])));
    return ZSET_OK;
}

ALWAYS_INLINE staged *staging_find(const staging *stage, zset_member member, uint64_t hash) {
    uint32_t slot = *probe(stage, member, hash);
    return slot ? &stage->rows[(slot & stage->number_mask) - 1] : NULL;
}

INLINE staged *add_row(staging *stage, zset_member member) {
    ASSERT(stage->count < stage->capacity);
    size_t number = stage->count++;
    stage->rows[number] = (staged){0, member.data, (uint32_t)member.size, (uint32_t)number};
    return &stage->rows[number];
}

ALWAYS_INLINE staged *staging_put(staging *stage, zset_member member, uint64_t hash, bool *added) {
    uint32_t *slot = probe(stage, member, hash);
    if (!(*added = !*slot)) return &stage->rows[(*slot & stage->number_mask) - 1];
    *slot = slot_for(stage, hash, stage->count);
    return add_row(stage, member);
}

ALWAYS_INLINE staged *staging_append(staging *stage, const zset_member *members, size_t count) {
    for (size_t i = 0; i < count; i++) add_row(stage, members[i]);
    return stage->rows + stage->count - count;
}

INTERNAL zset_status staging_put_rows(const staging *stage, builder *build) {
    enum { AHEAD = LEAF_CAPACITY };
    for (size_t i = 0; i < stage->count; i++) {
        const staged *row = &stage->rows[i],
                     *later = &stage->rows[MIN(i + AHEAD, stage->count - 1)];
        prefetch(later->member);
        if (staged_extras_size(stage)) prefetch(staged_extras(stage, later));
        TRY(builder_put(build, staged_item(stage, row), staged_payload(stage, row)));
    }
    return ZSET_OK;
}

INTERNAL zset_status staging_finish(staging *stage, zset *set) {
    release_table(stage);
    if (!sort_staged(stage)) return ZSET_NO_MEMORY;
    builder build;
    zset_status status = builder_begin(&build, set, stage->count, false);
    return builder_finish(&build, status == ZSET_OK ? staging_put_rows(stage, &build) : status);
}
