#include "rehearsal.h"

#include "../set/walk.h"

static zset_status copy_entry(zset *scratch, item entry) {
    const zset_member mark = {"", 0};
    lookup found;
    set_find_many(scratch, &entry.member, 1, &found);
    return found.entry ? ZSET_OK : set_put(scratch, &found, &entry, &mark, false);
}

static zset_status copy_members(zset *scratch, const zset *set, const batch *all) {
    for (size_t done = 0, count; set_size(set) && done < all->count; done += count) {
        zset_member members[CHUNK];
        lookup found[CHUNK];
        count = batch_members(all, done, members);
        set_find_many(set, members, count, found);
        for (size_t i = 0; i < count; i++)
            if (found[i].entry) TRY(copy_entry(scratch, entry_item(found[i].entry)));
    }
    return ZSET_OK;
}

/* Each of k writes moves or evicts one entry at most, so the last k are all that the cap can reach.
 * But it takes an overdue entry first, and that may be anywhere. */
static zset_status copy_evictable(zset *scratch, const zset *set, size_t writes) {
    if (!may_evict(set, writes)) return ZSET_OK;
    size_t size = set_size(set), count = set_first_due(set, 0) < size ? size : MIN(writes, size);
    item items[CHUNK];
    walk over = walk_from(set, set->descending ? 0 : size - count, count, false);
    for (size_t some; (some = walk_next(&over, items));)
        for (size_t i = 0; i < some; i++) TRY(copy_entry(scratch, items[i]));
    scratch->records->max_size -= size - set_size(scratch);
    return ZSET_OK;
}

INTERNAL zset_status rehearsal_set(const zset *set, const batch *all, zset **scratch) {
    zset *fresh;
    TRY(set_create_like(set, &fresh));
    zset_status status = copy_members(fresh, set, all);
    if (status == ZSET_OK) status = copy_evictable(fresh, set, all->count);
    return set_hand_over(fresh, status, scratch);
}

static zset_status rehearse_write(zset *scratch, journal *log, zset_record record, bool increments,
                                  uint32_t flags, bool *is_invalid) {
    const zset_member *payload = record.payload;
    write_plan plan;
    record.payload = NULL;
    zset_status status = plan_change(scratch, &record, increments, flags, &plan);
    *is_invalid = status != ZSET_OK && status != ZSET_SKIPPED;
    if (status != ZSET_OK) return *is_invalid ? status : ZSET_OK;

    set_change logged = plan.change;
    zset_member given = given_payload(payload);
    if (payload) logged.payload = &given;
    if (log &&
        (payload || !logged.entry || !set_has_already(scratch, logged.found, logged.entry, NULL)))
        log_change(log, scratch, &logged);
    return set_apply(scratch, &plan.change);
}

INTERNAL zset_status rehearse(zset *scratch, const zset *set, const batch *all, uint32_t flags,
                              uint64_t *ends, size_t *failed) {
    journal *log = journal_of(set);
    for (size_t i = 0; i < all->count; i++) {
        zset_score buffer[ZSET_MAX_FIELDS];
        bool is_invalid;
        if (i % CHUNK == 0) batch_prefetch(scratch, all, i);
        zset_status status = rehearse_write(scratch, log, record_at(all, i, buffer),
                                            all->increments, flags, &is_invalid);
        if (is_invalid) *failed = i;
        TRY(status);
        if (ends) ends[i] = record_size(log);
    }
    return ZSET_OK;
}
