/* The dict: from a member to its record.
 *
 *     hash = [ tag: 8 | bucket: 32 | counter: 2 | directory: 22 ]
 *
 * A directory picks a segment, which is a small open-addressed table. A segment that fills splits
 * in two by one more bit of the hash, and two sparse halves merge again (extendible hashing). So
 * no write moves more than one segment's entries, and a read never looks in two tables.
 *
 * A bucket is one cache line. An entry whose bucket is full takes the next one with room, and is
 * counted in each bucket that it passed. A search stops where the count is 0, and a removal
 * counts down again, so there are no tombstones. */
#ifndef ZSET_DICT_H
#define ZSET_DICT_H

#include "../entry/records.h"
#include "../util/hash.h"

enum { BUCKET_SLOTS = 12 };

typedef struct {
    uint8_t tags[BUCKET_SLOTS]; /* 0 is a free slot */
    uint8_t passed[4];          /* four counts, so that few searches meet one that is not 0 */
    handle records[BUCKET_SLOTS];
} bucket;

/* A segment that uses `depth` bits is listed at every index that ends in them. Only the lowest of
 * those keeps `count`. */
typedef struct {
    bucket *buckets;
    uint16_t bucket_count;
    uint8_t depth;
    uint8_t padding; /* between the allocation and `buckets` */
    uint32_t count;
} segment;

typedef struct {
    segment *directory; /* NULL while there is nothing to find */
    uint32_t mask;      /* the directory's size, less one */
    hash_secret secret;
    const records *store;
} dict;

/* Where an entry lies, until the dict next changes. */
typedef struct {
    bucket *bucket;
    unsigned slot;
} dict_place;

/* Sizes an empty dict for `count` entries. */
INTERNAL bool dict_reserve(dict *table, size_t count);
INTERNAL void dict_clear(dict *table);

/* NO_HANDLE if absent. These, and all below, need a dict that has been reserved. */
ALWAYS_INLINE handle dict_find(const dict *table, zset_member member, uint64_t hash,
                               dict_place *place);
ALWAYS_INLINE dict_place dict_locate(const dict *table, handle record, uint64_t hash);

/* Making room is the step that can fail; inserting a member that is absent then cannot. */
ALWAYS_INLINE bool dict_make_room(dict *table, uint64_t hash);
ALWAYS_INLINE void dict_insert(dict *table, handle record, uint64_t hash);
ALWAYS_INLINE void dict_remove(dict *table, dict_place place, uint64_t hash);

/* A search's two cache misses, for a batch to start early. */
ALWAYS_INLINE void dict_prefetch_bucket(const dict *table, uint64_t hash);
ALWAYS_INLINE void dict_prefetch_record(const dict *table, uint64_t hash);

/* NULL, or the invariant that is broken. Adds the dict's memory to `bytes`. */
INTERNAL const char *dict_check(const dict *table, size_t count, size_t *bytes);

INLINE uint64_t dict_hash(const dict *table, zset_member member) {
    return hash_member(&table->secret, member);
}

INLINE uint64_t dict_hash_of_record(const dict *table, handle record) {
    uint64_t hash;
    if (record_keeps_hash(table->store, record, &hash)) return hash;
    return dict_hash(table, record_member(table->store, record));
}

#endif
