#include "node.h"

typedef struct {
    const skiplist *list;
    byte_count *bytes;
    size_t leaves;
} totals;

static item last_item(const skiplist *list, const node *any) {
    const block *last = &end_leaf(any, true)->block;
    return block_item(list->dict.layout, last, last->count - 1U);
}

static int32_t counted_span(const skiplist *list, const node *any) {
    return node_span(any) + (any == &list->head->node ? list->pops.from_head : 0) +
           (any == &list->tail->node ? list->pops.from_tail : 0);
}

/* Entries and holes must not overlap each other or the prefix. */
static bool heap_overlaps(const skiplist *list, const leaf *any) {
    uint8_t taken[1 << OFFSET_BITS];
    const block *in = &any->block;
    unsigned start = block_heap_start(ROW) + any->node.codec.prefix_size;
    memset(taken, 0, in->end);
    for (unsigned i = 0; i < in->count + in->holes; i++) {
        unsigned offset = any->offsets[i], size = (unsigned)any->abbrevs[i];
        if (i < in->count)
            size = entry_size_for(list->dict.layout, block_item(list->dict.layout, in, i).member);
        if (offset < start || offset + size > in->end || memchr(taken + offset, 1, size))
            return true;
        memset(taken + offset, 1, size);
    }
    return false;
}

static const char *check_leaf(totals *seen, const leaf *any) {
    const dict *members = &seen->list->dict;
    const char *problem = block_check(members->layout, &any->block);
    if (problem) return problem;
    if (heap_overlaps(seen->list, any)) return "a leaf's entries and holes overlap";
    if (any->node.id >= members->table.count || members->table.blocks[any->node.id] != &any->block)
        return "the block table does not name a leaf";
    for (unsigned i = 0; i < any->block.count; i++) {
        item entry = block_item(members->layout, &any->block, i);
        if (any->abbrevs[i] != leaf_abbreviate(seen->list, any, gap_before(entry)))
            return "an abbreviation is stale";
        dict_match found =
            dict_find(members, entry.member, dict_stored_hash(members, entry.member));
        if (found.entry != block_entry(&any->block, i)) return "the dict does not find a member";
    }
    seen->leaves++;
    seen->bytes->pooled += leaf_size(any);
    return NULL;
}

static const char *check_separator(const skiplist *list, const run *any, unsigned slot) {
    int32_t separator = any->separators[slot];
    if (slot + 1 >= any->node.count) return separator == INT32_MAX ? NULL : "a separator is wrong";
    item before = last_item(list, any->children[slot]);
    item after = first_item(list, any->children[slot + 1]);
    if (item_compare(list->dict.layout, &before, &after) >= 0) return "entries are out of order";
    bool separates = run_abbreviate(list, any, gap_before(before)) <= separator &&
                     run_abbreviate(list, any, gap_before(after)) >= separator;
    return separates ? NULL : "a separator is wrong";
}

static const char *check_node(totals *seen, const node *any) {
    if (!any->lane) return check_leaf(seen, as_leaf(any));
    if (any->count < 1 || any->count > RUN_CAPACITY) return "a run is empty or too full";
    const run *links = as_run(any);
    const char *problem = NULL;
    int32_t total = 0;
    for (unsigned slot = 0; slot < ROW && !problem; slot++) {
        if (links->prefix_counts[slot] != total) return "a span is wrong";
        if (slot >= any->count) continue;
        const node *child = links->children[slot];
        if (child->parent != links || child->slot != slot || child->lane + 1 != any->lane)
            return "a node names the wrong parent";
        problem = check_node(seen, child);
        total += counted_span(seen->list, child);
    }
    for (unsigned slot = 0; slot < ROW && !problem; slot++)
        problem = check_separator(seen->list, links, slot);
    seen->bytes->pooled += pool_round_up(sizeof(run));
    return problem;
}

INTERNAL const char *skiplist_check(const skiplist *list, byte_count *bytes) {
    totals seen = {list, bytes, 0};
    bytes->other += sizeof *list;
    const char *problem = check_node(&seen, list->top);
    if (problem) return problem;
    if (list->size !=
        (uint32_t)counted_span(list, list->top) - list->pops.from_head - list->pops.from_tail)
        return "the size is wrong";
    if (list->head != end_leaf(list->top, false) || list->tail != end_leaf(list->top, true))
        return "the head or the tail is wrong";
    if (list->dict.table.live != seen.leaves) return "the block table miscounts its leaves";
    return dict_check(&list->dict, list->size, bytes);
}
