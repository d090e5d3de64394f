/* Making, freeing and checking a set. */
#include "walk.h"

static bool within(int32_t value, int32_t last) {
    return value >= 0 && value <= last;
}

static bool options_are_valid(const zset_options *options) {
    const zset_allocator *allocator = options->allocator;
    if (options->more_field_count < 0 || options->more_field_count >= ZSET_MAX_FIELDS) return false;
    for (int i = 0; i < options->more_field_count; i++)
        if (!within(options->more_fields[i].scores, ZSET_INTEGER_SCORES)) return false;
    return within(options->scores, ZSET_INTEGER_SCORES) &&
           within(options->members, ZSET_INTEGER_MEMBERS) &&
           within(options->ties, ZSET_ARRIVAL_TIES) &&
           within(options->payloads, ZSET_BYTES_PAYLOADS) &&
           options->listpack_entries >= ZSET_LIMIT_ZERO &&
           options->listpack_value >= ZSET_LIMIT_ZERO && options->ttl >= 0 &&
           options->max_size >= 0 && (!allocator || (allocator->allocate && allocator->release));
}

static uint32_t limit_of_option(int32_t option, uint32_t fallback) {
    return option == ZSET_LIMIT_ZERO ? 0 : option ? (uint32_t)option : fallback;
}

static entry_layout layout_of(const zset_options *options) {
    entry_layout layout = {.field_bytes = (uint8_t)(8 * options->more_field_count),
                           .payloads = options->payloads,
                           .integer_fields = (uint8_t)options->scores,
                           .deadlines = options->ttl > 0};
    layout.tie_size = (uint8_t)(layout.field_bytes + 8 * options->ties);
    layout.fixed_size = (uint8_t)(layout.tie_size + 8 * layout.deadlines);
    for (int i = 0; i < options->more_field_count; i++) {
        zset_field field = options->more_fields[i];
        layout.integer_fields |= (uint8_t)(field.scores << (i + 1));
        layout.inverted_fields |= (uint8_t)((!field.descending != !options->descending) << (i + 1));
    }
    return layout;
}

INLINE zset_status create(const zset_options *options, bool for_jobs, zset **set) {
    if (!options_are_valid(options)) return ZSET_BAD_OPTIONS;
    entry_layout layout = layout_of(options);
    layout.fixed_size = (uint8_t)(layout.fixed_size + for_jobs * sizeof(job_state));
    bool has_records =
        layout.field_bytes || layout.payloads || layout.deadlines || options->max_size || for_jobs;
    counting_allocator memory = {options->allocator ? options->allocator : default_allocator(), 0};
    zset *fresh = counted_allocate(&memory, size_of_set(has_records));
    if (!fresh) return ZSET_NO_MEMORY;
    *fresh = (zset){
        .pool.memory = memory,
        .layout = layout,
        .listpack_entries = limit_of_option(options->listpack_entries, DEFAULT_LISTPACK_ENTRIES),
        .listpack_value = limit_of_option(options->listpack_value, DEFAULT_LISTPACK_VALUE),
        .members = (uint8_t)options->members,
        .descending = options->descending != 0,
        .arrival = options->ties == ZSET_ARRIVAL_TIES,
        .has_records = has_records,
        .is_plain = !has_records,
    };
    if (has_records)
        *fresh->records = (record_state){
            .ttl = layout.deadlines ? options->ttl : 0,
            .time = -INFINITY,
            .earliest = -INFINITY,
            .max_size = options->max_size ? (uint64_t)options->max_size : UINT64_MAX,
            .payloads = (uint8_t)options->payloads,
            .own_clock = layout.deadlines && options->own_clock,
        };
    *set = fresh;
    return ZSET_OK;
}

INTERNAL zset_status set_create(const zset_options *options, zset **set) {
    return create(options, false, set);
}

INTERNAL zset_status set_create_for_jobs(const zset_options *options, zset **set) {
    return create(options, true, set);
}

INTERNAL zset_status set_create_bare(const zset_allocator *allocator, entry_layout layout,
                                     zset **set) {
    TRY(set_create(&(zset_options){.allocator = allocator}, set));
    layout.deadlines = layout.totals = false;
    (*set)->layout = layout;
    (*set)->is_plain = false;
    return ZSET_OK;
}

INTERNAL zset_options set_options(const zset *set) {
    zset_options options = {
        .size = sizeof options,
        .scores = set_integers(set) ? ZSET_INTEGER_SCORES : ZSET_FLOAT_SCORES,
        .members = set->members,
        .descending = set->descending,
        .ties = set->arrival ? ZSET_ARRIVAL_TIES : ZSET_MEMBER_TIES,
        .listpack_entries = option_of_limit(set->listpack_entries),
        .listpack_value = option_of_limit(set->listpack_value),
        .allocator = set_allocator(set) == default_allocator() ? NULL : set_allocator(set),
        .more_field_count = field_count(set->layout) - 1,
    };
    for (unsigned i = 1; i < field_count(set->layout); i++)
        options.more_fields[i - 1] = (zset_field){
            is_integer_field(set->layout, i), set->descending != !!field_inversion(set->layout, i)};
    if (!set->has_records) return options;
    options.ttl = set->records->ttl;
    options.max_size = set->records->max_size == UINT64_MAX ? 0 : (int64_t)set->records->max_size;
    options.payloads = set->records->payloads;
    options.own_clock = set->records->own_clock;
    return options;
}

INTERNAL zset_status set_create_like(const zset *model, zset **set) {
    zset_options options = set_options(model);
    TRY(set_create(&options, set));
    (*set)->arrivals = model->arrivals;
    if (model->layout.deadlines) (*set)->records->time = model->records->time;
    return ZSET_OK;
}

INTERNAL void set_release_entries(zset *set) {
    if (set->has_lanes)
        skiplist_abandon(set->list);
    else
        listpack_free(&set->pool.memory, set->pack);
    pool_clear(&set->pool);
    set->pack = NULL;
    set->has_lanes = false;
    set->long_values = 0;
}

INTERNAL void set_free(zset *set) {
    set_release_entries(set);
    scratch_release(set_allocator(set), set, 1, size_of_set(set->has_records));
}

INTERNAL zset_status set_hand_over(zset *set, zset_status status, zset **result) {
    if (status == ZSET_OK)
        *result = set;
    else
        set_free(set);
    return status;
}

INTERNAL const char *set_check(const zset *set) {
    byte_count bytes = {0, size_of_set(set->has_records)};
    const char *problem = NULL;
    if (set->has_lanes) {
        problem = skiplist_check(set->list, &bytes);
    } else if (set->pack) {
        problem = listpack_check(set->layout, set->pack);
        bytes.other += set->pack->size;
    }
    if (problem) return problem;

    size_t long_values = 0;
    item items[CHUNK];
    walk over = walk_upward(set);
    for (size_t count; (count = walk_next(&over, items));) {
        for (size_t i = 0; i < count; i++) {
            zset_member member = items[i].member,
                        payload = extras_payload(set->layout, items[i].extras);
            long_values += (size_t)member_is_long(member) + payload_is_long(payload);
            if (member_is_long(member))
                bytes.pooled += pool_round_up(sizeof(long_value) + member.size);
            if (payload_is_long(payload))
                bytes.pooled += pool_round_up(sizeof(long_value) + payload.size);
            if (set->has_records && item_deadline(set->layout, &items[i]) < set->records->earliest)
                return "a deadline is before the earliest";
        }
    }
    if (set->has_records && set_size(set) > set->records->max_size)
        return "the set is over its cap";
    if (long_values != set->long_values) return "the count of long values is wrong";
    return pool_check(&set->pool, bytes);
}
