#include "table.h"

enum { MAX_IDS = 1 << (HANDLE_BITS - OFFSET_BITS), MAX_IDS_PER_BLOCK = IF_TINY(2, 16) };

static bool resize_table(block_table *table, counting_allocator *memory, uint32_t capacity) {
    block **resized = counted_resize(memory, (void *)table->blocks, table_size(table->capacity),
                                     table_size(capacity));
    if (!resized) return false;
    table->blocks = resized;
    table->capacity = capacity;
    return true;
}

/* A vacant id is looked for only when one in eight is, so that the search is short. */
static bool reuses_ids(const block_table *table) {
    return table->count - table->live > table->count / 8;
}

INTERNAL bool table_make_room(block_table *table, counting_allocator *memory) {
    if (table->count < table->capacity || reuses_ids(table)) return true;
    return table->capacity < MAX_IDS &&
           resize_table(table, memory, MIN(MAX(2 * table->capacity, 4), MAX_IDS));
}

INTERNAL uint32_t table_add(block_table *table, block *added) {
    if (reuses_ids(table)) {
        do table->cursor = table->cursor + 1 < table->count ? table->cursor + 1 : 0;
        while (table->blocks[table->cursor]);
    } else {
        ASSERT(table->count < table->capacity);
        table->cursor = table->count++;
    }
    table->live++;
    table->blocks[table->cursor] = added;
    return table->cursor;
}

INTERNAL void table_remove(block_table *table, uint32_t id) {
    table->blocks[id] = NULL;
    table->live--;
}

INTERNAL block *table_shrink(block_table *table, counting_allocator *memory) {
    while (table->count > (uint64_t)MAX_IDS_PER_BLOCK * table->live) {
        block *last = table->blocks[--table->count];
        if (!last) continue;
        table->live--;
        return last;
    }
    if (table->count < table->capacity / 4) resize_table(table, memory, table->capacity / 4);
    return NULL;
}

INTERNAL bool table_copy(block_table *table, counting_allocator *memory, const block_table *from) {
    if (!resize_table(table, memory, from->count)) return false;
    memset((void *)table->blocks, 0, table_size(from->count));
    table->count = from->count;
    table->live = from->live;
    return true;
}

INTERNAL void table_clear(block_table *table, counting_allocator *memory) {
    counted_release(memory, (void *)table->blocks, table_size(table->capacity));
    *table = (block_table){0};
}
