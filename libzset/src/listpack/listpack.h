/* The "listpack" encoding: a small set as one block, with no dict and no lanes.
 *
 * Its digests are 16 bits of each member's hash, so one vector pass finds a member. That hash needs
 * no secret, as the limit on a listpack's size bounds what collisions can cost. Order is found by
 * binary search. When the columns or the heap run out, the entries are packed into a new block that
 * is sized for them. An empty listpack is NULL. */
#ifndef ZSET_LISTPACK_H
#define ZSET_LISTPACK_H

#include "../block/block.h"
#include "../util/alloc.h"

/* Its offsets have 16 bits, and it is built with room to grow. */
enum { MAX_LISTPACK_BYTES = 56 << 10 };

INLINE unsigned listpack_count(const block *pack) {
    return pack ? pack->count : 0;
}

ALWAYS_INLINE uint16_t listpack_digest(zset_member member);

/* False if the member is absent. */
ALWAYS_INLINE bool listpack_find(const block *pack, zset_member member, uint16_t digest,
                                 unsigned *index);

/* How many entries precede a gap. */
ALWAYS_INLINE unsigned listpack_search(entry_layout layout, const block *pack,
                                       const search_key *gap);

/* An empty one, with room for `count` entries of `bytes` in all; or NULL. */
INTERNAL block *listpack_new(counting_allocator *memory, unsigned count, unsigned bytes);
INTERNAL void listpack_free(counting_allocator *memory, block *pack);

/* Returns false if memory is short. */
ALWAYS_INLINE bool listpack_insert(counting_allocator *memory, entry_layout layout, block **pack,
                                   const item *entry, uint16_t digest);

/* Whether that key lies strictly between those of an entry's neighbours. */
ALWAYS_INLINE bool listpack_keeps_index(const block *pack, unsigned index, uint64_t key);

/* The entry keeps its size. */
ALWAYS_INLINE void listpack_rescore(entry_layout layout, block *pack, unsigned index,
                                    const item *entry);

/* Some entry must be left. */
ALWAYS_INLINE void listpack_remove(counting_allocator *memory, entry_layout layout, block **pack,
                                   unsigned index, unsigned count);

/* NULL, or the invariant that is broken. */
INTERNAL const char *listpack_check(entry_layout layout, const block *pack);

#endif
