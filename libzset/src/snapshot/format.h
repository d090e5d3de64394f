/* The snapshot format, which docs/snapshots.md describes. */
#ifndef ZSET_SNAPSHOT_H
#define ZSET_SNAPSHOT_H

#include "../os/file.h"
#include "../set/walk.h"
#include "../util/checksum.h"

#define SNAPSHOT_MAGIC "\x89ZSET\r\n\x1a"

enum { LATEST_VERSION = 2, MAGIC_SIZE = 8, TRAILER_SIZE = 8, LONGEST_VARINT = 5 };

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
    return 8U + set->layout.fixed_size;
}

enum { MAX_SECTIONS_SIZE = 128 };

/* Returns their size: 0 for options that format 1 can hold. */
INTERNAL size_t sections_write(const zset_options *options, uint8_t bytes[MAX_SECTIONS_SIZE]);

/* Adds what they say to `options`, and moves `at` past them. */
INTERNAL zset_status sections_read(const uint8_t **at, const uint8_t *end, zset_options *options);

#endif
