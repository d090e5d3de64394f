/* Adding, rescoring and removing entries, in either encoding. */
#include "watch.h"

/* Entries may move from here on, so nothing after this may fail. */
INLINE void finish_write(zset *set) {
    set->revision++;
    if (UNLIKELY(pool_is_fragmented(&set->pool))) set_compact(set);
}

/* ---- Adding and rescoring ---- */

INLINE zset_status insert_into_block(zset *set, entry_layout layout, const item *entry,
                                     uint16_t digest, size_t size) {
    if (UNLIKELY(size > set_block_limit(set) ||
                 (set->pack && set->pack->live > MAX_LISTPACK_BYTES)))
        return set_grow_lanes(set, *entry, ZSET_ALL);
    bool done = listpack_insert(&set->pool.memory, layout, &set->pack, entry, digest);
    return LIKELY(done) ? ZSET_OK : ZSET_NO_MEMORY;
}

/* Entries past `max_size` are there only until the caller removes some, so they change no encoding.
 */
INLINE zset_status insert(zset *set, entry_layout layout, const lookup *absent, const item *entry,
                          uint64_t max_size) {
    size_t size = (size_t)MIN(set_size(set) + 1, max_size);
    if (!set->has_lanes)
        TRY(insert_into_block(set, layout, entry, (uint16_t)absent->hash, size));
    else if (UNLIKELY(set->list->size == ZSET_MAX_MEMBERS))
        return ZSET_FULL;
    else if (UNLIKELY(!skiplist_insert(set->list, layout, entry, absent->hash, absent->target)))
        return ZSET_NO_MEMORY;
    set_note_growth(set, size, entry->member);
    return ZSET_OK;
}

NOINLINE zset_status insert_any(zset *set, const lookup *absent, const item *entry,
                                size_t leaving) {
    uint64_t max_size = set->has_records ? set->records->max_size : UINT64_MAX;
    size_t size = (size_t)MIN(max_size, set_size(set) + 1 - leaving);
    if (LIKELY(set->has_lanes || set_size(set) <= ZSET_MAX_LISTPACK_ENTRIES))
        return insert(set, set->layout, absent, entry, size);
    TRY(set_grow_lanes(set, *entry, ZSET_ALL)); /* a block has no room for so many columns */
    set_note_growth(set, size, entry->member);
    return ZSET_OK;
}

INTERNAL zset_status set_insert(zset *set, const lookup *absent, const item *entry) {
    return insert_any(set, absent, entry, 0);
}

/* The search may refit a run, so it takes the lock as a write does. */
NOINLINE leaf *find_watched_leaf(zset *set, const item *entry) {
    set_watch *watch = watch_lock(set);
    leaf *target = skiplist_find_leaf(set->list, entry);
    watch_unlock(watch, 0);
    return target;
}

INLINE leaf *find_leaf(zset *set, const item *entry) {
    return UNLIKELY(set->is_watched) ? find_watched_leaf(set, entry)
                                     : skiplist_find_leaf(set->list, entry);
}

ALWAYS_INLINE void set_find_for_write(zset *set, zset_member member, const item *likely,
                                      lookup *found) {
    if (!set->has_lanes) {
        set_find(set, member, found);
        return;
    }
    skiplist *list = set->list;
    uint64_t hash = dict_hash(&list->dict, member);
    leaf *target = NULL;
    if (likely && !list->appending) {
        dict_prefetch_bucket(&list->dict, hash);
        target = find_leaf(set, likely);
    }
    set_find_in_dict(list, member, hash, found);
    found->target = target;
}

/* Only a forged snapshot comes near the limit. */
INLINE zset_status check_arrivals(const zset *set) {
    return UNLIKELY(set->arrivals == MAX_ARRIVALS) ? ZSET_FULL : ZSET_OK;
}

ALWAYS_INLINE zset_status set_write(zset *set, const lookup *found, const item *entry) {
    const entry_layout layout = plain_layout(set->layout);
    TRY(check_arrivals(set));
    if (!found->entry)
        TRY(insert(set, layout, found, entry, UINT64_MAX));
    else if (!set->has_lanes)
        listpack_rescore(layout, set->pack, found->index, entry);
    else if (UNLIKELY(!skiplist_rescore(set->list, layout, found->match, entry, found->target)))
        return ZSET_NO_MEMORY;
    set->arrivals += set->arrival;
    finish_write(set);
    return ZSET_OK;
}

INLINE zset_status put_new(zset *set, const lookup *absent, const item *given, zset_member payload,
                           size_t leaving) {
    item entry = item_copy(given);
    uint8_t extras[MAX_EXTRAS_SIZE];
    if (!set_keep_entry(set, &entry, payload, extras)) return ZSET_NO_MEMORY;
    zset_status status = insert_any(set, absent, &entry, leaving);
    if (status == ZSET_OK) return ZSET_OK;
    set_free_value(set, entry.member, KIND_LONG_MEMBER);
    set_free_value(set, extras_payload(set->layout, extras), KIND_LONG_PAYLOAD);
    return status;
}

