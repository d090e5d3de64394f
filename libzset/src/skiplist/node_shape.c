/* The skiplist's shape: making, splitting, merging and dropping its nodes. */
#include "node.h"

#include "../os/random.h"

enum {
    PROMOTION_ODDS = IF_TINY(3, 64), /* one tower in this many reaches the next lane */
    LEAST_SHARED_ROOM = IF_TINY(2, 4),
    SHARING_REACH = 2,
};

INLINE unsigned capacity_of(const node *any) {
    return any->lane ? RUN_CAPACITY : BLOCK_CAPACITY;
}

static node *node_new(skiplist *list, unsigned lane, frame view) {
    unsigned size = lane ? sizeof(run) : sizeof(node);
    handle self = pool_take(&list->nodes, lane ? &list->runs : &list->blocks, size, 0);
    if (!self) return NULL;
    node *fresh = memset(pool_address(&list->nodes, self), 0, size);
    fresh->frame = view;
    fresh->self = self;
    fresh->lane = (uint8_t)lane;
    fresh->patience = FIRST_PATIENCE;
    return fresh;
}

static void node_free(skiplist *list, node *any) {
    pool_give(&list->nodes, any->lane ? &list->runs : &list->blocks, any->self);
}

INTERNAL void node_chain(skiplist *list, handle before, handle after) {
    node *left = before ? skiplist_block(list, before) : NULL;
    node *right = after ? skiplist_block(list, after) : NULL;
    if (left)
        left->next = after;
    else
        list->head = right;
    if (right)
        right->previous = before;
    else
        list->tail = left;
}

/* ---- Moving slots: a hint and a record, and in a run a child and its span ---- */

/* Moves slots within a node or between two of one lane, and tells a child where it is now. */
static void move_slots(node *to, unsigned at, const node *from, unsigned first, unsigned count) {
    memmove(to->hints + at, from->hints + first, count * sizeof *to->hints);
    memmove(to->records + at, from->records + first, count * sizeof *to->records);
    if (!to->lane) return;
    node **children = as_run(to)->children;
    memmove(children + at, as_run(from)->children + first, count * sizeof(node *));
    for (unsigned slot = at; slot < at + count; slot++) {
        children[slot]->parent = as_run(to);
        children[slot]->slot = (uint8_t)slot;
    }
}

static void open_slots(node *any, unsigned at, unsigned count) {
    move_slots(any, at + count, any, at, any->count - at);
    any->count = (uint8_t)(any->count + count);
}

static void close_slots(node *any, unsigned at, unsigned count) {
    any->count = (uint8_t)(any->count - count);
    move_slots(any, at, any, at + count, any->count - at);
}

/* Sums a run's spans afresh. */
static void recount(node *any) {
    if (!any->lane) return;
    run *links = as_run(any);
    uint32_t total = 0;
    for (unsigned slot = 0; slot < ROW; slot++) {
        links->starts[slot] = total;
        if (slot < any->count) total += node_size(links->children[slot]);
    }
}

static void transfer(skiplist *list, node *to, unsigned at, node *from, unsigned first,
                     unsigned count) {
    bool same_frame = !memcmp(&to->frame, &from->frame, sizeof(frame));
    records_prefetch(list->store, from->records + first, count);
    open_slots(to, at, count);
    move_slots(to, at, from, first, count);
    close_slots(from, first, count);
    for (unsigned i = at; i < at + count; i++) {
        if (!to->lane) record_set_block(list->store, to->records[i], to->self);
        if (!same_frame) node_rehint(list, to, i);
    }
    recount(to);
    recount(from);
}

/* After entries crossed the border between `right` and the sibling before it. */
static void redraw_border(const skiplist *list, const node *right) {
    uint32_t *starts = right->parent->starts;
    starts[right->slot] = starts[right->slot + 1] - node_size(right);
    node_announce_first(list, right);
}

/* ---- Growing ---- */

