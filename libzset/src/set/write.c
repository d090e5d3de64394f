/* Adding, rescoring and removing entries, in either encoding. */
#include "set.h"

/* Entries may move from here on, so nothing after this may fail. */
INLINE void finish_write(zset *set) {
    set->revision++;
    if (UNLIKELY(pool_is_fragmented(&set->pool))) set_compact(set);
}

/* ---- Adding and rescoring ---- */

INLINE zset_status insert_into_block(zset *set, const item *entry, uint16_t digest) {
    if (UNLIKELY(listpack_count(set->pack) >= set_block_limit(set) ||
                 (set->pack && set->pack->live > MAX_LISTPACK_BYTES)))
        return set_grow_lanes(set, *entry);
    bool done = listpack_insert(&set->pool.memory, set->layout, &set->pack, entry, digest);
    return LIKELY(done) ? ZSET_OK : ZSET_NO_MEMORY;
}

INLINE zset_status insert(zset *set, const lookup *absent, const item *entry) {
    if (!set->has_lanes)
        TRY(insert_into_block(set, entry, (uint16_t)absent->hash));
    else if (UNLIKELY(set->list->size == ZSET_MAX_MEMBERS))
        return ZSET_FULL;
    else if (UNLIKELY(!skiplist_insert(set->list, entry, absent->hash, absent->target)))
        return ZSET_NO_MEMORY;
    set_note_growth(set, set_size(set), entry->member);
    return ZSET_OK;
}

INTERNAL zset_status set_insert(zset *set, const lookup *absent, item entry) {
    if (member_is_long(entry.member) && !set_keep_long_member(set, &entry.member))
        return ZSET_NO_MEMORY;
    zset_status status = insert(set, absent, &entry);
    if (status != ZSET_OK && member_is_long(entry.member)) set_free_long_member(set, entry.member);
    return status;
}

INLINE zset_status rescore(zset *set, const lookup *found, item entry) {
    if (member_is_long(entry.member)) entry.member = entry_member(set->layout, found->entry);
    if (set->has_lanes)
        return LIKELY(skiplist_rescore(set->list, found->match, &entry, found->target))
                   ? ZSET_OK
                   : ZSET_NO_MEMORY;
    listpack_rescore(set->layout, set->pack, found->index, &entry);
    return ZSET_OK;
}

ALWAYS_INLINE lookup set_find_for_write(zset *set, zset_member member, uint64_t key) {
    if (!set->has_lanes) return set_find(set, member);
    skiplist *list = set->list;
    uint64_t hash = dict_hash(&list->dict, member);
    leaf *target = NULL;
    if (!list->appending) {
        uint8_t ties[MAX_TIE_SIZE];
        dict_prefetch_bucket(&list->dict, hash);
        if (set->arrival) set_store_arrival(set, ties, set->arrivals);
        target = skiplist_find_leaf(list, &(item){key, ties, member});
    }
    lookup found = set_find_in_dict(list, member, hash);
    found.target = target;
    return found;
}

ALWAYS_INLINE zset_status set_write(zset *set, const lookup *found, zset_member member,
                                    uint64_t key) {
    uint8_t ties[MAX_TIE_SIZE];
    item entry = {key, ties, member};
    if (set->arrival) {
        if (UNLIKELY(set->arrivals == MAX_ARRIVALS)) return ZSET_FULL; /* a forged snapshot's */
        set_store_arrival(set, ties, set->arrivals);
    }
    if (found->entry)
        TRY(rescore(set, found, entry));
    else if (member_is_long(member))
        TRY(set_insert(set, &(lookup){.hash = found->hash}, entry));
    else
        TRY(insert(set, found, &entry));
    set->arrivals += set->arrival;
    finish_write(set);
    return ZSET_OK;
}

INTERNAL void set_prefetch_writes(zset *set, const zset_member *members, const uint64_t *keys,
                                  size_t count) {
    if (!set->has_lanes || !skiplist_exceeds_cache(set->list)) return;
    lookup found[CHUNK];
    uint8_t ties[MAX_TIE_SIZE];
    set_store_arrival(set, ties, set->arrivals);
    set_find_many(set, members, count, found);
    for (size_t i = 0; i < count; i++) {
        skiplist_find_leaf(set->list, &(item){keys[i], ties, members[i]});
        if (found[i].entry) skiplist_prefetch_leaf_of(found[i].match);
    }
}

/* ---- Removing ---- */

INLINE void finish_removal(zset *set) {
    /* Well below the limit, so that a set does not go back and forth. */
    if (set->has_lanes &&
        UNLIKELY(set->list->size <= MIN(set->listpack_entries, MAX_LANELESS_ENTRIES) * 3 / 4))
        set_drop_lanes(set);
    finish_write(set);
}

/* Any range, a block at a time. Long members are freed after the dict has done with their hashes.
 */
NOINLINE void remove_indexes(zset *set, size_t first, size_t count) {
    if (count == set_size(set)) {
        set_release_entries(set);
        count = 0;
    }
    for (unsigned some; count; count -= some) {
        position at = set_seek(set, first);
        some = (unsigned)MIN(MIN(count, ROW), at.in->count - at.index);
        zset_member leaving[ROW];
        unsigned long_count = 0;
        for (unsigned i = 0; set->long_members && i < some; i++) {
            leaving[long_count] = block_item(set->layout, at.in, at.index + i).member;
            long_count += member_is_long(leaving[long_count]);
        }
        if (set->has_lanes)
            skiplist_remove_many(set->list, at, some);
        else
            listpack_remove(&set->pool.memory, set->layout, &set->pack, at.index, some);
        while (long_count) set_free_long_member(set, leaving[--long_count]);
    }
    finish_removal(set);
}

ALWAYS_INLINE bool set_remove(zset *set, zset_member member) {
    lookup found = set_find(set, member);
    if (!found.entry) return false;
    if (UNLIKELY(member_is_long(member) || set_size(set) == 1)) {
        remove_indexes(set, set_index_of(set, &found), 1);
        return true;
    }
    if (set->has_lanes)
        skiplist_remove(set->list, found.match, member, found.hash);
    else
        listpack_remove(&set->pool.memory, set->layout, &set->pack, found.index, 1);
    finish_removal(set);
    return true;
}

ALWAYS_INLINE void set_remove_indexes(zset *set, size_t first, size_t count) {
    size_t size = set_size(set);
    ASSERT(count && first + count <= size);
    bool is_pop = count == 1 && size > 1 && (first == 0 || first == size - 1);
    if (UNLIKELY(!is_pop || set->long_members)) {
        remove_indexes(set, first, count);
        return;
    }
    if (set->has_lanes)
        skiplist_pop(set->list, first > 0);
    else
        listpack_remove(&set->pool.memory, set->layout, &set->pack, (unsigned)first, 1);
    finish_removal(set);
}
