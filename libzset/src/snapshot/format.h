/* The snapshot format, which docs/snapshots.md describes. */
#ifndef ZSET_SNAPSHOT_H
#define ZSET_SNAPSHOT_H

#include "../os/file.h"
#include "../set/walk.h"
#include "../util/checksum.h"

#define SNAPSHOT_MAGIC "\x89ZSET\r\n\x1a"

enum { SNAPSHOT_VERSION = 1, MAGIC_SIZE = 8, TRAILER_SIZE = 8, LONGEST_VARINT = 5 };

/* Offsets in the header. */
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
    HEADER_SIZE = 56,
};

/* An entry's bytes before its member's size. */
INLINE size_t fixed_entry_size(const zset *set) {
    return set->arrival ? 16 : 8;
}

#endif
