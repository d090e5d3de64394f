#include "node.h"

INTERNAL void skiplist_clear(skiplist *list) {
    pool_clear(&list->nodes);
    *list = (skiplist){.store = list->store, .coins = list->coins, .nodes = list->nodes};
}

/* ---- Searching ---- */

/* How many slots surely precede the point. `unsure` is set if the next one has its hint. */
INLINE unsigned count_by_hints(const skiplist *list, const node *in, const probe *point,
                               bool *unsure) {
    uint32_t hint = frame_hint(&in->frame, list->store->arrival, &point->at, point->reach);
    unsigned index = row_first_at_least(in->hints, hint);
    index = MIN(index, in->count);
    *unsure = (index < in->count) & (in->hints[index % ROW] == hint);
    return index;
}

INLINE unsigned count_preceding(const skiplist *list, const node *in, const probe *point) {
    bool unsure;
    unsigned index = count_by_hints(list, in, point, &unsure);
    return UNLIKELY(unsure) ? node_settle(list, in, index, point) : index;
}

/* Only a write may mend a frame that has stopped fitting. */
OUTLINE unsigned settle_and_mend(const skiplist *list, node *in, unsigned index,
                                 const probe *point) {
    if (--in->patience) return node_settle(list, in, index, point);
    node_refit(list, in, record_key(list->store, in->records[index]) == point->at.key);
    return count_preceding(list, in, point);
}

INLINE unsigned count_preceding_write(const skiplist *list, node *in, const probe *point) {
    bool unsure;
    unsigned index = count_by_hints(list, in, point, &unsure);
    return UNLIKELY(unsure) ? settle_and_mend(list, in, index, point) : index;
}

HOT size_t skiplist_rank_of_probe(const skiplist *list, const probe *point) {
    size_t rank = 0;
    const node *here = list->top;
    for (unsigned lane = here->lane; lane > 0; lane--) {
        unsigned slot = count_preceding(list, here, point) - 1;
        rank += as_run(here)->starts[slot];
        here = as_run(here)->children[slot];
    }
    prefetch_lines(here, sizeof(node));
    return rank + count_preceding(list, here, point);
}

HOT position skiplist_locate(const skiplist *list, handle record) {
    node *block = skiplist_block(list, record_block(list->store, record));
    return (position){block, row_index_of(block->records, record)};
}

HOT size_t skiplist_rank_of_record(const skiplist *list, handle record) {
    position place = skiplist_locate(list, record);
    size_t rank = place.index;
    const node *here = place.block;
    for (unsigned lanes = list->top->lane; lanes > 0; lanes--, here = &here->parent->node)
        rank += here->parent->starts[here->slot];
    return rank;
}

HOT position skiplist_seek_rank(const skiplist *list, size_t rank) {
    if (rank < list->head->count) return (position){list->head, (unsigned)rank};
    node *here = list->top;
    uint32_t left = (uint32_t)rank;
    for (unsigned lane = here->lane; lane > 0; lane--) {
        unsigned slot = row_first_at_least(as_run(here)->starts, left + 1) - 1;
        left -= as_run(here)->starts[slot];
        here = as_run(here)->children[slot];
    }
    return (position){here, left};
}

HOT void skiplist_prefetch(const skiplist *list, const probe *point) {
    const node *here = list->top;
    bool unsure;
    for (unsigned lane = here->lane; lane > 0; lane--)
        here = as_run(here)->children[count_by_hints(list, here, point, &unsure) - 1];
    prefetch_lines(here, sizeof(node));
}

/* ---- Writing ---- */

HOT bool skiplist_find_room(skiplist *list, const probe *point, position *place) {
    node *here = list->top;
    for (unsigned lane = here->lane; lane > 0; lane--)
        here = as_run(here)->children[count_preceding_write(list, here, point) - 1];
    prefetch_lines(here, sizeof(node));
    *place = (position){here, count_preceding_write(list, here, point)};
    if (LIKELY(here->count < BLOCK_CAPACITY)) return true;
    position moved = *place;
    bool made = node_make_room(list, &moved);
    *place = moved;
    return made;
}

HOT bool skiplist_find_nearby(const skiplist *list, handle record, const item *entry,
                              position *place) {
    node *block = skiplist_block(list, record_block(list->store, record));
    prefetch_lines(block, sizeof(node));
    uint32_t hint = hint_for(list, block, entry);
    unsigned index = row_first_at_least(block->hints, hint);
    *place = (position){block, index};
    unsigned next = index + (block->records[index % ROW] == record);
    return (index > 0) & (next < block->count) & (block->hints[next % ROW] != hint);
}

INLINE void link_entry(const skiplist *list, position place, handle record, const item *entry) {
    node *block = place.block;
    rows_insert(block->hints, block->records, place.index, hint_for(list, block, entry), record);
    block->count++;
    record_set_block(list->store, record, block->self);
    add_to_spans(block, 1);
}

INLINE void unlink_entries(skiplist *list, position first, unsigned count) {
    node *block = first.block;
    block->count = (uint8_t)(block->count - count);
    if (count == 1) {
        rows_delete(block->hints, block->records, first.index);
    } else {
        size_t bytes = (block->count - first.index) * sizeof(uint32_t);
        memmove(block->hints + first.index, block->hints + first.index + count, bytes);
        memmove(block->records + first.index, block->records + first.index + count, bytes);
    }
    add_to_spans(block, -(int32_t)count);

    /* A block at either end is being drained, so merging it would be wasted work. */
    if (UNLIKELY(first.index == 0) && block->previous && block->count)
        node_announce_first(list, block);
    if (UNLIKELY(block->count < SPARSE) && (!block->count || (block->previous && block->next)))
        node_tidy(list, block);
}

/* Only the head can get a new first entry this way, and nothing in the lanes stands for that. */
HOT void skiplist_insert(skiplist *list, position place, handle record, const item *entry) {
    link_entry(list, place, record, entry);
    list->size++;
}

HOT void skiplist_move(skiplist *list, position place, handle record, const item *entry) {
    position from = skiplist_locate(list, record);
    node *block = from.block;
    if (block != place.block) {
        link_entry(list, place, record, entry);
        unlink_entries(list, from, 1);
        return;
    }
    unsigned index = place.index - (place.index > from.index);
    uint32_t hint = hint_for(list, block, entry);
    if (index == from.index) {
        block->hints[index] = hint;
    } else {
        rows_delete(block->hints, block->records, from.index);
        rows_insert(block->hints, block->records, index, hint, record);
    }
    if (UNLIKELY(from.index == 0)) node_announce_first(list, block);
}

HOT void skiplist_remove(skiplist *list, position first, unsigned count) {
    list->size -= count;
    unlink_entries(list, first, count);
}
