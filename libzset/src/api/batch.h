/* A batch of entries or of records, which acts as single writes in order. */
#ifndef ZSET_BATCH_H
#define ZSET_BATCH_H

#include "plan.h"

typedef struct {
    bool of_entries;
    union {
        const zset_entry *entries;
        const zset_record *records;
    };
    size_t count;
} batch;

INLINE zset_record record_at(const batch *all, size_t i) {
    if (!all->of_entries) return all->records[i];
    return (zset_record){all->entries[i].member, &all->entries[i].score, .field_count = 1};
}

/* `outcomes` counts how many writes had each. */
INLINE size_t writes_done(const size_t *outcomes) {
    return outcomes[ZSET_ADDED] + outcomes[ZSET_UPDATED] + outcomes[ZSET_UNCHANGED];
}

/* Whether plan_write can decide each write alone, which is quicker than plan_record. */
INLINE bool is_plain_batch(const zset *set, const batch *all) {
    return all->of_entries && !set->has_records;
}

/* ---- The rest are for a valid batch ---- */

/* The members and the first keys of up to CHUNK writes. */
INTERNAL size_t batch_split(const zset *set, const batch *all, size_t first, zset_member *members,
                            uint64_t *keys);

/* Starts loading what those writes will touch. */
INTERNAL void batch_prefetch(zset *set, const batch *all, size_t first);

/* Whether the set is empty, the batch large, and none of its writes will remove a member. */
INTERNAL bool suits_bulk(const zset *set, const batch *all, uint32_t flags);

/* It is applied whole or not at all. */
INTERNAL zset_status write_in_bulk(zset *set, const batch *all, uint32_t flags, size_t *outcomes);

INTERNAL zset_status write_watched_batch(zset *set, const batch *all, uint32_t flags,
                                         size_t *outcomes);

#endif
