#include "compact.h"

#include "../skiplist/node.h"

INTERNAL void compact_records(records *store, dict *table, skiplist *list) {
    enum { AT_ONCE = 16 };
    evacuation from;
    if (!pool_evacuate(&store->pool, &from)) return;
    for (unsigned done = 0; done < from.count; done += AT_ONCE) {
        const handle *moving = from.slots + done;
        unsigned count = MIN(from.count - done, AT_ONCE);
        uint64_t hashes[AT_ONCE];
        for (unsigned i = 0; i < count; i++) {
            hashes[i] = dict_hash_of_record(table, moving[i]);
            dict_prefetch_bucket(table, hashes[i]);
            skiplist_prefetch_records(skiplist_block(list, record_block(store, moving[i])));
        }
        for (unsigned i = 0; i < count; i++) {
            dict_place listed = dict_locate(table, moving[i], hashes[i]);
            position place = skiplist_locate(list, moving[i]);
            listed.bucket->records[listed.slot] = place.block->records[place.index] =
                pool_move(&store->pool, &from, moving[i]);
            if (place.index == 0) node_announce_first(list, place.block);
        }
    }
    pool_finish_evacuation(&store->pool, &from);
}

/* Tells everything that points to a node where it is now. */
static void readdress(skiplist *list, handle self) {
    node *moved = pool_address(&list->nodes, self);
    moved->self = self;
    *(moved->parent ? &moved->parent->children[moved->slot] : &list->top) = moved;
    for (unsigned i = 0; i < moved->count; i++) {
        if (moved->lane)
            as_run(moved)->children[i]->parent = as_run(moved);
        else
            record_set_block(list->store, moved->records[i], self);
    }
    if (moved->lane) return;
    node_chain(list, moved->previous, self);
    node_chain(list, self, moved->next);
}

INTERNAL void compact_nodes(skiplist *list) {
    evacuation from;
    if (!pool_evacuate(&list->nodes, &from)) return;
    for (unsigned i = 0; i < from.count; i++)
        readdress(list, pool_move(&list->nodes, &from, from.slots[i]));
    pool_finish_evacuation(&list->nodes, &from);
}
