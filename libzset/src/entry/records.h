/* Where a big set's entries live, once each. The dict and the skiplist both hold their handles.
 *
 *     [ block: 4 | key: 8 | stamp: 8, with arrival ties | the member's bytes ]
 *
 * Records are packed without alignment, and each member size has its own slabs, whose label is
 * that size. A long member has its own allocation, and its record holds a long_member. */
#ifndef ZSET_RECORDS_H
#define ZSET_RECORDS_H

#include "../util/pool.h"
#include "item.h"

enum { RECORD_KEY = 4, RECORD_STAMP = 12, LONG_MEMBER = IF_TINY(20, 112) };

/* The hash is kept so that moving the entry costs the same whatever its length. */
typedef struct {
    zset_member member;
    uint64_t hash;
} long_member;

typedef struct {
    pool pool;
    bool arrival;
    uint8_t member_offset;
    shelf shelves[LONG_MEMBER + 1];
} records;

INTERNAL void records_init(records *store, account *owner, bool arrival);
INTERNAL void records_clear(records *store);

/* NO_HANDLE if memory is short. */
ALWAYS_INLINE handle record_new(records *store, const item *entry, uint64_t hash);
ALWAYS_INLINE void record_free(records *store, handle record);

/* For a store that has freed no record, and whose records' block fields number them from 0:
 * lists them in that order. */
INTERNAL void records_list(const records *store, handle *numbered);

INLINE uint8_t *record_bytes(const records *store, handle record) {
    return pool_address(&store->pool, record);
}

INLINE uint64_t record_key(const records *store, handle record) {
    return load64(record_bytes(store, record) + RECORD_KEY);
}

INLINE handle record_block(const records *store, handle record) {
    return first_word(record_bytes(store, record));
}

INLINE uint64_t record_stamp(const records *store, handle record) {
    return store->arrival ? load64(record_bytes(store, record) + RECORD_STAMP) : 0;
}

INLINE zset_member record_member(const records *store, handle record) {
    zset_member member = {record_bytes(store, record) + store->member_offset,
                          pool_slab(&store->pool, record)->label};
    if (UNLIKELY(member.size == LONG_MEMBER)) memcpy(&member, member.data, sizeof member);
    return member;
}

/* False unless the member is long. */
INLINE bool record_keeps_hash(const records *store, handle record, uint64_t *hash) {
    if (LIKELY(pool_slab(&store->pool, record)->label != LONG_MEMBER)) return false;
    const uint8_t *kept = record_bytes(store, record) + store->member_offset;
    memcpy(hash, kept + offsetof(long_member, hash), sizeof *hash);
    return true;
}

INLINE item record_item(const records *store, handle record) {
    return (item){record_key(store, record), record_stamp(store, record),
                  record_member(store, record)};
}

INLINE void record_set_block(records *store, handle record, handle block) {
    set_first_word(record_bytes(store, record), block);
}

INLINE void record_set_score(records *store, handle record, const item *entry) {
    uint8_t *bytes = record_bytes(store, record);
    if (store->arrival) store64(bytes + RECORD_STAMP, entry->stamp);
    store64(bytes + RECORD_KEY, entry->key);
}

/* A record often straddles two cache lines. */
INLINE void record_prefetch(const records *store, handle record) {
    const uint8_t *bytes = record_bytes(store, record);
    prefetch(bytes);
    prefetch(bytes + pool_slab(&store->pool, record)->stride - 1);
}

INLINE void records_prefetch(const records *store, const handle *handles, size_t count) {
    for (size_t i = 0; i < count; i++) record_prefetch(store, handles[i]);
}

#endif
