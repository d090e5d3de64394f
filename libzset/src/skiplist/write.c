/* Inserting and rescoring entries, as long as their leaves keep their shape. */
#include "node.h"

/* These two return the new entry's handle, or 0 if memory is short. */
INLINE handle store_in_leaf(skiplist *list, entry_layout layout, insert_position at,
                            const item *entry) {
    block *in = &at.in->block;
    unsigned size = item_size(layout, entry);
    unsigned last = in->count + in->holes - 1U, offset;
    if (UNLIKELY(in->count == LEAF_CAPACITY || !at.in->node.refit_countdown))
        return leaf_insert(list, at, entry);
    if (in->holes && at.in->abbrevs[last] == (int16_t)size) {
        in->holes--;
        offset = at.in->offsets[last];
    } else if (!in->holes && in->end + size <= in->size) {
        offset = block_extend(in, size);
    } else {
        return leaf_insert(list, at, entry);
    }
    return leaf_link(layout, at, entry, offset);
}

ALWAYS_INLINE void skiplist_prefetch_room(const skiplist *list, const leaf *in) {
    const block *heap = &in->block;
    unsigned last_hole = in->offsets[(heap->count + heap->holes - 1U) % ROW];
    entry_prefetch(block_at(heap, heap->holes ? last_hole : heap->end), list->dict.entry_size);
}

INLINE handle add_to_leaf(skiplist *list, entry_layout layout, insert_position at,
                          const item *entry) {
    if (has_summaries(layout)) summaries_add(list, at.in, at.index, at.index, entry);
    handle added = store_in_leaf(list, layout, at, entry);
    if (has_summaries(layout) && UNLIKELY(!added)) summaries_refresh_around(list, at.in);
    return added;
}

ALWAYS_INLINE bool skiplist_insert(skiplist *list, entry_layout layout, const item *entry,
                                   uint64_t hash, leaf *to) {
    end_pop_streak(list);
    if (UNLIKELY(!dict_make_room(&list->dict, hash))) return false;
    item_note_hash(layout, entry, hash);
    handle added = add_to_leaf(list, layout, find_insert_position(list, entry, to), entry);
    if (UNLIKELY(!added)) return false;
    dict_insert(&list->dict, added, hash);
    list->size++;
    return true;
}

/* Whether an entry keeps its index, as it does after most small increments. A leaf's first entry
 * has no neighbour here to be compared with, so it may only rise; and its last may only fall. */
INLINE bool keeps_index(const leaf *in, unsigned index, int16_t abbrev, uint64_t old_key,
                        uint64_t key) {
    bool below_next = (index + 1 < in->block.count) & (abbrev < in->abbrevs[(index + 1) % ROW]);
    bool above_previous = (index > 0) & (abbrev > in->abbrevs[(index - 1) % ROW]);
    return ((key < old_key) | below_next) & ((key > old_key) | above_previous);
}

INLINE void overwrite_column(const skiplist *list, entry_layout layout, insert_position at,
                             uint8_t *stored, const item *entry) {
    if (has_summaries(layout)) {
        summaries_remove(list, at.in, at.index);
        summaries_add(list, at.in, at.index, at.index + 1, entry);
    }
    at.in->abbrevs[at.index] = at.abbrev;
    entry_overwrite(layout, stored, entry);
}

INLINE insert_position same_position(const skiplist *list, dict_match found, const item *entry) {
    leaf *in = leaf_of(found.in);
    return (insert_position){in, index_in_leaf(found),
                             leaf_abbreviate(list, in, gap_before(*entry))};
}

INTERNAL bool skiplist_keeps_rank(const skiplist *list, dict_match found, const item *entry) {
    insert_position at = same_position(list, found, entry);
    return keeps_index(at.in, at.index, at.abbrev, entry_key(found.entry), entry->key);
}

INTERNAL void skiplist_overwrite(skiplist *list, entry_layout layout, dict_match found,
                                 const item *entry) {
    end_pop_streak(list);
    insert_position at = same_position(list, found, entry);
    overwrite_column(list, layout, at, found.entry, entry);
    /* At either end of its leaf, it may have passed a separator. */
    if (at.index == 0) lanes_update_separator(list, &at.in->node);
    if (at.index + 1 == found.in->count && at.in != list->tail)
        lanes_update_separator(list, &leaf_of(skiplist_neighbour(found.in, false))->node);
}

ALWAYS_INLINE bool skiplist_rescore(skiplist *list, entry_layout layout, dict_match found,
                                    const item *entry, leaf *to) {
    end_pop_streak(list);
    leaf *from = leaf_of(found.in);
    prefetch_rows(from);
    uint8_t *stored = found.entry;
    unsigned index = index_in_leaf(found);
    ASSERT(item_size(layout, entry) == entry_size(layout, stored));

    /* The fast path: only the score and its abbreviation change. */
    int16_t abbrev = leaf_abbreviate(list, from, gap_before(*entry));
    if (keeps_index(from, index, abbrev, entry_key(stored), entry->key)) {
        overwrite_column(list, layout, (insert_position){from, index, abbrev}, stored, entry);
        return true;
    }

    /* The slow path, within one leaf: the column moves, and the entry does not. */
    insert_position at = find_insert_position(list, entry, to);
    if (at.in == from) {
        at.index -= at.index > index;
        if (has_summaries(layout)) summaries_remove(list, from, index);
        rows16_close_column(from->offsets, index);
        if (has_summaries(layout)) {
            from->block.count--;
            summaries_add(list, from, at.index, at.index, entry);
            from->block.count++;
        }
        rows16_open_column(from->offsets, at.index);
        from->offsets[at.index] = match_offset(found);
        from->abbrevs[at.index] = abbrev;
        entry_overwrite(layout, stored, entry);
        if (UNLIKELY(!from->node.refit_countdown)) leaf_repack(list, from);
        return true;
    }

    /* The slow path, to another leaf. Adding can fail, so it comes first. */
    handle moved = add_to_leaf(list, layout, at, entry);
    if (UNLIKELY(!moved)) return false;
    slot_set_handle(found.slot, moved);
    leaf_remove(list, layout, from, index, item_size(layout, entry));
    return true;
}

/* The member is in the list twice for a moment. Adding the new entry may move the old. */
INTERNAL bool skiplist_replace(skiplist *list, dict_match found, item entry, leaf *to) {
    const entry_layout layout = list->dict.layout;
    unsigned old_size = entry_size(layout, found.entry);
    end_pop_streak(list);
    handle added = add_to_leaf(list, layout, find_insert_position(list, &entry, to), &entry);
    if (!added) return false;
    handle old = slot_handle(found.slot);
    found.in = table_block(&list->dict.table, old);
    found.entry = block_at(found.in, handle_offset(old));
    slot_set_handle(found.slot, added);
    leaf_remove(list, layout, leaf_of(found.in), index_in_leaf(found), old_size);
    return true;
}
