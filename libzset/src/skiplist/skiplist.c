/* Making, copying and freeing a skiplist. */
#include "../os/random.h"
#include "node.h"

static skiplist *allocate_list(pool *objects, entry_layout layout, hash_secret secret,
                               uint64_t coins) {
    skiplist *fresh = counted_allocate(&objects->memory, sizeof *fresh);
    if (fresh)
        *fresh = (skiplist){{.layout = layout, .secret = secret, .pool = objects}, .coins = coins};
    return fresh;
}

INTERNAL zset_status skiplist_new(pool *objects, entry_layout layout, size_t expected,
                                  skiplist **list) {
    struct {
        hash_secret secret;
        uint64_t coins;
    } seed;
    TRY(random_from_system(&seed, sizeof seed));
    if (!(*list = allocate_list(objects, layout, seed.secret, seed.coins))) return ZSET_NO_MEMORY;
    if (dict_reserve(&(*list)->dict, expected)) return ZSET_OK;
    skiplist_free(*list);
    return ZSET_NO_MEMORY;
}

static size_t node_size(const node *any) {
    return any->lane ? sizeof(run) : leaf_size(as_leaf(any));
}

static void free_nodes(skiplist *list, node *any, bool with_leaves) {
    for (unsigned slot = 0; any->lane > !with_leaves && slot < any->count; slot++)
        free_nodes(list, as_run(any)->children[slot], with_leaves);
    if (any->lane)
        run_free(list, as_run(any));
    else
        pool_free(list->dict.pool, any, node_size(any));
}

static void free_list(skiplist *list, bool with_leaves) {
    if (list->top) free_nodes(list, list->top, with_leaves);
    dict_clear(&list->dict);
    counted_release(&list->dict.pool->memory, list, sizeof *list);
}

INTERNAL void skiplist_abandon(skiplist *list) {
    free_list(list, false);
}

INTERNAL void skiplist_free(skiplist *list) {
    free_list(list, true);
}

INTERNAL void skiplist_relocate(skiplist *list, void *object, const void *old) {
    if (*(uint8_t *)object == KIND_SEGMENT)
        dict_list_segment(&list->dict, object);
    else
        lanes_relink(list, object, old);
}

/* ---- Copying ---- */

static size_t entry_bytes_under(const node *any) {
    if (!any->lane) return as_leaf(any)->block.live;
    size_t bytes = 0;
    for (unsigned slot = 0; slot < any->count; slot++) prefetch(as_run(any)->children[slot]);
    for (unsigned slot = 0; slot < any->count; slot++)
        bytes += entry_bytes_under(as_run(any)->children[slot]);
    return bytes;
}

INTERNAL bool skiplist_is_compact(const skiplist *list) {
    enum { BYTES_A_MEMBER = IF_TINY(150, 20) }; /* beside its entry, in a set that only grew */
    uint64_t bytes = entry_bytes_under(list->top);
    return list->dict.pool->memory.held <=
           bytes + bytes / 8 + (uint64_t)BYTES_A_MEMBER * list->size;
}

static bool copy_nodes(skiplist *to, const node *from, run *parent) {
    node *copy = pool_allocate(to->dict.pool, node_size(from));
    if (!copy) return false;
    memcpy(copy, from, node_size(from));
    copy->parent = parent;
    if (copy->lane) as_run(copy)->summaries = NULL, as_run(copy)->summary_size = 0;
    *(parent ? &parent->children[copy->slot] : &to->top) = copy;
    if (!copy->lane) to->dict.table.blocks[copy->id] = &as_leaf(copy)->block;
    for (unsigned slot = 0; from->lane && slot < from->count; slot++) {
        if (from->lane == 1 && slot + 1 < from->count)
            prefetch_lines(as_run(from)->children[slot + 1], 24 * CACHE_LINE);
        if (!copy_nodes(to, as_run(from)->children[slot], as_run(copy))) return false;
    }
    return true;
}

INTERNAL skiplist *skiplist_copy(pool *objects, const skiplist *list) {
    skiplist *copy = allocate_list(objects, list->dict.layout, list->dict.secret, list->coins);
    if (!copy) return NULL;
    if (!dict_copy(&copy->dict, &list->dict) || !copy_nodes(copy, list->top, NULL)) {
        copy->top = NULL; /* its runs may still name the original's nodes */
        skiplist_abandon(copy);
        return NULL;
    }
    copy->head = end_leaf(copy->top, false);
    copy->tail = end_leaf(copy->top, true);
    copy->pops = list->pops;
    copy->size = list->size;
    copy->dict.entry_size = list->dict.entry_size;
    return copy;
}
