#include "node.h"

INTERNAL void skiplist_clear(skiplist *list) {
    pool_clear(&list->nodes);
    *list = (skiplist){.store = list->store, .coins = list->coins, .nodes = list->nodes};
}

/* ---- Searching ---- */

/* Where a point lies in a node, as far as hints can tell. */
INLINE opening guess_slot(const skiplist *list, const node *in, const probe *point) {
    uint32_t hint = frame_hint(&in->frame, list->store->arrival, &point->at, point->reach);
    unsigned index = row_first_at_least(in->hints, hint);
    return (opening){(node *)in, MIN(index, in->count), hint};
}

INLINE bool is_unsure(opening guess) {
    return (guess.index < guess.block->count) &
           (guess.block->hints[guess.index % ROW] == guess.hint);
}

INLINE unsigned count_preceding(const skiplist *list, opening guess, const probe *point) {
    return UNLIKELY(is_unsure(guess)) ? node_settle(list, guess.block, guess.index, point)
                                      : guess.index;
}

/* Only a write may mend a frame that has stopped fitting. */
NOINLINE opening settle_and_mend(const skiplist *list, opening guess, const probe *point) {
    node *in = guess.block;
    if (--in->patience == 0) {
        node_refit(list, in, record_key(list->store, in->records[guess.index]) == point->at.key);
        guess = guess_slot(list, in, point);
    }
    guess.index = count_preceding(list, guess, point);
    return guess;
}

INLINE opening find_slot(const skiplist *list, node *in, const probe *point) {
    opening guess = guess_slot(list, in, point);
    return UNLIKELY(is_unsure(guess)) ? settle_and_mend(list, guess, point) : guess;
}

ALWAYS_INLINE size_t skiplist_rank_of_probe(const skiplist *list, const probe *point) {
    size_t rank = 0;
    const node *here = list->top;
    for (unsigned lane = here->lane; lane > 0; lane--) {
        unsigned slot = count_preceding(list, guess_slot(list, here, point), point) - 1;
        rank += as_run(here)->starts[slot];
        here = as_run(here)->children[slot];
    }
    prefetch_lines(here, sizeof(node));
    opening guess = guess_slot(list, here, point);

    /* A search is mostly followed by a read, which can share this wait for memory. */
    if (is_unsure(guess) && skiplist_is_vast(list))
        records_prefetch(list->store, here->records + guess.index,
                         MIN(here->count - guess.index, 12));
    return rank + count_preceding(list, guess, point);
}

ALWAYS_INLINE position skiplist_locate(const skiplist *list, handle record) {
    node *block = skiplist_block(list, record_block(list->store, record));
    return (position){block, row_index_of(block->records, record)};
}

ALWAYS_INLINE size_t skiplist_rank_of_record(const skiplist *list, handle record) {
    position place = skiplist_locate(list, record);
    size_t rank = place.index;
    const node *here = place.block;
    for (unsigned lanes = list->top->lane; lanes > 0; lanes--, here = &here->parent->node)
        rank += here->parent->starts[here->slot];
    return rank;
}

ALWAYS_INLINE position skiplist_seek_rank(const skiplist *list, size_t rank) {
    if (rank == 0 || rank < list->head->count) return (position){list->head, (unsigned)rank};
    if (rank + 1 == list->size) return (position){list->tail, list->tail->count - 1U};
    node *here = list->top;
    uint32_t left = (uint32_t)rank;
    for (unsigned lane = here->lane; lane > 0; lane--) {
        unsigned slot = row_first_at_least(as_run(here)->starts, left + 1) - 1;
        left -= as_run(here)->starts[slot];
        here = as_run(here)->children[slot];
    }
    skiplist_prefetch_records(here);
    return (position){here, left};
}

ALWAYS_INLINE void skiplist_prefetch(const skiplist *list, const probe *point) {
    const node *here = list->top;
    for (unsigned lane = here->lane; lane > 0; lane--)
        here = as_run(here)->children[guess_slot(list, here, point).index - 1];
    prefetch_lines(here, sizeof(node));
}

