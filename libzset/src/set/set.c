/* Making, freeing and checking a set. */
#include "walk.h"

enum { DEFAULT_LISTPACK_ENTRIES = 128, DEFAULT_LISTPACK_VALUE = 64 };

static bool within(int32_t value, int32_t last) {
    return value >= 0 && value <= last;
}

static bool options_are_valid(const zset_options *options) {
    const zset_allocator *allocator = options->allocator;
    return within(options->scores, ZSET_INTEGER_SCORES) &&
           within(options->members, ZSET_INTEGER_MEMBERS) &&
           within(options->ties, ZSET_ARRIVAL_TIES) &&
           options->listpack_entries >= ZSET_LIMIT_ZERO &&
           options->listpack_value >= ZSET_LIMIT_ZERO &&
           (!allocator || (allocator->allocate && allocator->release));
}

static uint32_t limit_of_option(int32_t option, uint32_t fallback) {
    return option == ZSET_LIMIT_ZERO ? 0 : option ? (uint32_t)option : fallback;
}

INTERNAL zset_status set_create(const zset_options *options, zset **set) {
    if (!options_are_valid(options)) return ZSET_BAD_OPTIONS;

    bool arrival = options->ties == ZSET_ARRIVAL_TIES;
    const zset model = {
        .pool.memory.allocator = options->allocator ? options->allocator : default_allocator(),
        .listpack_entries = limit_of_option(options->listpack_entries, DEFAULT_LISTPACK_ENTRIES),
        .listpack_value = limit_of_option(options->listpack_value, DEFAULT_LISTPACK_VALUE),
        .layout = entry_layout_of(arrival ? sizeof(uint64_t) : 0),
        .members = (uint8_t)options->members,
        .integers = options->scores == ZSET_INTEGER_SCORES,
        .descending = options->descending,
        .arrival = arrival,
    };
    return set_create_like(&model, set);
}

INTERNAL zset_status set_create_like(const zset *model, zset **set) {
    counting_allocator memory = {set_allocator(model), 0};
    zset *fresh = counted_allocate(&memory, sizeof *fresh);
    if (!fresh) return ZSET_NO_MEMORY;
    *fresh = *model;
    fresh->pack = NULL;
    fresh->pool = (pool){memory, NULL};
    fresh->revision = fresh->long_members = 0;
    fresh->outgrown = fresh->has_lanes = false;
    *set = fresh;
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
    set->long_members = 0;
}

INTERNAL void set_free(zset *set) {
    set_release_entries(set);
    scratch_release(set_allocator(set), set, 1, sizeof *set);
}

INTERNAL zset_status set_hand_over(zset *set, zset_status status, zset **result) {
    if (status == ZSET_OK)
        *result = set;
    else
        set_free(set);
    return status;
}

INTERNAL const char *set_check(const zset *set) {
    byte_count bytes = {0, sizeof *set};
    const char *problem = NULL;
    if (set->has_lanes) {
        problem = skiplist_check(set->list, &bytes);
    } else if (set->pack) {
        problem = listpack_check(set->layout, set->pack);
        bytes.other += set->pack->size;
    }
    if (problem) return problem;

    size_t long_members = 0;
    item items[CHUNK];
    walk over = walk_upward(set);
    for (size_t count; (count = walk_next(&over, items));) {
        for (size_t i = 0; i < count; i++) {
            if (!member_is_long(items[i].member)) continue;
            long_members++;
            bytes.pooled += pool_round_up(sizeof(long_member) + items[i].member.size);
        }
    }
    if (long_members != set->long_members) return "the count of long members is wrong";
    return pool_check(&set->pool, bytes);
}
