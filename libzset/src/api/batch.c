/* Validating a batch, and writing it. */
#include "batch.h"

#include "../set/staging.h"

/* Whether plan_write can decide each write alone, which is quicker than plan_record. */
INLINE bool is_plain_batch(const zset *set, const batch *all) {
    return all->of_entries && !set->has_records;
}

INLINE zset_status validate(const zset *set, const batch *all, size_t *index) {
    for (size_t i = 0; i < all->count; i++) {
        uint64_t keys[ZSET_MAX_FIELDS];
        zset_record record = record_at(all, i);
        zset_status status = is_plain_batch(set, all)
                                 ? check_entry(set, record.member, *record.score, keys)
                                 : check_record(set, &record, false, keys);
        if (LIKELY(status == ZSET_OK)) continue;
        if (index) *index = i;
        return status;
    }
    return ZSET_OK;
}

zset_status zset_validate_entries(const zset *set, const zset_entry *entries, size_t count,
                                  size_t *index) {
    return validate(set, &(batch){true, .entries = entries, count}, index);
}

zset_status zset_validate_records(const zset *set, const zset_record *records, size_t count,
                                  size_t *index) {
    return validate(set, &(batch){false, .records = records, count}, index);
}

/* ---- Valid batches ---- */

/* The members and the first keys of up to CHUNK writes. */
static size_t split_chunk(const zset *set, const batch *all, size_t first, zset_member *members,
                          uint64_t *keys) {
    size_t count = MIN(all->count - first, CHUNK);
    for (size_t i = 0; i < count; i++) {
        zset_record record = record_at(all, first + i);
        members[i] = record.member;
        key_of_score(set_integers(set), *record.score, &keys[i]);
    }
    return count;
}

INTERNAL void batch_prefetch(zset *set, const batch *all, size_t first) {
    zset_member members[CHUNK];
    uint64_t keys[CHUNK];
    set_prefetch_writes(set, members, keys, split_chunk(set, all, first, members, keys));
}

static zset_status write_each(zset *set, const batch *all, uint32_t flags, size_t *outcomes) {
    for (size_t i = 0; i < all->count; i++) {
        zset_outcome what;
        if (i % CHUNK == 0) batch_prefetch(set, all, i);
        TRY(all->of_entries
                ? zset_add(set, all->entries[i].member, all->entries[i].score, flags, &what)
                : zset_put(set, &all->records[i], flags, &what));
        outcomes[what]++;
    }
    return ZSET_OK;
}

/* These two write into a row, which is new if `added`, and return whether its score is. */
INLINE bool stage_entry(const zset *set, const staging *stage, staged *row, bool added,
                        uint64_t key, uint32_t flags, uint64_t arrival) {
    if (plan_write(set, !added, row->key, &key, NULL, flags) != ZSET_OK ||
        (!added && key == row->key))
        return false;
    row->key = key;
    if (set->arrival) set_store_arrival(set, staged_extras(stage, row), arrival);
    return true;
}

static bool stage_record(const zset *set, const staging *stage, staged *row, bool added,
                         zset_record record, uint32_t flags, uint64_t arrival) {
    write_plan plan = {0};
    item old = staged_item(stage, row);
    check_record(set, &record, false, plan.keys);
    encode_score(set, record.member, arrival, &plan);
    if (plan_record(set, &record, false, flags, added ? NULL : &old, &plan) != ZSET_OK)
        return false;
    row->key = plan.entry.key;
    member_copy(staged_extras(stage, row), (zset_member){plan.fixed, set->layout.fixed_size});
    if (added || record.payload) staged_set_payload(stage, row, given_payload(record.payload));
    return plan.change.reorders;
}

static zset_status stage_each(const zset *set, staging *stage, const batch *all, uint32_t flags,
                              size_t *outcomes) {
    for (size_t done = 0; done < all->count;) {
        zset_member members[CHUNK];
        uint64_t keys[CHUNK], hashes[CHUNK];
        size_t some = split_chunk(set, all, done, members, keys);
        TRY(staging_prepare(stage, members, some, hashes));
        for (size_t i = 0; i < some; i++, done++) {
            bool added;
            staged *row = staging_put(stage, members[i], hashes[i], &added);
            uint64_t arrival = set->arrivals + outcomes[ZSET_ADDED] + outcomes[ZSET_UPDATED];
            bool changes =
                is_plain_batch(set, all)
                    ? stage_entry(set, stage, row, added, keys[i], flags, arrival)
                    : stage_record(set, stage, row, added, record_at(all, done), flags, arrival);
            outcomes[!changes ? ZSET_UNCHANGED : added ? ZSET_ADDED : ZSET_UPDATED]++;
        }
    }
    return ZSET_OK;
}

/* Into an empty set, it is quicker to sort a large batch once, if no write will remove a member. */
static bool suits_bulk(const zset *set, const batch *all, uint32_t flags) {
    if (set_size(set) || all->count <= IF_TINY(6, 128) || flags & ZSET_XX ||
        all->count > MAX_ARRIVALS - set->arrivals)
        return false;
    for (size_t i = 0; set->layout.deadlines && i < all->count; i++) {
        zset_record record = record_at(all, i);
        if (deadline_for(set, &record, NULL) <= set->records->time) return false;
    }
    return !set->has_records || all->count <= set->records->max_size;
}

/* It is applied whole or not at all. */
static zset_status write_in_bulk(zset *set, const batch *all, uint32_t flags, size_t *outcomes) {
    size_t staged_outcomes[3] = {0};
    staging stage;
    zset_status status =
        staging_init(&stage, set_allocator(set), set->layout, all->count, all->count);
    if (status == ZSET_OK) status = stage_each(set, &stage, all, flags, staged_outcomes);
    if (status == ZSET_OK) status = staging_finish(&stage, set);
    staging_free(&stage);
    TRY(status);
    memcpy(outcomes, staged_outcomes, sizeof staged_outcomes);
    if (set->arrival) set->arrivals += outcomes[ZSET_ADDED] + outcomes[ZSET_UPDATED];
    if (set->has_records) set->records->earliest = -INFINITY;
    set->revision++;
    return ZSET_OK;
}

static zset_status write_batch(zset *set, const batch *all, uint32_t flags, size_t *added,
                               size_t *updated, size_t *done) {
    if (done) *done = 0;
    TRY(check_write_flags(flags));
    TRY(all->of_entries ? zset_validate_entries(set, all->entries, all->count, NULL)
                        : zset_validate_records(set, all->records, all->count, NULL));
    size_t outcomes[3] = {0};
    zset_status status = set->is_watched ? write_watched_batch(set, all, flags, outcomes)
                         : suits_bulk(set, all, flags) ? write_in_bulk(set, all, flags, outcomes)
                                                       : write_each(set, all, flags, outcomes);
    if (added) *added = outcomes[ZSET_ADDED];
    if (updated) *updated = outcomes[ZSET_UPDATED];
    if (done) *done = writes_done(outcomes);
    return status;
}

zset_status zset_add_batch(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                           size_t *added, size_t *updated, size_t *done) {
    return write_batch(set, &(batch){true, .entries = entries, count}, flags, added, updated, done);
}

zset_status zset_add_many(zset *set, const zset_entry *entries, size_t count, uint32_t flags,
                          size_t *added, size_t *updated) {
    return zset_add_batch(set, entries, count, flags, added, updated, NULL);
}

zset_status zset_put_many(zset *set, const zset_record *records, size_t count, uint32_t flags,
                          size_t *added, size_t *updated, size_t *done) {
    return write_batch(set, &(batch){false, .records = records, count}, flags, added, updated,
                       done);
}
