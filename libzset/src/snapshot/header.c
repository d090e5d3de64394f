/* A snapshot's first 56 bytes. */
#include "snapshot.h"

#define SNAPSHOT_MAGIC "\x89ZSET\r\n\x1a"

enum { LATEST_VERSION = 2, MAGIC_SIZE = 8 };

enum {
    AT_VERSION = 8,
    AT_SCORES = 12,
    AT_MEMBERS = 13,
    AT_DESCENDING = 14,
    AT_TIES = 15,
    AT_LISTPACK_ENTRIES = 16,
    AT_LISTPACK_VALUE = 20,
    AT_COUNT = 24,
    AT_ARRIVALS = 32,
    AT_SIZE = 40,
    AT_HEADER_CHECKSUM = 48,
};

INTERNAL snapshot_header header_of_set(const zset *set, const journal_start *start) {
    snapshot_header header = {set_options(set), .count = set_size(set), .arrivals = set->arrivals};
    /* A queue that 1.0 could have held is saved so that 1.0 reads it. */
    header.with_jobs =
        has_jobs(set->layout) && (start || set->layout.payloads || set->records->delivered);
    header.has_journal = start;
    if (start) header.journal = *start;
    return header;
}

INTERNAL bool options_suit_queue(const zset_options *options) {
    return options->scores == ZSET_FLOAT_SCORES && options->ties == ZSET_ARRIVAL_TIES &&
           !options->descending && !options->more_field_count && !options->ttl &&
           !options->max_size;
}

INTERNAL void header_write(const snapshot_header *header, uint8_t bytes[HEADER_SIZE]) {
    const zset_options *options = &header->options;
    uint8_t sections[MAX_SECTIONS_SIZE];
    member_copy(bytes, (zset_member){SNAPSHOT_MAGIC, MAGIC_SIZE});
    store32(bytes + AT_VERSION, sections_write(header, sections) ? 2 : 1);
    bytes[AT_SCORES] = (uint8_t)options->scores;
    bytes[AT_MEMBERS] = (uint8_t)options->members;
    bytes[AT_DESCENDING] = (uint8_t)options->descending;
    bytes[AT_TIES] = (uint8_t)options->ties;
    store32(bytes + AT_LISTPACK_ENTRIES, (uint32_t)MAX(options->listpack_entries, 0));
    store32(bytes + AT_LISTPACK_VALUE, (uint32_t)MAX(options->listpack_value, 0));
    store64(bytes + AT_COUNT, header->count);
    store64(bytes + AT_ARRIVALS, header->arrivals);
    store64(bytes + AT_SIZE, header->size);
    store64(bytes + AT_HEADER_CHECKSUM, checksum_of(bytes, AT_HEADER_CHECKSUM));
}

static bool fields_are_valid(const uint8_t *bytes) {
    return load32(bytes + AT_VERSION) != 0 &&
           load64(bytes + AT_SIZE) >= HEADER_SIZE + TRAILER_SIZE && bytes[AT_SCORES] <= 1 &&
           bytes[AT_MEMBERS] <= ZSET_INTEGER_MEMBERS && bytes[AT_DESCENDING] <= 1 &&
           bytes[AT_TIES] <= 1 && load32(bytes + AT_LISTPACK_ENTRIES) <= INT32_MAX &&
           load32(bytes + AT_LISTPACK_VALUE) <= INT32_MAX &&
           load64(bytes + AT_COUNT) <= ZSET_MAX_MEMBERS &&
           load64(bytes + AT_ARRIVALS) <= (bytes[AT_TIES] ? MAX_ARRIVALS : 0);
}

INTERNAL zset_status header_read(const uint8_t *bytes, size_t known, uint64_t size,
                                 snapshot_header *header, bool *has_sections) {
    if (!bytes_equal(bytes, (const uint8_t *)SNAPSHOT_MAGIC, MIN(known, MAGIC_SIZE)))
        return ZSET_NOT_A_SNAPSHOT;
    if (known < HEADER_SIZE) return ZSET_SNAPSHOT_TRUNCATED;
    if (load64(bytes + AT_HEADER_CHECKSUM) != checksum_of(bytes, AT_HEADER_CHECKSUM))
        return ZSET_SNAPSHOT_DAMAGED;
    if (load32(bytes + AT_VERSION) > LATEST_VERSION) return ZSET_SNAPSHOT_TOO_NEW;
    if (size < load64(bytes + AT_SIZE)) return ZSET_SNAPSHOT_TRUNCATED;
    *has_sections = load32(bytes + AT_VERSION) > 1;
    if (!fields_are_valid(bytes) || (!*has_sections && size != load64(bytes + AT_SIZE)))
        return ZSET_SNAPSHOT_DAMAGED;

    *header = (snapshot_header){
        .options =
            {
                .size = sizeof(zset_options),
                .scores = bytes[AT_SCORES],
                .members = bytes[AT_MEMBERS],
                .descending = bytes[AT_DESCENDING],
                .ties = bytes[AT_TIES],
                .listpack_entries = option_of_limit(load32(bytes + AT_LISTPACK_ENTRIES)),
                .listpack_value = option_of_limit(load32(bytes + AT_LISTPACK_VALUE)),
            },
        .count = load64(bytes + AT_COUNT),
        .arrivals = load64(bytes + AT_ARRIVALS),
        .size = load64(bytes + AT_SIZE),
    };
    return ZSET_OK;
}
