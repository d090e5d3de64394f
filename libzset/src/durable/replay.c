/* Applying a journal's changes. Their checksums were right, but they may still be forged. */
#include "../set/totals.h"
#include "recovery.h"

static zset_status apply_put(zset *set, const logged_put *put) {
    lookup found;
    set_find_for_write(set, put->entry.member, NULL, &found);
    item old = found.entry ? entry_item(found.entry) : (item){0};
    bool reorders = !found.entry || item_compare(set->layout, &put->entry, &old) != 0;
    if (!found.entry && set->has_records && set_size(set) == set->records->max_size)
        return ZSET_JOURNAL_DAMAGED;
    if (set->arrival && reorders) {
        uint64_t arrival = set_load_arrival(set, put->entry.extras);
        if (arrival < set->arrivals) return ZSET_JOURNAL_DAMAGED;
        set->arrivals = arrival;
    }
    return set_put(set, &found, &put->entry, put->kind == CHANGE_PUT ? &put->payload : NULL,
                   reorders);
}

INTERNAL zset_status replay_flush(replay *state) {
    zset_member members[CHUNK];
    uint64_t keys[CHUNK];
    size_t count = state->count;
    if (!count) return ZSET_OK;
    state->count = 0;
    for (size_t i = 0; i < count; i++) {
        members[i] = state->waiting[i].entry.member;
        keys[i] = state->waiting[i].entry.key;
    }
    set_prefetch_writes(state->set, members, keys, count);
    for (size_t i = 0; i < count; i++) TRY(apply_put(state->set, &state->waiting[i]));
    return ZSET_OK;
}

static bool take_logged_place(const replay *state, byte_reader *in, logged_put *put) {
    return take_place(in, state->set, state->with_jobs, MAX_ARRIVALS, &put->entry, put->fixed);
}

static zset_status replay_put(replay *state, byte_reader *in, uint8_t kind) {
    logged_put *put = &state->waiting[state->count];
    put->kind = kind;
    put->payload = (zset_member){0};
    if (!take_logged_place(state, in, put) ||
        (kind == CHANGE_PUT && state->set->layout.payloads && !take_payload(in, &put->payload)))
        return ZSET_JOURNAL_DAMAGED;
    return ++state->count == CHUNK ? replay_flush(state) : ZSET_OK;
}

/* A range is named by its ends and not by ranks, since a replay drops members that had expired and
 * that a limit had left in the set. */
static bool replay_remove_range(const replay *state, byte_reader *in) {
    logged_put low, high;
    if (!take_logged_place(state, in, &low) || !take_logged_place(state, in, &high)) return false;
    size_t first = set_index_of_gap(state->set, &(search_key){low.entry, BEFORE_ITEM});
    size_t end = set_index_of_gap(state->set, &(search_key){high.entry, AFTER_ITEM});
    if (first < end) set_remove_range(state->set, first, end - first);
    return true;
}

/* The set does not keep the time, as a snapshot does not. */
static bool replay_expire(zset *set, byte_reader *in) {
    zset_member time;
    if (!set->layout.deadlines || !take_bytes(in, 8, &time) || !isfinite(load_double(time.data)))
        return false;
    set->records->time = load_double(time.data);
    set_expire(set, ZSET_ALL);
    set->records->time = -INFINITY;
    return true;
}

static bool replay_removal(const replay *state, byte_reader *in, uint8_t kind) {
    zset_member member;
    switch (kind) {
    case CHANGE_REMOVE:
        if (!take_member(in, state->set, &member)) return false;
        set_remove_member(state->set, member);
        return true;
    case CHANGE_REMOVE_RANGE: return replay_remove_range(state, in);
    case CHANGE_EXPIRE: return replay_expire(state->set, in);
    case CHANGE_CLEAR: set_clear(state->set); return true;
    default: return false;
    }
}

INTERNAL zset_status replay_record(replay *state, byte_reader body) {
    while (body.at < body.end) {
        uint8_t kind = *body.at++;
        if (kind == CHANGE_PUT || kind == CHANGE_PUT_PLACE) {
            TRY(replay_put(state, &body, kind));
            continue;
        }
        TRY(replay_flush(state));
        if (!replay_removal(state, &body, kind)) return ZSET_JOURNAL_DAMAGED;
    }
    return ZSET_OK;
}
