/* The lanes above the leaves: linking nodes, and splitting, merging and refitting runs. */
#include "../os/random.h"
#include "node.h"

enum {
    PROMOTION_ODDS = IF_TINY(3, 128), /* one tower in this many reaches the next lane */
    MIN_RUN_COUNT = IF_TINY(3, RUN_CAPACITY / 4),
    MAX_MERGED_RUN = RUN_CAPACITY * 3 / 4,
};

INTERNAL void run_refit(const skiplist *list, run *any) {
    const entry_layout layout = list->dict.layout;
    unsigned count = any->node.count - 1, repeats = 0;
    any->node.refit_countdown = refit_countdown_for(0);
    if (!count) return;

    item firsts[ROW];
    bool tied = false;
    for (unsigned i = 0; i < count; i++) prefetch_rows((const leaf *)any->children[i + 1]);
    for (unsigned i = 0; i < count; i++) {
        const leaf *first = end_leaf(any->children[i + 1], false);
        firsts[i] = block_item(&first->block, 0);
        tied |= first->node.codec.tie_bits != 0;
    }
    any->node.codec = abbrev_fit(layout, firsts, count, RUN_BITS, tied);
    memcpy(any->prefix, item_tiebreak(layout, firsts).data, any->node.codec.prefix_size);
    for (unsigned i = 0; i < count; i++) {
        any->separators[i] = run_abbreviate(list, any, gap_before(firsts[i]));
        repeats += i && any->separators[i] == any->separators[i - 1];
    }
    any->node.refit_countdown = refit_countdown_for(repeats);
}

static void refit_runs_under(const skiplist *list, node *any) {
    if (!any->lane) return;
    for (unsigned slot = 0; any->lane > 1 && slot < any->count; slot++)
        refit_runs_under(list, as_run(any)->children[slot]);
    run_refit(list, as_run(any));
}

INTERNAL void skiplist_finish_appending(skiplist *list) {
    refit_runs_under(list, list->top);
    if (has_summaries(list->dict.layout)) summaries_refresh_under(list, list->top);
}

INTERNAL void lanes_update_separator(const skiplist *list, const node *any) {
    search_key first = gap_before(first_item(any));
    while (any->parent && any->slot == 0) any = &any->parent->node;
    if (any->parent)
        any->parent->separators[any->slot - 1] = run_abbreviate(list, any->parent, first);
}

/* ---- Children ---- */

/* Moves the rest of a row by one column. The padding at its end stays as it was. */
#define SHIFT(row, to, from)                                                                       \
    memmove((void *)((row) + (to)), (const void *)((row) + (from)),                                \
            (ROW - MAX(to, from)) * (sizeof(row) / ROW))

/* Sets a run's count, and tells its children from `first` on where they are. */
static void set_children(run *parent, unsigned first, unsigned count) {
    parent->node.count = count;
    for (unsigned slot = first; slot < count; slot++) {
        parent->children[slot]->parent = parent;
        parent->children[slot]->slot = (uint8_t)slot;
    }
}

static void pad_rows(run *parent) {
    unsigned count = parent->node.count;
    for (unsigned slot = MAX(count, 1); slot <= ROW; slot++)
        parent->separators[slot - 1] = INT32_MAX;
    for (unsigned slot = count + 1; slot < ROW; slot++)
        parent->prefix_counts[slot] = parent->prefix_counts[count];
}

/* Moves the children of `from` from `first` on to the end of `to`. */
static void move_children(const skiplist *list, run *to, run *from, unsigned first) {
    unsigned at = to->node.count, count = from->node.count - first;
    for (unsigned i = 0; i < count; i++) {
        to->children[at + i] = from->children[first + i];
        to->prefix_counts[at + i + 1] =
            to->prefix_counts[at] +
            (from->prefix_counts[first + i + 1] - from->prefix_counts[first]);
    }
    summaries_move(list, to, at, from, first, count);
    set_children(to, at, at + count);
    set_children(from, first, first);
    pad_rows(to);
    pad_rows(from);
    run_refit(list, to);
}

static void find_ends(skiplist *list) {
    list->head = end_leaf(list->top, false);
    list->tail = end_leaf(list->top, true);
}

INTERNAL void lanes_relink(skiplist *list, node *any, const void *old) {
    *(any->parent ? &any->parent->children[any->slot] : &list->top) = any;
    if (any->lane) {
        set_children(as_run(any), 0, any->count);
        return;
    }
    list->dict.table.blocks[any->id] = &as_leaf(any)->block;
    if (list->head == old) list->head = as_leaf(any);
    if (list->tail == old) list->tail = as_leaf(any);
}

/* ---- Growing ---- */

INTERNAL void run_free(skiplist *list, run *gone) {
    summaries_release(list, gone);
    pool_free(list->dict.pool, gone, sizeof *gone);
}

static run *run_new(skiplist *list, unsigned lane) {
    run *fresh = pool_allocate(list->dict.pool, sizeof *fresh);
    if (!fresh) return NULL;
    memset(fresh, 0, sizeof *fresh);
    fresh->node = (node){KIND_RUN, (uint8_t)lane, .refit_countdown = 1};
    if (summaries_reserve(list, fresh, summary_size(list->dict.layout))) return fresh;
    run_free(list, fresh);
    return NULL;
}

