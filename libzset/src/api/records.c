/* Writing records: scores of any number of fields, with payloads, deadlines and the cap. */
#include "../set/totals.h"
#include "write.h"

/* What a write is about to do. */
typedef struct {
    uint64_t keys[ZSET_MAX_FIELDS];
    item entry; /* but for its payload */
    uint8_t fixed[MAX_FIXED_SIZE];
    bool reorders; /* the member is new, or its score is */
    bool expires, evicts;
} write_plan;

static zset_status check_payload(const zset *set, const zset_member *payload) {
    if (!set->layout.payloads) return ZSET_NO_PAYLOADS;
    return payload && payload->size > ZSET_MAX_PAYLOAD_SIZE ? ZSET_PAYLOAD_TOO_LONG : ZSET_OK;
}

static zset_status check_deadline(const zset *set, double deadline) {
    if (!set->layout.deadlines) return ZSET_NO_EXPIRY;
    return isnan(deadline) ? ZSET_BAD_TIME : ZSET_OK;
}

/* Sets `keys` to those of the score, or of the increment. */
INLINE zset_status check_record(const zset *set, const zset_record *record, bool increments,
                                uint64_t *keys) {
    const entry_layout layout = set->layout;
    TRY(set_check_member(set, record->member));
    if (record->field_count != field_count(layout) && !(increments && record->field_count == 1))
        return ZSET_WRONG_FIELD_COUNT;
    for (unsigned i = 0; i < record->field_count; i++)
        TRY(key_of_score(is_integer_field(layout, i), record->score[i], &keys[i]));
    for (size_t i = record->field_count; i < field_count(layout); i++) keys[i] = KEY_OF_ZERO;
    if (record->payload) TRY(check_payload(set, record->payload));
    if (record->deadline) return check_deadline(set, *record->deadline);
    bool needs_time = layout.deadlines && set->extras->ttl < INFINITY;
    return needs_time && set->extras->time == -INFINITY ? ZSET_NO_TIME : ZSET_OK;
}

/* The entry as it will be if its score is new. */
INLINE void encode_score(const zset *set, zset_member member, write_plan *plan) {
    plan->entry = (item){encode_fields(set->layout, plan->keys, plan->fixed), plan->fixed, member};
    if (set->arrival) set_store_arrival(set, plan->fixed, set->arrivals);
}

INLINE double deadline_for(const zset *set, const zset_record *record, const item *old) {
    if (record->deadline) return *record->deadline;
    if (old && set->extras->ttl == INFINITY) return item_deadline(set->layout, old);
    return set->extras->ttl == INFINITY ? INFINITY : set->extras->time + set->extras->ttl;
}

/* The last in the set's order. */
INLINE size_t index_to_evict(const zset *set) {
    return set->descending ? 0 : set_size(set) - 1;
}

/* `plan` has the record's keys, and for a write that is no increment, its entry. ZSET_SKIPPED if a
 * flag or the cap stops the write. */
INLINE zset_status plan_record(const zset *set, const zset_record *record, bool increments,
                               uint32_t flags, const lookup *found, write_plan *plan) {
    const entry_layout layout = set->layout;
    if (flags & (found->entry ? ZSET_NX : ZSET_XX)) return ZSET_SKIPPED;
    item old = found->entry ? entry_item(found->entry) : (item){0};
    if (increments) {
        for (unsigned i = 0; found->entry && i < field_count(layout); i++)
            TRY(key_increment(is_integer_field(layout, i), item_field(layout, &old, i),
                              &plan->keys[i],
                              i < record->field_count ? record->score[i] : zset_integer(0)));
        encode_score(set, record->member, plan);
    }
    int order = found->entry ? score_compare(layout, &plan->entry, &old) : 1;
    if (found->entry && is_stopped_by_order(flags, order)) return ZSET_SKIPPED;
    plan->reorders = order != 0;
    if (!plan->reorders) member_copy(plan->fixed, (zset_member){old.extras, layout.tie_size});

    plan->expires = plan->evicts = false;
    if (layout.deadlines) {
        double deadline = deadline_for(set, record, found->entry ? &old : NULL);
        write_deadline(layout, plan->fixed, deadline);
        plan->expires = deadline <= set->extras->time;
    }
    if (found->entry || plan->expires || !set->has_extras || set_size(set) < set->extras->max_size)
        return ZSET_OK;
    item last = set_item_at(set, index_to_evict(set));
    plan->evicts = (item_compare(layout, &plan->entry, &last) > 0) == set->descending;
    return plan->evicts ? ZSET_OK : ZSET_SKIPPED;
}

/* An empty payload's `data` may be NULL, but here that means none. */
INLINE zset_member given_payload(const zset_member *payload) {
    return payload->size ? *payload : (zset_member){"", 0};
}