/* ---- Writing ---- */

/* Timestamps come in order, so after one write at the very end the next looks there first. */
INLINE bool goes_last(const skiplist *list, const probe *point, opening *room) {
    node *tail = list->tail;
    *room = (opening){tail, tail->count, hint_for(list, tail, &point->at)};
    return room->hint > tail->hints[tail->count - 1];
}

ALWAYS_INLINE bool skiplist_find_room(skiplist *list, const probe *point, opening *room) {
    if (!list->appending || !goes_last(list, point, room)) {
        node *down = list->top;
        for (unsigned lane = down->lane; lane > 0; lane--)
            down = as_run(down)->children[find_slot(list, down, point).index - 1];
        prefetch_lines(down, sizeof(node));
        *room = find_slot(list, down, point);
        if (UNLIKELY(list->appending | (down == list->tail)))
            list->appending = down == list->tail && room->index == down->count;
    }
    node *here = room->block;
    if (LIKELY(here->count < BLOCK_CAPACITY)) return true;
    position moved = {here, room->index};
    if (!node_make_room(list, &moved)) return false;
    *room = (opening){moved.block, moved.index, hint_for(list, moved.block, &point->at)};
    return true;
}

/* With arrival ties the probe stood at one end of the ties, and the entry's hint is not its. */
INLINE uint32_t hint_at(const skiplist *list, opening room, const item *entry) {
    return list->store->arrival ? hint_for(list, room.block, entry) : room.hint;
}

INLINE void link_entry(const skiplist *list, opening room, handle record, const item *entry) {
    node *block = room.block;
    rows_insert(block->hints, block->records, room.index, hint_at(list, room, entry), record);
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

    if (UNLIKELY(first.index == 0) && block->previous && block->count)
        node_announce_first(list, block);

    /* A block at either end is being drained, so merging it would be wasted work. */
    if (UNLIKELY(block->count < SPARSE) && (!block->count || (block->previous && block->next)))
        node_tidy(list, block);
}

/* Only the head can get a new first entry this way, and nothing in the lanes stands for that. */
ALWAYS_INLINE void skiplist_insert(skiplist *list, opening room, handle record, const item *entry) {
    link_entry(list, room, record, entry);
    list->size++;
}

/* Whether a hint fits between an entry's neighbours, as it does after most small increments. */
INLINE bool fits_in_place(position place, uint32_t hint) {
    const uint32_t *hints = place.block->hints;
    return (place.index > 0) & (place.index + 1 < place.block->count) &
           (hints[(place.index - 1) % ROW] < hint) & (hint < hints[(place.index + 1) % ROW]);
}

ALWAYS_INLINE bool skiplist_rescore(skiplist *list, handle record, const item *entry,
                                    const probe *point) {
    prefetch_lines(skiplist_block(list, record_block(list->store, record)), sizeof(node));
    position from = skiplist_locate(list, record);
    uint32_t hint = hint_for(list, from.block, entry);
    if (fits_in_place(from, hint)) {
        from.block->hints[from.index] = hint;
        record_set_score(list->store, record, entry);
        return true;
    }

    opening room;
    if (!skiplist_find_room(list, point, &room)) return false;
    if (UNLIKELY(from.index >= from.block->count || from.block->records[from.index] != record))
        from = skiplist_locate(list, record); /* making room moved it */
    record_set_score(list->store, record, entry);
    node *block = from.block;
    if (block != room.block) {
        link_entry(list, room, record, entry);
        unlink_entries(list, from, 1);
    } else {
        unsigned index = room.index - (room.index > from.index);
        rows_delete(block->hints, block->records, from.index);
        rows_insert(block->hints, block->records, index, hint_at(list, room, entry), record);
        if (UNLIKELY(from.index == 0)) node_announce_first(list, block);
    }
    return true;
}

ALWAYS_INLINE void skiplist_remove(skiplist *list, position first, unsigned count) {
    list->size -= count;
    unlink_entries(list, first, count);
}
