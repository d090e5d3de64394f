/* What the skiplist's files share. */
#ifndef ZSET_NODE_H
#define ZSET_NODE_H

#include "skiplist.h"

enum { LEAF_BITS = 16, RUN_BITS = 32 };

INLINE run *as_run(const node *any) {
    ASSERT(any->lane);
    return (run *)any;
}

INLINE leaf *as_leaf(const node *any) {
    ASSERT(!any->lane);
    return (leaf *)any;
}

INLINE leaf *leaf_of(const block *inner) {
    return (leaf *)((uint8_t *)inner - offsetof(leaf, block));
}

INLINE size_t leaf_size(const leaf *any) {
    return offsetof(leaf, block) + any->block.size;
}

INLINE int32_t node_span(const node *any) {
    return any->lane ? as_run(any)->prefix_counts[ROW - 1] : as_leaf(any)->block.count;
}

/* The first or the last leaf under a node. */
INLINE leaf *end_leaf(const node *any, bool last) {
    while (any->lane) any = as_run(any)->children[last ? any->count - 1 : 0];
    return as_leaf(any);
}

INLINE item first_item(const node *any) {
    return block_item(&end_leaf(any, false)->block, 0);
}

INLINE search_key gap_before(item entry) {
    return (search_key){item_copy(&entry), BEFORE_ITEM};
}

INLINE int16_t leaf_abbreviate(const skiplist *list, const leaf *in, search_key gap) {
    return (int16_t)abbreviate(&in->node.codec, in->prefix, LEAF_BITS, list->dict.layout, &gap);
}

INLINE int32_t run_abbreviate(const skiplist *list, const run *in, search_key gap) {
    return abbreviate(&in->node.codec, in->prefix, RUN_BITS, list->dict.layout, &gap);
}

/* Where even a fitted codec leaves many abbreviations equal, fitting it again soon would only waste
 * time. */
INLINE uint8_t refit_countdown_for(unsigned repeats) {
    return (uint8_t)(IF_TINY(2, 8) + 3 * repeats);
}

INLINE unsigned index_in_leaf(dict_match found) {
    return (unsigned)__builtin_ctzll(row16_equal(leaf_of(found.in)->offsets, match_offset(found)));
}

INLINE void prefetch_rows(const leaf *any) {
    prefetch_lines(any, sizeof *any);
}

INLINE void add_to_spans(const node *below, int32_t change) {
    for (; below->parent; below = &below->parent->node)
        row32_add_after(below->parent->prefix_counts, below->slot, change);
}

/* ---- summaries.c ---- */

INLINE bool has_summaries(entry_layout layout) {
    return UNLIKELY(layout.deadlines | layout.totals);
}

/* For an entry that is about to lie between those before index `before` and from `after` on. */
INTERNAL void summaries_add(const skiplist *list, leaf *in, unsigned before, unsigned after,
                            const item *entry);

/* For an entry that is about to leave. */
INTERNAL void summaries_remove(const skiplist *list, leaf *in, unsigned index);

/* After any change to a leaf that is not empty: refreshes it, the next, and the runs above both. */
INTERNAL void summaries_refresh_around(const skiplist *list, leaf *in);

/* From a leaf's entries, or a run's rows. */
INTERNAL void node_summarize(const skiplist *list, const node *any, summary *sum);

/* Stores that in the node's parent; or does so for every node under one. */
INTERNAL void summaries_refresh(const skiplist *list, const node *any);
INTERNAL void summaries_refresh_under(const skiplist *list, const node *any);

/* Moves `count` columns, within a run or to another. */
INTERNAL void summaries_move(const skiplist *list, run *to, unsigned at, const run *from,
                             unsigned first, unsigned count);
INTERNAL bool summaries_reserve(skiplist *list, run *any, unsigned size);
INTERNAL void summaries_release(skiplist *list, run *any);

/* ---- search.c ---- */

typedef struct {
    leaf *in;
    unsigned index;
    int16_t abbrev; /* the new entry's */
} insert_position;

/* `in` is the leaf, or NULL if it is not known yet. This counts equal abbreviations that it meets,
 * and may refit runs, but moves no entry. */
ALWAYS_INLINE insert_position find_insert_position(skiplist *list, const item *entry, leaf *in);

/* ---- remove.c ---- */

/* Removes an entry of `size` bytes, which the dict no longer names. */
ALWAYS_INLINE void leaf_remove(skiplist *list, entry_layout layout, leaf *from, unsigned index,
                               unsigned size);

INTERNAL void skiplist_end_pop_streak(skiplist *list);

/* Every write but a pop starts with this. */
INLINE void end_pop_streak(skiplist *list) {
    if (UNLIKELY(list->pops.length)) skiplist_end_pop_streak(list);
}

/* ---- leaf.c ---- */

/* Writes an entry at `offset`, which is reserved for it, and gives it a column. */
ALWAYS_INLINE handle leaf_link(entry_layout layout, insert_position at, const item *entry,
                               unsigned offset);

/* Inserts where the last hole does not fit and the heap's end may not: into another hole, or by
 * growing, rebuilding or splitting the leaf. Returns the entry's handle, or 0 if memory is short.
 */
INTERNAL handle leaf_insert(skiplist *list, insert_position at, const item *entry);

/* Fits its codec and its size to its entries. Without the memory for that, it stays as it is. */
INTERNAL void leaf_repack(skiplist *list, leaf *old);

/* Drops a leaf that is empty, or merges or repacks one that is sparse. */
INTERNAL void leaf_shrink(skiplist *list, leaf *sparse);

/* ---- lanes.c ---- */

INTERNAL void run_free(skiplist *list, run *gone);
INTERNAL void run_refit(const skiplist *list, run *any);

/* Takes the separator before a node from its first entry. */
INTERNAL void lanes_update_separator(const skiplist *list, const node *any);

/* Gives a node a parent with a free slot. */
INTERNAL bool lanes_make_room(skiplist *list, node *any);

/* Links a node after `left`, whose span in the lanes has included the new node's until now. */
INTERNAL void lanes_insert(skiplist *list, node *left, node *right);

/* Unlinks a node. What remains of its span and its summary passes to the sibling before it. */
INTERNAL void lanes_remove(skiplist *list, node *any);

/* The sibling with the fewest entries, or NULL. */
INTERNAL node *lanes_smaller_sibling(const node *any);

/* Points the lanes and the block table at a node that has the header of `old`. */
INTERNAL void lanes_relink(skiplist *list, node *any, const void *old);

#endif
