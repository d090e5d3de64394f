/* A node's hints: settling equal ones, and keeping them true. */
#include "node.h"

INTERNAL void node_rehint(const skiplist *list, node *any, unsigned index) {
    item entry = record_item(list->store, any->records[index]);
    any->hints[index] = hint_for(list, any, &entry);
}

INTERNAL unsigned node_settle(const skiplist *list, const node *in, unsigned index,
                              const probe *point) {
    const records *store = list->store;
    unsigned end = index + 1;
    if (end < in->count && in->hints[end] == in->hints[index]) {
        end = row_first_at_least(in->hints, in->hints[index] + 1);
        end = MIN(end, in->count);
        if (end - index <= 16) records_prefetch(store, in->records + index, end - index);
    }
    while (index < end) {
        unsigned middle = (index + end) / 2;
        if (item_precedes(store->arrival, record_item(store, in->records[middle]), point))
            index = middle + 1;
        else
            end = middle;
    }
    return index;
}

INTERNAL void node_refit(const skiplist *list, node *any, bool tied) {
    const records *store = list->store;
    unsigned first = any->lane ? 1 : 0, count = any->count - first, repeats = 0;
    if (!count) return;
    item entries[ROW];
    records_prefetch(store, any->records + first, count);
    for (unsigned i = 0; i < count; i++) entries[i] = record_item(store, any->records[first + i]);

    const frame view = any->frame = frame_fit(store->arrival, entries, count, tied);
    for (uint32_t i = 0, before = 0; i < count; i++) {
        uint32_t hint = frame_hint(&view, store->arrival, &entries[i], JUST_BEFORE);
        repeats += hint == before;
        any->hints[first + i] = before = hint;
    }
    /* Where even this frame leaves many hints equal, trying again soon would only waste time. */
    any->patience = (uint8_t)(FIRST_PATIENCE + 3 * repeats);
}

INTERNAL void node_announce_first(const skiplist *list, const node *any) {
    handle first = any->records[0];
    while (any->parent && any->slot == 0) any = &any->parent->node;
    if (!any->parent) return;
    any->parent->node.records[any->slot] = first;
    node_rehint(list, &any->parent->node, any->slot);
}