/* The caller has checked the flags. */
NOINLINE zset_status write_record(zset *set, const zset_record *record, bool increments,
                                  uint32_t flags, write_plan *plan, zset_outcome *outcome) {
    *outcome = ZSET_UNCHANGED;
    TRY(check_record(set, record, increments, plan->keys));
    if (!increments) encode_score(set, record->member, plan);
    lookup found;
    set_find_for_write(set, record->member, increments || flags ? NULL : &plan->entry, &found);
    TRY(plan_record(set, record, increments, flags, &found, plan));
    if (!plan->reorders) found.target = NULL; /* which was for a new arrival number */
    if (plan->expires) {
        if (found.entry) set_remove_quietly(set, set_index_of(set, &found), 1);
    } else {
        zset_member payload = record->payload ? given_payload(record->payload) : (zset_member){0};
        TRY(set_put(set, &found, &plan->entry, record->payload ? &payload : NULL, plan->reorders));
        if (plan->evicts) set_remove_range(set, index_to_evict(set), 1);
    }
    if (plan->reorders) *outcome = found.entry ? ZSET_UPDATED : ZSET_ADDED;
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
    TRY(plan_record(set, record, true, flags, &found, &plan));
    scores_of_keys(set->layout, plan.keys, result);
    return ZSET_OK;
}

/* ---- Batches ---- */

zset_status zset_validate_records(const zset *set, const zset_record *records, size_t count,
                                  size_t *index) {
    for (size_t i = 0; i < count; i++) {
        uint64_t keys[ZSET_MAX_FIELDS];
        zset_status status = check_record(set, &records[i], false, keys);
        if (LIKELY(status == ZSET_OK)) continue;
        if (index) *index = i;
        return status;
    }
    return ZSET_OK;
}

static zset_status put_each(zset *set, const zset_record *records, size_t count, uint32_t flags,
                            size_t *outcomes) {
    for (size_t i = 0; i < count; i++) {
        if (i % CHUNK == 0) {
            zset_member members[CHUNK];
            uint64_t keys[CHUNK];
            size_t some = MIN(count - i, CHUNK);
            for (size_t at = 0; at < some; at++) {
                members[at] = records[i + at].member;
                TRY(key_of_score(set->integers, *records[i + at].score, &keys[at]));
            }
            set_prefetch_writes(set, members, keys, some);
        }
        zset_outcome what;
        TRY(zset_put(set, &records[i], flags, &what));
        outcomes[what]++;
    }
    return ZSET_OK;
}

zset_status zset_put_many(zset *set, const zset_record *records, size_t count, uint32_t flags,
                          size_t *added, size_t *updated, size_t *done) {
    if (done) *done = 0;
    TRY(check_write_flags(flags));
    TRY(zset_validate_records(set, records, count, NULL));
    size_t outcomes[3] = {0};
    zset_status status = put_each(set, records, count, flags, outcomes);
    report_outcomes(outcomes, added, updated, done);
    return status;
}

/* ---- Payloads and deadlines alone ---- */

zset_status zset_set_payload(zset *set, zset_member member, const zset_member *payload) {
    lookup found;
    TRY(check_payload(set, payload));
    TRY(set_find_present(set, member, &found));
    item entry = entry_item(found.entry);
    zset_member given = payload ? given_payload(payload) : (zset_member){0};
    return set_put(set, &found, &entry, &given, false);
}

zset_status zset_set_deadline(zset *set, zset_member member, double deadline) {
    lookup found;
    TRY(check_deadline(set, deadline));
    TRY(set_find_present(set, member, &found));
    if (deadline <= set->extras->time) {
        set_remove_quietly(set, set_index_of(set, &found), 1);
        return ZSET_OK;
    }
    uint8_t fixed[MAX_FIXED_SIZE];
    item entry = entry_item(found.entry);
    entry.extras = memcpy(fixed, entry.extras, set->layout.tie_size);
    write_deadline(set->layout, fixed, deadline);
    return set_put(set, &found, &entry, NULL, false);
}

zset_status zset_expire(zset *set, double now, size_t limit, size_t *removed) {
    if (!set->layout.deadlines) return ZSET_NO_EXPIRY;
    if (!isfinite(now)) return ZSET_BAD_TIME;
    set_extras *extras = set->extras;
    extras->time = MAX(extras->time, now);
    size_t count = UNLIKELY(extras->earliest <= extras->time) ? set_expire(set, limit) : 0;
    if (removed) *removed = count;
    return ZSET_OK;
}

double zset_time(const zset *set) {
    return set->has_extras ? set->extras->time : -INFINITY;
}
