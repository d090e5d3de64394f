/* Making and freeing a set, and what can be asked of it as a whole. */
#include "../set/set.h"
#include "../util/abi.h"

enum { DEFAULT_LISTPACK_ENTRIES = 128, DEFAULT_LISTPACK_VALUE = 64 };

const char *zset_version(void) {
    return ZSET_VERSION;
}

zset_member zset_pack_integer(int64_t value, unsigned char bytes[8]) {
    store64(bytes, __builtin_bswap64(key_of_integer(value)));
    return (zset_member){bytes, 8};
}

int64_t zset_unpack_integer(zset_member member) {
    return integer_of_key(member_window(member, 0));
}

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

zset_status zset_new(const zset_options *options, zset **set) {
    zset_options known = {0};
    if (options && !abi_import(&known, sizeof known, options, OPTIONS_SIZE_1_0))
        return ZSET_BAD_OPTIONS;
    options = &known;
    if (!options_are_valid(options)) return ZSET_BAD_OPTIONS;

    account owner = {.allocator = options->allocator ? options->allocator : default_allocator()};
    zset *fresh = account_allocate(&owner, sizeof *fresh);
    if (!fresh) return ZSET_NO_MEMORY;
    *fresh = (zset){
        .account = owner,
        .listpack_entries = limit_of_option(options->listpack_entries, DEFAULT_LISTPACK_ENTRIES),
        .listpack_value = limit_of_option(options->listpack_value, DEFAULT_LISTPACK_VALUE),
        .members = (uint8_t)options->members,
        .integers = options->scores == ZSET_INTEGER_SCORES,
        .descending = options->descending,
        .arrival = options->ties == ZSET_ARRIVAL_TIES,
    };
    *set = fresh;
    return ZSET_OK;
}

void zset_get_options(const zset *set, zset_options *options) {
    const zset_allocator *allocator = set->account.allocator;
    zset_options known = {
        .scores = set->integers ? ZSET_INTEGER_SCORES : ZSET_FLOAT_SCORES,
        .members = set->members,
        .descending = set->descending,
        .ties = set->arrival ? ZSET_ARRIVAL_TIES : ZSET_MEMBER_TIES,
        .listpack_entries = option_of_limit(set->listpack_entries),
        .listpack_value = option_of_limit(set->listpack_value),
        .allocator = allocator == default_allocator() ? NULL : allocator,
    };
    abi_export(options, &known, sizeof known, OPTIONS_SIZE_1_0);
}

void zset_free(zset *set) {
    if (!set) return;
    zset_clear(set);
    scratch_release(set->account.allocator, set, 1, sizeof *set);
}

zset_status zset_cast_members(zset *set, int32_t members) {
    if (!within(members, ZSET_INTEGER_MEMBERS)) return ZSET_BAD_OPTIONS;
    if ((members == ZSET_INTEGER_MEMBERS) != (set->members == ZSET_INTEGER_MEMBERS))
        return ZSET_WRONG_MEMBER_KIND;
    set->members = (uint8_t)members;
    return ZSET_OK;
}

size_t zset_size(const zset *set) {
    return set_size(set);
}

uint64_t zset_revision(const zset *set) {
    return set->revision;
}

size_t zset_memory_usage(const zset *set) {
    return set->account.held;
}
