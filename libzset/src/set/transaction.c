#include "transaction.h"

INTERNAL zset_status transaction_begin(transaction *all, zset *set, size_t most) {
    const entry_layout places = {.tie_size = set->layout.tie_size,
                                 .fixed_size = set->layout.tie_size};
    *all =
        (transaction){set, set->is_watched ? watch_lock(set) : NULL, .was_outgrown = set->outgrown};
    const entry_layout fixed = {.fixed_size = set->layout.fixed_size};
    TRY(staging_init_list(&all->overwritten, set_allocator(set), fixed, most));
    TRY(staging_init_list(&all->added, set_allocator(set), places, most));
    return staging_init_list(&all->replaced, set_allocator(set), places, most);
}

static void list_place(staging *places, const item *entry, zset_member member) {
    staged *row = staging_append(places, &member, 1);
    row->key = entry->key;
    member_copy(staged_extras(places, row),
                (zset_member){entry->extras, places->layout.fixed_size});
}

INTERNAL zset_status transaction_put(transaction *all, const lookup *found, const item *entry,
                                     const zset_member *payload) {
    zset *set = all->set;
    if (set_has_already(set, found, entry, payload)) return ZSET_OK;
    if (all->watch) all->growth += watch_before_put(set, found, entry->member, payload);
    if (set->has_records)
        set->records->earliest = MIN(set->records->earliest, item_deadline(set->layout, entry));
    zset_member kept = {0};
    if (found->entry) {
        item old = entry_item(found->entry);
        const bool moves = item_compare(set->layout, &old, entry) != 0;
        all->reorders |= moves;
        if (!payload && (!moves || set_keeps_rank(set, found, entry))) {
            list_place(&all->overwritten, &old, entry->member);
            set_overwrite(set, found, entry);
            return ZSET_OK;
        }
        list_place(&all->replaced, &old, entry->member);
        kept = extras_payload(set->layout, old.extras);
    }
    all->reorders |= !found->entry;
    TRY(set_add_entry(set, found, entry, payload ? *payload : kept, all->replaced.count));
    list_place(&all->added, entry, entry->member);
    return ZSET_OK;
}

/* Latest first, so that each finds its neighbours as they were, and keeps its rank again. */
static void restore_overwritten(zset *set, const staging *places) {
    for (size_t i = places->count; i--;) {
        const item old = staged_item(places, &places->rows[i]);
        lookup found;
        set_find_many(set, &old.member, 1, &found);
        set_overwrite(set, &found, &old);
    }
}

/* Where a member's two entries have one place, the new one is the first. */
static void remove_places(zset *set, const staging *places, bool are_old) {
    enum { AHEAD = 8 };
    for (size_t i = 0; i < places->count; i++) {
        if (i + AHEAD < places->count && set->has_lanes && skiplist_exceeds_cache(set->list)) {
            item later = staged_item(places, &places->rows[i + AHEAD]);
            skiplist_find_leaf(set->list, &later);
        }
        search_key gap = {staged_item(places, &places->rows[i]),
                          are_old ? AFTER_ITEM : BEFORE_ITEM};
        set_unlink_range(set, set_index_of_gap(set, &gap) - are_old, 1);
    }
}

INTERNAL zset_status transaction_end(transaction *all, zset_status status) {
    zset *set = all->set;
    const bool commits = status == ZSET_OK;
    remove_places(set, commits ? &all->replaced : &all->added, commits);
    if (!commits) {
        restore_overwritten(set, &all->overwritten);
        set->outgrown = all->was_outgrown;
    }
    if (all->added.count || all->overwritten.count) {
        set_finish_removal(set); /* entries have moved either way */
        if (set->has_records) set->records->quiet_revisions += !commits || !all->reorders;
    }
    if (all->watch) watch_unlock(all->watch, commits ? all->growth : 0);
    staging_free(&all->overwritten);
    staging_free(&all->added);
    staging_free(&all->replaced);
    return status;
}
