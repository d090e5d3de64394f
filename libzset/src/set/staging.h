/* Entries that come in any order, on their way to a builder. They are rows in an array, with a hash
 * table of their own for members that may come again, and are sorted once at the end. Members are
 * borrowed, and must stay where they are until then. */
#ifndef ZSET_STAGING_H
#define ZSET_STAGING_H

#include "builder.h"

typedef struct {
    uint64_t key;
    const void *member;
    uint32_t size;
    uint32_t number; /* in the order that they came, which finds its extras after sorting */
} staged;

typedef struct {
    const zset_allocator *allocator;
    entry_layout layout;
    size_t count, capacity;
    staged *rows;
    uint8_t *extras; /* for each row, the fixed ones and then a zset_member for its payload */

    /* Linear probing, in twice `capacity` slots. Each is 0, or [ hash bits | row's number + 1 ]. */
    uint32_t *table;
    uint32_t number_mask;
    hash_secret secret;
} staging;

/* With room for `expected` entries, of `most` in all. Call staging_free either way. */
INTERNAL zset_status staging_init(staging *stage, const zset_allocator *allocator,
                                  entry_layout layout, size_t expected, size_t most);

/* The same without the table, for rows that are only appended. */
INTERNAL zset_status staging_init_list(staging *stage, const zset_allocator *allocator,
                                       entry_layout layout, size_t most);
INTERNAL void staging_free(staging *stage);

/* Makes room for up to CHUNK more members, hashes them, and starts loading their slots. */
INTERNAL zset_status staging_prepare(staging *stage, const zset_member *members, size_t count,
                                     uint64_t *hashes);

/* A prepared member's row, or NULL. */
ALWAYS_INLINE staged *staging_find(const staging *stage, zset_member member, uint64_t hash);

/* The same, but one that is absent is added, for the caller to give a key and extras. */
ALWAYS_INLINE staged *staging_put(staging *stage, zset_member member, uint64_t hash, bool *added);

/* Adds rows for members that will not come again, and for which there is room. Returns the first.
 */
ALWAYS_INLINE staged *staging_append(staging *stage, const zset_member *members, size_t count);

/* For rows that are sorted. */
INTERNAL zset_status staging_put_rows(const staging *stage, builder *build);

/* Sorts the rows and fills an empty set, which on failure stays as it was. */
INTERNAL zset_status staging_finish(staging *stage, zset *set);

INLINE zset_member staged_member(const staged *row) {
    return (zset_member){row->member, row->size};
}

INLINE size_t staged_extras_size(const staging *stage) {
    return stage->layout.fixed_size + stage->layout.payloads * sizeof(zset_member);
}

INLINE uint8_t *staged_extras(const staging *stage, const staged *row) {
    return stage->extras + row->number * staged_extras_size(stage);
}

INLINE item staged_item(const staging *stage, const staged *row) {
    return (item){row->key, staged_extras(stage, row), staged_member(row)};
}

INLINE zset_member staged_payload(const staging *stage, const staged *row) {
    zset_member payload = {0};
    if (stage->layout.payloads)
        memcpy(&payload, staged_extras(stage, row) + stage->layout.fixed_size, sizeof payload);
    return payload;
}

INLINE void staged_set_payload(const staging *stage, const staged *row, zset_member payload) {
    if (stage->layout.payloads)
        memcpy(staged_extras(stage, row) + stage->layout.fixed_size, &payload, sizeof payload);
}

#endif
