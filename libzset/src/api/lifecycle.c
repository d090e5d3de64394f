/* Making and freeing a set, and what can be asked of it as a whole. */
#include "../durable/durable.h"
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
    zset_options known;
    TRY(import_options(options, &known));
    return set_create(&known, set);
}

void zset_get_options(const zset *set, zset_options *options) {
    zset_options known = set_options(set);
    abi_export(options, &known, sizeof known, OPTIONS_SIZE_1_0);
}

void zset_free(zset *set) {
    zset_close(set);
}

zset_status zset_remove_all(zset *set) {
    TRY(commit_removal(set, 0, set_size(set), 1));
    set_clear(set);
    return ZSET_OK;
}

void zset_clear(zset *set) {
    if (zset_remove_all(set) == ZSET_OK) return;
    if (!journal_of(set)->failure) journal_of(set)->failure = errno;
    set_clear(set);
}

zset_status zset_cast_members(zset *set, int32_t members) {
    if (members < 0 || members > ZSET_INTEGER_MEMBERS) return ZSET_BAD_OPTIONS;
    if ((members == ZSET_INTEGER_MEMBERS) != (set->members == ZSET_INTEGER_MEMBERS))
        return ZSET_WRONG_MEMBER_KIND;
    if (set->has_file) return members == set->members ? ZSET_OK : ZSET_DURABLE;
    set->members = (uint8_t)members;
    return ZSET_OK;
}

zset_status zset_cast_payloads(zset *set, int32_t payloads) {
    if (payloads != ZSET_STRING_PAYLOADS && payloads != ZSET_BYTES_PAYLOADS)
        return ZSET_BAD_OPTIONS;
    if (!set->layout.payloads) return ZSET_NO_PAYLOADS;
    if (set->has_file) return payloads == set->records->payloads ? ZSET_OK : ZSET_DURABLE;
    set->records->payloads = (uint8_t)payloads;
    return ZSET_OK;
}

void zset_set_own_clock(zset *set, int32_t own_clock) {
    if (set->layout.deadlines && !set->has_file) set->records->own_clock = own_clock;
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
    return set->pool.memory.held + (set->is_watched ? watch_of(set)->retired_memory : 0);
}

const char *zset_encoding(const zset *set) {
    return set->outgrown || !set->listpack_entries ? "skiplist" : "listpack";
}

zset_status zset_check(const zset *set, const char **problem) {
    const char *broken = set_check(set);
    if (broken && problem) *problem = broken;
    return broken ? ZSET_CORRUPT : ZSET_OK;
}
