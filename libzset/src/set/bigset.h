/* The "skiplist" encoding: records, with a dict to find them and a skiplist to order them.
 *
 * While it is being filled in bulk it is unordered: its skiplist is not ready, and only finding,
 * inserting and rescoring work. */
#ifndef ZSET_BIGSET_H
#define ZSET_BIGSET_H

#include "../dict/dict.h"
#include "../entry/encoding.h"
#include "../skiplist/skiplist.h"

/* One pop from an end is followed by others. So a pop hashes the next few members too, and starts
 * loading their buckets. */
typedef struct {
    handle records[IF_TINY(3, 16)]; /* the next one is last */
    uint64_t hashes[IF_TINY(3, 16)];
    unsigned left;
    bool sound; /* until a record is freed out of turn, after which its handle may be reused */
} forecast;

typedef struct {
    dict dict;
    skiplist list;
    uint32_t size;
    bool unordered;
    forecast pops;
    records store;
} bigset;

/* Starts unordered, with room for `expected` members. */
INTERNAL zset_status bigset_new(account *owner, bool arrival, size_t expected, bigset **big);
INTERNAL void bigset_free(bigset *big);

/* An empty set holds nothing but itself. */
INTERNAL void bigset_empty(bigset *big);

/* Makes an empty set unordered again. */
INTERNAL bool bigset_unorder(bigset *big, size_t expected);

/* Adds to an unordered set, leaving out members that it already has. If all of its entries come
 * this way and `in_order`, the skiplist is built as they come. */
INTERNAL bool bigset_add_chunk(bigset *big, const chunk *some, bool in_order);

/* Sorts and builds the skiplist. If memory is short, empty the set. */
INTERNAL bool bigset_order(bigset *big);

ALWAYS_INLINE lookup bigset_find(const bigset *big, zset_member member);
ALWAYS_INLINE bool bigset_insert(bigset *big, const lookup *absent, const item *entry,
                                 const probe *point);
ALWAYS_INLINE bool bigset_rescore(bigset *big, const lookup *found, const item *entry,
                                  const probe *point);
ALWAYS_INLINE bool bigset_remove(bigset *big, zset_member member);
ALWAYS_INLINE void bigset_remove_ranks(bigset *big, size_t rank, size_t count);
ALWAYS_INLINE void bigset_read(const bigset *big, const reading *read);

/* Looks up several members at once, so that their cache misses overlap. */
INTERNAL void bigset_find_many(const bigset *big, const zset_member *members, size_t count,
                               lookup *found);

/* Starts loading the blocks that a write will touch. */
ALWAYS_INLINE void bigset_prefetch_write(const bigset *big, const lookup *found,
                                         const probe *point);

/* NULL, or the invariant that is broken. Adds its memory to `bytes`. */
INTERNAL const char *bigset_check(const bigset *big, size_t *bytes);

#endif
