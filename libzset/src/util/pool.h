/* Slots of fixed sizes, carved from slabs and named by 32-bit handles.
 *
 *     handle = [ slab: 20 bits | slot: 12 bits ]       address = slab.slots + slot * slab.stride
 *
 * A handle is half a pointer, yet a set may pass 4 GiB. Slots carry no header: one in use starts
 * with some handle, and a free one with the number of the next, which is smaller than any.
 *
 * Each size has a shelf: the list of its slabs that have room. A new slab adds an eighth to its
 * shelf, which bounds the waste. An empty one goes back to the allocator, unless it is a busy
 * shelf's only room. */
#ifndef ZSET_POOL_H
#define ZSET_POOL_H

#include "alloc.h"

typedef uint32_t handle;
enum { NO_HANDLE = 0, SLOT_BITS = 12 };

typedef struct {
    uint8_t *slots;
    uint16_t stride;
    uint16_t label;     /* the owner's, the same for the whole shelf */
    uint16_t capacity;  /* 0 while this table entry is unused */
    uint16_t padding;   /* between the allocation and `slots` */
    uint16_t live;      /* slots taken */
    uint16_t touched;   /* slots ever taken; those beyond are on no list */
    uint16_t free_slot; /* heads a list of the slots given back */
    uint32_t previous, next;
} slab;

typedef struct {
    uint32_t open;           /* the first slab with room, or 0 */
    uint32_t capacity, live; /* of all its slabs */
} shelf;

typedef struct {
    account *owner;
    slab *slabs; /* entry 0 is never used, so that no handle is 0 */
    uint32_t slab_count, table_size;
    uint32_t unused; /* heads a list of table entries */
    shelf *sparse;   /* one that was seven-eighths empty when it last got a slot back */
} pool;

/* NO_HANDLE if memory is short. A stride of whole cache lines gives aligned slots. */
ALWAYS_INLINE handle pool_take(pool *slots, shelf *from, unsigned stride, unsigned label);
ALWAYS_INLINE void pool_give(pool *slots, shelf *to, handle slot);

/* Clearing one slab of the sparse shelf: list its slots, move each, and finish. */
typedef struct {
    shelf *shelf;
    uint32_t slab;
    unsigned count;
    handle slots[1 << SLOT_BITS >> 2];
} evacuation;

/* False if no slab is worth clearing. */
INTERNAL bool pool_evacuate(pool *slots, evacuation *from);
INTERNAL handle pool_move(pool *slots, const evacuation *from, handle slot);
INTERNAL void pool_finish_evacuation(pool *slots, const evacuation *from);

/* Frees every slot at once. The caller zeroes its shelves. */
INTERNAL void pool_clear(pool *slots);

/* NULL, or the invariant that is broken. Adds the pool's memory to `bytes`. */
INTERNAL const char *pool_check(const pool *slots, const shelf *shelves, size_t shelf_count,
                                size_t *bytes);

INLINE uint32_t first_word(const void *slot) {
    uint32_t word;
    memcpy(&word, slot, sizeof word);
    return word;
}

INLINE void set_first_word(void *slot, uint32_t word) {
    memcpy(slot, &word, sizeof word);
}

INLINE const slab *pool_slab(const pool *slots, handle slot) {
    return &slots->slabs[slot >> SLOT_BITS];
}

INLINE void *pool_address(const pool *slots, handle slot) {
    const slab *home = pool_slab(slots, slot);
    return home->slots + (size_t)(slot & low_mask(SLOT_BITS)) * home->stride;
}

#endif
