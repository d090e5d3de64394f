/* Removing entries: by member, by range, and from either end. */
#include "node.h"

/* The entry's place becomes a hole. */
INLINE void unlink_entry(leaf *from, unsigned index, unsigned size) {
    block *in = &from->block;
    unsigned last = in->count + in->holes - 1U;
    uint16_t offset = from->offsets[index];
    rows16_close_column(from->offsets, index);
    from->offsets[last] = offset;
    from->abbrevs[last] = (int16_t)size;
    in->count--;
    in->holes++;
    in->live = (uint16_t)(in->live - size);
}

INLINE bool is_sparse(const leaf *any) {
    return UNLIKELY(any->block.live < any->block.min_live);
}

ALWAYS_INLINE void leaf_remove(skiplist *list, entry_layout layout, leaf *from, unsigned index,
                               unsigned size) {
    if (has_summaries(layout)) summaries_remove(list, from, index);
    add_to_spans(&from->node, -1);
    unlink_entry(from, index, size);
    if (is_sparse(from)) leaf_shrink(list, from);
}

ALWAYS_INLINE void skiplist_remove(skiplist *list, dict_match found, uint64_t hash) {
    ASSERT(list->size > 1);
    prefetch_rows(leaf_of(found.in));
    end_pop_streak(list);
    list->size--;
    dict_remove(&list->dict, found.slot, hash);
    leaf_remove(list, list->dict.layout, leaf_of(found.in), index_in_leaf(found),
                entry_size(list->dict.layout, found.entry));
}

/* Hashes a member, and starts loading its bucket. */
INLINE uint64_t hash_ahead(const skiplist *list, const leaf *in, unsigned index) {
    uint64_t hash =
        dict_stored_hash(&list->dict, entry_member(block_at(&in->block, in->offsets[index])));
    dict_prefetch_bucket(&list->dict, hash);
    return hash;
}

INLINE void remove_from_dict(skiplist *list, const leaf *in, unsigned index, uint64_t hash) {
    handle leaving = handle_of(in->node.id, in->offsets[index]);
    dict_remove(&list->dict, dict_locate(&list->dict, leaving, hash), hash);
}

/* For many entries it is quicker to summarize what is left, but that needs one to be left. */
static void cut_with_summaries(const skiplist *list, position first, unsigned count) {
    const entry_layout layout = list->dict.layout;
    leaf *from = leaf_of(first.in);
    if (count > IF_TINY(2, 16)) {
        block_cut(layout, first, count - 1);
        summaries_refresh_around(list, from);
        count = 1;
    }
    for (unsigned index = first.index + count; index-- > first.index;) {
        summaries_remove(list, from, index);
        unlink_entry(from, index, entry_size(layout, block_entry(first.in, index)));
    }
}

INTERNAL void skiplist_remove_many(skiplist *list, position first, unsigned count) {
    ASSERT(list->size > count);
    end_pop_streak(list);
    leaf *from = leaf_of(first.in);
    uint64_t hashes[ROW];
    for (unsigned i = 0; i < count; i++) hashes[i] = hash_ahead(list, from, first.index + i);
    for (unsigned i = 0; i < count; i++) remove_from_dict(list, from, first.index + i, hashes[i]);
    if (has_summaries(list->dict.layout))
        cut_with_summaries(list, first, count);
    else
        block_cut(list->dict.layout, first, count);
    list->size -= count;
    add_to_spans(&from->node, -(int32_t)count);
    if (is_sparse(from)) leaf_shrink(list, from);
}

/* ---- Pops ---- */

static void count_pops(skiplist *list) {
    pop_streak *pops = &list->pops;
    if (pops->from_head) add_to_spans(&list->head->node, -pops->from_head);
    if (pops->from_tail) add_to_spans(&list->tail->node, -pops->from_tail);
    pops->from_head = pops->from_tail = 0;
}

INTERNAL void skiplist_end_pop_streak(skiplist *list) {
    count_pops(list);
    list->pops.length = list->pops.hashes_left = 0;
}

/* Hashes about as many members as the streak has taken already, so a short one wastes little. */
NOINLINE void look_ahead(skiplist *list, const leaf *end, bool last) {
    pop_streak *pops = &list->pops;
    if (pops->last != last) skiplist_end_pop_streak(list);
    pops->last = last;
    pops->length = (uint8_t)MIN(MAX(2 * pops->length, 1), POP_LOOKAHEAD);
    unsigned count = end->block.count, ahead = MIN(pops->length, count);
    for (unsigned i = 0; i < ahead; i++)
        pops->hashes[ahead - 1 - i] = hash_ahead(list, end, last ? count - 1 - i : i);
    pops->hashes_left = (uint8_t)ahead;
    if (ahead == count && skiplist_exceeds_cache(list))
        skiplist_prefetch_neighbour(list, &end->block, last, true);
}

ALWAYS_INLINE void skiplist_pop(skiplist *list, bool last) {
    ASSERT(list->size > 1);
    pop_streak *pops = &list->pops;
    leaf *end = last ? list->tail : list->head;
    if (UNLIKELY(!pops->hashes_left || pops->last != last)) look_ahead(list, end, last);
    unsigned index = last ? end->block.count - 1U : 0;
    uint64_t hash = pops->hashes[--pops->hashes_left];
    handle leaving = handle_of(end->node.id, end->offsets[index]);
    dict_slot found = dict_locate(&list->dict, leaving, hash);

    if (has_summaries(list->dict.layout)) summaries_remove(list, end, index);
    unlink_entry(end, index,
                 entry_size(list->dict.layout, block_at(&end->block, end->offsets[index])));
    list->size--;
    ++*(last ? &pops->from_tail : &pops->from_head);
    dict_remove(&list->dict, found, hash);
    if (is_sparse(end) || has_summaries(list->dict.layout))
        count_pops(list); /* whose queries need true counts */
    if (is_sparse(end)) leaf_shrink(list, end);
}
