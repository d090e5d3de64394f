#include "node.h"

typedef struct {
    const skiplist *list;
    byte_count *bytes;
    size_t leaves;
} tally;

static item last_item(const node *any) {
    const block *last = &end_leaf(any, true)->block;
    return block_item(last, last->count - 1U);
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
        if (i < in->count) size = entry_size(list->dict.layout, block_entry(in, i));
        if (offset < start || offset + size > in->end || memchr(taken + offset, 1, size))
            return true;
        memset(taken + offset, 1, size);
    }
    return false;
}

static const char *check_leaf(tally *seen, const leaf *any) {
    const dict *members = &seen->list->dict;
    const char *problem = block_check(members->layout, &any->block);
    if (problem) return problem;
    if (heap_overlaps(seen->list, any)) return "a leaf's entries and holes overlap";
    if (any->node.id >= members->table.count || members->table.blocks[any->node.id] != &any->block)
        return "the block table does not name a leaf";
    for (unsigned i = 0; i < any->block.count; i++) {
        item entry = block_item(&any->block, i);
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
    item before = last_item(any->children[slot]);
    item after = first_item(any->children[slot + 1]);
    if (item_compare(list->dict.layout, &before, &after) >= 0) return "entries are out of order";
    bool separates = run_abbreviate(list, any, gap_before(before)) <= separator &&
                     run_abbreviate(list, any, gap_before(after)) >= separator;
    return separates ? NULL : "a separator is wrong";
}

/* The floats that are not whole may have been added up in any order, so their sums are not checked.
 */
static const char *check_summary(const skiplist *list, const node *any) {
    summary sum;
    node_summarize(list, any, &sum);
    for (unsigned word = 0; word < summary_size(list->dict.layout); word++) {
        summary_word stored = any->parent->summaries[word][any->slot], fresh = sum.words[word];
        if (word == EARLIEST ? stored.real != fresh.real
                             : !is_real_word(word) && stored.integer != fresh.integer)
            return "a summary is wrong";
    }
    return NULL;
}

static const char *check_node(tally *seen, const node *any) {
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
        if (!problem && has_summaries(seen->list->dict.layout))
            problem = check_summary(seen->list, child);
        total += counted_span(seen->list, child);
    }
    for (unsigned slot = 0; slot < ROW && !problem; slot++)
        problem = check_separator(seen->list, links, slot);
    seen->bytes->pooled += pool_round_up(sizeof(run));
    seen->bytes->other += links->summary_size * sizeof *links->summaries;
    return problem;
}

INTERNAL const char *skiplist_check(const skiplist *list, byte_count *bytes) {
    tally seen = {list, bytes, 0};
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
