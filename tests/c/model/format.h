/* The snapshot format, as docs/snapshots.md describes it. */
#ifndef FORMAT_H
#define FORMAT_H

#include "model/model.h"
#include "support/sets.h"

enum {
    AT_VERSION = 8,
    AT_SCORES = 12,
    AT_MEMBERS = 13,
    AT_DESCENDING = 14,
    AT_TIES = 15,
    AT_LISTPACK_ENTRIES = 16,
    AT_LISTPACK_VALUE = 20,
    AT_COUNT = 24,
    AT_NEXT_ARRIVAL = 32,
    AT_SIZE = 40,
    AT_HEADER_CHECKSUM = 48,
    AT_ENTRIES = 56,
    CHECKSUM_SIZE = 8,
    EMPTY_SNAPSHOT_SIZE = AT_ENTRIES + CHECKSUM_SIZE
};

enum {
    END_OF_SECTIONS = 0,
    FIELDS_SECTION = 1,
    PAYLOADS_SECTION = 3,
    TTL_SECTION = 5,
    CAP_SECTION = 7
};

extern const uint8_t format_magic[AT_VERSION];

uint64_t format_get(const uint8_t *field, size_t width);
void format_put(uint8_t *field, size_t width, uint64_t value);
void format_seal_header(uint8_t *snapshot);

/* Makes the size field and both checksums right, so that a reader must look at the rest. */
void format_seal(uint8_t *snapshot, size_t size);

/* `contents` is to be freed, whatever the status. */
zset_status format_read(const uint8_t *snapshot, size_t size, model *contents);

/* It writes whatever the model holds, so an invalid model makes a forgery. */
blob format_write(const model *contents);

/* The most that a reader may hold at once, for a snapshot of this size. */
size_t format_memory_allowance(size_t size);

/* Requires that zset_deserialize agrees with format_read, stays within its allowance, and returns a
 * set that serializes as format_write does. */
void require_read_as_documented(const uint8_t *snapshot, size_t size);

/* With arrival ties, the model must have the set's own arrival numbers. */
void require_written_as_documented(const zset *set, const model *m);

#endif
