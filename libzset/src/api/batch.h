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

/* Starts loading what the next CHUNK writes of a valid batch will touch. */
INTERNAL void batch_prefetch(zset *set, const batch *all, size_t first);

/* For a valid batch, in a watched set. */
INTERNAL zset_status write_watched_batch(zset *set, const batch *all, uint32_t flags,
                                         size_t *outcomes);

#endif
