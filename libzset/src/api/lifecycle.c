/* Making and freeing a set, and what can be asked of it as a whole. */
#include "../set/set.h"
#include "../util/abi.h"

const char *zset_version(void) {
    return ZSET_VERSION;
}

zset_member zset_pack_integer(int64_t value, unsigned char bytes[8]) {
    store64_big(bytes, key_of_integer(value));
    return (zset_member){bytes, 8};
}

int64_t zset_unpack_integer(zset_member member) {
    return integer_of_key(member_window(member, 0));
}

zset_status zset_new(const zset_options *options, zset **set) {
    zset_options known = {0};
    if (options && !abi_import(&known, sizeof known, options, OPTIONS_SIZE_1_0))
        return ZSET_BAD_OPTIONS;
    return set_create(&known, set);
}

void zset_get_options(const zset *set, zset_options *options) {
    zset_options known = set_options(set);
    abi_export(options, &known, sizeof known, OPTIONS_SIZE_1_0);
}

void zset_free(zset *set) {
    if (set) set_free(set);
}

void zset_clear(zset *set) {
    set->revision += set_size(set) > 0;
    set_release_entries(set);
    set->outgrown = false;
}

zset_status zset_cast_members(zset *set, int32_t members) {
    if (members < 0 || members > ZSET_INTEGER_MEMBERS) return ZSET_BAD_OPTIONS;
    if ((members == ZSET_INTEGER_MEMBERS) != (set->members == ZSET_INTEGER_MEMBERS))
        return ZSET_WRONG_MEMBER_KIND;
    set->members = (uint8_t)members;
    return ZSET_OK;
}

zset_status zset_cast_payloads(zset *set, int32_t payloads) {
    if (payloads != ZSET_STRING_PAYLOADS && payloads != ZSET_BYTES_PAYLOADS)
        return ZSET_BAD_OPTIONS;
    if (!set->layout.payloads) return ZSET_NO_PAYLOADS;
    set->records->payloads = (uint8_t)payloads;
    return ZSET_OK;
}

void zset_set_own_clock(zset *set, int32_t own_clock) {
    if (set->layout.deadlines) set->records->own_clock = own_clock;
}

size_t zset_field_count(const zset *set) {
    return field_count(set->layout);
}

size_t zset_size(const zset *set) {
    return set_size(set);
}

uint64_t zset_revision(const zset *set) {
    return set->revision;
}

uint64_t zset_order_revision(const zset *set) {
    return set->revision - (set->has_records ? set->records->quiet_revisions : 0);
}

size_t zset_memory_usage(const zset *set) {
    return set->pool.memory.held;
}

const char *zset_encoding(const zset *set) {
    return set->outgrown || !set->listpack_entries ? "skiplist" : "listpack";
}

zset_status zset_check(const zset *set, const char **problem) {
    const char *broken = set_check(set);
    if (broken && problem) *problem = broken;
    return broken ? ZSET_CORRUPT : ZSET_OK;
}
