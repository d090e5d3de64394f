/* The dict: from a member to the handle of its entry.
 *
 *     hash = [ tag: 8 | bucket: 32 | directory: 24 ]
 *
 * It is extendible hashing. A directory picks a segment, which is a small open-addressed table. A
 * segment that fills grows, or splits in two by one more bit of the hash, and two sparse halves
 * merge again. So no write moves more than one segment's entries, and a read never looks in two
 * tables.
 *
 * A bucket is one cache line. As in F14, an entry whose bucket is full takes the next one with
 * room, and adds to an overflow count in each bucket that it passes. A search stops where the count
 * is 0, and a removal counts down again, so there are no tombstones. */
#ifndef ZSET_DICT_H
#define ZSET_DICT_H

#include "../block/table.h"
#include "../simd/simd.h"
#include "../util/hash.h"
#include "../util/pool.h"

enum { BUCKET_SLOTS = 10, OVERFLOW_COUNTS = 4 };

typedef struct {
    uint8_t tags[BUCKET_SLOTS];         /* 0 is a free slot */
    uint8_t overflows[OVERFLOW_COUNTS]; /* the tag picks one, so few searches meet one above 0 */
    uint8_t handles[BUCKET_SLOTS][HANDLE_BITS / 8];
} bucket;

/* It holds the members whose hashes end in the `depth` bits of `suffix`. */
typedef struct {
    uint8_t kind;
    uint8_t depth;
    uint32_t suffix;
    uint32_t bucket_count;
    uint32_t count;
    uint32_t min_count, max_count; /* past these it shrinks and grows */
    _Alignas(CACHE_LINE) bucket buckets[];
} segment;

/* The bucket count is repeated here, so that a read need not load the segment's header. */
typedef struct {
    segment *part;
    size_t bucket_count;
} directory_entry;

typedef struct {
    directory_entry *directory; /* a segment is listed at each index that ends in its suffix */
    uint32_t mask;              /* the directory's size, less one */
    entry_layout layout;
    uint16_t entry_size; /* the mean in a recent leaf, to guess how much to prefetch */
    hash_secret secret;
    block_table table;
    pool *pool;
} dict;

/* Where a handle is stored, until the dict next grows or shrinks. */
typedef struct {
    bucket *in;
    size_t slot;
} dict_slot;

/* A member that was found: its slot, and what the handle there names. */
typedef struct {
    uint8_t *entry; /* NULL if it is absent */
    block *in;
    dict_slot slot;
} dict_match;

/* Sizes a dict that has no directory for `count` entries. After a failure, clear it. */
INTERNAL bool dict_reserve(dict *members, size_t count);

/* The same, with the handles of another dict whose secret it has. */
INTERNAL bool dict_copy(dict *members, const dict *from);
INTERNAL void dict_clear(dict *members);

ALWAYS_INLINE dict_match dict_find(const dict *members, zset_member member, uint64_t hash);

/* The entry that has a long payload, which is at `payload`. */
INTERNAL uint8_t *dict_find_payload(const dict *members, const void *payload, uint64_t hash);

/* Finds a handle that is present, without reading any entry. */
ALWAYS_INLINE dict_slot dict_locate(const dict *members, handle entry, uint64_t hash);

/* Making room is the step that can fail; inserting a member that is absent then cannot. */
ALWAYS_INLINE bool dict_make_room(dict *members, uint64_t hash);
ALWAYS_INLINE void dict_insert(dict *members, handle entry, uint64_t hash);

/* It may read the entry of any other handle in the dict. */
ALWAYS_INLINE void dict_remove(dict *members, dict_slot found, uint64_t hash);

/* A search's two cache misses, for a batch to start early. */
ALWAYS_INLINE void dict_prefetch_bucket(const dict *members, uint64_t hash);
ALWAYS_INLINE void dict_prefetch_entry(const dict *members, uint64_t hash);

/* The bucket, and the count in its segment's header. */
ALWAYS_INLINE void dict_prefetch_insert(const dict *members, uint64_t hash);

/* Lists a segment in the directory, as when the pool has moved it. */
INTERNAL void dict_list_segment(dict *members, segment *part);

/* NULL, or the invariant that is broken. Adds its memory to `bytes`. */
INTERNAL const char *dict_check(const dict *members, size_t count, byte_count *bytes);

INLINE handle slot_handle(dict_slot at) {
    /* Eight bytes that end with the handle's five. */
    return load64((const uint8_t *)at.in + offsetof(bucket, handles) + 5 * at.slot - 3) >> 24;
}

INLINE void slot_set_handle(dict_slot at, handle entry) {
    store32(at.in->handles[at.slot], (uint32_t)entry);
    at.in->handles[at.slot][4] = (uint8_t)(entry >> 32);
}

INLINE uint16_t match_offset(dict_match found) {
    return (uint16_t)(found.entry - (uint8_t *)found.in);
}

INLINE uint64_t dict_hash(const dict *members, zset_member member) {
    return hash_member(&members->secret, member);
}

/* For a member that the set holds. */
INLINE uint64_t dict_stored_hash(const dict *members, zset_member member) {
    return member_is_long(member) ? long_value_of(member)->hash : dict_hash(members, member);
}

#endif
