/* The options that zset_open is given, against those of its file. */
#include "../set/builder.h"
#include "../set/totals.h"
#include "durable.h"

/* The ZSET_GIVEN_* flags, or without any, those of the options that are not 0. */
static uint32_t given_flags(const open_request *request) {
    const zset_options *given = &request->options;
    if (request->flags & GIVEN_FLAGS) return request->flags;
    bool has_fields = given->more_field_count > 0;
    return (given->scores || has_fields ? ZSET_GIVEN_SCORES : 0) |
           (given->members ? ZSET_GIVEN_MEMBERS : 0) |
           (given->descending || has_fields ? ZSET_GIVEN_DESCENDING : 0) |
           (given->ties ? ZSET_GIVEN_TIES : 0) |
           (given->listpack_entries ? ZSET_GIVEN_LISTPACK_ENTRIES : 0) |
           (given->listpack_value ? ZSET_GIVEN_LISTPACK_VALUE : 0) |
           (given->ttl ? ZSET_GIVEN_TTL : 0) | (given->max_size ? ZSET_GIVEN_MAX_SIZE : 0) |
           (given->payloads ? ZSET_GIVEN_PAYLOADS : 0);
}

INTERNAL zset_status expect_whole_options(const open_request *request) {
    bool lacks_kinds =
        request->options.more_field_count && !(given_flags(request) & ZSET_GIVEN_SCORES);
    return lacks_kinds ? ZSET_WRONG_FIELD_COUNT : ZSET_OK;
}

static bool kinds_differ(const zset_options *given, const zset_options *stored) {
    if (given->more_field_count != stored->more_field_count) return true;
    for (int i = 0; i < stored->more_field_count; i++)
        if (given->more_fields[i].scores != stored->more_fields[i].scores) return true;
    return given->scores != stored->scores;
}

static bool directions_differ(const zset_options *given, const zset_options *stored) {
    bool one_for_all = !given->more_field_count;
    if (!one_for_all && given->more_field_count != stored->more_field_count) return true;
    for (int i = 0; i < stored->more_field_count; i++) {
        bool descending = one_for_all ? given->descending : given->more_fields[i].descending;
        if (descending != stored->more_fields[i].descending) return true;
    }
    return !given->descending != !stored->descending;
}

static bool limit_differs(int32_t given, int32_t stored, int32_t fallback) {
    return (given ? given : fallback) != stored;
}

static zset_status compare_options(const zset_options *given, const zset_options *stored,
                                   uint32_t flags) {
    const struct {
        uint32_t flag;
        bool differs;
        zset_status status;
    } checks[] = {
        {ZSET_GIVEN_SCORES, kinds_differ(given, stored), ZSET_OTHER_SCORES},
        {ZSET_GIVEN_MEMBERS, given->members != stored->members, ZSET_OTHER_MEMBERS},
        {ZSET_GIVEN_DESCENDING, directions_differ(given, stored), ZSET_OTHER_DESCENDING},
        {ZSET_GIVEN_TIES, given->ties != stored->ties, ZSET_OTHER_TIES},
        {ZSET_GIVEN_LISTPACK_ENTRIES,
         limit_differs(given->listpack_entries, stored->listpack_entries, DEFAULT_LISTPACK_ENTRIES),
         ZSET_OTHER_LISTPACK_ENTRIES},
        {ZSET_GIVEN_LISTPACK_VALUE,
         limit_differs(given->listpack_value, stored->listpack_value, DEFAULT_LISTPACK_VALUE),
         ZSET_OTHER_LISTPACK_VALUE},
        {ZSET_GIVEN_TTL, !given->ttl != !stored->ttl, ZSET_OTHER_TTL},
        {ZSET_GIVEN_PAYLOADS, given->payloads != stored->payloads, ZSET_OTHER_PAYLOADS},
    };
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (flags & checks[i].flag && checks[i].differs) return checks[i].status;
    return stored->own_clock && !given->own_clock ? ZSET_OTHER_CLOCK : ZSET_OK;
}

INTERNAL zset_status reconcile_options(zset **set, const open_request *request,
                                       reconciled *result) {
    const zset_options *given = &request->options, stored = set_options(*set);
    const uint32_t flags = given_flags(request);
    TRY(compare_options(given, &stored, flags));

    result->has_expired = false;
    if (stored.ttl && request->now) {
        (*set)->records->time = *request->now;
        result->has_expired = set_expire(*set, ZSET_ALL) > 0;
    }

    zset_options wanted = stored;
    if (flags & ZSET_GIVEN_TTL) wanted.ttl = given->ttl;
    if (flags & ZSET_GIVEN_MAX_SIZE) wanted.max_size = given->max_size;
    wanted.own_clock = stored.ttl && given->own_clock;
    if (wanted.max_size && (uint64_t)wanted.max_size < set_size(*set)) return ZSET_OVER_CAP;
    result->has_changed = wanted.ttl != stored.ttl || wanted.max_size != stored.max_size ||
                          wanted.own_clock != stored.own_clock;
    if (!result->has_changed) return ZSET_OK;

    /* A cap decides whether the set has room for the state of records, so it is made anew. */
    zset *changed;
    TRY(set_create(&wanted, &changed));
    changed->arrivals = (*set)->arrivals;
    if (stored.ttl) changed->records->time = (*set)->records->time;
    TRY(set_hand_over(changed, builder_copy(changed, *set), &changed));
    set_free(*set);
    *set = changed;
    return ZSET_OK;
}
