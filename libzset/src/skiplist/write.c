/* Inserting and rescoring entries, as long as their leaves keep their shape. */
#include "node.h"

/* Returns the new entry's handle, or 0 if memory is short. */
INLINE handle add_to_leaf(skiplist *list, insert_position at, const item *entry) {
    block *in = &at.in->block;
    unsigned size = entry_size_for(list->dict.layout, entry->member);
    unsigned last = in->count + in->holes - 1U, offset;
    if (UNLIKELY(in->count == LEAF_CAPACITY || !at.in->node.refit_countdown))
        return leaf_insert(list, at, *entry);
    if (in->holes && at.in->abbrevs[last] == (int16_t)size) {
        in->holes--;
        offset = at.in->offsets[last];
    } else if (!in->holes && in->end + size <= in->size) {
        offset = block_extend(in, size);
    } else {
        return leaf_insert(list, at, *entry);
    }
    return leaf_link(list, at, entry, offset);
}

ALWAYS_INLINE bool skiplist_insert(skiplist *list, const item *entry, uint64_t hash, leaf *to) {
    end_pop_streak(list);
    if (UNLIKELY(!dict_make_room(&list->dict, hash))) return false;
    if (member_is_long(entry->member)) long_member_of(entry->member)->hash = hash;
    handle added = add_to_leaf(list, find_insert_position(list, entry, to), entry);
    if (UNLIKELY(!added)) return false;
    dict_insert(&list->dict, added, hash);
    list->size++;
    return true;
}

/* Whether an entry keeps its index, as it does after most small increments. A leaf's first entry
 * has no neighbour here to be compared with, so it may only rise; and its last may only fall. */
INLINE bool keeps_index(const leaf *in, unsigned index, int16_t abbrev, bool rises) {
    bool below_next = (index + 1 < in->block.count) & (abbrev < in->abbrevs[(index + 1) % ROW]);
    bool above_previous = (index > 0) & (abbrev > in->abbrevs[(index - 1) % ROW]);
    return (rises & below_next) | (!rises & above_previous);
}

ALWAYS_INLINE bool skiplist_rescore(skiplist *list, dict_match found, const item *entry, leaf *to) {
    end_pop_streak(list);
    leaf *from = leaf_of(found.in);
    uint8_t *stored = found.entry;
    unsigned index = index_in_leaf(found);
    ASSERT(entry->key != entry_key(stored));

    /* The fast path: only the score and its abbreviation change. */
    int16_t abbrev = leaf_abbreviate(list, from, gap_before(*entry));
    if (keeps_index(from, index, abbrev, entry->key > entry_key(stored))) {
        from->abbrevs[index] = abbrev;
        entry_write_score(list->dict.layout, stored, entry);
        return true;
    }

    /* The slow path, within one leaf: the column moves, and the entry does not. */
    insert_position at = find_insert_position(list, entry, to);
    if (at.in == from) {
        at.index -= at.index > index;
        rows16_close_column(from->offsets, index);
        rows16_open_column(from->offsets, at.index);
        from->offsets[at.index] = match_offset(found);
        from->abbrevs[at.index] = abbrev;
        entry_write_score(list->dict.layout, stored, entry);
        if (UNLIKELY(!from->node.refit_countdown)) leaf_repack(list, from);
        return true;
    }

    /* The slow path, to another leaf. Adding can fail, so it comes first. */
    handle moved = add_to_leaf(list, at, entry);
    if (UNLIKELY(!moved)) return false;
    slot_set_handle(found.slot, moved);
    leaf_remove(list, from, index, entry_size_for(list->dict.layout, entry->member));
    return true;
}
