/* Writing records: scores of any number of fields, with payloads, deadlines and the cap. */
#include "plan.h"

INTERNAL zset_status plan_change(zset *set, const zset_record *record, bool increments,
                                 uint32_t flags, write_plan *plan) {
    plan->outcome = ZSET_UNCHANGED;
    TRY(check_record(set, record, increments, plan->keys));
    if (!increments) encode_score(set, record->member, set->arrivals, plan);
    set_find_for_write(set, record->member, increments || flags ? NULL : &plan->entry,
                       &plan->found);
    item stored;
    const item *old = live_entry(set, &plan->found, &stored);
    TRY(plan_record(set, record, increments, flags, old, plan));
    TRY(plan_eviction(set, plan));
    plan->payload = given_payload(record->payload);
    plan->change.payload = record->payload || !old ? &plan->payload : NULL;
    plan->change.found = &plan->found;
    if (plan->change.reorders)
        plan->outcome = old ? ZSET_UPDATED : ZSET_ADDED;
    else
        plan->found.target = NULL; /* which was for a new arrival number */
    return ZSET_OK;
}

INLINE zset_status write_record(zset *set, const zset_record *record, bool increments,
                                uint32_t flags, write_plan *plan) {
    TRY(check_write_flags(flags));
    TRY(check_writable(set));
    TRY(plan_change(set, record, increments, flags, plan));
    return commit_change(set, &plan->change);
}

static void scores_of_keys(entry_layout layout, const uint64_t *keys, zset_score *scores) {
    for (unsigned i = 0; i < field_count(layout); i++)
        scores[i] = score_of_key(is_integer_field(layout, i), keys[i]);
}

zset_status zset_put(zset *set, const zset_record *record, uint32_t flags, zset_outcome *outcome) {
    write_plan plan;
    zset_status status = write_record(set, record, false, flags, &plan);
    if (status != ZSET_SKIPPED) TRY(status);
    if (outcome) *outcome = plan.outcome;
    return ZSET_OK;
}

zset_status zset_put_incr(zset *set, const zset_record *record, uint32_t flags,
                          zset_score *result) {
    write_plan plan;
    TRY(write_record(set, record, true, flags, &plan));
    if (result) scores_of_keys(set->layout, plan.keys, result);
    return ZSET_OK;
}

zset_status zset_put_incr_preview(const zset *set, const zset_record *record, uint32_t flags,
                                  zset_score *result) {
    write_plan plan;
    TRY(check_write_flags(flags));
    TRY(check_record(set, record, true, plan.keys));
    set_find(set, record->member, &plan.found);
    item stored;
    TRY(plan_record(set, record, true, flags, live_entry(set, &plan.found, &stored), &plan));
    TRY(plan_eviction(set, &plan));
    scores_of_keys(set->layout, plan.keys, result);
    return ZSET_OK;
}

/* ---- Payloads and deadlines alone ---- */

zset_status zset_set_payload(zset *set, zset_member member, const zset_member *payload) {
    lookup found;
    TRY(set_check_payload(set, payload));
    TRY(check_writable(set));
    TRY(set_find_present(set, member, &found));
    item entry;
    if (!live_entry(set, &found, &entry)) return ZSET_NOT_FOUND;
    zset_member given = given_payload(payload);
    return commit_change(set, &(set_change){&found, &entry, .payload = &given});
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
    TRY(check_writable(set));
    TRY(set_find_present(set, member, &found));
    item entry;
    if (!live_entry(set, &found, &entry)) return ZSET_NOT_FOUND;
    if (deadline <= set->records->time) return commit_change(set, &(set_change){.found = &found});
    uint8_t fixed[MAX_FIXED_SIZE];
    entry.extras = memcpy(fixed, entry.extras, set->layout.tie_size);
    write_deadline(set->layout, fixed, deadline);
    return commit_change(set, &(set_change){&found, .entry = &entry});
}

zset_status zset_expire(zset *set, double now, size_t limit, size_t *removed) {
    if (!set->layout.deadlines) return ZSET_NO_EXPIRY;
    if (!isfinite(now)) return ZSET_BAD_TIME;
    record_state *state = set->records;
    state->time = MAX(state->time, now);
    size_t count = 0;
    if (UNLIKELY(state->earliest <= state->time)) {
        note_expiry(set);
        count = set_expire(set, limit);
    }
    if (removed) *removed = count;
    return ZSET_OK;
}

double zset_time(const zset *set) {
    return set->has_records ? set->records->time : -INFINITY;
}
