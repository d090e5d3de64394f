/* The snapshot format, as docs/snapshots.md describes it. */
#ifndef FORMAT_H
#define FORMAT_H

#include "model/model.h"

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

uint64_t format_get(const uint8_t *field, size_t width);
void format_put(uint8_t *field, size_t width, uint64_t value);
void format_seal_header(uint8_t *snapshot);

/* Makes the size field and both checksums right, so that a reader must look at the rest. */
void format_seal(uint8_t *snapshot, size_t size);

/* `contents` is to be freed, whatever the status. */
zset_status format_read(const uint8_t *snapshot, size_t size, model *contents);

/* The most that a reader may hold at once, for a snapshot of this size. */
size_t format_memory_allowance(size_t size);

/* Requires that zset_deserialize agrees with format_read, stays within its allowance, and returns a
 * set that serializes to the same bytes. */
void require_read_as_documented(const uint8_t *snapshot, size_t size);

#endif
