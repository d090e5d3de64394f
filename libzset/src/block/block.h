/* A block: entries in order, in one piece of memory of under 64 KiB. A listpack is one, and so is
 * each leaf of the skiplist.
 *
 *     [ header | offsets: 2 bytes a column | digests: 2 bytes a column | heap of entries |     ]
 *     0                                                                                  end   size
 *
 * Column i describes the entry of index i: where it lies, and a digest that spares most searches
 * from reading it. A listpack's digest is from the member's hash, and a leaf's is an abbreviated
 * key. Entries lie in the heap in any order, so a write shifts columns and moves no entry. */
#ifndef ZSET_BLOCK_H
#define ZSET_BLOCK_H

#include "../entry/entry.h"

typedef struct {
    uint16_t count, columns;
    uint16_t first; /* a listpack's columns that were popped, and precede index 0 */
    uint16_t holes; /* a leaf's columns after `count` that describe gaps in the heap */
    uint16_t live;  /* the bytes of the entries */
    uint16_t end, size;
    uint16_t min_live; /* below this, the block is worth shrinking */
} block;

/* An entry, or the gap before it. */
typedef struct {
    block *in;
    unsigned index;
} position;

/* Entries that follow each other in one block: those at offsets[0], offsets[step] and so on. */
typedef struct {
    const block *in;
    const uint16_t *offsets;
    ptrdiff_t step;
    size_t count;
} block_slice;

INLINE unsigned block_heap_start(unsigned columns) {
    return (unsigned)sizeof(block) + 2 * columns * (unsigned)sizeof(uint16_t);
}

INLINE uint16_t *block_offsets(const block *any) {
    return (uint16_t *)(any + 1) + any->first;
}

INLINE uint16_t *block_digests(const block *any) {
    return block_offsets(any) + any->columns;
}

/* By way of an integer, or a compiler takes the header for the whole object. */
INLINE uint8_t *block_at(const block *any, unsigned offset) {
    return (uint8_t *)((uintptr_t)any + offset); // NOLINT(performance-no-int-to-ptr)
}

INLINE uint8_t *block_entry(const block *any, unsigned index) {
    return block_at(any, block_offsets(any)[index]);
}

INLINE item block_item(const block *any, unsigned index) {
    return entry_item(block_entry(any, index));
}

/* From an entry to either end of its block. */
INLINE block_slice block_slice_from(position at, bool downward) {
    return (block_slice){at.in, block_offsets(at.in) + at.index, downward ? -1 : 1,
                         downward ? at.index + 1 : at.in->count - at.index};
}

/* Takes `size` bytes at the heap's end for an entry, and returns their offset. */
INLINE uint16_t block_extend(block *any, unsigned size) {
    ASSERT(any->end + size <= any->size);
    any->end = (uint16_t)(any->end + size);
    return (uint16_t)(any->end - size);
}

/* Makes an empty block. Its heap starts with `reserved` bytes that are the caller's. */
INTERNAL void block_init(block *fresh, unsigned columns, unsigned reserved, unsigned size);

/* Adds a last entry, for which there is room. */
ALWAYS_INLINE void block_append(entry_layout layout, block *to, const item *entry, uint16_t digest);

/* Drops `count` columns, and returns the bytes of their entries, which are not used again. */
INTERNAL unsigned block_cut(entry_layout layout, position first, unsigned count);

/* The index of a gap that is known to lie from `low` to `high`. */
INTERNAL unsigned block_search(entry_layout layout, const block *in, unsigned low, unsigned high,
                               const search_key *gap);

/* NULL, or the invariant that is broken. */
INTERNAL const char *block_check(entry_layout layout, const block *any);

#endif
