#include "block.h"

INTERNAL void block_init(block *fresh, unsigned columns, unsigned reserved, unsigned size) {
    ASSERT(block_heap_start(columns) + reserved <= size && size <= UINT16_MAX);
    /* Vector searches read unused columns too; tools that track unset memory would object. */
    memset(fresh, 0, block_heap_start(columns));
    fresh->columns = (uint16_t)columns;
    fresh->end = (uint16_t)(block_heap_start(columns) + reserved);
    fresh->size = (uint16_t)size;
}

ALWAYS_INLINE void block_append(entry_layout layout, block *to, const item *entry,
                                uint16_t digest) {
    ASSERT(to->first + to->count < to->columns && !to->holes);
    unsigned size = item_size(layout, entry);
    uint16_t offset = block_offsets(to)[to->count] = block_extend(to, size);
    block_digests(to)[to->count] = digest;
    to->count++;
    to->live = (uint16_t)(to->live + size);
    entry_write(layout, block_at(to, offset), entry);
}

INTERNAL unsigned block_cut(entry_layout layout, position first, unsigned count) {
    block *from = first.in;
    unsigned bytes = 0, after = first.index + count;
    ASSERT(after <= from->count);
    for (unsigned i = first.index; i < after; i++)
        bytes += entry_size(layout, block_entry(from, i));
    size_t moved = (from->count + from->holes - after) * sizeof(uint16_t);
    memmove(block_offsets(from) + first.index, block_offsets(from) + after, moved);
    memmove(block_digests(from) + first.index, block_digests(from) + after, moved);
    from->count = (uint16_t)(from->count - count);
    from->live = (uint16_t)(from->live - bytes);
    return bytes;
}

INTERNAL unsigned block_search(entry_layout layout, const block *in, unsigned low, unsigned high,
                               const search_key *gap) {
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (item_precedes(layout, block_item(in, middle), gap))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

INTERNAL const char *block_check(entry_layout layout, const block *any) {
    if (!any->count || any->first + any->count + any->holes > any->columns)
        return "a block is empty or too full";
    unsigned live = 0;
    for (unsigned i = 0; i < any->count; i++) {
        item here = block_item(any, i), before = block_item(any, i - (i > 0));
        unsigned size = item_size(layout, &here);
        if (block_offsets(any)[i] + size > any->end || any->end > any->size)
            return "a block overruns its memory";
        if (i && item_compare(layout, &before, &here) >= 0) return "entries are out of order";
        live += size;
    }
    return live == any->live ? NULL : "a block miscounts its bytes";
}
