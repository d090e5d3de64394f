#include "builder.h"

#include "walk.h"

INTERNAL zset_status builder_begin(builder *build, zset *set, size_t expected, bool verify) {
    ASSERT(!set->has_lanes && !set->pack);
    build->set = set;
    build->verify = verify;
    build->was_outgrown = set->outgrown;
    build->count = 0;
    if (expected <= set_block_limit(set)) return ZSET_OK;
    skiplist *list;
    TRY(skiplist_new(&set->pool, set->layout, expected, &list));
    set->list = list;
    set->outgrown = set->has_lanes = true;
    return ZSET_OK;
}

INTERNAL zset_status builder_flush(builder *build) {
    if (!build->count) return ZSET_OK;
    skiplist *list = build->set->list;
    size_t count = build->count;
    build->count = 0;
    if (list->size + count > ZSET_MAX_MEMBERS) return ZSET_FULL;
    return skiplist_append(list, build->items, count, build->verify);
}

NOINLINE zset_status put_in_block(zset *set, item entry) {
    lookup found;
    set_find(set, entry.member, &found);
    return found.entry ? ZSET_CORRUPT : set_insert(set, &found, &entry);
}

ALWAYS_INLINE zset_status builder_put(builder *build, item entry, zset_member payload) {
    zset *set = build->set;
    if (!set_keep_entry(set, &entry, payload, build->extras[build->count])) return ZSET_NO_MEMORY;
    if (!set->has_lanes) return put_in_block(set, entry);
    build->items[build->count++] = entry;
    set_note_growth(set, set->list->size + build->count, entry.member);
    return build->count == LEAF_CAPACITY ? builder_flush(build) : ZSET_OK;
}

INTERNAL zset_status builder_finish(builder *build, zset_status status) {
    zset *set = build->set;
    if (status == ZSET_OK) status = builder_flush(build);
    if (status != ZSET_OK) {
        set_release_entries(set);
        set->outgrown = build->was_outgrown;
        return status;
    }
    if (set->has_lanes) skiplist_finish_appending(set->list);
    if (pool_is_fragmented(&set->pool)) set_compact(set);
    return ZSET_OK;
}

INTERNAL zset_status builder_copy(zset *set, const zset *from) {
    if (set_size(from) > set_block_limit(set) && from->has_lanes && !from->long_values &&
        !summary_size(from->layout) && !has_jobs(from->layout) && skiplist_is_compact(from->list)) {
        set->list = skiplist_copy(&set->pool, from->list);
        set->outgrown = set->has_lanes = set->list != NULL;
        return set->list ? ZSET_OK : ZSET_NO_MEMORY;
    }
    builder build;
    item items[CHUNK];
    walk over = walk_upward(from);
    zset_status status = builder_begin(&build, set, set_size(from), false);
    for (size_t count; status == ZSET_OK && (count = walk_next(&over, items));)
        for (size_t i = 0; status == ZSET_OK && i < count; i++)
            status = builder_put(&build, items[i], extras_payload(from->layout, items[i].extras));
    return builder_finish(&build, status);
}