static bool add_lane(skiplist *list, node *old_top) {
    node *top = node_new(list, old_top->lane + 1U, WIDEST_FRAME);
    if (!top) return false;
    top->count = 1;
    as_run(top)->children[0] = old_top;
    recount(top);
    old_top->parent = as_run(top);
    list->top = top;
    return true;
}

static node *split(skiplist *list, node *left, unsigned cut);

/* Links an empty node after `left`. The caller fills it and announces its first entry. */
static node *add_sibling(skiplist *list, node *left) {
    node *right = node_new(list, left->lane, left->frame);
    if (!right) return NULL;
    bool has_room = left->parent ? left->parent->node.count < RUN_CAPACITY ||
                                       split(list, &left->parent->node, RUN_CAPACITY / 2)
                                 : add_lane(list, left);
    if (!has_room) {
        node_free(list, right);
        return NULL;
    }

    run *parent = right->parent = left->parent;
    unsigned slot = right->slot = left->slot + 1;
    open_slots(&parent->node, slot, 1);
    parent->children[slot] = right;
    memmove(parent->starts + slot + 1, parent->starts + slot, (ROW - 1 - slot) * sizeof(uint32_t));

    if (!left->lane) {
        node_chain(list, right->self, left->next);
        node_chain(list, left->self, right->self);
    }
    return right;
}

/* Flips a coin for a new node's tower. A taller tower starts a run of its own in the lane above,
 * which flips in its turn. A top lane that is still short is not worth a lane over it, and without
 * memory the tower just stays lower. */
static void flip_for_height(skiplist *list, const node *fresh) {
    node *above = &fresh->parent->node;
    bool worthwhile = above != list->top || above->count > RUN_CAPACITY / 2;
    if (worthwhile && random_below(&list->coins, PROMOTION_ODDS) == 0)
        split(list, above, fresh->slot);
}

static node *split(skiplist *list, node *left, unsigned cut) {
    node *right = add_sibling(list, left);
    if (!right) return NULL;
    transfer(list, right, 0, left, cut, left->count - cut);
    if (right->lane) right->hints[0] = 0;
    redraw_border(list, right);

    /* Appends do not search the lanes, so they would never notice that a frame is outgrown. */
    node *above = &right->parent->node;
    if (above->hints[right->slot] == above->hints[right->slot - 1])
        node_refit(list, above, right->frame.tie_bits);
    flip_for_height(list, right);
    return right;
}

static unsigned room_at(const run *parent, unsigned slot) {
    if (slot >= parent->node.count) return 0;
    return BLOCK_CAPACITY - (parent->starts[slot + 1] - parent->starts[slot]);
}

/* Moves entries from a block to its next sibling, or its previous one. */
static void pour(skiplist *list, node *from, bool forward, unsigned count) {
    node *to = from->parent->children[forward ? from->slot + 1 : from->slot - 1];
    prefetch_lines(to, sizeof *to);
    transfer(list, to, forward ? 0 : to->count, from, forward ? from->count - count : 0, count);
    redraw_border(list, forward ? to : from);
}

/* Spreads a nearby sibling's room as far as a full block. Splitting only when there is none keeps
 * blocks about 88% full instead of 69%. */
static bool share(skiplist *list, position *place) {
    const run *parent = place->block->parent;
    unsigned slot = place->block->slot, rank = parent ? parent->starts[slot] + place->index : 0;
    for (unsigned distance = 1; parent && distance <= SHARING_REACH; distance++) {
        unsigned before = room_at(parent, slot - distance),
                 after = room_at(parent, slot + distance);
        unsigned room = MAX(before, after);
        if (room < LEAST_SHARED_ROOM * distance) continue;
        bool forward = after > before;
        for (unsigned step = distance; step > 0; step--)
            pour(list, parent->children[forward ? slot + step - 1 : slot - step + 1], forward,
                 room * step / (distance + 1));
        slot += (rank > parent->starts[slot + 1]) - (rank <= parent->starts[slot]);
        *place = (position){parent->children[slot], rank - parent->starts[slot]};
        return true;
    }
    return false;
}

