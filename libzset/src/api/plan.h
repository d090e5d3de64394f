/* Checking an entry or a record, and deciding what writing it will do. Nothing here changes
 * the set's entries. */
#ifndef ZSET_PLAN_H
#define ZSET_PLAN_H

#include "../durable/durable.h"
#include "../set/totals.h"

INLINE zset_status check_write_flags(uint32_t flags) {
    if (LIKELY(!flags)) return ZSET_OK;
    TRY(allow_flags(flags, ZSET_NX | ZSET_XX | ZSET_GT | ZSET_LT));
    bool clash = (flags & ZSET_NX && flags != ZSET_NX) || (flags & ZSET_GT && flags & ZSET_LT);
    return clash ? ZSET_CLASHING_FLAGS : ZSET_OK;
}

/* `order` compares the new score with the old. */
INLINE bool is_stopped_by_order(uint32_t flags, int order) {
    return UNLIKELY(flags) && ((flags & ZSET_GT && order <= 0) || (flags & ZSET_LT && order >= 0));
}

/* ---- Entries of a plain set ---- */

INLINE zset_status check_entry(const zset *set, zset_member member, zset_score score,
                               uint64_t *key) {
    TRY(set_check_member(set, member));
    return key_of_score(set_integers(set), score, key);
}

/* The key that a write would leave: `*key` itself, or, given the increment `by` that it stands for,
 * the sum. ZSET_SKIPPED if a flag stops the write. */
INLINE zset_status plan_write(const zset *set, bool present, uint64_t old, uint64_t *key,
                              const zset_score *by, uint32_t flags) {
    if (flags & (present ? ZSET_NX : ZSET_XX)) return ZSET_SKIPPED;
    if (!present) return ZSET_OK;
    if (by) TRY(key_increment(set_integers(set), old, key, *by));
    return is_stopped_by_order(flags, (*key > old) - (*key < old)) ? ZSET_SKIPPED : ZSET_OK;
}

/* ---- Records ---- */

/* What a write is about to do. */
typedef struct {
    uint64_t keys[ZSET_MAX_FIELDS];
    item entry; /* but for its payload */
    uint8_t fixed[MAX_FIXED_SIZE];
    zset_member payload;
    lookup found;
    set_change change;
    zset_outcome outcome;
} write_plan;

INLINE zset_status check_deadline(const zset *set, double deadline) {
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
    if (record->payload) TRY(set_check_payload(set, record->payload));
    if (record->deadline) return check_deadline(set, *record->deadline);
    bool needs_time = layout.deadlines && set->records->ttl < INFINITY;
    return needs_time && set->records->time == -INFINITY ? ZSET_NO_TIME : ZSET_OK;
}

/* The entry as it will be if its score is new. */
INLINE void encode_score(const zset *set, zset_member member, uint64_t arrival, write_plan *plan) {
    plan->entry = (item){encode_fields(set->layout, plan->keys, plan->fixed), plan->fixed, member};
    if (set->arrival) set_store_arrival(set, plan->fixed, arrival);
}

/* Where the sum would round to the time itself, a ttl above 0 still leaves a member alive. */
INLINE double deadline_after(double time, double ttl) {
    return UNLIKELY(time + ttl == time && ttl > 0) ? nextafter(time, INFINITY) : time + ttl;
}

INLINE double deadline_for(const zset *set, const zset_record *record, const item *old) {
    if (record->deadline) return *record->deadline;
    if (old && set->records->ttl == INFINITY) return item_deadline(set->layout, old);
    return set->records->ttl == INFINITY ? INFINITY
                                         : deadline_after(set->records->time, set->records->ttl);
}

/* Only an expiry that met its limit leaves such an entry. To a write it is absent. */
INLINE bool is_overdue(const zset *set, const item *entry) {
    return set->layout.deadlines &&
           UNLIKELY(item_deadline(set->layout, entry) <= set->records->time);
}

/* The member's entry in `old`, which it returns; or NULL. */
INLINE const item *live_entry(const zset *set, const lookup *found, item *old) {
    if (!found->entry) return NULL;
    *old = entry_item(found->entry);
    return is_overdue(set, old) ? NULL : old;
}

/* `plan` has the record's keys, and for a write that is no increment, its entry. ZSET_SKIPPED if a
 * flag stops the write. */
INLINE zset_status plan_record(const zset *set, const zset_record *record, bool increments,
                               uint32_t flags, const item *old, write_plan *plan) {
    const entry_layout layout = set->layout;
    if (flags & (old ? ZSET_NX : ZSET_XX)) return ZSET_SKIPPED;
    if (increments) {
        for (unsigned i = 0; old && i < field_count(layout); i++)
            TRY(key_increment(is_integer_field(layout, i), item_field(layout, old, i),
                              &plan->keys[i],
                              i < record->field_count ? record->score[i] : zset_integer(0)));
        encode_score(set, record->member, set->arrivals, plan);
    }
    int order = old ? score_compare(layout, &plan->entry, old) : 1;
    if (old && is_stopped_by_order(flags, order)) return ZSET_SKIPPED;
    plan->change.reorders = order != 0;
    if (!order) member_copy(plan->fixed, (zset_member){old->extras, layout.tie_size});
    if (layout.deadlines) write_deadline(layout, plan->fixed, deadline_for(set, record, old));
    plan->change.entry = is_overdue(set, &plan->entry) ? NULL : &plan->entry;
    return ZSET_OK;
}

/* A full set drops an overdue entry, or else the last in its order. ZSET_SKIPPED if that would be
 * the new one. */
INLINE zset_status plan_eviction(const zset *set, write_plan *plan) {
    size_t size = set_size(set);
    plan->change.evicts = !plan->found.entry && plan->change.entry && set->has_records &&
                          size >= set->records->max_size;
    if (!plan->change.evicts) return ZSET_OK;
    size_t index = set_first_due(set, 0);
    bool is_due = index < size;
    if (!is_due) index = set->descending ? 0 : size - 1;
    item leaving = set_item_at(set, index);
    bool precedes = item_compare(set->layout, &plan->entry, &leaving) < 0;
    plan->change.evicted_index = index + precedes;
    plan->change.evicted = leaving.member;
    return is_due || precedes != set->descending ? ZSET_OK : ZSET_SKIPPED;
}

/* Fills in the whole plan, for a caller who has checked the flags. The search may tune the set, but
 * moves no entry. Even if it fails, `outcome` is set. */
INTERNAL zset_status plan_change(zset *set, const zset_record *record, bool increments,
                                 uint32_t flags, write_plan *plan);

#endif
