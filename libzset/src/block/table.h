/* The block table: from a leaf's id to its address. The dict names an entry by a handle,
 *
 *     handle = [ id: 27 bits | offset in the block: 13 bits ]
 *
 * so a block can move, to grow or to be compacted, without a change to the dict. */
#ifndef ZSET_TABLE_H
#define ZSET_TABLE_H

#include "../util/alloc.h"
#include "block.h"

typedef uint64_t handle;
enum { OFFSET_BITS = 13, HANDLE_BITS = 40 };

typedef struct {
    block **blocks; /* NULL for an id that is vacant */
    uint32_t count, capacity;
    uint32_t live;
    uint32_t cursor; /* where the search for a vacant id goes on */
} block_table;

/* Making room for one more is the step that can fail; adding it then cannot. */
INTERNAL bool table_make_room(block_table *table, counting_allocator *memory);
INTERNAL uint32_t table_add(block_table *table, block *added);
INTERNAL void table_remove(block_table *table, uint32_t id);

/* Drops ids from the end of a table that is mostly vacant. It stops at one that is in use, and
 * returns that block, which the caller adds again; or NULL when the table is dense enough. */
INTERNAL block *table_shrink(block_table *table, counting_allocator *memory);

/* Gives an empty table the ids of another, with no blocks yet. */
INTERNAL bool table_copy(block_table *table, counting_allocator *memory, const block_table *from);
INTERNAL void table_clear(block_table *table, counting_allocator *memory);

INLINE size_t table_size(size_t capacity) {
    return capacity * sizeof(block *);
}

INLINE handle handle_of(uint32_t id, unsigned offset) {
    return (handle)id << OFFSET_BITS | offset;
}

INLINE unsigned handle_offset(handle entry) {
    return (unsigned)(entry & low_mask(OFFSET_BITS));
}

INLINE block *table_block(const block_table *table, handle entry) {
    return table->blocks[entry >> OFFSET_BITS];
}

INLINE uint8_t *table_entry(const block_table *table, handle entry) {
    return block_at(table_block(table, entry), handle_offset(entry));
}

#endif