INTERNAL zset_status set_add_entry(zset *set, const lookup *found, const item *entry,
                                   zset_member payload, size_t leaving) {
    return put_new(set, found, entry, payload, leaving);
}

static zset_status replace_in_block(zset *set, const lookup *found, const item *entry) {
    counting_allocator *memory = &set->pool.memory;
    if (item_size(set->layout, entry) == entry_size(set->layout, found->entry)) {
        listpack_rescore(set->layout, set->pack, found->index, entry);
        return ZSET_OK;
    }
    if (set->pack->live > MAX_LISTPACK_BYTES) return set_grow_lanes(set, *entry, found->index);
    item old = entry_item(found->entry);
    unsigned index = found->index + (item_compare(set->layout, entry, &old) <= 0);
    if (!listpack_insert(memory, set->layout, &set->pack, entry, (uint16_t)found->hash))
        return ZSET_NO_MEMORY;
    listpack_remove(memory, set->layout, &set->pack, index, 1);
    return ZSET_OK;
}

INLINE zset_status replace_in_list(skiplist *list, const lookup *found, const item *entry) {
    const entry_layout layout = list->dict.layout;
    bool done = item_size(layout, entry) == entry_size(layout, found->entry)
                    ? skiplist_rescore(list, layout, found->match, entry, found->target)
                    : skiplist_replace(list, found->match, *entry, found->target);
    return LIKELY(done) ? ZSET_OK : ZSET_NO_MEMORY;
}

/* For an entry that keeps its place and its size. */
static void overwrite(zset *set, const lookup *found, const item *entry) {
    if (set->has_lanes && set->layout.deadlines)
        skiplist_note_deadline(set->list, found->match, item_deadline(set->layout, entry));
    entry_overwrite(set->layout, found->entry, entry);
}

INTERNAL bool set_keeps_rank(const zset *set, const lookup *found, const item *entry) {
    return set->has_lanes ? skiplist_keeps_rank(set->list, found->match, entry)
                          : listpack_keeps_index(set->pack, found->index, entry->key);
}

INTERNAL void set_overwrite(zset *set, const lookup *found, const item *entry) {
    entry_layout fixed = set->layout;
    fixed.payloads = false;
    if (set->has_lanes)
        skiplist_overwrite(set->list, fixed, found->match, entry);
    else
        entry_overwrite(fixed, found->entry, entry);
}

INLINE bool swaps_payload(zset_member old, const zset_member *given) {
    if (!given) return false;
    return given->data && old.data ? !member_equal(*given, old) : given->data != old.data;
}

INTERNAL bool set_has_already(const zset *set, const lookup *found, const item *entry,
                              const zset_member *payload) {
    if (!found->entry || entry_key(found->entry) != entry->key) return false;
    const uint8_t *extras = entry_extras(found->entry);
    return bytes_equal(entry->extras, extras, set->layout.fixed_size) &&
           !swaps_payload(extras_payload(set->layout, extras), payload);
}

/* ZSET_SKIPPED if the entry would be the same. */
INLINE zset_status put_again(zset *set, const lookup *found, const item *update,
                             const zset_member *given, bool reorders) {
    const entry_layout layout = set->layout;
    item old = entry_item(found->entry);
    zset_member old_payload = extras_payload(layout, old.extras), payload = old_payload;
    bool swaps = swaps_payload(old_payload, given);
    if (!reorders && !swaps && bytes_equal(update->extras, old.extras, layout.fixed_size))
        return ZSET_SKIPPED;
    if (swaps) payload = *given;
    if (swaps && payload_is_long(payload) && !set_keep_value(set, &payload, KIND_LONG_PAYLOAD))
        return ZSET_NO_MEMORY;

    uint8_t extras[MAX_EXTRAS_SIZE];
    item entry = item_copy(update);
    if (member_is_long(old.member)) entry.member.data = old.member.data;
    if (layout.payloads) {
        member_copy(extras, (zset_member){entry.extras, layout.fixed_size});
        extras_write_payload(layout, extras, payload);
        if (payload_is_long(payload) && set->has_lanes) long_value_of(payload)->hash = found->hash;
        entry.extras = extras;
    }
    zset_status status = ZSET_OK;
    if (!reorders && extras_size(layout, entry.extras) == extras_size(layout, old.extras))
        overwrite(set, found, &entry);
    else
        status = set->has_lanes ? replace_in_list(set->list, found, &entry)
                                : replace_in_block(set, found, &entry);
    if (swaps) set_free_value(set, status == ZSET_OK ? old_payload : payload, KIND_LONG_PAYLOAD);
    return status;
}

NOINLINE zset_status put(zset *set, const lookup *found, const item *entry,
                         const zset_member *payload, bool reorders) {
    if (reorders) TRY(check_arrivals(set));
    double deadline = item_deadline(set->layout, entry);
    zset_status status = found->entry
                             ? put_again(set, found, entry, payload, reorders)
                             : put_new(set, found, entry, payload ? *payload : (zset_member){0}, 0);
    if (status != ZSET_OK) return status == ZSET_SKIPPED ? ZSET_OK : status;
    set->arrivals += set->arrival && reorders;
    if (set->has_records) {
        set->records->earliest = MIN(set->records->earliest, deadline);
        set->records->quiet_revisions += !reorders;
    }
    finish_write(set);
    return ZSET_OK;
}

