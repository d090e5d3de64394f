/* XXH64 with seed 0, which guards snapshots and cursors against damage. It is a published
 * function that needs no tables and reads several bytes a cycle on any processor. */
#ifndef ZSET_CHECKSUM_H
#define ZSET_CHECKSUM_H

#include "bytes.h"

enum { CHECKSUM_STRIPE = 32 };

typedef struct {
    uint64_t lanes[4];
    uint64_t size;
} checksum;

INTERNAL checksum checksum_start(void);

/* `size` is a multiple of CHECKSUM_STRIPE. */
INTERNAL void checksum_add(checksum *state, const uint8_t *bytes, size_t size);

/* Adds the last bytes, of any size. */
INTERNAL uint64_t checksum_finish(checksum state, const uint8_t *bytes, size_t size);

INLINE uint64_t checksum_of(const uint8_t *bytes, size_t size) {
    return checksum_finish(checksum_start(), bytes, size);
}

#endif
