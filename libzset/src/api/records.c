/* Writing records: scores of any number of fields, with payloads, deadlines and the cap. */
#include "plan.h"

/* The caller has checked the flags. */
NOINLINE zset_status write_record(zset *set, const zset_record *record, bool increments,
                                  uint32_t flags, write_plan *plan, zset_outcome *outcome) {
    *outcome = ZSET_UNCHANGED;
    TRY(check_record(set, record, increments, plan->keys));
    if (!increments) encode_score(set, record->member, set->arrivals, plan);
    lookup found;
    set_find_for_write(set, record->member, increments || flags ? NULL : &plan->entry, &found);
    item stored;
    const item *old = live_entry(set, &found, &stored);
    TRY(plan_record(set, record, increments, flags, old, plan));
    TRY(plan_eviction(set, &found, plan));
    if (!plan->reorders) found.target = NULL; /* which was for a new arrival number */
    if (plan->expires) {
        if (found.entry) set_remove_quietly(set, set_index_of(set, &found), 1);
    } else {
        zset_member payload = given_payload(record->payload);
        TRY(set_put(set, &found, &plan->entry, record->payload || !old ? &payload : NULL,
                    plan->reorders));
        if (plan->evicted != ZSET_ALL) set_remove_range(set, plan->evicted, 1);
    }
    if (plan->reorders) *outcome = old ? ZSET_UPDATED : ZSET_ADDED;
    return ZSET_OK;
}

static void scores_of_keys(entry_layout layout, const uint64_t *keys, zset_score *scores) {
    for (unsigned i = 0; i < field_count(layout); i++)
        scores[i] = score_of_key(is_integer_field(layout, i), keys[i]);
}

zset_status zset_put(zset *set, const zset_record *record, uint32_t flags, zset_outcome *outcome) {
    write_plan plan;
    zset_outcome what;
    TRY(check_write_flags(flags));
    zset_status status = write_record(set, record, false, flags, &plan, &what);
    if (status != ZSET_SKIPPED) TRY(status);
    if (outcome) *outcome = what;
    return ZSET_OK;
}

zset_status zset_put_incr(zset *set, const zset_record *record, uint32_t flags,
                          zset_score *result) {
    write_plan plan;
    zset_outcome what;
    TRY(check_write_flags(flags));
    TRY(write_record(set, record, true, flags, &plan, &what));
    if (result) scores_of_keys(set->layout, plan.keys, result);
    return ZSET_OK;
}

zset_status zset_put_incr_preview(const zset *set, const zset_record *record, uint32_t flags,
                                  zset_score *result) {
    write_plan plan;
    TRY(check_write_flags(flags));
    TRY(check_record(set, record, true, plan.keys));
    lookup found;
    set_find(set, record->member, &found);
    item stored;
    TRY(plan_record(set, record, true, flags, live_entry(set, &found, &stored), &plan));
    TRY(plan_eviction(set, &found, &plan));
    scores_of_keys(set->layout, plan.keys, result);
    return ZSET_OK;
}

/* ---- Payloads and deadlines alone ---- */

zset_status zset_set_payload(zset *set, zset_member member, const zset_member *payload) {
    lookup found;
    TRY(check_payload(set, payload));
    TRY(set_find_present(set, member, &found));
    item entry;
    if (!live_entry(set, &found, &entry)) return ZSET_NOT_FOUND;
    zset_member given = given_payload(payload);
    return set_put(set, &found, &entry, &given, false);
}

zset_status zset_deadline_after(const zset *set, double ttl, double *deadline) {
    TRY(check_deadline(set, ttl));
    if (set->records->time == -INFINITY) return ZSET_NO_TIME;
    *deadline = deadline_after(set->records->time, ttl);
    return ZSET_OK;
}

zset_status zset_set_deadline(zset *set, zset_member member, double deadline) {
    lookup found;
    TRY(check_deadline(set, deadline));
    TRY(set_find_present(set, member, &found));
    item entry;
    if (!live_entry(set, &found, &entry)) return ZSET_NOT_FOUND;
    if (deadline <= set->records->time) {
        set_remove_quietly(set, set_index_of(set, &found), 1);
        return ZSET_OK;
    }
    uint8_t fixed[MAX_FIXED_SIZE];
    entry.extras = memcpy(fixed, entry.extras, set->layout.tie_size);
    write_deadline(set->layout, fixed, deadline);
    return set_put(set, &found, &entry, NULL, false);
}

zset_status zset_expire(zset *set, double now, size_t limit, size_t *removed) {
    if (!set->layout.deadlines) return ZSET_NO_EXPIRY;
    if (!isfinite(now)) return ZSET_BAD_TIME;
    record_state *state = set->records;
    state->time = MAX(state->time, now);
    size_t count = UNLIKELY(state->earliest <= state->time) ? set_expire(set, limit) : 0;
    if (removed) *removed = count;
    return ZSET_OK;
}

double zset_time(const zset *set) {
    return set->has_records ? set->records->time : -INFINITY;
}