NOINLINE zset_status put_watched(zset *set, const lookup *found, const item *entry,
                                 const zset_member *payload, bool reorders) {
    set_watch *watch = watch_lock(set);
    int64_t growth = watch_before_put(set, found, entry->member, payload);
    zset_status status = put(set, found, entry, payload, reorders);
    watch_unlock(watch, status == ZSET_OK ? growth : 0);
    return status;
}

ALWAYS_INLINE zset_status set_put(zset *set, const lookup *found, const item *entry,
                                  const zset_member *payload, bool reorders) {
    return (UNLIKELY(set->is_watched) ? put_watched : put)(set, found, entry, payload, reorders);
}

INTERNAL void set_prefetch_writes(zset *set, const zset_member *members, const uint64_t *keys,
                                  size_t count) {
    if (!set->has_lanes || !skiplist_exceeds_cache(set->list)) return;
    enum { LAG = CHUNK / 4 };
    lookup found[CHUNK];
    uint8_t ties[MAX_TIE_SIZE] = {0};
    set_store_arrival(set, ties, set->arrivals);
    set_find_with_leaves(set, members, count, found);
    const leaf *targets[CHUNK];
    for (size_t i = 0; i < count + LAG; i++) {
        if (i < count) targets[i] = find_leaf(set, &(item){keys[i], ties, members[i]});
        if (i >= LAG) skiplist_prefetch_room(set->list, targets[i - LAG]);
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

/* Any range, a block at a time. Long values are freed after the dict has done with their hashes.
 */
INTERNAL void set_unlink_range(zset *set, size_t first, size_t count) {
    if (count == set_size(set)) {
        set_release_entries(set);
        count = 0;
    }
    for (unsigned some; count; count -= some) {
        position at = set_seek(set, first);
        some = (unsigned)MIN(MIN(count, ROW), at.in->count - at.index);
        zset_member members[ROW], payloads[ROW];
        unsigned listed = set->long_values ? some : 0;
        for (unsigned i = 0; i < listed; i++) {
            item entry = block_item(at.in, at.index + i);
            members[i] = entry.member;
            payloads[i] = extras_payload(set->layout, entry.extras);
        }
        if (set->has_lanes)
            skiplist_remove_many(set->list, at, some);
        else
            listpack_remove(&set->pool.memory, set->layout, &set->pack, at.index, some);
        for (unsigned i = 0; i < listed; i++) {
            set_free_value(set, members[i], KIND_LONG_MEMBER);
            set_free_value(set, payloads[i], KIND_LONG_PAYLOAD);
        }
    }
}

INTERNAL void set_finish_removal(zset *set) {
    finish_removal(set);
}

INTERNAL void set_remove_range(zset *set, size_t first, size_t count) {
    set_watch *watch = UNLIKELY(set->is_watched) ? watch_lock(set) : NULL;
    int64_t growth = watch ? watch_before_removal(set, first, count) : 0;
    set_unlink_range(set, first, MIN(count, set_size(set))); /* a capture may have taken them all */
    set_finish_removal(set);
    if (watch) watch_unlock(watch, growth);
}

INTERNAL void set_clear(zset *set) {
    if (set_size(set)) set_remove_range(set, 0, set_size(set));
    set_watch *watch = set->is_watched ? watch_lock(set) : NULL;
    set_release_entries(set);
    set->outgrown = false;
    if (watch) watch_unlock(watch, 0);
}

INTERNAL void set_remove_quietly(zset *set, size_t first, size_t count) {
    set_remove_range(set, first, count);
    set->records->quiet_revisions++;
}

ALWAYS_INLINE bool set_remove(zset *set, zset_member member) {
    lookup found;
    set_find(set, member, &found);
    if (!found.entry) return false;
    if (UNLIKELY(set->long_values || set_size(set) == 1)) {
        set_remove_range(set, set_index_of(set, &found), 1);
        return true;
    }
    if (set->has_lanes)
        skiplist_remove(set->list, found.match, found.hash);
    else
        listpack_remove(&set->pool.memory, set->layout, &set->pack, found.index, 1);
    finish_removal(set);
    return true;
}

INTERNAL void set_remove_member(zset *set, zset_member member) {
    if (LIKELY(!set->is_watched)) {
        set_remove(set, member);
        return;
    }
    lookup found;
    set_find_many(set, &member, 1, &found);
    if (found.entry) set_remove_range(set, set_index_of(set, &found), 1);
}

ALWAYS_INLINE void set_remove_indexes(zset *set, size_t first, size_t count) {
    size_t size = set_size(set);
    ASSERT(count && first + count <= size);
    bool is_pop = count == 1 && size > 1 && (first == 0 || first == size - 1);
    if (UNLIKELY(!is_pop || set->long_values)) {
        set_remove_range(set, first, count);
        return;
    }
    if (set->has_lanes)
        skiplist_pop(set->list, first > 0);
    else
        listpack_remove(&set->pool.memory, set->layout, &set->pack, (unsigned)first, 1);
    finish_removal(set);
}
