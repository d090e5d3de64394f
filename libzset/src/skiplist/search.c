/* Searching the skiplist: by gap, by entry and by rank. */
#include "node.h"

INLINE size_t popped_before(const skiplist *list, const leaf *in) {
    return in == list->head ? 0 : list->pops.from_head;
}

INLINE void prefetch_child(const skiplist *list, const run *parent, unsigned slot, bool whole) {
    const uint8_t *child = (const uint8_t *)parent->children[slot];
    prefetch_lines(child, offsetof(leaf, abbrevs));
    if (!whole) return;
    size_t span = (size_t)(parent->prefix_counts[slot + 1] - parent->prefix_counts[slot]);
    prefetch_lines(child + 4 * CACHE_LINE, span * list->dict.entry_size + CACHE_LINE);
}

/* ---- By gap. Abbreviations decide, and where they are equal, entries resolve the tie. ---- */

/* Only a write may refit a codec that has stopped fitting. */
NOINLINE unsigned resolve_in_run(const skiplist *list, run *in, unsigned low, search_key gap,
                                 bool is_write) {
    int32_t abbrev = in->separators[low];
    if (is_write && --in->node.refit_countdown == 0) {
        run_refit(list, in);
        abbrev = run_abbreviate(list, in, gap);
        low = row32_lower_bound(in->separators, abbrev);
    }
    unsigned high = low;
    while (high + 1 < in->node.count && in->separators[high] == abbrev) high++;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (item_precedes(list->dict.layout, first_item(in->children[middle + 1]), &gap))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

NOINLINE unsigned resolve_in_leaf(const skiplist *list, const leaf *in, unsigned low,
                                  search_key gap) {
    ASSERT(low < ROW);
    uint64_t equal = row16_equal((const uint16_t *)in->abbrevs, (uint16_t)in->abbrevs[low]);
    unsigned high = low + first_column(~(equal >> low));
    high = MIN(high, in->block.count);
    for (unsigned i = low; high - low > 1 && i < high; i++)
        entry_prefetch(block_entry(&in->block, i), list->dict.entry_size);
    return block_search(list->dict.layout, &in->block, low, high, &gap);
}

/* The leaf where a gap lies. Adds the entries before that leaf to `rank`. */
INLINE leaf *descend(const skiplist *list, search_key gap, bool is_write, size_t *rank) {
    node *here = list->top;
    for (unsigned lane = here->lane; lane > 0; lane--) {
        run *in = as_run(here);
        int32_t abbrev = run_abbreviate(list, in, gap);
        unsigned slot = row32_lower_bound(in->separators, abbrev);
        if (UNLIKELY(in->separators[slot] == abbrev))
            slot = resolve_in_run(list, in, slot, gap, is_write);
        *rank += (size_t)in->prefix_counts[slot];
        /* A search is mostly followed by a read, which can share its wait for memory. */
        if (!is_write && lane == 1 && skiplist_exceeds_cache(list))
            prefetch_child(list, in, slot, true);
        here = in->children[slot];
    }
    prefetch_rows((leaf *)here);
    return as_leaf(here);
}

INLINE insert_position search_abbrevs(const skiplist *list, leaf *in, search_key gap) {
    int16_t abbrev = leaf_abbreviate(list, in, gap);
    unsigned index = row16_lower_bound(in->abbrevs, abbrev);
    return (insert_position){in, MIN(index, in->block.count), abbrev};
}

INLINE bool is_tied(insert_position at) {
    return (at.index < at.in->block.count) & (at.in->abbrevs[at.index % ROW] == at.abbrev);
}

ALWAYS_INLINE size_t skiplist_rank_of_gap(const skiplist *list, const search_key *gap) {
    size_t rank = 0;
    leaf *in = descend(list, *gap, false, &rank);
    insert_position at = search_abbrevs(list, in, *gap);
    rank -= popped_before(list, in);
    if (!is_tied(at)) return rank + at.index;

    /* A bound is often a score that is present. */
    if (gap->kind == BEFORE_KEY &&
        entry_key(block_at(&in->block, in->offsets[at.index])) >= gap->at.key)
        return rank + at.index;
    return rank + resolve_in_leaf(list, in, at.index, *gap);
}

ALWAYS_INLINE leaf *skiplist_find_leaf(skiplist *list, const item *entry) {
    size_t unused = 0;
    return descend(list, gap_before(*entry), true, &unused);
}

ALWAYS_INLINE insert_position find_insert_position(skiplist *list, const item *entry, leaf *in) {
    /* Timestamps come in order, so after one write at the very end the next looks there first. */
    search_key gap = gap_before(*entry);
    if (list->appending) {
        leaf *tail = list->tail;
        unsigned count = tail->block.count;
        if (entry->key > entry_key(block_at(&tail->block, tail->offsets[count - 1])))
            return (insert_position){tail, count, leaf_abbreviate(list, tail, gap)};
    }
    insert_position at = search_abbrevs(list, in ? in : skiplist_find_leaf(list, entry), gap);
    if (UNLIKELY(is_tied(at))) {
        at.index = resolve_in_leaf(list, at.in, at.index, gap);
        at.in->node.refit_countdown -= at.in->node.refit_countdown > 0;
    }
    if (UNLIKELY(list->appending | (at.in == list->tail)))
        list->appending = at.in == list->tail && at.index == at.in->block.count;
    return at;
}

/* ---- By entry ---- */

ALWAYS_INLINE void skiplist_prefetch_leaf_of(dict_match found) {
    prefetch_rows(leaf_of(found.in));
}

ALWAYS_INLINE position skiplist_position_of(dict_match found) {
    return (position){found.in, index_in_leaf(found)};
}

ALWAYS_INLINE bool skiplist_keys_look_unequal(position at, unsigned other) {
    const leaf *in = leaf_of(at.in);
    return (uint16_t)(in->abbrevs[at.index] ^ in->abbrevs[other]) >> in->node.codec.tie_bits;
}

ALWAYS_INLINE size_t skiplist_rank_of_entry(const skiplist *list, dict_match found) {
    const leaf *in = leaf_of(found.in);
    size_t rank = index_in_leaf(found) - popped_before(list, in);
    const node *here = &in->node;
    for (unsigned lanes = list->top->lane; lanes > 0; lanes--, here = &here->parent->node)
        rank += (size_t)here->parent->prefix_counts[here->slot];
    return rank;
}

/* ---- By rank ---- */

ALWAYS_INLINE position skiplist_seek(const skiplist *list, size_t rank) {
    if (rank == 0 || rank < list->head->block.count)
        return (position){&list->head->block, (unsigned)rank};
    if (rank + 1 == list->size) return (position){&list->tail->block, list->tail->block.count - 1U};
    node *here = list->top;
    int32_t left = (int32_t)(rank + list->pops.from_head);
    for (unsigned lane = here->lane; lane > 0; lane--) {
        unsigned slot = row32_lower_bound(as_run(here)->prefix_counts, left + 1) - 1;
        if (lane == 1) prefetch_child(list, as_run(here), slot, skiplist_exceeds_cache(list));
        left -= as_run(here)->prefix_counts[slot];
        here = as_run(here)->children[slot];
    }
    return (position){&as_leaf(here)->block, (unsigned)left};
}

/* The parent of the leaf that is next in a direction, and the leaf's slot there; NULL at an end. */
INLINE const run *parent_of_neighbour(const block *from, bool downward, unsigned *slot) {
    const node *here = &leaf_of(from)->node;
    while (here->parent && here->slot == (downward ? 0 : here->parent->node.count - 1))
        here = &here->parent->node;
    const run *parent = here->parent;
    if (!parent) return NULL;
    *slot = downward ? here->slot - 1U : here->slot + 1U;
    while (parent->node.lane > 1) {
        parent = as_run(parent->children[*slot]);
        *slot = downward ? parent->node.count - 1 : 0;
    }
    return parent;
}

INTERNAL block *skiplist_neighbour(const block *from, bool downward) {
    unsigned slot = 0;
    const run *parent = parent_of_neighbour(from, downward, &slot);
    return &as_leaf(parent->children[slot])->block;
}

INTERNAL void skiplist_prefetch_neighbour(const skiplist *list, const block *from, bool downward,
                                          bool whole) {
    unsigned slot = 0;
    const run *parent = parent_of_neighbour(from, downward, &slot);
    if (parent) prefetch_child(list, parent, slot, whole);
}