static bool split_run(skiplist *list, run *left, unsigned cut) {
    ASSERT(cut > 0 && cut < left->node.count);
    run *right = lanes_make_room(list, &left->node) ? run_new(list, left->node.lane) : NULL;
    if (!right) return false;
    move_children(list, right, left, cut);
    run_refit(list, left);
    lanes_insert(list, &left->node, &right->node);
    return true;
}

INTERNAL bool lanes_make_room(skiplist *list, node *any) {
    if (any->parent) {
        /* A run that grows at its end is left full. */
        unsigned cut = any->slot == RUN_CAPACITY - 1 ? any->slot : RUN_CAPACITY / 2;
        return any->parent->node.count < RUN_CAPACITY || split_run(list, any->parent, cut);
    }
    run *top = run_new(list, any->lane + 1U);
    if (!top) return false;
    top->children[0] = any;
    top->prefix_counts[1] = node_span(any);
    set_children(top, 0, 1);
    pad_rows(top);
    list->top = &top->node;
    if (has_summaries(list->dict.layout)) summaries_refresh(list, any);
    return true;
}

/* Flips a coin for a new node's tower. A taller tower starts a run of its own in the lane above,
 * which flips in its turn. A top lane that is still short is not worth a lane over it, and without
 * memory the tower just stays lower. */
static void flip_for_height(skiplist *list, const node *fresh) {
    run *parent = fresh->parent;
    bool worthwhile = parent->node.parent || parent->node.count > RUN_CAPACITY / 2;
    if (worthwhile && random_below(&list->coins, PROMOTION_ODDS) == 0)
        split_run(list, parent, fresh->slot);
}

INTERNAL void lanes_insert(skiplist *list, node *left, node *right) {
    run *parent = left->parent;
    unsigned slot = left->slot + 1U, count = parent->node.count;
    ASSERT(count < RUN_CAPACITY);
    SHIFT(parent->children, slot + 1, slot);
    SHIFT(parent->separators, slot, slot - 1);
    SHIFT(parent->prefix_counts, slot + 1, slot);
    parent->children[slot] = right;
    parent->prefix_counts[slot] = parent->prefix_counts[slot - 1] + node_span(left);
    set_children(parent, slot, count + 1);
    lanes_update_separator(list, right);
    find_ends(list);
    if (has_summaries(list->dict.layout)) {
        summaries_move(list, parent, slot + 1, parent, slot, count - slot);
        summaries_refresh(list, left);
        summaries_refresh(list, right);
    }

    /* Appends do not search the lanes, so they would never notice a codec that they outgrow. */
    bool repeats = slot > 1 && parent->separators[slot - 1] == parent->separators[slot - 2];
    if (repeats && --parent->node.refit_countdown == 0) run_refit(list, parent);
    flip_for_height(list, right);
}

/* ---- Shrinking ---- */

INTERNAL node *lanes_smaller_sibling(const node *any) {
    const run *parent = any->parent;
    const int32_t *counts = parent->prefix_counts + any->slot;
    bool has_left = any->slot > 0, has_right = any->slot + 1U < parent->node.count;
    if (has_left && (!has_right || counts[0] - counts[-1] <= counts[2] - counts[1]))
        return parent->children[any->slot - 1];
    return has_right ? parent->children[any->slot + 1] : NULL;
}

static void drop_run(skiplist *list, run *gone) {
    lanes_remove(list, &gone->node);
    run_free(list, gone);
}

/* Drops a run that is empty, or merges one that is sparse. */
static void rebalance(skiplist *list, run *any) {
    if (!any->node.count) {
        drop_run(list, any);
        return;
    }
    node *sibling = any->node.count < MIN_RUN_COUNT ? lanes_smaller_sibling(&any->node) : NULL;
    if (!sibling || any->node.count + sibling->count > MAX_MERGED_RUN) return;
    run *left = sibling->slot < any->node.slot ? as_run(sibling) : any;
    run *right = left == any ? as_run(sibling) : any;
    move_children(list, left, right, 0);
    drop_run(list, right);
}

INTERNAL void lanes_remove(skiplist *list, node *any) {
    run *parent = any->parent;
    unsigned slot = any->slot, count = parent->node.count - 1;
    ASSERT(slot > 0 || parent->prefix_counts[1] == 0);
    for (unsigned word = 0; slot && word < summary_size(list->dict.layout); word++)
        summary_word_merge(word, &parent->summaries[word][slot - 1], parent->summaries[word][slot]);
    summaries_move(list, parent, slot, parent, slot + 1, count - slot);
    SHIFT(parent->children, slot, slot + 1);
    SHIFT(parent->separators, MAX(slot, 1) - 1, MAX(slot, 1));
    SHIFT(parent->prefix_counts, slot, slot + 1);
    set_children(parent, slot, count);
    if (parent->node.parent) rebalance(list, parent);

    while (list->top->lane && list->top->count == 1) {
        run *lone = as_run(list->top);
        list->top = lone->children[0];
        list->top->parent = NULL;
        run_free(list, lone);
    }
    find_ends(list);
}
