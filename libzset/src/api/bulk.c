/* A large batch into an empty set, where it is quicker to sort its entries once. */
#include "../set/staging.h"
#include "batch.h"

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

/* If a flag stopped the write, this logs the row again as it was. */
static void log_row(const zset *set, const staging *stage, const staged *row,
                    const zset_member *given, bool added) {
    const item entry = staged_item(stage, row);
    const zset_member payload = staged_payload(stage, row);
    const bool has_new_payload = added || (given && payload.size == given->size);
    log_change(journal_of(set), set,
               &(set_change){.entry = &entry, .payload = has_new_payload ? &payload : NULL});
}

static zset_status stage_each(const zset *set, staging *stage, const batch *all, uint32_t flags,
                              size_t *outcomes) {
    for (size_t done = 0; done < all->count;) {
        zset_member members[CHUNK];
        uint64_t keys[CHUNK], hashes[CHUNK];
        size_t some = batch_split(set, all, done, members, keys);
        TRY(staging_prepare(stage, members, some, hashes));
        for (size_t i = 0; i < some; i++, done++) {
            zset_score buffer[ZSET_MAX_FIELDS];
            bool added;
            staged *row = staging_put(stage, members[i], hashes[i], &added);
            uint64_t arrival = set->arrivals + outcomes[ZSET_ADDED] + outcomes[ZSET_UPDATED];
            bool changes = is_plain_batch(set, all)
                               ? stage_entry(set, stage, row, added, keys[i], flags, arrival)
                               : stage_record(set, stage, row, added, record_at(all, done, buffer),
                                              flags, arrival);
            outcomes[!changes ? ZSET_UNCHANGED : added ? ZSET_ADDED : ZSET_UPDATED]++;
            if (set->has_file)
                log_row(set, stage, row, record_at(all, done, buffer).payload, added);
        }
    }
    return ZSET_OK;
}

INTERNAL bool suits_bulk(const zset *set, const batch *all, uint32_t flags) {
    if (set_size(set) || all->count <= IF_TINY(6, 128) || flags & ZSET_XX ||
        all->count > MAX_ARRIVALS - set->arrivals)
        return false;
    for (size_t i = 0; set->layout.deadlines && i < all->count; i++) {
        zset_score buffer[ZSET_MAX_FIELDS];
        zset_record record = record_at(all, i, buffer);
        if (deadline_for(set, &record, NULL) <= set->records->time) return false;
    }
    return !set->has_records || all->count <= set->records->max_size;
}

static zset_status fill_set(zset *set, staging *stage) {
    if (!set->is_watched) return staging_finish(stage, set);
    set_watch *watch = watch_lock(set);
    watch_before_fill(set);
    zset_status status = staging_finish(stage, set);
    watch_unlock(watch, watch_bytes_of(set));
    return status;
}

static zset_status stage_and_fill(zset *set, staging *stage, const batch *all, uint32_t flags,
                                  size_t *outcomes) {
    zset_status status =
        staging_init(stage, set_allocator(set), set->layout, all->count, all->count);
    if (status == ZSET_OK) status = stage_each(set, stage, all, flags, outcomes);
    TRY(append_logged(set, status));
    return undo_logged(set, fill_set(set, stage));
}

INTERNAL zset_status write_in_bulk(zset *set, const batch *all, uint32_t flags, size_t *outcomes) {
    size_t staged_outcomes[3] = {0};
    staging stage;
    TRY(begin_write(set));
    zset_status status = stage_and_fill(set, &stage, all, flags, staged_outcomes);
    staging_free(&stage);
    if (status == ZSET_OK) {
        memcpy(outcomes, staged_outcomes, sizeof staged_outcomes);
        if (set->arrival) set->arrivals += outcomes[ZSET_ADDED] + outcomes[ZSET_UPDATED];
        if (set->has_records) set->records->earliest = -INFINITY;
        set->revision++;
    }
    return end_write(set, status);
}
