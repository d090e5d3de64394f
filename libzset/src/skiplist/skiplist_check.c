#include "node.h"

typedef struct {
    const skiplist *list;
    const node *last_block;
    handle last_record;
} survey;

static const char *check_slot(const skiplist *list, const node *any, unsigned index) {
    item entry = record_item(list->store, any->records[index]);
    return any->hints[index] == hint_for(list, any, &entry) ? NULL : "a hint is stale";
}

static const char *check_block(survey *seen, const node *block) {
    const records *store = seen->list->store;
    const node *last = seen->last_block;
    if (last ? last->next != block->self || block->previous != last->self
             : block != seen->list->head || block->previous)
        return "the blocks are wrongly linked";
    seen->last_block = block;

    records_prefetch(store, block->records, block->count);
    for (unsigned i = 0; i < block->count; i++) {
        handle record = block->records[i];
        if (record_block(store, record) != block->self) return "a record names the wrong block";
        if (seen->last_record) {
            item before = record_item(store, seen->last_record), here = record_item(store, record);
            if (item_compare(store->arrival, &before, &here) >= 0)
                return "entries are out of order";
        }
        const char *problem = check_slot(seen->list, block, i);
        if (problem) return problem;
        seen->last_record = record;
    }
    return NULL;
}

static handle first_under(const node *any) {
    while (any->lane) any = as_run(any)->children[0];
    return any->records[0];
}

static const char *check_node(survey *seen, const node *any) {
    if (any->count < 1 || any->count > (any->lane ? RUN_CAPACITY : BLOCK_CAPACITY))
        return "a node is empty or too full";
    if (!any->lane) return check_block(seen, any);
    if (any->hints[0]) return "a run's first hint is not 0";

    const run *links = as_run(any);
    uint32_t total = 0;
    for (unsigned slot = 0; slot < ROW; slot++) {
        if (links->starts[slot] != total) return "a span is wrong";
        if (slot >= any->count) continue;
        const node *child = links->children[slot];
        if (child->parent != links || child->slot != slot || child->lane + 1 != any->lane)
            return "a node names the wrong parent";
        if (slot && any->records[slot] != first_under(child)) return "a link names the wrong entry";
        const char *problem = check_node(seen, child);
        if (!problem && slot) problem = check_slot(seen->list, any, slot);
        if (problem) return problem;
        total += node_size(child);
    }
    return NULL;
}

INTERNAL const char *skiplist_check(const skiplist *list) {
    if (list->size != (list->top ? node_size(list->top) : 0)) return "the size is wrong";
    if (!list->top) return NULL;
    survey seen = {.list = list};
    const char *problem = check_node(&seen, list->top);
    if (problem) return problem;
    return seen.last_block != list->tail || list->tail->next ? "the tail is wrong" : NULL;
}
