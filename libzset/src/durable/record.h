/* A journal's records, whose format docs/snapshots.md describes.
 *
 *     [ body's size: 6 | lag: 6 | body's checksum: 8 | head's check: 4 | body: changes ]
 *
 * The head's check covers the journal's salt and the record's position. So neither what an older
 * file left on the disk, nor a payload that looks like a record, is taken for one. */
#ifndef ZSET_RECORD_H
#define ZSET_RECORD_H

#include "../snapshot/snapshot.h"

enum { AT_LAG = 6, AT_BODY_CHECKSUM = 12, AT_HEAD_CHECK = 20, RECORD_HEAD_SIZE = 24 };

enum {
    CHANGE_PUT = 1,
    CHANGE_PUT_PLACE = 2,
    CHANGE_REMOVE = 3,
    CHANGE_REMOVE_RANGE = 4,
    CHANGE_EXPIRE = 5,
    CHANGE_CLEAR = 6,
};

typedef struct {
    uint64_t size, lag, checksum;
} record_head;

INLINE uint32_t head_check(const uint8_t *bytes, uint64_t salt, uint64_t at) {
    uint8_t covered[16 + AT_HEAD_CHECK];
    store64(covered, salt);
    store64(covered + 8, at);
    memcpy(covered + 16, bytes, AT_HEAD_CHECK);
    return (uint32_t)checksum_of(covered, sizeof covered);
}

INLINE void head_write(uint8_t *bytes, uint64_t salt, uint64_t at, record_head head) {
    store64(bytes, head.size);
    store64(bytes + AT_LAG, head.lag);
    store64(bytes + AT_BODY_CHECKSUM, head.checksum);
    store32(bytes + AT_HEAD_CHECK, head_check(bytes, salt, at));
}

/* It checks nothing. */
INLINE record_head head_read(const uint8_t *bytes) {
    return (record_head){load64(bytes) & low_mask(48), load64(bytes + AT_LAG) & low_mask(48),
                         load64(bytes + AT_BODY_CHECKSUM)};
}

#endif
