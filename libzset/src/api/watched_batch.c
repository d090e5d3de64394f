/* A batch in a durable set.
 *
 * All its effects are appended before any is applied, but each depends on those before it, through
 * flags, repeated members and the cap. So the batch is first rehearsed, on a scratch set that has
 * every entry that it could meet. */
#include "../set/walk.h"
#include "batch.h"

/* It has no payloads, since no write depends on one. */
static zset_status copy_entry(zset *scratch, item entry) {
    lookup found;
    set_find_many(scratch, &entry.member, 1, &found);
    return found.entry ? ZSET_OK : set_put(scratch, &found, &entry, NULL, false);
}

static zset_status copy_members(zset *scratch, const zset *set, const batch *all) {
    for (size_t done = 0, count; set_size(set) && done < all->count; done += count) {
        zset_member members[CHUNK];
        lookup found[CHUNK];
        count = MIN(all->count - done, CHUNK);
        for (size_t i = 0; i < count; i++) members[i] = record_at(all, done + i).member;
        set_find_many(set, members, count, found);
        for (size_t i = 0; i < count; i++)
            if (found[i].entry) TRY(copy_entry(scratch, entry_item(found[i].entry)));
    }
    return ZSET_OK;
}

/* Each of k writes moves or evicts one entry at most, so the last k are all that the cap can reach.
 * But it takes an overdue entry first, and that may be anywhere. */
static zset_status copy_evictable(zset *scratch, const zset *set, size_t writes) {
    size_t size = set_size(set);
    if (!set->has_records || set->records->max_size - size >= writes) return ZSET_OK;
    size_t count = set_first_due(set, 0) < size ? size : MIN(writes, size);
    item items[CHUNK];
    walk over = walk_from(set, set->descending ? 0 : size - count, count, false);
    for (size_t some; (some = walk_next(&over, items));)
        for (size_t i = 0; i < some; i++) TRY(copy_entry(scratch, items[i]));
    scratch->records->max_size -= size - set_size(scratch);
    return ZSET_OK;
}

/* `ends` gets the size of the journal's record after each write. */
static zset_status rehearse(zset *scratch, const zset *set, const batch *all, uint32_t flags,
                            uint64_t *ends) {
    journal *log = journal_of(set);
    TRY(copy_members(scratch, set, all));
    TRY(copy_evictable(scratch, set, all->count));
    for (size_t i = 0; i < all->count; ends[i++] = record_size(log)) {
        zset_record record = record_at(all, i);
        const zset_member *payload = record.payload;
        write_plan plan;
        record.payload = NULL;
        if (i % CHUNK == 0) batch_prefetch(scratch, all, i);
        if (plan_change(scratch, &record, false, flags, &plan) != ZSET_OK) continue;

        set_change logged = plan.change;
        zset_member given = given_payload(payload);
        if (payload) logged.payload = &given;
        if (payload || !logged.entry || !set_has_already(scratch, logged.found, logged.entry, NULL))
            log_change(log, set, &logged);
        TRY(set_apply(scratch, &plan.change));
    }
    return ZSET_OK;
}

static zset_status log_batch(const zset *set, const batch *all, uint32_t flags, uint64_t *ends) {
    zset_options options = set_options(set);
    zset *scratch;
    options.payloads = ZSET_WITHOUT_PAYLOADS;
    TRY(set_create(&options, &scratch));
    scratch->arrivals = set->arrivals;
    if (scratch->has_records) scratch->records->time = set->records->time;
    zset_status status = rehearse(scratch, set, all, flags, ends);
    set_free(scratch);
    return status;
}

static zset_status apply_batch(zset *set, const batch *all, uint32_t flags, size_t *outcomes) {
    for (size_t i = 0; i < all->count; i++) {
        const zset_record record = record_at(all, i);
        write_plan plan;
        if (i % CHUNK == 0) batch_prefetch(set, all, i);
        if (plan_change(set, &record, false, flags, &plan) == ZSET_OK)
            TRY(set_apply(set, &plan.change));
        outcomes[plan.outcome]++;
    }
    return ZSET_OK;
}

static zset_status log_and_apply_batch(zset *set, const batch *all, uint32_t flags,
                                       size_t *outcomes, uint64_t *ends) {
    journal *log = journal_of(set);
    zset_status status = log_batch(set, all, flags, ends);
    if (status != ZSET_OK) {
        record_abandon(log);
        return status;
    }
    if (!record_size(log))
        return apply_batch(set, all, flags, outcomes); /* which changes nothing */
    TRY(record_append(log));
    status = apply_batch(set, all, flags, outcomes);
    if (status != ZSET_OK)
        record_shorten(log, writes_done(outcomes) ? ends[writes_done(outcomes) - 1] : 0);
    return status;
}

INTERNAL zset_status write_watched_batch(zset *set, const batch *all, uint32_t flags,
                                         size_t *outcomes) {
    if (!set->has_file) return end_write(set, apply_batch(set, all, flags, outcomes));
    if (!all->count) return check_writable(set);
    uint64_t *ends = scratch_allocate(set_allocator(set), all->count, sizeof *ends);
    zset_status status = ends ? begin_write(set) : ZSET_NO_MEMORY;
    if (status == ZSET_OK)
        status = end_write(set, log_and_apply_batch(set, all, flags, outcomes, ends));
    scratch_release(set_allocator(set), ends, all->count, sizeof *ends);
    return status;
}