INTERNAL bool node_make_room(skiplist *list, position *place) {
    /* A set that grows at one end leaves full blocks behind it. */
    unsigned cut = BLOCK_CAPACITY / 2;
    if (place->index == 0)
        cut = 1;
    else if (place->index == BLOCK_CAPACITY && place->block == list->tail)
        cut = BLOCK_CAPACITY - 1;
    else if (share(list, place))
        return true;

    node *right = split(list, place->block, cut);
    if (right && place->index > cut) *place = (position){right, place->index - cut};
    return right != NULL;
}

INTERNAL bool skiplist_append(skiplist *list, const handle *sorted, size_t count) {
    if (!list->top && !(list->top = list->head = list->tail = node_new(list, 0, WIDEST_FRAME)))
        return false;
    for (unsigned added; count; sorted += added, count -= added) {
        node *block = list->tail;
        if (block->count == BLOCK_CAPACITY && !(block = add_sibling(list, block))) return false;
        added = (unsigned)MIN(count, BLOCK_CAPACITY - (unsigned)block->count);
        for (unsigned i = 0; i < added; i++) {
            block->records[block->count++] = sorted[i];
            record_set_block(list->store, sorted[i], block->self);
        }
        list->size += added;
        add_to_spans(block, (int32_t)added);
        if (block->count == BLOCK_CAPACITY) node_refit(list, block, false);
        if (block->count == added && block->previous) {
            node_announce_first(list, block);
            flip_for_height(list, block);
        }
    }
    return true;
}

/* Fits the frames of the runs under a node, and gives how many of its entries are in blocks with
 * ties. */
static uint32_t fit_runs(const skiplist *list, node *any) {
    if (!any->lane) return any->frame.tie_bits ? any->count : 0;
    uint32_t tied = 0;
    for (unsigned i = 0; i < any->count; i++) tied += fit_runs(list, as_run(any)->children[i]);
    node_refit(list, any, tied > node_size(any) / 2);
    return tied;
}

INTERNAL void skiplist_finish_appending(skiplist *list) {
    node_refit(list, list->tail, false);
    fit_runs(list, list->top);
}

/* ---- Shrinking ---- */

static void drop(skiplist *list, node *empty) {
    if (!empty->lane) node_chain(list, empty->previous, empty->next);
    run *parent = empty->parent;
    unsigned slot = empty->slot;
    close_slots(&parent->node, slot, 1);
    memmove(parent->starts + slot, parent->starts + slot + 1, (ROW - 1 - slot) * sizeof(uint32_t));
    if (slot == 0 && parent->node.count) {
        /* The next child inherits the tower. */
        parent->node.hints[0] = 0;
        node_announce_first(list, &parent->node);
    }
    node_free(list, empty);
}

/* Empties the later of `sparse` and its smaller sibling into the earlier, if they fit with room to
 * spare, and gives the emptied node. */
static node *merge(skiplist *list, const node *sparse) {
    run *parent = sparse->parent;
    if (parent->node.count == 1) return NULL;
    unsigned slot = sparse->slot; /* becomes the later one's */
    if (slot == 0 || (slot + 1 < parent->node.count &&
                      parent->children[slot + 1]->count < parent->children[slot - 1]->count))
        slot++;
    node *left = parent->children[slot - 1], *right = parent->children[slot];
    unsigned seam = left->count;
    if (seam + right->count > capacity_of(left) * 3 / 4) return NULL;

    right->records[0] = parent->node.records[slot];
    transfer(list, left, seam, right, 0, right->count);
    node_rehint(list, left, seam);
    parent->starts[slot] = parent->starts[slot + 1];
    return right;
}

INTERNAL void node_tidy(skiplist *list, node *block) {
    for (node *any = block; any->parent && any->count < SPARSE;) {
        node *above = &any->parent->node, *empty = any->count ? merge(list, any) : any;
        if (!empty) break;
        drop(list, empty);
        any = above;
    }
    while (list->top->lane && list->top->count == 1) {
        node *lone = list->top;
        list->top = as_run(lone)->children[0];
        list->top->parent = NULL;
        node_free(list, lone);
    }
}
