/* A compacting slab allocator, for everything that a large set is made of.
 *
 * Objects are whole cache lines. Each size class is a stack of slabs, filled from the bottom:
 *
 *     [ A . B C ]  [ D E . F ]  [ G H     ]        . is a slot on the class's free list
 *                                     ^ top
 *
 * When too much is free, pool_compact moves the object at the top into a free slot, and releases a
 * slab once the top has passed down through it. So memory follows the set's size down, in whatever
 * order its members leave, and freeing never allocates. Nothing moves at any other time. */
#ifndef ZSET_POOL_H
#define ZSET_POOL_H

#include "alloc.h"

/* An object's first byte, by which compaction tells it from a free slot and finds its owner. */
enum { KIND_FREE, KIND_LEAF, KIND_RUN, KIND_SEGMENT, KIND_LONG_MEMBER, KIND_LONG_PAYLOAD };

enum { POOL_HEADROOM = 2 * CACHE_LINE };

typedef struct slab slab;
typedef struct free_slot free_slot;

typedef struct {
    slab *top;
    free_slot *free;
} size_class;

typedef struct {
    size_t live_bytes, free_bytes;
    uint16_t count;     /* of `each` */
    uint16_t compacted; /* the class that pool_compact works on until it has no free slot */
    bool fragmented;    /* too much is free */
    size_class each[];
} size_classes;

typedef struct {
    counting_allocator memory;
    size_classes *classes; /* NULL while the pool holds nothing */
} pool;

/* The size of the smallest class that holds `size` bytes. */
INTERNAL size_t pool_round_up(size_t size);

/* Aligned to a cache line, or NULL. The caller stores a kind in it. */
INTERNAL void *pool_allocate(pool *objects, size_t size);

/* `size` is the one that was asked for. */
INTERNAL void pool_free(pool *objects, void *object, size_t size);

/* Frees every object at once. */
INTERNAL void pool_clear(pool *objects);

/* `moved` is told of each object's new address while the old copy can still be read. The work is in
 * proportion to what was freed since the last call. */
typedef void (*relocator)(void *context, void *object, const void *old);
INTERNAL void pool_compact(pool *objects, relocator moved, void *context);

INLINE bool pool_is_fragmented(const pool *objects) {
    return objects->classes && objects->classes->fragmented;
}

/* The bytes that a set's structures add up to, in the pool and outside it. */
typedef struct {
    size_t pooled, other;
} byte_count;

/* NULL, or the invariant that is broken. */
INTERNAL const char *pool_check(const pool *objects, byte_count expected);

#endif
