/* The skiplist's nodes: searching one, and the changes of shape that keep them filled. */
#ifndef ZSET_NODE_H
#define ZSET_NODE_H

#include "skiplist.h"

enum { SPARSE = IF_TINY(3, ROW / 4), FIRST_PATIENCE = 4 };

INLINE run *as_run(const node *front) {
    return (run *)front;
}

INLINE uint32_t node_size(const node *any) {
    return any->lane ? as_run(any)->starts[any->count] : any->count;
}

INLINE uint32_t hint_for(const skiplist *list, const node *in, const item *entry) {
    return frame_hint(&in->frame, list->store->arrival, entry, JUST_BEFORE);
}

INLINE void add_to_spans(const node *below, int32_t change) {
    for (; below->parent; below = &below->parent->node)
        row_add_after(below->parent->starts, below->slot, change);
}

/* Makes two blocks neighbours. NO_HANDLE for one makes the other the head or the tail. */
INTERNAL void node_chain(skiplist *list, handle before, handle after);

/* Of the entries from `index` that share its hint, steps past those that precede the point. */
INTERNAL unsigned node_settle(const skiplist *list, const node *in, unsigned index,
                              const probe *point);

INTERNAL void node_rehint(const skiplist *list, node *any, unsigned index);

/* Fits the frame to the node's entries, and hints them anew. */
INTERNAL void node_refit(const skiplist *list, node *any, bool tied);

/* Tells the lane above that records[0] is now the first entry under this node. */
INTERNAL void node_announce_first(const skiplist *list, const node *any);

/* Frees a slot in a full block, by sharing with a neighbour or splitting, and follows the place
 * to wherever it went. */
INTERNAL bool node_make_room(skiplist *list, position *place);

/* Drops a block that is empty, or merges one that is sparse, and so on upwards. */
INTERNAL void node_tidy(skiplist *list, node *block);

#endif
