/* Validating a batch, and writing it. */
#include "batch.h"

/* `form` is the batch's, as a constant, so that the loop does not test it. */
INLINE zset_status validate_as(batch_form form, const zset *set, batch all, size_t *index) {
    all.form = form;
    const bool is_plain = is_plain_batch(set, &all);
    for (size_t i = 0; i < all.count; i++) {
        uint64_t keys[ZSET_MAX_FIELDS];
        zset_score buffer[ZSET_MAX_FIELDS];
        zset_record record = record_at(&all, i, buffer);
        zset_status status = is_plain ? check_entry(set, record.member, *record.score, keys)
                                      : check_record(set, &record, all.increments, keys);
        if (LIKELY(status == ZSET_OK)) continue;
        if (index) *index = i;
        return status;
    }
    return ZSET_OK;
}

INTERNAL zset_status batch_validate(const zset *set, const batch *all, size_t *index) {
    if (all->form == OF_ENTRIES) return validate_as(OF_ENTRIES, set, *all, index);
    if (all->form == OF_RECORDS) return validate_as(OF_RECORDS, set, *all, index);
    return validate_as(OF_ARRAYS, set, *all, index);
}

zset_status zset_validate_entries(const zset *set, const zset_entry *entries, size_t count,
                                  size_t *index) {
    return batch_validate(set, &(batch){OF_ENTRIES, count, .entries = entries}, index);
}

zset_status zset_validate_records(const zset *set, const zset_record *records, size_t count,
                                  size_t *index) {
    return batch_validate(set, &(batch){OF_RECORDS, count, .records = records}, index);
}

/* ---- Valid batches ---- */

INTERNAL size_t batch_split(const zset *set, const batch *all, size_t first, zset_member *members,
                            uint64_t *keys) {
    size_t count = MIN(all->count - first, CHUNK);
    for (size_t i = 0; i < count; i++) {
        zset_score buffer[ZSET_MAX_FIELDS];
        zset_record record = record_at(all, first + i, buffer);
        members[i] = record.member;
        key_of_score(set_integers(set), *record.score, &keys[i]);
    }
    return count;
}

INTERNAL void batch_prefetch(zset *set, const batch *all, size_t first) {
    zset_member members[CHUNK];
    uint64_t keys[CHUNK];
    if (set->has_lanes && skiplist_exceeds_cache(set->list))
        set_prefetch_writes(set, members, keys, batch_split(set, all, first, members, keys));
}

static zset_status write_each(zset *set, const batch *all, uint32_t flags, size_t *outcomes) {
    const bool is_plain = is_plain_batch(set, all);
    for (size_t i = 0; i < all->count; i++) {
        zset_score buffer[ZSET_MAX_FIELDS];
        zset_outcome what;
        if (i % CHUNK == 0) batch_prefetch(set, all, i);
        const zset_record record = record_at(all, i, buffer);
        TRY(is_plain ? zset_add(set, record.member, *record.score, flags, &what)
                     : zset_put(set, &record, flags, &what));
        outcomes[what]++;
    }
    return ZSET_OK;
}

INTERNAL zset_status batch_write(zset *set, const batch *all, uint32_t flags, size_t *outcomes) {
    if (suits_bulk(set, all, flags)) return write_in_bulk(set, all, flags, outcomes);
    return (set->is_watched ? write_watched_batch : write_each)(set, all, flags, outcomes);
}

static zset_status write_batch(zset *set, const batch *all, uint32_t flags, size_t *added,
                               size_t *updated, size_t *done) {
    if (done) *done = 0;
    TRY(check_write_flags(flags));
    TRY(batch_validate(set, all, NULL));
    size_t outcomes[3] = {0};
    zset_status status = batch_write(set, all, flags, outcomes);
    if (added) *added = outcomes[ZSET_ADDED];
    if (updated) *updated = outcomes[ZSET_UPDATED];
    if (done) *done = writes_done(outcomes);
    return status;
}

zset_status zset_add_batch(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                           size_t *added, size_t *updated, size_t *done) {
    return write_batch(set, &(batch){OF_ENTRIES, count, .entries = entries}, flags, added, updated,
                       done);
}

zset_status zset_add_many(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                          size_t *added, size_t *updated) {
    return zset_add_batch(set, entries, count, flags, added, updated, NULL);
}

zset_status zset_put_many(zset *set, const zset_record *records, size_t count, uint32_t flags,
                          size_t *added, size_t *updated, size_t *done) {
    return write_batch(set, &(batch){OF_RECORDS, count, .records = records}, flags, added, updated,
                       done);
}
